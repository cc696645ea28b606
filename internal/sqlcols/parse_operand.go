package sqlcols

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqltype"
)

func (p *parser) operand(c *chain) term {
	for p.prefix(c) {
		c.compound = true
	}
	switch t := p.peek(0); {
	case p.at(":") && p.peek(1).isName():
		p.pos += 2
	case !p.startsOperand(0):
		return term{broken: true}
	case t.kind == stringToken:
		for p.peek(0).kind == stringToken {
			p.pos++
		}
	case t.kind == valueToken:
		p.pos++
	case p.at("("):
		return p.parenthesised()
	case t.kind == symbolToken:
		p.collection()
	default:
		return p.namedOperand()
	}
	return term{}
}

func (p *parser) prefix(c *chain) bool {
	switch p.key(0) {
	case "+", "-", "~", "!", "not":
	case "case":
		c.cases++
		if p.key(1) == "when" {
			p.pos++
		}
	case "interval":
		if !p.startsOperand(1) || p.key(1) == "not" || p.operatorLength(1) > 0 && p.key(1) != "-" ||
			p.peek(1).isName() && p.atItemEnd(2) || p.atListEnd(1) || p.key(1) == "end" {
			return false
		}
		// After '1 day', a unit is an alias.
		amount := p.peek(1)
		c.interval = amount.kind != stringToken || !strings.ContainsAny(amount.text, "dhmswyDHMSWY")
	default:
		return false
	}
	p.pos++
	return true
}

func (p *parser) namedOperand() term {
	word, next := p.key(0), p.peek(1)
	switch {
	case (word == "cast" || word == "try_cast" || word == "safe_cast") && next.key() == "(":
		p.pos++
		return p.cast()
	case genericType(word) && next.key() == "<" && p.peek(2).isName() && (word == "array" || word == "struct" || !next.spaced):
		p.typeName()
		if p.peek(0).kind == stringToken {
			p.pos++
		}
		return term{}
	case word == "array" && next.key() == "[", word == "map" && next.key() == "{":
		p.pos++
		p.collection()
		return term{}
	case constant(word) && next.key() != "(" && next.key() != ".":
		p.pos++
		return term{}
	case word != "" && p.atTypedLiteral():
		t := term{typ: p.typeName()}
		p.next()
		return t
	}
	doubtful := p.afterMarker() ||
		// On some warehouses double quotes make a string.
		p.dialect.adapter == "" && p.peek(0).kind == quotedToken && next.key() != "."
	ref := p.path()
	last := ref.path[len(ref.path)-1]
	if p.at("(") && !p.at("(", "+", ")") {
		if last == "columns" && len(ref.path) == 1 || last == "unnest" && p.mentions("recursive", "max_depth") {
			p.patterns++
		}
		p.arguments(last)
		return term{}
	}
	if p.at("(") {
		p.next()
	}
	ref.doubtful = doubtful
	p.pending.refs = append(p.pending.refs, ref)
	return term{name: last, plain: true}
}

// mentions reports whether the next brackets hold one of the words, outside inner brackets.
func (p *parser) mentions(words ...string) bool {
	for ahead, end := 1, p.after(0); ahead < end; ahead = p.after(ahead) {
		if slices.Contains(words, p.key(ahead)) {
			return true
		}
	}
	return false
}

func (p *parser) atTypedLiteral() bool {
	if next := p.key(1); (next == "with" || next == "without") && p.key(2) == "time" || p.at("double", "precision") {
		return true
	}
	return p.peek(1).kind == stringToken && sqltype.Parse(p.key(0)).Known()
}

// path reads a dotted name.
func (p *parser) path() reference {
	ref := reference{offset: p.offset(), start: int32(p.pos)}
	first := len(p.paths)
	p.paths = append(p.paths, p.next().text)
	for p.at(".") && p.peek(1).isName() {
		p.paths = append(p.paths, p.peek(1).text)
		p.pos += 2
	}
	ref.path, ref.end = p.paths[first:len(p.paths):len(p.paths)], int32(p.pos)
	return ref
}

func (p *parser) cast() (t term) {
	p.inside(func() {
		operand := p.checkedExpression()
		if !p.at("as") {
			operand = term{}
		}
		for !p.atEnd() && !p.accept("as") {
			p.next()
		}
		if p.peek(0).isName() {
			t = p.castOf(operand)
		}
		if p.atMarker() {
			t.typ = sqltype.Type{}
		}
	})
	return t
}

func (p *parser) parenthesised() (t term) {
	if p.subquery() {
		return term{}
	}
	p.inside(func() {
		if t = p.checkedExpression(); !p.atEnd() || t.star || t.broken {
			t = term{}
			p.scan("", false)
		}
	})
	return t
}

// subquery reads the next parentheses if they hold a query.
func (p *parser) subquery() (found bool) {
	if !p.at("(") {
		return false
	}
	end := p.end
	p.end = int(p.peek(0).partner)
	found = p.atQuery(1)
	p.end = end
	if found {
		query := p.nestedQuery()
		p.pending.subqueries = append(p.pending.subqueries, query)
	}
	return found
}
