package usage

import (
	"slices"

	"github.com/dbtship/dbtship/internal/jinja"
)

// An outcome is what a condition gives while the tracked argument is undefined.
type outcome int8

const (
	no    outcome = -1
	maybe outcome = 0
	yes   outcome = 1
)

func outcomeOf(holds bool) outcome {
	if holds {
		return yes
	}
	return no
}

// test returns a condition's outcome, and follows the parts of it that are evaluated.
func (t *tracker) test(condition jinja.Expr) outcome {
	switch c := condition.(type) {
	case *jinja.Unary:
		if c.Op == "not" {
			return -t.test(c.X)
		}
	case *jinja.Binary:
		if c.Op != "and" && c.Op != "or" {
			break
		}
		first, decisive := t.test(c.X), outcomeOf(c.Op == "or")
		if first == decisive {
			return first
		}
		if second := t.test(c.Y); second == decisive || first != maybe {
			return second
		}
		return maybe
	}
	result := t.outcome(condition)
	if result == maybe {
		t.inspect(condition)
	} else {
		t.found.tested = true
	}
	return result
}

// outcome decides a condition that is about the argument alone.
func (t *tracker) outcome(condition jinja.Expr) outcome {
	isLength := func(x jinja.Expr) bool {
		filter, ok := x.(*jinja.Filter)
		return ok && t.is(filter.X) && (filter.Name == "length" || filter.Name == "count")
	}
	switch c := condition.(type) {
	case *jinja.Test:
		if t.is(c.X) {
			return outcomeOf(slices.Contains([]string{"undefined", "iterable", "sequence"}, c.Name))
		}
	case *jinja.Compare:
		op, other := c.Links[0].Op, c.Links[0].Y
		constant, _ := other.(*jinja.Const)
		switch {
		case isLength(c.X) && constant != nil && constant.Value == 0:
			return outcomeOf(op == "==" || op == "<=" || op == ">=")
		case (t.is(c.X) || t.is(other)) && op[0] != '<' && op[0] != '>':
			return outcomeOf(op == "!=" || op == "not in")
		}
	}
	if t.is(condition) || isLength(condition) {
		return no
	}
	return maybe
}
