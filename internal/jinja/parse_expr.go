package jinja

import "strings"

// How tightly each kind of expression binds, loosest first.
const (
	precConditional = iota
	precOr
	precAnd
	precNot
	precCompare
	precSum
	precConcat
	precProduct
	precPower
	precFilter
	precSign
	precPostfix
)

// precedence returns precConditional for a word that is no infix operator.
func precedence(op string) int {
	switch op {
	case "or":
		return precOr
	case "and":
		return precAnd
	case "==", "!=", "<", "<=", ">", ">=", "in", "not in":
		return precCompare
	case "+", "-":
		return precSum
	case "~":
		return precConcat
	case "*", "/", "//", "%":
		return precProduct
	case "**":
		return precPower
	}
	return precConditional
}

// link counts one more level on top of what was read, and returns the current line.
func (p *parser) link() exprLine {
	if p.chain++; p.chain > maxChain {
		panic(syntaxErrorf(p.tok.line, "this expression has more than %d steps: split it up with `{%% set %%}`", maxChain))
	}
	return exprLine(p.tok.line)
}

// tuple reads one item, or several with commas and no brackets.
func (p *parser) tuple(item func() Expr) Expr {
	x := item()
	if !p.tok.is(",") {
		return x
	}
	items := []Expr{x}
	for p.accept(",") && !p.tok.is("}}") && !p.tok.is("%}") && !p.tok.is(")") {
		items = append(items, item())
	}
	return &TupleExpr{exprLine(x.Line()), items}
}

func (p *parser) expression() Expr {
	p.descend()
	siblings := p.chain
	p.chain = 0
	x := p.disjunction()
	for p.accept("if") {
		p.link()
		n := &Conditional{exprLine: exprLine(x.Line()), Then: x, Cond: p.disjunction()}
		if p.accept("else") {
			n.Else = p.expression()
		}
		x = n
	}
	p.chain = max(siblings, p.chain)
	p.nesting--
	return x
}

func (p *parser) disjunction() Expr { return p.binary(precOr) }

func (p *parser) operator() (op string, prec int) {
	if p.tok.kind < tokenName {
		return "", precConditional
	}
	if p.tok.text == "not" && p.peek().is("in") {
		return "not in", precCompare
	}
	return p.tok.text, precedence(p.tok.text)
}

// binary reads operators that bind at least as tightly as loosest. In Jinja even ** groups to the left.
func (p *parser) binary(loosest int) Expr {
	var x Expr
	if loosest <= precNot && p.tok.is("not") {
		x = p.prefix(func() Expr { return p.binary(precNot) })
	} else {
		x = p.filters(p.signed())
	}
	for {
		op, prec := p.operator()
		if prec < loosest {
			return x
		}
		line := p.link()
		switch prec {
		case precCompare:
			n := &Compare{exprLine: line, X: x}
			for ; prec == precCompare; op, prec = p.operator() {
				if p.advance(); op == "not in" {
					p.advance()
				}
				n.Links = append(n.Links, Link{op, p.binary(precCompare + 1)})
			}
			x = n
		case precConcat:
			n := &Concat{line, append(make([]Expr, 0, 3), x)}
			for p.accept("~") {
				n.Parts = append(n.Parts, p.binary(precConcat+1))
			}
			x = n
		default:
			p.advance()
			x = &Binary{line, op, x, p.binary(prec + 1)}
		}
	}
}

func (p *parser) prefix(operand func() Expr) Expr {
	p.descend()
	op := p.advance()
	x := &Unary{exprLine(op.line), op.text, operand()}
	p.nesting--
	return x
}

func (p *parser) signed() Expr {
	if p.tok.is("-") || p.tok.is("+") {
		return p.prefix(p.signed)
	}
	return p.postfix(p.primary())
}

func (p *parser) primary() Expr {
	line := exprLine(p.tok.line)
	switch p.tok.kind {
	case tokenName:
		return p.word(line, p.advance().text)
	case tokenInt, tokenFloat:
		return numberLiteral(p.advance())
	case tokenString:
		parts := []string{p.advance().text}
		for p.tok.kind == tokenString {
			parts = append(parts, p.advance().text)
		}
		return &Const{line, strings.Join(parts, "")}
	}
	switch {
	case p.accept("("):
		if p.accept(")") {
			return &TupleExpr{exprLine: line}
		}
		x := p.tuple(p.expression)
		p.expect(")")
		return x
	case p.accept("["):
		n := &ListExpr{exprLine: line}
		p.separated("]", func() { n.Items = append(n.Items, p.expression()) })
		return n
	case p.accept("{"):
		n := &DictExpr{exprLine: line}
		p.separated("}", func() {
			n.Keys = append(n.Keys, p.expression())
			p.expect(":")
			n.Values = append(n.Values, p.expression())
		})
		return n
	}
	panic(p.unexpected("a value"))
}

func (p *parser) word(line exprLine, word string) Expr {
	switch word {
	case "true", "True":
		return &Const{line, true}
	case "false", "False":
		return &Const{line, false}
	case "none", "None":
		return &Const{line, nil}
	}
	if isImplicit(word) {
		p.implicits++
	}
	return &Name{exprLine: line, Name: word}
}

// separated reads items with commas between them, and perhaps after them, through closer.
func (p *parser) separated(closer string, item func()) {
	for !p.accept(closer) {
		if item(); !p.tok.is(closer) {
			p.expectSeparator(closer)
		}
	}
}

func (p *parser) expectSeparator(closer string) {
	if !p.accept(",") {
		panic(p.unexpected("`,` or `" + closer + "`"))
	}
}

func (p *parser) postfix(x Expr) Expr {
	for p.tok.kind == tokenSymbol {
		switch p.tok.text {
		case ".":
			line := p.link()
			if p.advance(); p.tok.kind == tokenInt {
				x = &Index{line, x, numberLiteral(p.advance())}
			} else {
				x = &Attr{line, x, p.name()}
			}
		case "[":
			x = p.subscript(x)
		case "(":
			x = &Call{p.link(), x, p.arguments()}
		default:
			return x
		}
	}
	return x
}

func (p *parser) subscript(x Expr) Expr {
	line := p.link()
	p.advance()
	bound := func() Expr {
		if p.tok.is(":") || p.tok.is("]") {
			return nil
		}
		return p.expression()
	}
	key := bound()
	if p.accept(":") {
		n := &Slice{exprLine: line, X: x, Start: key, Stop: bound()}
		if p.accept(":") {
			n.Step = bound()
		}
		p.expect("]")
		return n
	}
	if key == nil {
		key = &TupleExpr{exprLine: line}
	} else if p.tok.is(",") {
		keys := []Expr{key}
		for p.accept(",") {
			keys = append(keys, p.expression())
		}
		key = &TupleExpr{line, keys}
	}
	p.expect("]")
	return &Index{line, x, key}
}

func (p *parser) arguments() (a Arguments) {
	if !p.accept("(") {
		return a
	}
	p.separated(")", func() {
		line, inOrder := p.tok.line, a.StarStar == nil
		switch {
		case p.accept("**"):
			a.StarStar = p.expression()
		case p.accept("*"):
			inOrder = inOrder && a.Star == nil
			a.Star = p.expression()
		case p.tok.kind == tokenName && p.peek().is("="):
			name := p.advance().text
			p.advance()
			a.Kwargs = append(a.Kwargs, Kwarg{name, p.expression()})
		default:
			inOrder = inOrder && a.Star == nil && a.Kwargs == nil
			a.Args = append(a.Args, p.expression())
		}
		if !inOrder {
			panic(syntaxErrorf(line, "this argument is out of order: unnamed ones come first, then name=value and *args, then **kwargs"))
		}
	})
	return a
}

func (p *parser) filters(x Expr) Expr {
	for {
		switch {
		case p.accept("|"):
			x = p.filter(x)
		case p.accept("is"):
			x = p.test(x)
		case p.tok.is("("):
			x = &Call{p.link(), x, p.arguments()}
		default:
			return x
		}
	}
}

func (p *parser) dottedName() string {
	name := p.name()
	for p.accept(".") {
		p.link()
		name += "." + p.name()
	}
	return name
}

func (p *parser) filter(x Expr) Expr {
	return &Filter{p.link(), x, p.dottedName(), p.arguments()}
}

func (p *parser) test(x Expr) Expr {
	negated := p.accept("not")
	n := &Test{exprLine: p.link(), X: x, Name: p.dottedName()}
	switch t := p.tok; {
	case t.is("("):
		n.Arguments = p.arguments()
	case t.is("is"):
		panic(syntaxErrorf(t.line, "tests cannot be chained with `is`: join them with `and`"))
	case t.is("else"), t.is("or"), t.is("and"):
	case t.kind != tokenSymbol, t.is("["), t.is("{"):
		n.Args = []Expr{p.postfix(p.primary())}
	}
	if negated {
		return &Unary{n.exprLine, "not", n}
	}
	return n
}
