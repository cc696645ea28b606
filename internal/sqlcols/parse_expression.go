package sqlcols

import (
	"strings"

	"github.com/dbtship/dbtship/internal/sqltype"
)

// A term is the little that we need to know of an expression. Precedence does
// not matter: as soon as an operator joins in, there is neither name nor type.
type term struct {
	name   string
	typ    sqltype.Type
	plain  bool // one column reference and no more
	star   bool // ends in .*
	broken bool // an operand is missing
}

// chain is the state of one expression.
type chain struct {
	compound bool
	cases    int  // CASEs that have not ended
	interval bool // a unit may still come
}

// expression never fails: it stops at what it does not know. With markerEnds, a
// marker that may hold further items or joins is such a thing.
func (p *parser) expression(markerEnds bool) term {
	var c chain
	t := p.operand(&c)
	for !t.broken && !t.star {
		if p.postfix(&t) {
			continue
		}
		switch operator := p.operatorLength(0); {
		case c.interval && p.unit():
			c.interval = p.peek(0).kind == valueToken
			p.acceptValue()
		case c.cases > 0 && p.accept("end"):
			c.cases--
		case p.suffix():
		case operator > 0:
			if key := p.key(0); key == "when" || key == "then" || key == "else" {
				c.cases = max(c.cases, 1)
			}
			p.pos += operator
			t = p.operand(&c)
		case p.atMarker() && (!markerEnds || c.cases > 0 || p.markerJoinsExpression()):
			p.pos++
		case (!markerEnds || c.cases > 0) && p.afterMarker() && p.startsOperand(0) && !followsExpression(p.key(0)):
			t = p.operand(&c)
		case c.compound:
			return term{}
		default:
			return t
		}
		c.compound = true
	}
	return t
}

func (p *parser) acceptValue() {
	if p.peek(0).kind == valueToken {
		p.pos++
	}
}

// unit passes `day` or `day to second`.
func (p *parser) unit() bool {
	if !timeUnit(p.key(0)) {
		return false
	}
	p.pos++
	if p.at("to") && timeUnit(p.key(1)) {
		p.pos += 2
	}
	return true
}

func (p *parser) startsOperand(ahead int) bool {
	switch t := p.peek(ahead); t.kind {
	case endToken:
		return false
	case symbolToken:
		return len(t.text) == 1 && strings.ContainsAny(t.text, "([{+-~!")
	case wordToken:
		next := p.key(ahead + 1)
		return !reserved(t.text) && next != "by" && !p.atSetOperator(ahead)
	}
	return true
}

// operatorLength counts the tokens of the binary operator that starts there.
func (p *parser) operatorLength(ahead int) int {
	key := p.key(ahead)
	if operatorSymbol(key) {
		length := 1
		for length < 4 && operatorSymbol(p.key(ahead+length)) && !p.peek(ahead+length).spaced {
			length++
		}
		return length
	}
	length := 1
	if key == "not" {
		key, length = p.key(ahead+1), 2
	}
	switch next := p.key(ahead + length); key {
	case "and", "or", "in", "when", "then", "else", "between", "like", "ilike":
		return length
	case "rlike", "regexp", "glob", "escape", "div", "mod", "xor", "overlaps":
		if p.startsOperand(ahead+length) && !p.atListEnd(ahead+length) {
			return length
		}
	case "similar":
		if next == "to" {
			return length + 1
		}
	case "at":
		if next == "time" && p.key(ahead+2) == "zone" {
			return 3
		}
	case "is":
		if next == "not" {
			length++
		}
		if p.key(ahead+length) == "distinct" && p.key(ahead+length+1) == "from" {
			return length + 2
		}
	}
	return 0
}

// suffixLength counts the tokens of what may follow an operand and needs no other.
func (p *parser) suffixLength(ahead int) int {
	next := p.peek(ahead + 1)
	switch p.key(ahead) {
	case "isnull", "notnull":
		return 1
	case "is":
		length := 2
		if next.key() == "not" {
			length++
		}
		if last := p.peek(ahead + length - 1); last.isName() && last.key() != "distinct" {
			return length
		}
	case "not":
		if next.key() == "null" {
			return 2
		}
	case "ignore", "respect":
		if next.key() == "nulls" {
			return 2
		}
	case "collate":
		if next.kind == stringToken || next.isName() && !p.atListEnd(ahead+1) {
			return 2
		}
	case "from":
		if after := p.key(ahead + 2); (next.key() == "first" || next.key() == "last") && (after == "over" || p.key(ahead+3) == "nulls") {
			return 2
		}
	case "within":
		if next.key() == "group" && p.key(ahead+2) == "(" {
			return 2
		}
	case "filter", "over":
		if next.key() == "(" {
			return 1
		}
		if p.key(ahead) == "over" && next.isName() && !p.atListEnd(ahead+1) {
			return 2
		}
	}
	return 0
}

func (p *parser) suffix() bool {
	key, length := p.key(0), p.suffixLength(0)
	p.pos += length
	if key == "within" && length > 0 || (key == "over" || key == "filter") && length == 1 {
		p.windowSpecification()
	}
	return length > 0
}

// postfix reads a cast, a subscript or a field, all of which bind tighter than operators.
func (p *parser) postfix(t *term) bool {
	switch next := p.peek(1); {
	case p.at("::") && next.isName():
		p.pos++
		*t = p.castOf(*t)
	case p.at("["):
		p.collection()
		*t = term{}
	case p.accept(".", "*"):
		*t = term{star: true}
	case p.at(".") && next.isName() && p.key(2) == "(":
		p.pos += 2
		p.arguments(next.text)
		*t = term{}
	case (p.at(".") || p.at(":") && p.dialect.adapter != "duckdb") && (next.isName() || next.kind == stringToken):
		p.pos += 2
		*t = term{}
		if p.dialect.has(fieldGivesName) {
			t.name = lowerName(next)
		}
	case p.at(":", "["):
		p.pos++
	default:
		return false
	}
	return true
}

func (p *parser) castOf(operand term) term {
	t := term{typ: p.typeName()}
	if p.dialect.has(castKeepsName) {
		t.name = operand.name
	}
	return t
}
