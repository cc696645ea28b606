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
	known           map[parameter]use
}

type parameter struct {
	macro *jinja.Macro
	name  string
}

// NewNeeds prepares the analysis of one package. It is not safe for concurrent use.
func NewNeeds(project string, macros []*jinja.Macro) *Needs {
	n := &Needs{project, map[string]*jinja.Macro{}, map[string][]*jinja.Macro{}, map[parameter]use{}}
	for _, macro := range macros {
		n.macros[macro.Name] = macro
		if _, name, found := strings.Cut(macro.Name, "__"); found {
			n.implementations[name] = append(n.implementations[name], macro)
		}
	}
	return n
}

// Needed reports whether the macro goes wrong when the argument is undefined.
func (n *Needs) Needed(macro *jinja.Macro, name string) bool { return n.use(macro, name).needed }

// Optional reports whether the macro provides for the argument being left out.
func (n *Needs) Optional(macro *jinja.Macro, name string) bool {
	use := n.use(macro, name)
	return use.tested && !use.needed
}

type use struct{ needed, tested bool }

func (n *Needs) use(macro *jinja.Macro, name string) use {
	key := parameter{macro, name}
	if known, found := n.known[key]; found {
		return known
	}
	n.known[key] = use{} // A recursive call adds no need of its own.
	t := tracker{Needs: n, undefined: map[string]bool{name: true}}
	t.run(macro.Body)
	n.known[key] = t.found
	return t.found
}

// A tracker follows the path that a macro takes when one argument is undefined.
type tracker struct {
	*Needs
	// undefined holds the argument and the variables that copy it, until they get a value.
	undefined map[string]bool
	found     use
	ended     bool
}

func (t *tracker) is(x jinja.Node) bool {
	name, ok := x.(*jinja.Name)
	return ok && t.undefined[name.Name]
}

func (t *tracker) run(body []jinja.Stmt) {
	for _, statement := range body {
		t.inspect(statement)
	}
}

func (t *tracker) inspect(node jinja.Node) { jinja.Inspect(node, t.visit) }

func (t *tracker) visit(node jinja.Node) bool {
	if t.found.needed || t.ended {
		return false
	}
	switch n := node.(type) {
	case *jinja.Name:
		t.found.needed = t.is(n)
	case *jinja.Set:
		t.assign(n)
		return false
	case *jinja.If:
		t.branches(n)
		return false
	case *jinja.Conditional:
		taken := t.test(n.Cond)
		if taken != no {
			t.inspect(n.Then)
		}
		if taken != yes && n.Else != nil {
			t.inspect(n.Else)
		}
		return false
	case *jinja.Binary:
		if n.Op == "and" || n.Op == "or" {
			t.test(n)
			return false
		}
	case *jinja.Test, *jinja.Compare:
		if t.outcome(n.(jinja.Expr)) != maybe {
			t.found.tested = true
			return false
		}
	case *jinja.For:
		t.found.tested = t.found.tested || t.is(n.Iter)
		return !t.is(n.Iter)
	case *jinja.Filter:
		return !t.is(n.X) || !slices.Contains([]string{"default", "d", "length", "count"}, n.Name)
	case *jinja.Call:
		return t.call(n)
	}
	return true
}

func (t *tracker) assign(set *jinja.Set) {
	copies := t.is(set.Value)
	if !copies {
		t.inspect(set.Value)
	}
	if target, ok := set.Target.(*jinja.Name); ok {
		t.undefined[target.Name] = copies
	}
}

func (t *tracker) branches(n *jinja.If) {
	if t.choosesAmongValues(n) {
		t.found.needed = true
		return
	}
	for i, branch := range n.Branches {
		taken := t.test(branch.Cond)
		if taken != no {
			t.run(branch.Body)
		}
		if taken == yes {
			t.found.needed = t.found.needed || slices.ContainsFunc(branch.Body, raises)
			t.ended = i == 0 && slices.ContainsFunc(branch.Body, returns)
			return
		}
	}
	t.run(n.Else)
}

// choosesAmongValues reports whether the argument picks one of several branches, and any other value gets none or an error.
func (t *tracker) choosesAmongValues(n *jinja.If) bool {
	var asksForValue func(jinja.Expr) bool
	asksForValue = func(condition jinja.Expr) bool {
		switch c := condition.(type) {
		case *jinja.Compare:
			return t.is(c.X) && (c.Links[0].Op == "==" || c.Links[0].Op == "in")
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
		if !t.is(value) {
			t.inspect(value)
			return
		}
		for _, macro := range callees {
			if index >= 0 && index < len(macro.Params) {
				name = macro.Params[index].Name
			}
			inner := t.use(macro, name)
			t.found = use{t.found.needed || inner.needed, t.found.tested || inner.tested}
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
