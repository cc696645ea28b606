package render

import (
	"errors"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/surface"
)

// Global resolves a name as dbt's context does.
func (e *evaluation) Global(s *jinja.State, name string) (jinja.Value, bool) {
	scope := s.Scope().(*library)
	if value, found := e.provided(name); found {
		return value, true
	}
	for _, l := range []*library{e.owner, scope} {
		if macro, found := e.macro(l, name); found {
			return macro, true
		}
	}
	if l := e.packages[name]; l != nil {
		return namespace{e, name, l}, true
	}
	if macro, found := e.builtinMacro(name); found {
		return macro, true
	}
	if value, found := jinja.Builtin(name); found {
		return value, true
	}
	if scope.scanned().called[name] {
		return namespace{e: e, name: name}, true
	}
	return nil, false
}

// Provides reports whether dbt's own context has the name, so that it is no package.
func Provides(name string) bool {
	_, found := new(Renderer).newEvaluation(nil, nil).provided(name)
	_, builtin := jinja.Builtin(name)
	return found || builtin || name == "return"
}

// runtimeNames are what only a running dbt knows.
var runtimeNames = []string{
	"graph", "model", "invocation_id", "invocation_args_dict", "run_started_at", "thread_id", "project_name",
	"dbt_version", "selected_resources", "results", "schemas", "database_schemas", "dbt_metadata_envs", "validation",
	"pre_hooks", "post_hooks", "sql", "compiled_code", "sql_now", "defer_relation", "node", "env", "column", "metric", "function",
}

func (e *evaluation) provided(name string) (jinja.Value, bool) {
	switch name {
	case "ref":
		return jinja.Func(e.ref), true
	case "source":
		return jinja.Func(e.source), true
	case "this":
		return &relation{e: e, table: "this", isThis: true}, true
	case "var":
		return varFunction{e}, true
	case "env_var":
		return jinja.Func(e.envVar), true
	case "config":
		e.useConfig()
		return configFunction{e}, true
	case "target":
		return object{"target", e.target}, true
	case "adapter":
		return object{"adapter", e.adapter}, true
	case "api":
		return object{"api", e.api}, true
	case "exceptions":
		return object{"exceptions", e.exceptions}, true
	case "dbt":
		return namespace{e, name, builtins()}, true
	case "context", "builtins":
		return object{name, e.context}, true
	case "flags":
		return object{name, flags}, true
	case "execute":
		return true, true
	case "database":
		return surface.TargetDatabase, true
	case "schema":
		return surface.TargetSchema, true
	case "is_incremental":
		return jinja.Func(func(*jinja.State, jinja.Args) (jinja.Value, error) { return e.tableExists(), nil }), true
	case "adapter_macro":
		return jinja.Func(e.adapterMacro), true
	case "render":
		return jinja.Func(e.renderText), true
	case "log", "print", "doc", "noop_statement", "store_result", "write", "debug":
		return constant(""), true
	case "statement":
		return jinja.Func(e.statement), true
	case "run_query":
		return jinja.Func(func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
			return e.query(s, text(args, 0, "sql")), nil
		}), true
	case "load_result":
		return jinja.Func(func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
			return e.query(s, e.statements[text(args, 0, "name")]), nil
		}), true
	}
	if slices.Contains(runtimeNames, name) {
		return e.state.Opaque("dbt's `" + name + "`"), true
	}
	return nil, false
}

// An object is a part of dbt's context whose attributes a function gives.
type object struct {
	name string
	attr func(s *jinja.State, name string) (jinja.Value, bool)
}

func (o object) String() string { return o.name }

func (o object) Attr(s *jinja.State, name string) (jinja.Value, bool) {
	if name == "get" {
		return jinja.Func(func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
			if value, found := o.attr(s, text(args, 0, "key")); found {
				return value, nil
			}
			fallback, _ := args.Get(1, "default")
			return fallback, nil
		}), true
	}
	return o.attr(s, name)
}

func (e *evaluation) context(s *jinja.State, name string) (jinja.Value, bool) {
	if value, found := e.Global(s, name); found {
		return value, true
	}
	return s.Opaque("whether the consumer defines `" + name + "`"), true
}

// flags describes `dbt run`, which is the command that gives a model its columns.
func flags(s *jinja.State, name string) (jinja.Value, bool) {
	if name == "WHICH" {
		return "run", true
	}
	return s.Opaque("dbt's `flags." + name + "`"), true
}

func (e *evaluation) exceptions(_ *jinja.State, name string) (jinja.Value, bool) {
	if name == "warn" {
		return constant(""), true
	}
	return jinja.Func(func(_ *jinja.State, args jinja.Args) (jinja.Value, error) {
		e.raised = true
		return nil, errors.New(text(args, 0, "msg"))
	}), true
}

func (e *evaluation) renderText(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	template, err := jinja.Parse(e.place().File, text(args, 0, "string"))
	if err != nil {
		return nil, err
	}
	return e.renderString(template, s.Scope().(*library))
}

func (e *evaluation) renderString(template *jinja.Template, scope *library) (jinja.Value, error) {
	output, err := e.state.Render(template, scope)
	if err != nil {
		return nil, err
	}
	return output.Text, nil
}

func constant(value jinja.Value) jinja.Func {
	return func(*jinja.State, jinja.Args) (jinja.Value, error) { return value, nil }
}

// unknownFunction returns a function whose result is unknown, and the same for the same arguments.
func unknownFunction(why string) jinja.Func {
	return func(s *jinja.State, args jinja.Args) (jinja.Value, error) { return s.Opaque(why, values(args)...), nil }
}

// values lists a call's arguments, the named ones by name so that their order does not count.
func values(args jinja.Args) []jinja.Value {
	named := slices.SortedFunc(slices.Values(args.Kw), func(a, b jinja.KeyValue) int { return strings.Compare(a.Name, b.Name) })
	all := slices.Clone(args.Pos)
	for _, argument := range named {
		all = append(all, jinja.Tuple{argument.Name, argument.Value})
	}
	return all
}

// text returns an argument as it would print, or "" when it is absent or none.
func text(args jinja.Args, index int, name string) string {
	if value, _ := args.Get(index, name); value != nil {
		return jinja.Str(value)
	}
	return ""
}
