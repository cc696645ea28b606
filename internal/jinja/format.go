package jinja

import "strings"

// Format returns canonical source for node: the same for code that differs only
// in comments, in its kind of quotes or in the layout inside its tags. Text
// between tags is kept as it renders.
func Format(node Node) string {
	f := formatter{bareTestEnd: -1}
	switch n := node.(type) {
	case *Template:
		// Parsing drops one final line break.
		if f.body(n.Body); strings.HasSuffix(f.String(), "\n") {
			f.write("\n")
		}
	case Stmt:
		f.body([]Stmt{n})
	case Expr:
		f.expr(n, precConditional)
	}
	return f.String()
}

type formatter struct {
	strings.Builder
	bareTestEnd int // where the last test with no arguments ended
}

// write takes strings, expressions and bodies.
func (f *formatter) write(parts ...any) {
	for _, part := range parts {
		switch p := part.(type) {
		case string:
			f.WriteString(p)
		case Expr:
			f.expr(p, precConditional)
		case []Stmt:
			f.body(p)
		}
	}
}

// keyword writes a word that a test just before it would take for its argument.
func (f *formatter) keyword(word string) {
	if f.Len() == f.bareTestEnd {
		f.write("()")
	}
	f.write(" ", word, " ")
}

func (f *formatter) body(body []Stmt) {
	var text strings.Builder
	for _, stmt := range body {
		if t, isText := stmt.(*Text); isText {
			text.WriteString(t.Value)
			continue
		}
		f.text(text.String())
		text.Reset()
		f.stmt(stmt)
	}
	f.text(text.String())
}

// text writes s so that none of its braces opens a tag.
func (f *formatter) text(s string) {
	for i := range len(s) {
		if s[i] == '{' && (i+1 == len(s) || strings.IndexByte("{%#", s[i+1]) >= 0) {
			f.write("{% raw %}{{% endraw %}")
		} else {
			f.WriteByte(s[i])
		}
	}
}

func (f *formatter) stmt(stmt Stmt) {
	switch n := stmt.(type) {
	case *Print:
		f.write("{{ ", n.X, " }}")
	case *Do:
		f.write("{% do ", n.X, " %}")
	case *Jump:
		f.write("{% ", n.Keyword, " %}")
	case *Load:
		f.write("{% ", n.Keyword, " ", n.Rest, " %}")
	case *If:
		keyword := "{% if "
		for _, branch := range n.Branches {
			f.write(keyword)
			f.expr(branch.Cond, precOr)
			f.write(" %}", branch.Body)
			keyword = "{% elif "
		}
		f.end("if", n.Else)
	case *For:
		f.loop(n)
	case *Set:
		f.set(n)
	case *FilterBlock:
		f.write("{% filter ")
		f.write(" %}", f.captureFilters(n.X, "").Body, "{% endfilter %}")
	case *With:
		f.write("{% with ")
		for i, target := range n.Targets {
			f.write(comma(i), target, " = ", n.Values[i])
		}
		f.write(" %}", n.Body, "{% endwith %}")
	case *CallBlock:
		f.write("{% call")
		f.params(n.Caller.Params)
		f.write(" ", n.Call, " %}", n.Caller.Body, "{% endcall %}")
	case *Macro:
		// Every kind of macro is, to dbt, a plain one with a longer name.
		f.write("{% macro ", n.Name)
		f.params(n.Params)
		f.write(" %}", n.Body, "{% endmacro %}")
	case *Block:
		f.write("{% ", n.Keyword, " ", n.Name, " %}", n.Body, "{% end", n.Keyword, " %}")
	}
}

func comma(index int) string {
	if index == 0 {
		return ""
	}
	return ", "
}

func (f *formatter) end(keyword string, otherwise []Stmt) {
	if len(otherwise) > 0 {
		f.write("{% else %}", otherwise)
	}
	f.write("{% end", keyword, " %}")
}

func (f *formatter) loop(n *For) {
	f.write("{% for ", n.Target, " in ")
	f.expr(n.Iter, precOr)
	if n.Cond != nil {
		f.keyword("if")
		f.write(n.Cond)
	}
	if n.Recursive {
		f.keyword("recursive")
	}
	f.write(" %}", n.Body)
	f.end("for", n.Else)
}

func (f *formatter) set(n *Set) {
	f.write("{% set ")
	// A namespace's attribute cannot be assigned inside parentheses.
	if tuple, isTuple := n.Target.(*TupleExpr); isTuple && len(tuple.Items) > 1 {
		f.list(tuple.Items)
	} else {
		f.write(n.Target)
	}
	inner := n.Value
	for filter, ok := inner.(*Filter); ok; filter, ok = inner.(*Filter) {
		inner = filter.X
	}
	if _, isBlock := inner.(*Capture); isBlock {
		f.write(" %}", f.captureFilters(n.Value, " | ").Body, "{% endset %}")
	} else {
		f.write(" = ", n.Value, " %}")
	}
}

// captureFilters writes the filters around a Capture, the first of them after lead.
func (f *formatter) captureFilters(x Expr, lead string) *Capture {
	filter, isFilter := x.(*Filter)
	if !isFilter {
		return x.(*Capture)
	}
	capture := f.captureFilters(filter.X, lead)
	if filter.X != Expr(capture) {
		lead = " | "
	}
	f.write(lead, filter.Name)
	f.arguments(filter.Arguments, false)
	return capture
}

func (f *formatter) params(params []Param) {
	f.write("(")
	for i, param := range params {
		if f.write(comma(i), param.Name); param.Default != nil {
			f.write("=", param.Default)
		}
	}
	f.write(")")
}

func (f *formatter) list(items []Expr) {
	for i, item := range items {
		f.write(comma(i), item)
	}
}

func (f *formatter) arguments(a Arguments, evenIfNone bool) (written bool) {
	count := len(a.Args)
	if !evenIfNone && count+len(a.Kwargs) == 0 && a.Star == nil && a.StarStar == nil {
		return false
	}
	named := func(prefix string, x Expr) {
		if x != nil {
			f.write(comma(count), prefix, x)
			count++
		}
	}
	f.write("(")
	f.list(a.Args)
	for _, kwarg := range a.Kwargs {
		named(kwarg.Name+"=", kwarg.Value)
	}
	named("*", a.Star)
	named("**", a.StarStar)
	f.write(")")
	return true
}
