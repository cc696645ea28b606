package consumer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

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
		add("used another adapter's %s %s", plural(len(macros), "macro"), all(macros))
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
	wording := map[string]string{
		"information_schema":   "read DuckDB's one `information_schema` in place of a database's",
		"transaction":          "left out `begin` and `commit` within dbt's own transaction",
		"date_literal":         "read a string as a timestamp before adding an interval",
		"cast_name":            "named `column::type` after its column",
		"fast":                 "used dbt's own CSV loader in place of DuckDB's",
		"quote_columns":        "quoted the column names",
		"column_types":         "gave `float` eight bytes, as other warehouses do,",
		"incremental_strategy": "used the incremental strategy `delete+insert`",
		"materialized":         "built a table in place of another adapter's materialization",
	}
	for _, kind := range []dbtrun.ShimKind{dbtrun.ShimSyntax, dbtrun.ShimConfig} {
		for _, name := range s.names(kind) {
			add("%s in %s", cmp.Or(wording[name], "ignored the config `"+name+"`"), s.users(kind, name))
		}
	}
	for _, dialect := range s.names(dbtrun.ShimUntranslated) {
		add("could not translate %s from `%s` SQL: install sqlglot beside this dbt", s.users(dbtrun.ShimUntranslated, dialect), dialect)
	}
	return lines
}
