package consumer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
)

// shimState is what a build knows of the shims that it used.
type shimState struct {
	// pose is the adapter for which the whole project was parsed, if not the real one.
	pose string
	used []dbtrun.Shim
}

// allowedShims gives none on a warehouse that the package claims: there, what fails here fails for its users too.
func (p plan) allowedShims() dbtrun.Shims {
	adapter := p.warehouse.Adapter()
	if adapter != "duckdb" && adapter != "postgres" || slices.Contains(p.declared(), adapter) {
		return dbtrun.Shims{}
	}
	return dbtrun.Shims{Warehouse: adapter, Declared: p.declared()}
}

// parseWithShims switches on the shims that the plan allows, and parses the
// project in root. Which nodes exist is settled by parsing, so a package that
// enables them by adapter may have to be parsed as if for another.
func (b *build) parseWithShims(dbt *dbtrun.Session, root string) (dbtrun.Parsed, error) {
	shims := b.allowedShims()
	parse := func(pose string) (dbtrun.Parsed, error) {
		shims.Pose, b.shimming.pose = pose, pose
		if err := dbt.AllowShims(shims); err != nil {
			return dbtrun.Parsed{}, err
		}
		return dbt.Parse(root, b.vars)
	}
	native, err := parse("")
	if err != nil || shims.Warehouse == "" {
		return native, err
	}
	pose := b.poseFor(native)
	if pose == "" {
		return native, nil
	}
	if posed, err := parse(pose); err != nil || b.enabledModels(posed) > b.enabledModels(native) {
		return posed, err
	}
	return parse("")
}

// enabledModels is negative for a project that does not parse.
func (b *build) enabledModels(parsed dbtrun.Parsed) int {
	if parsed.Manifest == nil {
		return -1
	}
	return len(filter(parsed.Manifest.Of(dbtrun.Model), func(n *dbtrun.Node) bool { return n.Package == b.pkg.Name }))
}

// poseFor returns the adapter for which the package may parse better, if there is one.
func (b *build) poseFor(parsed dbtrun.Parsed) string {
	if parsed.Stop == nil && !b.lacksModels(parsed.Manifest) {
		return ""
	}
	conditions := strings.Join(b.adapterConditions(), "\n")
	if parsed.Stop != nil && !strings.Contains(parsed.Stop.Message, "which is disabled") {
		in := incident{message: parsed.Stop.Message, file: parsed.Stop.File}
		if len(parsed.Missing) > 0 || isJinjaSyntax(in.message) {
			return ""
		}
		conditions = ""
		for _, frame := range b.framesOf(in) {
			if asksAdapter(frame.text) {
				conditions += frame.text
			} else if name, ok := strings.CutPrefix(frame.macro, "default__"); ok {
				conditions += " " + adaptersWithMacro(frame, name)
			}
		}
	}
	for _, adapter := range standIns() {
		if adapter == b.warehouse.Adapter() && wordCount(conditions, adapter) > 0 {
			break
		}
		if wordCount(conditions, adapter) > 0 {
			return adapter
		}
	}
	return ""
}

// standIns are the adapters whose code can be run here, the easiest first.
func standIns() []string {
	return []string{"duckdb", "postgres", "redshift", "snowflake", "databricks", "bigquery"}
}

// adaptersWithMacro names the adapters that implement a macro in the file of its default.
func adaptersWithMacro(def excerpt, name string) string {
	file := readText(def.owner.tree, def.path)
	return strings.Join(filter(standIns(), func(adapter string) bool { return wordCount(file, adapter+"__"+name) > 0 }), " ")
}

// lacksModels reports whether some model of the package is enabled in none of its files.
func (b *build) lacksModels(manifest *dbtrun.Manifest) bool {
	if manifest == nil {
		return false
	}
	names := map[string]bool{}
	for _, node := range b.pkg.Nodes {
		if node.Kind == project.Model {
			names[node.Name] = true
		}
	}
	return b.enabledModels(dbtrun.Parsed{Manifest: manifest}) < len(names)
}

// recordShims lists the shims that the session has used. It is the last step of a build.
func (b *build) recordShims(dbt *dbtrun.Session) (err error) {
	if b.shimming.used, err = dbt.ShimsUsed(); err == nil {
		b.shims = append(b.shims, b.shimming.describe()...)
	}
	return err
}

// names returns the distinct names of one kind of shim.
func (s shimState) names(kind dbtrun.ShimKind) []string {
	var names []string
	for _, shim := range s.used {
		if shim.Kind == kind {
			names = append(names, shim.Name)
		}
	}
	return distinct(names)
}

// replaced reports whether another adapter's macro was called in place of a default.
func (s shimState) replaced(def *dbtrun.Node) bool {
	name := strings.TrimPrefix(def.Name, "default")
	return slices.ContainsFunc(s.used, func(s dbtrun.Shim) bool { return s.Kind == dbtrun.ShimMacro && strings.HasSuffix(s.Name, name) })
}

// users counts the nodes that got a shim: "2 models and 1 test".
func (s shimState) users(kind dbtrun.ShimKind, name string) string {
	nouns := map[string]string{string(dbtrun.UnitTest): "test", string(dbtrun.Hook): "hook"}
	counts := map[string]int{}
	for _, shim := range s.used {
		if noun, _, _ := strings.Cut(shim.Node, "."); shim.Kind == kind && shim.Name == name {
			counts[cmp.Or(nouns[noun], noun)]++
		}
	}
	var parts []string
	for _, noun := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, count(counts[noun], noun))
	}
	return strings.Join(parts, " and ")
}

func (s shimState) describe() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	all := func(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
	if s.pose != "" {
		add("parsed and built the project with `target.type` set to `%s`", s.pose)
	}
	for _, adapter := range s.names(dbtrun.ShimBranch) {
		if adapter != s.pose {
			add("set `target.type` to `%s` in %s", adapter, s.users(dbtrun.ShimBranch, adapter))
		}
	}
	if macros := s.names(dbtrun.ShimMacro); len(macros) > 0 {
		for i, id := range macros {
			macros[i] = strings.TrimPrefix(id, "macro.")
		}
		add("called another adapter's %s %s", plural(len(macros), "macro"), all(macros))
	}
	for _, dialect := range s.names(dbtrun.ShimTranslation) {
		add("translated %s from `%s` SQL", s.users(dbtrun.ShimTranslation, dialect), dialect)
	}
	if names := s.names(dbtrun.ShimFunction); len(names) > 0 {
		add("supplied the %s %s", plural(len(names), "function"), all(names))
	}
	if names := s.names(dbtrun.ShimType); len(names) > 0 {
		add("replaced the %s %s", plural(len(names), "type"), all(names))
	}
	for _, name := range s.names(dbtrun.ShimCatalog) {
		add("read DuckDB's one `%s` in place of a database's, in %s", name, s.users(dbtrun.ShimCatalog, name))
	}
	for _, key := range s.names(dbtrun.ShimConfig) {
		users := s.users(dbtrun.ShimConfig, key)
		switch key {
		case "fast":
			add("loaded %s with dbt's own loader in place of DuckDB's", users)
		case "quote_columns":
			add("quoted the column names of %s", users)
		case "column_types":
			add("loaded `float` columns with eight bytes, as other warehouses do, in %s", users)
		case "incremental_strategy":
			add("used the incremental strategy `delete+insert` in %s", users)
		case "materialized":
			add("built %s as a table, for want of the materialization", users)
		default:
			add("ignored the config `%s` in %s", key, users)
		}
	}
	for _, dialect := range s.names(dbtrun.ShimUntranslated) {
		add("could not translate %s from `%s` SQL: install sqlglot beside this dbt", s.users(dbtrun.ShimUntranslated, dialect), dialect)
	}
	return lines
}

// got reports whether a node, or anything that it reads, got a shim of one of these kinds.
func (b *build) got(n *dbtrun.Node, kinds ...dbtrun.ShimKind) bool {
	if n == nil || len(b.shimming.used) == 0 {
		return false
	}
	lineage := map[string]bool{}
	for _, node := range b.manifest.Lineage(n) {
		lineage[node.ID] = true
	}
	return slices.ContainsFunc(b.shimming.used, func(s dbtrun.Shim) bool { return lineage[s.Node] && slices.Contains(kinds, s.Kind) })
}

// translated reports whether a node, or anything that it reads, ran code that was meant for another warehouse.
func (b *build) translated(n *dbtrun.Node) bool {
	return b.got(n, dbtrun.ShimTranslation, dbtrun.ShimMacro, dbtrun.ShimBranch)
}

// shimmed reports whether shims may have changed the values that a node sees.
func (b *build) shimmed(n *dbtrun.Node) bool {
	return b.translated(n) || b.got(n, dbtrun.ShimFunction, dbtrun.ShimType)
}

func (p plan) declared() []string { return declaredAdapters(p.pkg, []*project.Project{p.fixtures}) }
