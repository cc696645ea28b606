package project

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/dbtship/dbtship/internal/suggest"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/versions"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

var settingKeys = []string{
	"name", "version", "config-version", "require-dbt-version", "profile", "model-paths", "source-paths", "seed-paths", "data-paths",
	"macro-paths", "test-paths", "analysis-paths", "snapshot-paths", "function-paths", "docs-paths", "asset-paths", "target-path",
	"log-path", "modules-path", "packages-install-path", "clean-targets", "quoting", "on-run-start", "on-run-end", "dispatch", "vars",
	"models", "seeds", "snapshots", "analyses", "sources", "tests", "data_tests", "unit_tests", "metrics", "semantic-models",
	"saved-queries", "exposures", "functions", "packages", "query-comment", "restrict-access", "dbt-cloud", "flags",
}

func (r *reader) readSettings() error {
	if !r.exists(tree.ProjectFile) {
		return cmp.Or(r.err, r.notAProject())
	}
	p := r.project
	p.Settings = r.optionalYAML(tree.ProjectFile)
	if r.err != nil || p.Settings.Node == nil && len(p.Faults) > 0 {
		return r.err
	}
	p.Name = p.Settings.Name()
	p.Version = p.Settings.Get("version").Text()
	p.RequireDbt = p.Settings.Get("require-dbt-version").Texts()

	if p.Name == "" {
		r.faultf(InvalidProject, p.Settings.Place(), "The project has no `name`. Add one of letters, digits and underscores.")
	} else if !isIdentifier(p.Name) {
		r.faultf(InvalidProject, p.Settings.KeyPlace("name"),
			"dbt rejects the name `%s`. Use letters, digits and underscores, and no digit first.", p.Name)
	}
	// A key that is like none of these may be one that a newer dbt knows.
	for _, pair := range p.Settings.Entries() {
		if known, near := suggest.Nearest(pair.Key, settingKeys); near && !slices.Contains(settingKeys, pair.Key) {
			r.faultf(InvalidProject, p.Settings.KeyPlace(pair.Key), "dbt rejects the key `%s`. Did you mean `%s`?", pair.Key, known)
		}
	}
	if _, err := versions.ParseRange(p.RequireDbt...); err != nil {
		r.faultf(InvalidProject, p.Settings.KeyPlace("require-dbt-version"), "dbt rejects `require-dbt-version`: %v.", err)
	}
	return nil
}

func isIdentifier(name string) bool {
	foreign := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	return !strings.ContainsFunc(name, foreign) && strings.IndexFunc(name, unicode.IsDigit) != 0
}

// folders returns the folders that a key such as model-paths names, or that its former name does.
func (r *reader) folders(key, formerKey, fallback string) []string {
	settings := r.project.Settings
	value := settings.Key(key)
	if former := settings.Key(formerKey); value.Node == nil {
		value = former
	} else if former.Node != nil {
		r.faultf(InvalidProject, settings.KeyPlace(formerKey), "`%s` is the old name of `%s`, and both are set. Remove it.", formerKey, key)
	}
	if value.Empty() {
		// Projects written for dbt 0.x relied on its default, and their old releases are still compared.
		if fallback == "seeds" && !r.exists(fallback) && settings.Get("source-paths") != nil {
			return []string{"data"}
		}
		return []string{fallback}
	}
	if !value.Is(yamldoc.List) {
		r.faultf(InvalidProject, value.Place(), "`%s` must be a list, such as `[%q]`.", key, fallback)
	}
	return slices.Compact(value.Texts())
}

// readVars collects the package's own defaults, weakest first. What it scopes
// to another package has no effect in a consumer.
func (r *reader) readVars() {
	p := r.project
	p.Vars = map[string]Entry{}
	vars := p.Settings.Key("vars")
	if vars.Node == nil {
		vars = r.optionalYAML("vars.yml").Key("vars")
	}
	if !vars.Empty() && !vars.Is(yamldoc.Map) {
		r.faultf(InvalidProject, vars.Place(), "`vars` must be a mapping of names to values.")
	}
	models := p.Settings.Key("models")
	for _, scope := range []Entry{models.Key("vars"), models.Key(p.Name).Key("vars"), vars, vars.Key(p.Name)} {
		for _, pair := range scope.Entries() {
			if pair.Key != p.Name || !pair.Value.Is(yamldoc.Map) {
				p.Vars[pair.Key] = Entry{pair.Value, scope.File}
			}
		}
	}
}
