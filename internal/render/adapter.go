package render

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

func parentAdapter(adapter string) string {
	switch adapter {
	case "redshift":
		return "postgres"
	case "databricks":
		return "spark"
	}
	return adapter
}

// otherAdapter returns an adapter for which code that singles out this one behaves differently from the default.
func otherAdapter(adapter string) string {
	if adapter == world.DefaultAdapter {
		return world.CommonAdapters()[0]
	}
	return adapter
}

func (e *evaluation) adapterType() string {
	if adapter, set := e.setting(world.Adapter, ""); set {
		return adapter
	}
	return world.DefaultAdapter
}

// readAdapter is adapterType for code that will branch on it. How a dependency
// differs by adapter is no change of this package, so only its own code counts.
func (e *evaluation) readAdapter(s *jinja.State) string {
	if s.Scope() == e.root && !e.quiet {
		e.uncompared, e.readsAdapter, e.justReadAdapter = append(e.uncompared, e.site()), true, true
	}
	return e.adapterType()
}

func (e *evaluation) comparedAdapter(value, other string) {
	if !e.readsAdapter || value != e.adapterType() || other == "" || e.state.Scope() != e.root {
		return
	}
	if e.justReadAdapter {
		e.uncompared, e.justReadAdapter = e.uncompared[:len(e.uncompared)-1], false
	}
	e.offer(world.Adapter, "", otherAdapter(other))
}

func (e *evaluation) target(s *jinja.State, name string) (jinja.Value, bool) {
	switch name {
	case "type":
		return e.readAdapter(s), true
	case "database", "dbname", "project", "catalog":
		return surface.TargetDatabase, true
	case "schema", "dataset":
		return surface.TargetSchema, true
	}
	return s.Opaque("`target." + name + "`"), true
}

// IsAboutTarget reports whether an unknown's reason is a property of the consumer's target.
func IsAboutTarget(why string) bool { return strings.HasPrefix(why, "`target.") }

func (e *evaluation) adapter(_ *jinja.State, name string) (jinja.Value, bool) {
	switch name {
	case "dispatch":
		return jinja.Func(e.dispatch), true
	case "type":
		return jinja.Func(func(s *jinja.State, _ jinja.Args) (jinja.Value, error) { return e.readAdapter(s), nil }), true
	case "quote", "quote_as_configured":
		return jinja.Func(func(_ *jinja.State, args jinja.Args) (jinja.Value, error) {
			return e.quote(text(args, 0, "identifier")), nil
		}), true
	case "get_relation":
		return jinja.Func(e.getRelation), true
	case "get_columns_in_relation":
		return jinja.Func(e.getColumns), true
	}
	return unknownFunction("the warehouse's answer to `adapter." + name + "`"), true
}

func (e *evaluation) quote(name string) string {
	if slices.Contains([]string{"bigquery", "spark"}, parentAdapter(e.adapterType())) {
		return "`" + name + "`"
	}
	return `"` + name + `"`
}

func (e *evaluation) api(_ *jinja.State, class string) (jinja.Value, bool) {
	return object{class, func(_ *jinja.State, name string) (jinja.Value, bool) {
		switch class + "." + name {
		case "Relation.create":
			return jinja.Func(func(_ *jinja.State, args jinja.Args) (jinja.Value, error) { return e.relationAt(args), nil }), true
		case "Column.translate_type":
			return jinja.Func(func(_ *jinja.State, args jinja.Args) (jinja.Value, error) { return text(args, 0, "dtype"), nil }), true
		}
		return unknownFunction("dbt's `api." + class + "." + name + "`"), true
	}}, true
}
