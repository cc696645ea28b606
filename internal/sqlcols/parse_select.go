package sqlcols

import "math"

func (p *parser) selection() node {
	s := &selection{firstUnknown: math.MaxInt}
	offset := p.offset()
	fromFirst := p.accept("from")
	if fromFirst {
		s.from = p.joins()
	}
	if p.accept("select") {
		p.selectList(s)
	} else {
		s.add(item{kind: starItem, offset: offset, star: &star{}})
	}
	if !fromFirst && p.accept("from") {
		s.from = p.joins()
	}
	p.clauses(s)
	return s
}

// atClause reports whether one of the clauses that follow FROM starts there.
func (p *parser) atClause(ahead int) bool {
	next := p.peek(ahead + 1)
	switch p.key(ahead) {
	case "where", "having":
		return true
	case "group", "order", "cluster", "distribute", "sort", "connect":
		return next.key() == "by"
	case "qualify", "prewhere":
		return p.startsOperand(ahead + 1)
	case "limit", "offset":
		return next.kind >= markerToken || next.key() == "(" || next.key() == "all" || next.key() == "null"
	case "fetch":
		return next.key() == "first" || next.key() == "next"
	case "window":
		return next.isName() && p.key(ahead+2) == "as"
	case "start":
		return next.key() == "with"
	case "using":
		return next.key() == "sample"
	case "settings":
		return p.key(ahead+2) == "="
	case "option":
		return next.key() == "("
	case "for":
		return next.key() == "update" || next.key() == "share" || next.key() == "xml" || next.key() == "json"
	case "with":
		return next.key() == "no" && p.key(ahead+2) == "schema"
	}
	return false
}

// atListEnd reports whether a select list or a FROM cannot go on there.
func (p *parser) atListEnd(ahead int) bool {
	key := p.key(ahead)
	return p.peek(ahead).kind == endToken || key == "from" || key == "select" || p.atClause(ahead) || p.atSetOperator(ahead)
}

func (p *parser) atItemEnd(ahead int) bool { return p.key(ahead) == "," || p.atListEnd(ahead) }

func (p *parser) selectList(s *selection) {
	m := p.mark()
	asValue := p.selectModifiers()
	s.distinct = p.take(m)
	afterMarker := false
	for !p.atListEnd(0) {
		if p.atMarker() && !p.markerJoinsExpression() {
			s.add(item{kind: markedItem, offset: p.offset(), name: p.next().text})
			p.accept("distinct")
			afterMarker = !p.accept(",")
			continue
		}
		p.item(s, afterMarker)
		afterMarker = false
		if !p.accept(",") && !p.atListEnd(0) && !p.afterMarker() && !p.atMarker() {
			p.fail(`"," or FROM`)
		}
	}
	if len(s.items) == 0 {
		p.fail("a column")
	} else if asValue {
		s.items[0].kind = patternItem
	}
}

// selectModifiers reports whether the row is the fields of one value.
func (p *parser) selectModifiers() (asValue bool) {
	for {
		switch {
		case p.accept("distinct", "on"):
			p.arguments("")
		case p.acceptAny("distinct", "all"), p.accept("as", "struct"):
		case p.accept("as", "value"):
			asValue = true
		case p.atTop():
			p.pos++
			p.next()
			p.accept("percent")
			p.accept("with", "ties")
		default:
			return asValue
		}
	}
}

// atTop tells `top 5` from a column or a function of that name.
func (p *parser) atTop() bool {
	if !p.at("top") {
		return false
	}
	count, rest := p.peek(1), p.after(1)
	return count.kind == valueToken || (count.key() == "(" || count.kind == markerToken) && !p.atItemEnd(rest) && p.key(rest) != "as"
}

// markerJoinsExpression reports whether what follows the next token, a marker,
// makes it part of an expression. Otherwise it stands for whole select items.
func (p *parser) markerJoinsExpression() bool {
	switch next := p.peek(1); next.key() {
	case "as", ".", "::", ":":
		return true
	case "(", "[":
		return !next.spaced
	case "*":
		return !p.atItemEnd(2) && !p.atStarModifier(2)
	}
	return p.operatorLength(1) > 0 || p.suffixLength(1) > 0
}

func (s *selection) add(it item) {
	position := len(s.items)
	s.items = append(s.items, it)
	switch {
	case it.kind == markedItem || it.kind == patternItem:
		s.firstUnknown = min(s.firstUnknown, position)
	case it.kind == starItem:
		for _, change := range it.star.changes {
			s.define(change.newName, position)
		}
	case it.kind == namedItem && (!it.plain || len(it.refs[0].path) > 1 || it.refs[0].path[0] != it.name):
		s.define(it.name, position)
	}
}

func (s *selection) define(name string, position int) {
	if _, defined := s.aliases[name]; defined || name == "" {
		return
	}
	if s.aliases == nil {
		s.aliases = map[string]int{}
	}
	s.aliases[name] = position
}
