package dbtrun

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/failure"
)

// ProfileOptions names a target in the user's profiles.yml.
type ProfileOptions struct {
	// Dir defaults to DBT_PROFILES_DIR and then to ~/.dbt, but never to the package's folder, whose
	// files would then choose the variables that dbt sees. Profile defaults to the only one, and Target to the profile's.
	Dir, Profile, Target string
}

// A profile keeps its targets as nodes, so that every value reaches dbt as it was written.
type profile struct {
	Target  string
	Outputs map[string]map[string]yaml.Node
}

// OpenWarehouse reads the target, without connecting. With zero options it returns the in-memory DuckDB.
func OpenWarehouse(opts ProfileOptions) (Warehouse, error) {
	if opts == (ProfileOptions{}) {
		return Warehouse{}, nil
	}
	home, _ := os.UserHomeDir()
	file := filepath.Join(cmp.Or(opts.Dir, os.Getenv("DBT_PROFILES_DIR"), filepath.Join(home, ".dbt")), "profiles.yml")
	profiles, err := readProfiles(file)
	if err != nil {
		return Warehouse{}, err
	}
	name, err := choose(profiles, opts.Profile, "profile", file)
	if err != nil {
		return Warehouse{}, err
	}
	env := newEnvReader()
	target, err := choose(profiles[name].Outputs, cmp.Or(opts.Target, env.render(profiles[name].Target)), "target", "the profile "+name+" in "+file)
	if err != nil {
		return Warehouse{}, err
	}

	output := profiles[name].Outputs[target]
	w := Warehouse{
		adapter: env.render(resolved(output["type"]).Value), target: target,
		label: "the target " + target + " in " + file, settings: mapping{}, paths: map[string]string{},
	}
	switch {
	case w.adapter == "duckdb":
		return Warehouse{}, failure.Usagef("%s is DuckDB, which dbtship runs in memory; leave out --profiles-dir, --profile and --target", w.label)
	case !regexp.MustCompile(`^\w+$`).MatchString(w.adapter):
		return Warehouse{}, failure.Usagef("%s names no adapter; give it a `type`, such as postgres", w.label)
	}
	for _, key := range slices.Sorted(maps.Keys(output)) {
		// Every run has a schema of its own. BigQuery calls that a dataset.
		if key != "schema" && key != "dataset" {
			value := resolved(output[key])
			w.settings[key] = value
			env.scan(key, value)
			if path := env.path(value.Value); path != "" {
				w.paths[key] = path
			}
		}
	}
	if env.fault != "" {
		return Warehouse{}, failure.Usagef("%s %s", w.label, env.fault)
	}
	w.env, w.secrets = env.variables, env.secretPattern()
	return w, nil
}

func readProfiles(file string) (map[string]profile, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, failure.Usagef("cannot read the dbt profiles: %w; name their folder with --profiles-dir", err)
	}
	var entries map[string]yaml.Node
	// Decoding into any refuses anchors that hold themselves or expand without bounds.
	if err := cmp.Or(yaml.Unmarshal(text, new(any)), yaml.Unmarshal(text, &entries)); err != nil {
		// The library's message may quote a secret.
		return nil, failure.Usagef("%s is not a valid YAML mapping; mend it%s", file,
			strings.Replace(regexp.MustCompile(`line \d+`).FindString(err.Error()), "line", " near line", 1))
	}
	profiles := map[string]profile{}
	for name, entry := range entries {
		// Other keys hold dbt's settings, or anchors.
		var p profile
		if entry.Decode(&p) == nil && len(p.Outputs) > 0 {
			profiles[name] = p
		}
	}
	return profiles, nil
}

func choose[T any](choices map[string]T, wanted, what, where string) (string, error) {
	names := slices.Sorted(maps.Keys(choices))
	switch {
	case len(names) == 0:
		return "", failure.Usagef("%s has no %s with `outputs`; add one, or name another folder with --profiles-dir", where, what)
	case wanted == "" && len(names) == 1:
		return names[0], nil
	case wanted == "":
		return "", failure.Usagef("%s has several %ss; choose one of %s with --%s", where, what, strings.Join(names, ", "), what)
	case !slices.Contains(names, wanted):
		return "", failure.Usagef("%s has no %s %q; choose one of %s with --%s", where, what, wanted, strings.Join(names, ", "), what)
	}
	return wanted, nil
}

// resolved returns a copy without aliases, whose anchors may lie outside the target.
func resolved(node yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return resolved(*node.Alias)
	}
	node.Anchor, node.Content = "", slices.Clone(node.Content)
	for i, child := range node.Content {
		node.Content[i] = resolved(*child)
	}
	return &node
}
