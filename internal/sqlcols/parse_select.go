package sqlcols

import (
	"cmp"
	"math"
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/sqltype"
)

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
		case p.at("top") && (p.peek(1).kind == valueToken || (p.key(1) == "(" || p.peek(1).kind == markerToken) && !p.atItemEnd(p.after(1)) && p.key(p.after(1)) != "as"):
			p.pos++
			p.next()
			p.accept("percent")
			p.accept("with", "ties")
		default:
			return asValue
		}
	}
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

func (p *parser) item(s *selection, afterMarker bool) {
	start, patterns := p.pos, p.patterns
	if p.accept("*") && !p.at("columns", "(") {
		s.add(p.star(item{offset: p.offsetOf(start)}, start))
		return
	}
	prefix := p.prefixAlias()
	it, t := p.expressionItem(true)
	it.offset = p.offsetOf(start)
	if t.star {
		s.add(p.star(it, start))
		return
	}
	if afterMarker {
		// The marker may be the start of this expression.
		it.typ, it.plain = sqltype.Type{}, false
	}
	if afterMarker && t.plain {
		it.refs[0].doubtful = true
	}
	if p.at("as", "(") {
		p.pos++
		for _, column := range p.columnList() {
			s.add(item{offset: it.offset, shape: it.shape, uses: it.uses}.called(column.name))
			it.uses = uses{}
		}
		return
	}
	it = it.called(cmp.Or(p.alias(&it, t, start), prefix, it.name))
	if it.kind == unnamedItem {
		p.doubts += unusual
	}
	if p.patterns > patterns {
		it.kind, it.shape = patternItem, emptyDigest.tokens(p.tokens[start:p.pos])
	}
	s.add(it)
}

func (it item) called(name string) item {
	switch it.name = name; {
	case name == "":
		it.kind = unnamedItem
	case marker.Contains(name):
		it.kind = markedItem
	default:
		it.kind = namedItem
	}
	return it
}

// prefixAlias reads DuckDB's `name: expression`, which elsewhere is a path into JSON.
func (p *parser) prefixAlias() string {
	if p.key(1) != ":" || !p.peek(0).isName() && p.peek(0).kind != stringToken {
		return ""
	}
	if adapter := p.dialect.adapter; adapter != "duckdb" && (adapter != "" || !p.peek(2).spaced || p.peek(1).spaced) {
		return ""
	}
	name := p.name()
	p.pos++
	return name
}

// expressionItem reads an expression into an item that has the name it implies.
func (p *parser) expressionItem(inSelectList bool) (item, term) {
	start, m := p.pos, p.mark()
	it := item{offset: p.offset(), shape: emptyDigest}
	t := p.expression(inSelectList)
	it.name, it.typ, it.plain, it.uses = t.name, t.typ, t.plain, p.take(m)
	for _, ref := range it.refs {
		it.shape = it.shape.tokens(p.tokens[start:ref.start]).text("")
		start = int(ref.end)
	}
	it.shape = it.shape.tokens(p.tokens[start:p.pos])
	return it, t
}

// alias reads the rest of a select item, and returns its alias if it has one.
func (p *parser) alias(it *item, t term, start int) string {
	next := p.peek(0)
	switch {
	case t.broken:
	case p.accept("as"):
		return p.name()
	case p.atItemEnd(0):
		return ""
	case p.atMarker():
		if !p.atItemEnd(1) && p.peek(1).kind != markerToken {
			// In `a MARKER b as c` the marker may be an operator, and a no column.
			it.name = ""
		}
		return ""
	case (next.isName() || next.kind == stringToken) && (p.atItemEnd(1) || p.peek(1).kind == markerToken):
		p.doubts += unusual
		return p.name()
	case p.afterMarker():
		it.name = p.tokens[p.pos-1].text
		return ""
	}
	return p.aliasOfUnfamiliar(it, start)
}

// aliasOfUnfamiliar passes syntax that we do not know. An alias at its end still names it.
func (p *parser) aliasOfUnfamiliar(it *item, start int) string {
	stuck := p.pos
	for !p.atItemEnd(0) && !p.at("as") && !p.atMarker() {
		p.next()
	}
	if p.pos == start || !p.at("as") {
		p.pos = stuck
		p.fail(`an expression followed by an alias, "," or FROM`)
		return ""
	}
	p.doubts += skipped
	*it = item{offset: it.offset, shape: emptyDigest.tokens(p.tokens[start:p.pos])}
	p.pos++
	return p.name()
}

func lowerName(t *token) string {
	if t.kind == stringToken {
		return strings.ToLower(t.text)
	}
	return t.text
}
