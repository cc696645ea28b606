package sqlcols

import (
	"fmt"
	"slices"
	"strings"
)

// A Query is a parsed model. It is immutable, so goroutines may share it.
type Query struct {
	root    node
	dialect *dialect
	shape   digest
}

// CTE returns the query for one of the CTEs that q opens with, or nil.
func (q *Query) CTE(name string) *Query {
	w, ok := q.root.(*with)
	if !ok {
		return nil
	}
	if _, defined := w.index[strings.ToLower(name)]; !defined {
		return nil
	}
	only := *w
	only.body = &table{path: []string{strings.ToLower(name)}}
	return &Query{&only, q.dialect, q.shape}
}

// Parse reads the last query in sql. The dialect is a dbt adapter's type; when
// it is empty or unfamiliar, the text is read with whichever warehouse's quotes
// and comments make most sense of it. An error is an *Error.
func Parse(sql, dialect string) (*Query, error) {
	if len(sql) > maxLength {
		return nil, &Error{0, fmt.Sprintf("the query is longer than %d MB; split it into several models", maxLength>>20)}
	}
	d, lower := dialectOf(dialect), lowerASCII(sql)
	var best *Query
	var bestDoubts int
	var furthest *Error
	var tried []lexer
	for _, reading := range d.readings {
		if slices.ContainsFunc(tried, func(l lexer) bool { return (l.lexis^reading)&l.consulted == 0 }) {
			continue
		}
		l := lexer{sql: sql, lower: lower, lexis: reading}
		l.run()
		tried = append(tried, lexer{lexis: reading, consulted: l.consulted})
		p := parser{dialect: d, tokens: l.tokens, eof: token{offset: int32(len(sql))}, err: l.err}
		root := p.script()
		switch {
		case p.err == nil && (best == nil || p.doubts < bestDoubts):
			best, bestDoubts = &Query{root, d, emptyDigest.tokens(l.tokens)}, p.doubts
		case p.err != nil && (furthest == nil || p.err.Offset > furthest.Offset):
			furthest = p.err
		}
		if best != nil && bestDoubts == 0 {
			break
		}
	}
	if best == nil {
		return nil, furthest
	}
	return best, nil
}

// Doubts rank the readings of a text whose warehouse is not known.
const (
	unusual = 1  // valid SQL that a misread comment or quote also gives
	skipped = 10 // text that made no sense
)

// A parser never goes back, which keeps it linear. After a failure it sees only
// the end of its input, so every loop stops.
type parser struct {
	dialect  *dialect
	tokens   []token
	pos, end int
	eof      token
	err      *Error
	doubts   int

	// pending collects uses until the item or clause that they belong to takes them.
	pending uses
	// patterns counts the calls of COLUMNS in the select list being read.
	patterns int
	// paths is the store that all dotted names are cut from.
	paths []string
}

func (p *parser) peek(ahead int) *token {
	if p.pos+ahead >= p.end || p.err != nil {
		return &p.eof
	}
	return &p.tokens[p.pos+ahead]
}

func (p *parser) key(ahead int) string { return p.peek(ahead).key() }

func (p *parser) atEnd() bool { return p.peek(0).kind == endToken }

func (p *parser) atMarker() bool { return p.peek(0).kind == markerToken }

func (p *parser) afterMarker() bool { return p.pos > 0 && p.tokens[p.pos-1].kind == markerToken }

func (p *parser) offset() int { return p.offsetOf(p.pos) }

func (p *parser) offsetOf(index int) int {
	if index < len(p.tokens) {
		return int(p.tokens[index].offset)
	}
	return int(p.eof.offset)
}

// next passes one token, or a pair of brackets with all that they hold.
func (p *parser) next() *token {
	t := p.peek(0)
	if t.kind != endToken {
		p.pos = max(p.pos, int(t.partner)) + 1
	}
	return t
}

// after is how far ahead the token lies that follows this one and its brackets.
func (p *parser) after(ahead int) int { return max(ahead, int(p.peek(ahead).partner)-p.pos) + 1 }

func (p *parser) at(keys ...string) bool {
	for i, key := range keys {
		if p.key(i) != key {
			return false
		}
	}
	return true
}

// accept passes a run of words or symbols if all of it is there.
func (p *parser) accept(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	p.pos += len(keys)
	return true
}

func (p *parser) acceptAny(keys ...string) bool {
	return slices.Contains(keys, p.key(0)) && p.accept(p.key(0))
}

func (p *parser) expect(key string) {
	if !p.accept(key) {
		p.fail(fmt.Sprintf("%q", key))
	}
}

func (p *parser) fail(expected string) {
	if p.err != nil {
		return
	}
	found := "the end of the query"
	if p.atMarker() {
		found = "Jinja that could not be evaluated"
	} else if !p.atEnd() {
		found = fmt.Sprintf("%.40q", p.peek(0).text)
	}
	p.err = &Error{p.offset(), "expected " + expected + " but found " + found}
}

// inside runs read on what the next pair of brackets holds, and then passes
// them, however much of it was read.
func (p *parser) inside(read func()) {
	closing := int(p.peek(0).partner)
	if closing == 0 {
		p.fail(`"("`)
		return
	}
	end := p.end
	p.pos, p.end = p.pos+1, closing
	read()
	p.pos, p.end = closing+1, end
}

// list reads entries that commas part, up to the end of the input.
func (p *parser) list(entry func()) {
	for !p.atEnd() {
		entry()
		if !p.atEnd() {
			p.expect(",")
		}
	}
}

func (p *parser) name() string {
	if t := p.peek(0); !t.isName() && t.kind != stringToken || t.text == "" {
		p.fail("a name")
	}
	return lowerName(p.next())
}

// A mark is a place in the pending uses.
type mark struct{ refs, subqueries int }

func (p *parser) mark() mark { return mark{len(p.pending.refs), len(p.pending.subqueries)} }

func (p *parser) drop(m mark) {
	p.pending = uses{p.pending.refs[:m.refs], p.pending.subqueries[:m.subqueries]}
}

// take removes and returns what was used since the mark.
func (p *parser) take(m mark) uses {
	taken := uses{slices.Clone(p.pending.refs[m.refs:]), slices.Clone(p.pending.subqueries[m.subqueries:])}
	p.drop(m)
	return taken
}

// script reads the last statement that is a query; earlier ones only prepare for it.
func (p *parser) script() node {
	start, end := 0, len(p.tokens)
	for p.end = len(p.tokens); !p.atEnd(); p.next() {
		first, isQuery := p.pos, p.atQuery(0) || p.atMarker() || p.at("(")
		for !p.atEnd() && !p.at(";") {
			p.next()
		}
		if isQuery {
			start, end = first, p.pos
		}
	}
	p.pos, p.end = start, end
	return p.query()
}
