package sqlcols

import (
	"slices"
	"strconv"
	"strings"
)

// atQuery reports whether a query starts there, rather than an expression or a join.
func (p *parser) atQuery(ahead int) bool {
	for p.peek(ahead).kind == markerToken {
		if ahead++; p.atSetOperator(ahead) {
			return true
		}
	}
	switch p.key(ahead) {
	case "select", "with", "from":
		return true
	case "values":
		return p.key(ahead+1) == "(" || p.peek(ahead+1).kind >= markerToken
	case "pivot", "unpivot":
		return p.peek(ahead+1).isName() && !reserved(p.key(ahead+1)) || p.key(ahead+1) == "("
	case "(":
		rest := p.after(ahead)
		return p.atSetOperator(rest) || (p.key(rest) == ")" || p.atListEnd(rest)) && p.atQuery(ahead+1)
	}
	return false
}

// query reads all that is left of the input.
func (p *parser) query() node {
	w := &with{index: map[string]int{}}
	p.cteList(w)
	body := p.setOperation(p.intersection, "union", "except", "minus")
	// Clauses after parentheses order the result, whose names they use.
	p.clauses(&selection{})
	if !p.atEnd() {
		p.fail("the end of the query")
	}
	if len(w.ctes) == 0 && w.hidden == 0 {
		return body
	}
	w.body = body
	return w
}

// nestedQuery reads a query in parentheses. Its failure spoils only what needs its columns.
func (p *parser) nestedQuery() (query node) {
	p.inside(func() {
		start, m, patterns := p.pos, p.mark(), p.patterns
		query = p.query()
		p.patterns = patterns
		if p.err != nil {
			u := &unreadable{err: p.err, shape: emptyDigest.tokens(p.tokens[start:p.end])}
			p.err, p.pos, p.doubts = nil, start, p.doubts+skipped
			p.drop(m)
			u.tables = p.mentionedTables()
			query = u
		}
	})
	return query
}

// mentionedTables finds what an unreadable query probably selects from.
func (p *parser) mentionedTables() (tables []*table) {
	for !p.atEnd() {
		key := p.key(0)
		p.pos++
		if (key == "from" || key == "join") && p.peek(0).isName() {
			tables = append(tables, p.table())
		}
	}
	return tables
}

// setOperator returns the operator that starts there, past BigQuery's FULL OUTER and the like.
func (p *parser) setOperator(ahead int) string {
	for range 2 {
		switch p.key(ahead) {
		case "full", "left", "inner", "outer":
			ahead++
		}
	}
	switch key := p.key(ahead); key {
	case "union", "intersect", "except":
		return key
	case "minus":
		if next := p.key(ahead + 1); next == "select" || next == "(" || next == "all" || next == "distinct" {
			return key
		}
	}
	return ""
}

func (p *parser) atSetOperator(ahead int) bool { return p.setOperator(ahead) != "" }

func (p *parser) intersection() node { return p.setOperation(p.queryTerm, "intersect") }

func (p *parser) setOperation(operand func() node, operators ...string) node {
	first := operand()
	var branches []branch
	for {
		var b branch
		switch operator := p.setOperator(0); {
		case slices.Contains(operators, operator):
			b = p.branchHead(operator)
		case p.atMarkedBranch():
			p.skipMarkers()
		case branches == nil:
			return first
		default:
			return &setOperation{first, branches}
		}
		b.query = operand()
		if s, ok := b.query.(*selection); ok {
			// The last branch's ORDER BY is the whole result's.
			s.ordering = uses{}
		}
		branches = append(branches, b)
	}
}

// atMarkedBranch finds a second SELECT after a marker, which then holds the set operator.
func (p *parser) atMarkedBranch() bool {
	return p.at("select") && p.afterMarker() || p.atMarker() && p.key(1) == "select"
}

func (p *parser) branchHead(operator string) branch {
	mode := p.key(0)
	for !p.accept(operator) {
		p.pos++
	}
	p.acceptAny("all", "distinct")
	p.accept("strict")
	corresponding := p.accept("corresponding")
	b := branch{byName: corresponding || p.accept("by", "name")}
	b.dropsLeft = mode == "inner" || corresponding && mode == operator
	b.dropsRight = b.dropsLeft || mode == "left"
	return b
}

func (p *parser) queryTerm() node {
	for p.atMarker() && p.markerPrecedesQuery() {
		p.pos++
	}
	switch {
	case p.at("select"), p.at("from"):
		return p.selection()
	case p.at("("):
		query := p.nestedQuery()
		if u, ok := query.(*unreadable); ok {
			p.err = u.err
		}
		return query
	case p.accept("values"):
		return p.values()
	case p.at("pivot"), p.at("unpivot"):
		return p.pivotStatement()
	case p.at("table"):
		offset := int(p.next().offset)
		return selectAll(source{node: p.table()}, offset)
	case p.atMarker():
		return p.splicedQuery()
	}
	p.fail("SELECT")
	return nil
}

// splicedQuery includes the markers just before, since any of them may hold the select list.
func (p *parser) splicedQuery() *splice {
	first := p.pos
	for first > 0 && p.tokens[first-1].kind == markerToken {
		first--
	}
	p.pos++
	return &splice{joined(p.tokens[first:p.pos]), p.offsetOf(first)}
}

func joined(tokens []token) string {
	var text strings.Builder
	for i := range tokens {
		text.WriteString(tokens[i].text)
	}
	return text.String()
}

func selectAll(from source, offset int) *selection {
	return &selection{items: []item{{kind: starItem, offset: offset, star: &star{}}}, from: []join{{source: from}}, firstUnknown: 1}
}

// values reads rows as the union of one select for each.
func (p *parser) values() node {
	var rows setOperation
	for {
		row := &selection{}
		cell := func() {
			it, _ := p.expressionItem(false)
			it.kind, it.name, it.plain = unnamedItem, p.valuesName(len(row.items)), false
			if it.name != "" {
				it.kind = namedItem
			}
			row.items = append(row.items, it)
		}
		var next node = row
		switch {
		case p.atMarker():
			next = p.splice()
		case p.at("("):
			p.inside(func() { p.list(cell) })
		default:
			cell()
		}
		if rows.first == nil {
			rows.first = next
		} else {
			rows.branches = append(rows.branches, branch{query: next})
		}
		if !p.accept(",") && !p.atMarker() && !p.at("(") || p.atEnd() {
			return &rows
		}
	}
}

func (p *parser) valuesName(position int) string {
	switch p.dialect.adapter {
	case "duckdb":
		return "col" + strconv.Itoa(position)
	case "databricks", "spark":
		return "col" + strconv.Itoa(position+1)
	case "postgres", "snowflake":
		return "column" + strconv.Itoa(position+1)
	}
	return ""
}
