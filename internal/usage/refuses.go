package usage

import (
	"slices"

	"github.com/dbtship/dbtship/internal/jinja"
)

// Refuses reports whether the macro, or the implementation that it dispatches to
// by default, raises an error when the argument at this index is none or empty.
func (n *Needs) Refuses(macro *jinja.Macro, index int) bool {
	if implementation := n.macros["default__"+macro.Name]; implementation != nil && index < len(implementation.Params) && n.Refuses(implementation, index) {
		return true
	}
	return raisesWithout(macro.Body, macro.Params[index].Name)
}

func raisesWithout(body []jinja.Stmt, name string) bool {
	for _, statement := range body {
		switch s := statement.(type) {
		case *jinja.Set:
			if isName(s.Target, name) {
				return false
			}
		case *jinja.If:
			first := s.Branches[0]
			if isName(first.Cond, "execute") && raisesWithout(first.Body, name) || holdsWithout(first.Cond, name) && slices.ContainsFunc(first.Body, raises) {
				return true
			}
		}
	}
	return false
}

// holdsWithout reports whether a condition is surely true when the argument is left out.
func holdsWithout(condition jinja.Expr, name string) bool {
	switch c := condition.(type) {
	case *jinja.Test:
		return isName(c.X, name) && (c.Name == "none" || c.Name == "undefined")
	case *jinja.Compare:
		constant, isConstant := c.Links[0].Y.(*jinja.Const)
		return isName(c.X, name) && c.Links[0].Op == "==" && isConstant && constant.Value == nil
	case *jinja.Unary:
		test, isTest := c.X.(*jinja.Test)
		return c.Op == "not" && (isName(c.X, name) || isTest && test.Name == "defined" && isName(test.X, name))
	case *jinja.Binary:
		x, y := holdsWithout(c.X, name) || isName(c.X, "execute") && c.Op == "and", holdsWithout(c.Y, name)
		return c.Op == "or" && (x || y) || c.Op == "and" && x && y
	}
	return false
}

func raises(statement jinja.Stmt) bool {
	name, member := calledBy(statement)
	return name == "exceptions" && member != "warn"
}

func returns(statement jinja.Stmt) bool {
	name, _ := calledBy(statement)
	return name == "return"
}

func calledBy(statement jinja.Stmt) (name, member string) {
	var x jinja.Expr
	switch s := statement.(type) {
	case *jinja.Print:
		x = s.X
	case *jinja.Do:
		x = s.X
	}
	if call, isCall := x.(*jinja.Call); isCall {
		return callee(call)
	}
	return "", ""
}

// AlwaysRaises reports whether every call of the macro ends in an error, as in one that was kept only to say that it is gone.
func AlwaysRaises(macro *jinja.Macro) bool {
	for _, statement := range macro.Body {
		switch statement.(type) {
		case *jinja.If, *jinja.For:
			return false
		}
		if raises(statement) || returns(statement) {
			return raises(statement)
		}
	}
	return false
}
