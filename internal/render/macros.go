package render

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/world"
)

//go:embed builtins.sql
var builtinSource string

//go:embed dbtmacros.txt
var dbtMacroNames string

// IsDbtMacro reports whether dbt itself defines a macro of this name, for every adapter.
func IsDbtMacro(name string) bool { return strings.Contains("\n"+dbtMacroNames, "\n"+name+"\n") }

// builtins stands in for dbt's cross-database macros.
var builtins = sync.OnceValue(func() *library {
	p := &project.Project{Name: "dbt"}
	template, _ := jinja.ParseBlocks("dbt", builtinSource) // A test holds the file to having no faults.
	for _, statement := range template.Body {
		macro := statement.(*jinja.Macro)
		p.Macros = append(p.Macros, &project.Macro{Name: macro.Name, Template: template, Definition: macro})
	}
	return newLibrary(p)
})

func (e *evaluation) builtinMacro(name string) (jinja.Value, bool) { return e.macro(builtins(), name) }

func (e *evaluation) macro(l *library, name string) (jinja.Value, bool) {
	macro := l.macros[name]
	if macro == nil {
		return nil, false
	}
	if l == e.root && !slices.Contains(e.Macros, macro) {
		e.Macros = append(e.Macros, macro)
	}
	return jinja.Bind(macro.Template, macro.Definition, l), true
}

// A namespace is a package's name in Jinja. Without a library it is a package, or a macro, that is not at hand.
type namespace struct {
	e       *evaluation
	name    string
	library *library
}

func (n namespace) String() string { return n.name }

func (n namespace) Attr(_ *jinja.State, name string) (jinja.Value, bool) {
	if n.library == nil {
		return n.e.absentMacro(n.name + "." + name), true
	}
	if macro, found := n.e.macro(n.library, name); found || n.library == n.e.root {
		return macro, found
	}
	// A consumer may have another version of the dependency than the one at hand.
	if n.library != builtins() {
		return n.e.absentMacro(n.name + "." + name), true
	}
	if value, found := n.e.provided(name); found {
		return value, true
	}
	return unknownFunction("dbt's `" + name + "`"), true
}

func (n namespace) Call(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	return n.e.absentMacro(n.name)(s, args)
}

func (e *evaluation) absentMacro(name string) jinja.Func {
	return func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
		arguments := values(args)
		e.AbsentCalls = append(e.AbsentCalls, AbsentCall{name, appendStrings(nil, jinja.Tuple(arguments), 3), e.place()})
		for i, argument := range arguments {
			arguments[i] = inOneOrder(argument)
		}
		return s.Opaque(AbsentWhy(name), arguments...), nil
	}
}

// inOneOrder sorts a list of dicts. It describes columns, whose order is no part of the surface.
func inOneOrder(argument jinja.Value) jinja.Value {
	switch v := argument.(type) {
	case jinja.Tuple:
		if len(v) == 2 {
			return jinja.Tuple{v[0], inOneOrder(v[1])}
		}
	case *jinja.List:
		var texts []string
		for _, item := range v.Items {
			if _, isDict := item.(*jinja.Dict); !isDict {
				return argument
			}
			texts = append(texts, jinja.Repr(item))
		}
		if len(texts) > 1 {
			slices.Sort(texts)
			return strings.Join(texts, ",")
		}
	}
	return argument
}

// AbsentWhy is the reason given for what an absent macro returns.
func AbsentWhy(macro string) string { return "`" + macro + "`, whose code is not at hand" }

func appendStrings(texts []string, value jinja.Value, depth int) []string {
	var items []jinja.Value
	switch v := value.(type) {
	case string:
		return append(texts, v)
	case *relation:
		return append(texts, v.table)
	case *jinja.List:
		items = v.Items
	case jinja.Tuple:
		items = v
	}
	if depth > 0 {
		for _, item := range items {
			texts = appendStrings(texts, item, depth-1)
		}
	}
	return texts
}

// dispatch finds an adapter's implementation. A consumer's own overrides are not the package's surface.
func (e *evaluation) dispatch(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	name := text(args, 0, "macro_name")
	where, found := args.Get(1, "macro_namespace")
	if !found {
		where, _ = args.Get(-1, "packages")
	}
	return e.implementation(s, name, appendStrings(nil, where, 1))
}

// adapterMacro is how packages dispatched before dbt 0.18.
func (e *evaluation) adapterMacro(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	parts := strings.Split(text(args, 0, "name"), ".")
	macro, err := e.implementation(s, parts[len(parts)-1], parts[:len(parts)-1])
	if err != nil {
		return nil, err
	}
	return macro.(jinja.Callable).Call(s, jinja.Args{Pos: args.Pos[min(1, len(args.Pos)):], Kw: args.Kw})
}

func (e *evaluation) implementation(s *jinja.State, name string, packages []string) (jinja.Value, error) {
	// Like dbt, look everywhere when the namespace is no installed package.
	scope := s.Scope().(*library)
	if len(packages) == 0 || len(packages) == 1 && e.packages[packages[0]] == nil && scope.macros["default__"+name] != nil {
		packages = []string{e.owner.Name, scope.Name, "dbt"}
	}
	adapter := e.adapterType()
	for _, packageName := range packages {
		l := e.packages[packageName]
		if packageName == "dbt" {
			if macro, found := e.builtinMacro(name); found {
				return macro, nil
			}
		}
		if l == nil {
			continue
		}
		if l == e.root {
			for _, prefix := range l.implementers()[name] {
				e.offer(world.Adapter, "", otherAdapter(prefix))
			}
		}
		for _, prefix := range []string{adapter, parentAdapter(adapter), "default"} {
			if macro, found := e.macro(l, prefix+"__"+name); found {
				return macro, nil
			}
		}
	}
	if last := packages[len(packages)-1]; e.packages[last] == nil && len(e.root.implementers()[name]) == 0 {
		return e.absentMacro(last + "." + name), nil
	}
	return nil, fmt.Errorf("`%s` has no implementation for %s", name, adapter)
}
