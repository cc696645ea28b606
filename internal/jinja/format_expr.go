package jinja

import (
	"math"
	"strings"
)

func precedenceOf(x Expr) int {
	switch n := x.(type) {
	case *Conditional:
		return precConditional
	case *Binary:
		return precedence(n.Op)
	case *Compare:
		return precCompare
	case *Concat:
		return precConcat
	case *Filter, *Test:
		return precFilter
	case *Unary:
		if n.Op == "not" {
			return precNot
		}
		return precSign
	}
	return precPostfix
}

// expr writes x, in parentheses when it binds more loosely than the place allows.
func (f *formatter) expr(x Expr, loosest int) {
	prec := precedenceOf(x)
	if prec < loosest {
		f.write("(", x, ")")
		return
	}
	switch n := x.(type) {
	case *Filter:
		f.expr(n.X, prec)
		f.write(" | ", n.Name)
		f.arguments(n.Arguments, false)
	case *Test:
		f.expr(n.X, prec)
		f.keyword("is")
		if f.write(n.Name); !f.arguments(n.Arguments, false) {
			f.bareTestEnd = f.Len()
		}
	case *Unary:
		if f.write(n.Op); n.Op == "not" {
			f.write(" ")
		}
		f.expr(n.X, prec)
	case *Binary:
		f.expr(n.X, prec)
		f.write(" ", n.Op, " ")
		f.expr(n.Y, prec+1)
	case *Concat:
		for i, part := range n.Parts {
			if i > 0 {
				f.write(" ~ ")
			}
			f.expr(part, prec+1)
		}
	case *Compare:
		f.expr(n.X, prec+1)
		for _, link := range n.Links {
			if strings.HasSuffix(link.Op, "in") {
				f.keyword(link.Op)
			} else {
				f.write(" ", link.Op, " ")
			}
			f.expr(link.Y, prec+1)
		}
	case *Conditional:
		f.expr(n.Then, precOr)
		f.keyword("if")
		if f.expr(n.Cond, precOr); n.Else != nil {
			f.write(" else ", n.Else)
		}
	default:
		f.operand(x)
	}
}

func (f *formatter) operand(x Expr) {
	switch n := x.(type) {
	case *Const:
		if n.Value == math.Inf(1) {
			f.write("1e999")
		} else {
			f.write(Repr(n.Value))
		}
	case *BigInt:
		f.write(n.Digits)
	case *Name:
		f.write(n.Name)
	case *Capture:
		f.write(n.Body)
	case *ListExpr:
		f.write("[")
		f.list(n.Items)
		f.write("]")
	case *TupleExpr:
		f.write("(")
		if f.list(n.Items); len(n.Items) == 1 {
			f.write(",")
		}
		f.write(")")
	case *DictExpr:
		f.write("{")
		for i, key := range n.Keys {
			f.write(comma(i), key, ": ", n.Values[i])
		}
		f.write("}")
	case *Attr:
		f.expr(n.X, precPostfix)
		f.write(".", n.Name)
	case *Index:
		f.expr(n.X, precPostfix)
		f.write("[", n.Key, "]")
	case *Slice:
		f.expr(n.X, precPostfix)
		if f.write("[", n.Start, ":", n.Stop); n.Step != nil {
			f.write(":", n.Step)
		}
		f.write("]")
	case *Call:
		f.expr(n.Func, precPostfix)
		f.arguments(n.Arguments, true)
	}
}
