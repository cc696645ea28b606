package sqlcols

import (
	"cmp"
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/sqltype"
)

func (p *parser) item(s *selection, afterMarker bool) {
	start, patterns := p.pos, p.patterns
	if p.accept("*") && !p.at("columns", "(") {
		s.add(p.star(item{offset: p.offsetOf(start)}, start))
		return
	}
	prefix := p.prefixAlias()
	if p.dialect.has(equalsAlias) && p.peek(0).isName() && p.key(1) == "=" {
		prefix = p.name()
		p.pos++
	}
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
		if len(it.refs) > 0 && int(it.refs[0].end) == start+1 && start+1 < p.pos && p.tokens[start+1].key() == "=" {
			// It would be the alias in T-SQL.
			it.refs[0].doubtful = true
		}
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
		if !t.plain || !p.atItemEnd(1) && p.peek(1).kind != markerToken {
			// The marker may be the alias, or in `a MARKER b as c` an operator.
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
