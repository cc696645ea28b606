package usage

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
)

// Needs tells which arguments a package's macros cannot do without. Jinja
// passes a missing argument as undefined, which is harmless where the macro
// only tests it, gives it a default or loops over it.
type Needs struct {
	project string
	macros  map[string]*jinja.Macro
	// implementations holds, for a macro x, every macro named prefix__x.
	implementations map[string][]*jinja.Macro
	known           map[parameter]bool
}

type parameter struct {
	macro *jinja.Macro
	name  string
}

// NewNeeds prepares the analysis of one package. It is not safe for concurrent use.
func NewNeeds(project string, macros []*jinja.Macro) *Needs {
	n := &Needs{project, map[string]*jinja.Macro{}, map[string][]*jinja.Macro{}, map[parameter]bool{}}
	for _, macro := range macros {
		n.macros[macro.Name] = macro
		if _, name, found := strings.Cut(macro.Name, "__"); found {
			n.implementations[name] = append(n.implementations[name], macro)
		}
	}
	return n
}

// Needed reports whether the macro goes wrong when the argument is undefined.
func (n *Needs) Needed(macro *jinja.Macro, name string) bool {
	key := parameter{macro, name}
	if needed, found := n.known[key]; found {
		return needed
	}
	n.known[key] = false // A recursive call adds no need of its own.
	t := tracker{Needs: n, name: name}
	for _, statement := range macro.Body {
		jinja.Inspect(statement, t.visit)
	}
	n.known[key] = t.needed
	return t.needed
}

// A tracker follows one argument through one macro.
type tracker struct {
	*Needs
	name             string
	needed, replaced bool
}

func (t *tracker) visit(node jinja.Node) bool {
	if t.needed || t.replaced {
		return false
	}
	switch n := node.(type) {
	case *jinja.Name:
		t.needed = n.Name == t.name
	case *jinja.Set:
		t.inspect(n.Value)
		t.replaced = isName(n.Target, t.name)
		return false
	case *jinja.If:
		return t.branches(n)
	case *jinja.Conditional:
		return !t.tests(n.Cond)
	case *jinja.Binary:
		return n.Op != "and" && n.Op != "or" || !t.tests(n.X)
	case *jinja.For:
		return !isName(n.Iter, t.name)
	case *jinja.Test:
		return !isName(n.X, t.name)
	case *jinja.Filter:
		return !isName(n.X, t.name) || !slices.Contains([]string{"default", "d", "length", "count"}, n.Name)
	case *jinja.Call:
		return t.call(n)
	}
	return true
}

func (t *tracker) inspect(node jinja.Node) { jinja.Inspect(node, t.visit) }

// branches skips what a test of the argument guards, but notes when that code supplies a value.
func (t *tracker) branches(n *jinja.If) bool {
	if !slices.ContainsFunc(n.Branches, func(branch jinja.Branch) bool { return t.tests(branch.Cond) }) {
		return true
	}
	t.needed = t.choosesAmongValues(n)
	jinja.Inspect(n, func(node jinja.Node) bool {
		if set, ok := node.(*jinja.Set); ok && isName(set.Target, t.name) {
			t.replaced = true
		}
		return true
	})
	return false
}

// choosesAmongValues reports whether the argument picks one of several branches, and any other value gets none or an error.
func (t *tracker) choosesAmongValues(n *jinja.If) bool {
	var asksForValue func(jinja.Expr) bool
	asksForValue = func(condition jinja.Expr) bool {
		switch c := condition.(type) {
		case *jinja.Compare:
			return isName(c.X, t.name) && (c.Links[0].Op == "==" || c.Links[0].Op == "in")
		case *jinja.Binary:
			return c.Op == "and" && (asksForValue(c.X) || asksForValue(c.Y)) || asksForValue(c.X) && asksForValue(c.Y)
		}
		return false
	}
	if slices.ContainsFunc(n.Branches, func(branch jinja.Branch) bool { return !asksForValue(branch.Cond) }) {
		return false
	}
	doesSomething := func(statement jinja.Stmt) bool {
		text, isText := statement.(*jinja.Text)
		return !isText || strings.TrimSpace(text.Value) != ""
	}
	return len(n.Branches) > 1 && !slices.ContainsFunc(n.Else, doesSomething) || slices.ContainsFunc(n.Else, raises)
}

// tests reports whether a condition asks about the argument in a way that works when it is undefined.
func (t *tracker) tests(condition jinja.Expr) bool {
	switch n := condition.(type) {
	case *jinja.Name:
		return n.Name == t.name
	case *jinja.Unary:
		return t.tests(n.X)
	case *jinja.Binary:
		return t.tests(n.X) || t.tests(n.Y)
	case *jinja.Test:
		return t.tests(n.X)
	case *jinja.Filter:
		return t.tests(n.X)
	case *jinja.Compare:
		return t.tests(n.X) || t.tests(n.Links[0].Y)
	}
	return false
}

// call follows the argument into the package's own macros. Any other callee is taken to need it.
func (t *tracker) call(call *jinja.Call) bool {
	var callees []*jinja.Macro
	if inner, ok := call.Func.(*jinja.Call); ok {
		name, _ := dispatched(inner)
		callees = t.implementations[name]
	} else if name, member := callee(call); member == "" && t.macros[name] != nil {
		callees = []*jinja.Macro{t.macros[name]}
	} else if name == t.project && t.macros[member] != nil {
		callees = []*jinja.Macro{t.macros[member]}
	}
	if len(callees) == 0 {
		return true
	}
	pass := func(value jinja.Expr, index int, name string) {
		if !isName(value, t.name) {
			t.inspect(value)
			return
		}
		for _, macro := range callees {
			if index >= 0 && index < len(macro.Params) {
				name = macro.Params[index].Name
			}
			t.needed = t.needed || t.Needed(macro, name)
		}
	}
	for i, value := range call.Args {
		pass(value, i, "")
	}
	for _, kwarg := range call.Kwargs {
		pass(kwarg.Value, -1, kwarg.Name)
	}
	return false
}
