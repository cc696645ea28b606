package sqlcols

import "slices"

// checkedExpression forgets the references of an expression that stops at an odd
// place, where its words may be syntax that we do not know.
func (p *parser) checkedExpression() term {
	m := p.mark()
	t := p.expression(false)
	if next := p.peek(0); next.kind > symbolToken || next.kind == wordToken && !followsExpression(next.text) && !p.atListEnd(0) {
		p.drop(m)
		p.doubts += unusual
		return term{broken: true}
	}
	return t
}

func (p *parser) arguments(function string) {
	// In trim(from x) no query starts.
	if function != "trim" || p.key(1) != "from" {
		if p.subquery() {
			return
		}
	}
	p.inside(func() { p.scan(function, true) })
}

func (p *parser) windowSpecification() { p.inside(func() { p.scan("", false) }) }

// collection reads [..] or {..}.
func (p *parser) collection() {
	m, comprehension := p.mark(), p.mentions("for")
	braces := p.at("{")
	p.inside(func() {
		if braces {
			p.scan("{", true)
		} else {
			p.scan("", true)
		}
	})
	if comprehension {
		p.drop(m)
	}
}

// scan finds the expressions in an argument list and passes all else. Only after
// a comma or a keyword that we know does it take a word for a column.
func (p *parser) scan(function string, expecting bool) {
	position := 0
	for !p.atEnd() {
		key, next := p.key(0), p.key(1)
		switch {
		case leadsExpression(key) && (next != "(" || key != "all"):
			if key == "," || key == "from" {
				position++
			}
			p.pos++
			expecting = true
			continue
		case !expecting, next == "=>", next == ":=", next == ":" && function == "{":
			p.next()
		case (next == "," || next == "from" || p.peek(1).kind == endToken && (position > 0 || function == "week")) && keywordArgument(function, position, p.peek(0).text):
			p.next()
		case function != "" && p.lambda(position):
		case p.startsOperand(0):
			p.checkedExpression()
		default:
			p.next()
		}
		expecting = false
	}
}

// lambda reads `x -> body`, `(x, y) -> body` or `lambda x, y: body`.
func (p *parser) lambda(position int) bool {
	start, arrow := p.pos, p.after(0)
	switch {
	case p.at("lambda") && p.peek(1).isName() && (p.key(2) == ":" || p.key(2) == ","):
		for !p.atEnd() && !p.accept(":") {
			p.next()
		}
	// With a constant after it, the arrow of a first argument reaches into JSON.
	case p.key(arrow) == "->" && p.key(arrow+1) != ">" && (position > 0 || p.peek(arrow+1).kind < stringToken):
		p.pos += arrow + 1
	default:
		return false
	}
	parameters := map[string]bool{}
	for _, t := range p.tokens[start:p.pos] {
		parameters[t.text] = true
	}
	m := p.mark()
	p.checkedExpression()
	free := slices.DeleteFunc(p.pending.refs[m.refs:], func(ref reference) bool { return parameters[ref.path[0]] })
	p.drop(mark{m.refs + len(free), m.subqueries})
	return true
}

// clauses reads from WHERE on. None of it changes the columns, so it is lenient.
func (p *parser) clauses(s *selection) {
	if !p.atClause(0) && !p.atMarker() {
		return
	}
	m, into := p.mark(), &s.clauses
	expecting, options := false, false
	for !p.atEnd() && !p.atSetOperator(0) && !p.at("select") && !p.at("from") {
		key := p.key(0)
		if p.atClause(0) {
			switch expecting = false; key {
			case "connect":
				// CONNECT BY brings names of its own, such as LEVEL.
				s.firstUnknown = -1
			case "settings", "for":
				options = true
			case "order":
				*into, into = p.take(m), &s.ordering
			}
		}
		switch {
		case p.accept("as") && p.at("("):
			p.windowSpecification()
		case key == "as", p.accept("grouping", "sets"):
		case leadsExpression(key):
			p.pos++
			expecting = !options
			continue
		case expecting && p.key(1) != "as" && p.startsOperand(0):
			p.checkedExpression()
		default:
			p.next()
		}
		expecting = false
	}
	*into = p.take(m)
}
