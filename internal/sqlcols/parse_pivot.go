package sqlcols

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
)

// atReshaping reports whether a clause that makes new columns of a source comes next.
func (p *parser) atReshaping() bool {
	switch p.key(0) {
	case "pivot", "unpivot":
		return p.key(1) == "(" || p.key(2) == "nulls"
	case "match_recognize":
		return p.key(1) == "("
	case "changes":
		return p.key(1) == "(" && p.key(3) == "=>"
	}
	return false
}

func (p *parser) reshaping(s *source) bool {
	switch {
	case !p.atReshaping():
		return false
	case p.at("pivot"), p.at("unpivot"):
		s.steps = append(s.steps, step{pivot: p.pivot()})
	default:
		start, offset := p.pos, p.offset()
		p.pos += p.after(1)
		s.steps = append(s.steps, step{pivot: &pivot{shape: emptyDigest.tokens(p.tokens[start:p.pos]), offset: offset, opaque: true}})
	}
	return true
}

// pivot reads PIVOT (..) or UNPIVOT (..) after a source.
func (p *parser) pivot() *pivot {
	start := p.pos
	pv := &pivot{offset: p.offset()}
	read := p.pivotBody
	if p.next().text == "unpivot" {
		read = p.unpivotBody
	}
	_ = p.accept("include", "nulls") || p.accept("exclude", "nulls")
	m := p.mark()
	p.inside(func() {
		read(pv)
		if p.err != nil || !p.atEnd() {
			p.err, pv.opaque = nil, true
		}
	})
	p.finishPivot(pv, start, m)
	return pv
}

func (p *parser) finishPivot(pv *pivot, start int, m mark) {
	pv.uses, pv.shape = p.take(m), emptyDigest.tokens(p.tokens[start:p.pos])
	marked := func(ref reference) bool { return slices.ContainsFunc(ref.path, marker.Contains) }
	if pv.opaque || slices.ContainsFunc(pv.refs, marked) || slices.ContainsFunc(pv.kept, marked) {
		pv.opaque, pv.uses = true, uses{}
	}
}

func (p *parser) pivotBody(pv *pivot) {
	aggregates := p.aggregates()
	p.expect("for")
	p.pivotValues(pv, aggregates, p.pivotColumn(pv))
	if p.accept("default", "on", "null") {
		p.next()
	}
	p.pivotGroups(pv)
}

// aggregates returns the alias of each aggregate, empty where it has none.
func (p *parser) aggregates() (aliases []string) {
	for more := true; more; more = p.accept(",") {
		p.expression(true)
		alias := ""
		if p.accept("as") || p.atAlias() && !p.at("for") {
			alias = p.name()
		}
		aliases = append(aliases, alias)
	}
	return aliases
}

// pivotColumn reads `column [in (values)]` and returns the values.
func (p *parser) pivotColumn(pv *pivot) (values []columnName) {
	if p.at("(") {
		pv.open = true
		p.arguments("")
	} else {
		p.pending.refs = append(p.pending.refs, p.columnReference())
	}
	if !p.accept("in") {
		pv.open = true
		return nil
	}
	p.inside(func() {
		for !p.atEnd() {
			value := columnName{offset: p.offset(), name: p.pivotValue()}
			values = append(values, value)
			if value.name == "" || !p.atEnd() && !p.accept(",") {
				pv.open = true
				return
			}
		}
	})
	return values
}

// pivotValue returns the name that a value gives its column, or nothing when that is not certain.
func (p *parser) pivotValue() string {
	if p.at("any") || p.atQuery(0) || p.atMarker() && p.key(1) != "as" {
		return ""
	}
	value := p.next()
	switch {
	case p.accept("as") || p.atAlias():
		return p.name()
	case value.kind == stringToken && p.dialect.adapter == "snowflake":
		return "'" + lowerName(value) + "'"
	case value.kind == valueToken && p.dialect.adapter == "bigquery":
		return "_" + value.text
	case value.kind == symbolToken:
		return ""
	}
	return lowerName(value)
}

// maxPivotColumns bounds the product of values and aggregates.
const maxPivotColumns = 2000

func (p *parser) pivotValues(pv *pivot, aggregates []string, values []columnName) {
	adapter := p.dialect.adapter
	// Spark uses an aggregate's alias only when there are several.
	bare := len(aggregates) == 1 && (aggregates[0] == "" || adapter == "databricks" || adapter == "spark")
	if pv.open || len(values)*len(aggregates) > maxPivotColumns || !bare && (adapter == "" || slices.Contains(aggregates, "")) {
		pv.open = true
		return
	}
	for _, value := range values {
		for _, aggregate := range aggregates {
			column := value
			switch {
			case bare:
			case adapter == "bigquery":
				column.name = aggregate + "_" + strings.TrimPrefix(value.name, "_")
			default:
				column.name += "_" + aggregate
			}
			pv.added = append(pv.added, column)
		}
	}
}

func (p *parser) pivotGroups(pv *pivot) {
	for more := p.accept("group", "by"); more; more = p.accept(",") {
		pv.kept = append(pv.kept, p.columnReference())
	}
}

func (p *parser) unpivotBody(pv *pivot) {
	values := p.unpivotNames()
	p.expect("for")
	pv.added = p.unpivotOrder(p.unpivotNames(), values)
	p.expect("in")
	p.inside(func() { p.list(p.unpivotedColumns) })
}

func (p *parser) unpivotOrder(names, values []columnName) []columnName {
	if p.dialect.adapter == "bigquery" {
		return append(values, names...)
	}
	return append(names, values...)
}

func (p *parser) unpivotNames() []columnName {
	if p.at("(") {
		return p.columnList()
	}
	return []columnName{{offset: p.offset(), name: p.name()}}
}

// unpivotedColumns reads `a`, `a as 'label'` or `(a, b) as label`.
func (p *parser) unpivotedColumns() {
	p.oneOrList(func() { p.pending.refs = append(p.pending.refs, p.columnReference()) })
	if p.accept("as") || p.peek(0).kind >= stringToken || p.atAlias() {
		p.next()
	}
}

// pivotStatement reads DuckDB's `pivot t on ..` and `unpivot t on ..`.
func (p *parser) pivotStatement() node {
	pv := &pivot{offset: p.offset()}
	unpivot := p.next().text == "unpivot"
	from := p.source(true)
	start, m := p.pos, p.mark()
	p.expect("on")
	if p.err != nil {
		return nil
	}
	if unpivot {
		p.unpivotClauses(pv)
	} else {
		p.pivotClauses(pv)
	}
	if p.err != nil || !p.atListEnd(0) {
		p.err, pv.opaque = nil, true
		for !p.atEnd() && !p.atSetOperator(0) {
			p.next()
		}
	}
	p.finishPivot(pv, start, m)
	from.steps = append(from.steps, step{pivot: pv})
	return selectAll(from, pv.offset)
}

func (p *parser) pivotClauses(pv *pivot) {
	values, aggregates := p.pivotColumn(pv), []string{""}
	for p.accept(",") {
		pv.open = true
		p.pivotColumn(pv)
	}
	if p.accept("using") {
		aggregates = p.aggregates()
	}
	p.pivotValues(pv, aggregates, values)
	p.pivotGroups(pv)
}

func (p *parser) unpivotClauses(pv *pivot) {
	for more := true; more; more = p.accept(",") {
		p.unpivotedColumns()
	}
	pv.added = []columnName{{name: "name", offset: pv.offset}, {name: "value", offset: pv.offset}}
	if p.accept("into", "name") {
		pv.added = p.unpivotNames()
		for more := p.acceptAny("value", "values"); more; more = p.accept(",") {
			pv.added = append(pv.added, p.unpivotNames()...)
		}
	}
}
