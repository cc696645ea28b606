package sqlcols

import (
	"fmt"
	"slices"
)

func (p *parser) joins() []join {
	joins := []join{{source: p.source(true)}}
	for {
		last := &joins[len(joins)-1]
		switch length := p.joinLength(0); {
		case p.accept(","):
			if !p.atListEnd(0) {
				joins = append(joins, join{kind: commaJoin, source: p.source(true)})
			}
		case length > 0:
			joins = append(joins, p.join(length))
		case p.accept("lateral", "view"):
			joins = append(joins, join{source: p.lateralView()})
		case p.acceptAny("on", "match_condition"):
			p.condition(last)
		case p.accept("using", "("):
			p.pos--
			p.inside(func() { p.list(func() { last.using = append(last.using, p.columnReference()) }) })
		case p.atReshaping():
			joins = p.reshapedJoin(joins)
		case p.atMarker():
			joins = append(joins, join{source: source{node: p.splice()}})
			p.skipToJoin()
		default:
			return joins
		}
	}
}

// reshapedJoin reads a pivot that applies to all the joins since the last comma.
func (p *parser) reshapedJoin(joins []join) []join {
	first := len(joins) - 1
	for first > 0 && joins[first].kind != commaJoin {
		first--
	}
	whole := join{kind: joins[first].kind, source: source{group: slices.Clone(joins[first:])}}
	for _, j := range whole.group {
		whole.depth = max(whole.depth, j.depth+1)
	}
	if whole.depth > maxDepth {
		p.err = &Error{p.offset(), fmt.Sprintf("pivots nest more than %d deep; move inner parts into CTEs", maxDepth)}
	}
	p.sourceSuffixes(&whole.source, true)
	return append(joins[:first], whole)
}

// condition adds to the ON of a join. A second ON belongs to an outer join whose
// tables are all in sight by then.
func (p *parser) condition(j *join) {
	m := p.mark()
	if t := p.expression(true); t.broken || !p.atJoinEnd() && !p.at("on") {
		if !p.afterMarker() {
			p.doubts += skipped
		}
		p.drop(m)
		p.skipToJoin()
	}
	on := p.take(m)
	j.on = uses{append(j.on.refs, on.refs...), append(j.on.subqueries, on.subqueries...)}
}

func (p *parser) atJoinEnd() bool {
	return p.atItemEnd(0) || p.joinLength(0) > 0 || p.at("lateral", "view") || p.atMarker() || p.atReshaping()
}

func (p *parser) skipToJoin() {
	for !p.atJoinEnd() {
		if length := p.operatorLength(0); length > 0 {
			p.pos += length
		} else {
			p.next()
		}
	}
}

// joinLength counts the words of a join operator that starts there.
func (p *parser) joinLength(ahead int) int {
	length := 0
	for length < 4 && joinModifier(p.key(ahead+length)) {
		length++
	}
	if key := p.key(ahead + length); key == "join" || key == "apply" && length > 0 {
		return length + 1
	}
	return 0
}

func (p *parser) join(length int) join {
	words := p.tokens[p.pos : p.pos+length]
	has := func(word string) bool {
		return slices.ContainsFunc(words, func(t token) bool { return t.text == word })
	}
	j := join{natural: has("natural")}
	switch semi := has("semi") || has("anti"); {
	case semi && has("right"):
		j.kind = rightSemiJoin
	case semi:
		j.kind = semiJoin
	case has("right"):
		j.kind = rightJoin
	case has("full"):
		j.kind = fullJoin
	}
	p.pos += length
	if has("array") {
		start := p.pos
		for more := true; more; more = p.accept(",") {
			p.skipToJoin()
		}
		j.node = &function{shape: emptyDigest.tokens(p.tokens[start:p.pos]), offset: int(words[0].offset), open: true}
		return j
	}
	// After a join that needs no condition, DuckDB pivots the whole join.
	j.source = p.source(p.dialect.adapter != "duckdb" || !j.natural && !has("cross") && !has("positional"))
	j.lateral = j.lateral || has("apply")
	return j
}
