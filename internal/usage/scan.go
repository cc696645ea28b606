// Package usage finds what Jinja code uses without running it. That covers the
// macros that no model calls, and the branches that no render takes.
package usage

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
)

// Facts is what one macro, model or YAML value uses.
type Facts struct {
	Vars []VarRead
	// ComputesVar is set when it reads a var whose name is not a literal.
	ComputesVar bool
	// Calls are those of names that the code does not define itself.
	Calls []Call
	// Dispatched names the macros that it hands to adapter.dispatch.
	Dispatched []string
	// Passes are the calls of a dispatched macro that give all arguments by position.
	Passes []Pass
	// Keywords are the names that it takes from kwargs.
	Keywords []VarRead
}

// A Pass is a call of a macro's implementation with so many arguments.
type Pass struct {
	Macro     string
	Arguments int
}

// A VarRead is a call of var() or env_var() with a literal name.
type VarRead struct {
	Name string
	Env  bool
	// Default is nil when the call gives none.
	Default jinja.Expr
	// Guarded is set when the call does not always run.
	Guarded bool
	// Tested is set when the call is in the condition of an {% if %}, and InHook when it is in a string given as a hook.
	Tested, InHook bool
	Line           int
}

// A Call is name(...) or name.member(...).
type Call struct {
	Name, Member string
	Guarded      bool
	Node         *jinja.Call
}

// Literal reports whether the call's arguments are the same wherever it runs.
func (c Call) Literal() bool {
	literal := true
	jinja.Inspect(c.Node, func(node jinja.Node) bool {
		_, isName := node.(*jinja.Name)
		literal = literal && (!isName || node == c.Node.Func)
		return node != c.Node.Func
	})
	return literal
}

// Scan returns the facts of a template or a macro.
func Scan(code jinja.Node) Facts {
	s := scanner{bound: map[string]bool{"loop": true, "caller": true, "kwargs": true, "varargs": true}}
	s.visit = s.node
	jinja.Inspect(code, s.visit)
	s.Calls = slices.DeleteFunc(s.Calls, func(call Call) bool { return s.bound[call.Name] })
	return s.Facts
}

type scanner struct {
	Facts
	bound            map[string]bool
	guarded, testing bool
	top              jinja.Node
	visit            func(jinja.Node) bool
}

func (s *scanner) node(node jinja.Node) bool {
	if s.top == nil {
		s.top = node
	}
	switch n := node.(type) {
	case *jinja.Macro:
		for _, param := range n.Params {
			s.bound[param.Name] = true
		}
		if node != s.top {
			s.bound[n.Name] = true
		}
	case *jinja.Set:
		s.bind(n.Target)
	case *jinja.With:
		s.bind(n.Targets...)
	case *jinja.Call:
		s.call(n)
	case *jinja.Index:
		if name, ok := literal(n.Key); ok && isName(n.X, "kwargs") {
			s.Keywords = append(s.Keywords, VarRead{Name: name})
		}
	case *jinja.For:
		s.bind(n.Target)
		return s.guard(n, n.Iter)
	case *jinja.If:
		s.branches(n)
		return false
	case *jinja.Conditional:
		return s.guard(n, n.Cond)
	case *jinja.Binary:
		if n.Op == "and" || n.Op == "or" {
			return s.guard(n, n.X)
		}
	}
	return true
}

func (s *scanner) branches(n *jinja.If) {
	outer := s.guarded
	for _, branch := range n.Branches {
		s.testing = true
		jinja.Inspect(branch.Cond, s.visit)
		// Whatever a consumer builds, it builds with execute on.
		s.testing, s.guarded = false, s.guarded || !isName(branch.Cond, "execute")
		for _, statement := range branch.Body {
			jinja.Inspect(statement, s.visit)
		}
		s.guarded = true
	}
	for _, statement := range n.Else {
		jinja.Inspect(statement, s.visit)
	}
	s.guarded = outer
}

// hooks scans the Jinja in the strings that config() is given as hooks, which dbt renders when it runs them.
func (s *scanner) hooks(call *jinja.Call) {
	for _, kwarg := range call.Kwargs {
		if !strings.HasSuffix(kwarg.Name, "_hook") {
			continue
		}
		jinja.Inspect(kwarg.Value, func(node jinja.Node) bool {
			x, _ := node.(jinja.Expr)
			text, _ := literal(x)
			if hook, err := jinja.Parse("", text); err == nil && text != "" {
				for _, read := range Scan(hook).Vars {
					read.InHook, read.Guarded, read.Line = true, read.Guarded || s.guarded, node.Line()
					s.Vars = append(s.Vars, read)
				}
			}
			return true
		})
	}
}

// guard scans a node of which only one child always runs.
func (s *scanner) guard(parent, always jinja.Node) bool {
	outer := s.guarded
	jinja.Inspect(parent, func(child jinja.Node) bool {
		if child != parent {
			s.guarded = outer || child != always
			jinja.Inspect(child, s.visit)
		}
		return child == parent
	})
	s.guarded = outer
	return false
}

func (s *scanner) bind(targets ...jinja.Expr) {
	for _, target := range targets {
		switch t := target.(type) {
		case *jinja.Name:
			s.bound[t.Name] = true
		case *jinja.TupleExpr:
			s.bind(t.Items...)
		}
	}
}

func (s *scanner) call(call *jinja.Call) {
	if inner, ok := call.Func.(*jinja.Call); ok {
		if macro, ok := dispatched(inner); ok && call.Star == nil && call.StarStar == nil && len(call.Kwargs) == 0 {
			s.Passes = append(s.Passes, Pass{macro, len(call.Args)})
		}
	}
	name, member := callee(call)
	if name == "" {
		return
	}
	if name == "config" {
		s.hooks(call)
	}
	s.Calls = append(s.Calls, Call{name, member, s.guarded, call})
	if macro, ok := dispatched(call); ok {
		s.Dispatched = append(s.Dispatched, macro)
	}
	first, ok := literal(argument(call, 0, "var_name"))
	if !ok {
		s.ComputesVar = s.ComputesVar || name == "var"
		return
	}
	read := VarRead{first, name == "env_var", argument(call, 1, "default"), s.guarded, s.testing, false, call.Line()}
	switch {
	case member == "" && (name == "var" || name == "env_var"):
		s.Vars = append(s.Vars, read)
	case name == "kwargs" && (member == "get" || member == "pop"):
		s.Keywords = append(s.Keywords, read)
	}
}

// callee returns the parts of name(...) or name.member(...), and nothing for any other call.
func callee(call *jinja.Call) (name, member string) {
	target := call.Func
	if attr, ok := target.(*jinja.Attr); ok {
		target, member = attr.X, attr.Name
	}
	if n, ok := target.(*jinja.Name); ok {
		return n.Name, member
	}
	return "", ""
}

// dispatched returns the macro that a call of adapter.dispatch names.
func dispatched(call *jinja.Call) (string, bool) {
	if name, member := callee(call); name != "adapter" || member != "dispatch" {
		return "", false
	}
	return literal(argument(call, 0, "macro_name"))
}

func argument(call *jinja.Call, index int, name string) jinja.Expr {
	if index < len(call.Args) {
		return call.Args[index]
	}
	for _, kwarg := range call.Kwargs {
		if kwarg.Name == name {
			return kwarg.Value
		}
	}
	return nil
}

func literal(x jinja.Expr) (string, bool) {
	if constant, ok := x.(*jinja.Const); ok {
		text, ok := constant.Value.(string)
		return text, ok
	}
	return "", false
}

func isName(x jinja.Node, name string) bool {
	n, ok := x.(*jinja.Name)
	return ok && n.Name == name
}
