package sqlcols

import (
	"slices"
	"strings"
)

func (p *parser) joins() []join {
	joins := []join{{source: p.source()}}
	for {
		last := &joins[len(joins)-1]
		switch length := p.joinLength(0); {
		case p.accept(","):
			if !p.atListEnd(0) {
				joins = append(joins, join{kind: commaJoin, source: p.source()})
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
		case p.atMarker():
			joins = append(joins, join{source: source{node: p.splice()}})
			p.skipToJoin()
		default:
			return joins
		}
	}
}

// condition adds to the ON of a join. A second ON belongs to an outer join whose
// tables are all in sight by then.
func (p *parser) condition(j *join) {
	m := p.mark()
	if t := p.expression(true); t.broken || !p.atItemEnd(0) && p.joinLength(0) == 0 && !p.at("on") && !p.at("lateral") && !p.atMarker() {
		if p.tokens[p.pos-1].kind != markerToken {
			p.doubts += skipped
		}
		p.drop(m)
		p.skipToJoin()
	}
	on := p.take(m)
	j.on = uses{append(j.on.refs, on.refs...), append(j.on.subqueries, on.subqueries...)}
}

func (p *parser) skipToJoin() {
	for !p.atItemEnd(0) && p.joinLength(0) == 0 && !p.at("lateral", "view") && !p.atMarker() {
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
		for p.skipToJoin(); p.accept(","); p.skipToJoin() {
		}
		j.node = &function{shape: emptyDigest.tokens(p.tokens[start:p.pos]), offset: int(words[0].offset), open: true}
		return j
	}
	j.source = p.source()
	j.lateral = j.lateral || has("apply")
	return j
}

func (p *parser) source() (s source) {
	prefix := p.prefixAlias()
	s.lateral = p.accept("lateral")
	if p.at("only") && p.dialect.adapter == "postgres" {
		p.pos++
	}
	switch t := p.peek(0); {
	case p.at("("):
		m := p.mark()
		if p.subquery() {
			s.node = p.take(m).subqueries[0]
			break
		}
		p.inside(func() {
			if s.group = p.joins(); !p.atEnd() {
				p.clauses()
				p.drop(m)
			}
			if !p.atEnd() {
				p.fail(`a join or ")"`)
			}
		})
	case p.at("values") && p.atQuery(0):
		p.pos++
		s.node = p.values()
	case t.kind == stringToken || t.kind == valueToken:
		s.node = &function{shape: emptyDigest.text(p.next().text), offset: int(t.offset), open: true}
	case !t.isName() || reserved(t.key()):
		p.fail("a table")
	default:
		start := p.pos
		name := p.table()
		if s.node = name; p.at("(") || p.at("[") {
			s.node, s.lateral = p.function(name.path[len(name.path)-1], start), true
		}
	}
	if prefix != "" {
		s.steps = append(s.steps, step{alias: prefix})
	}
	for p.sourceSuffix(&s) {
	}
	return s
}

// table reads a table's name, with BigQuery's dashes and wildcard.
func (p *parser) table() *table {
	t := &table{offset: p.offset()}
	for {
		start := p.pos
		part := p.next().text
		for !p.peek(0).spaced && (p.at("-") || p.at("*") || p.pos > start && p.tokens[p.pos-1].key() == "-" && p.peek(0).kind > endToken && p.peek(0).kind != symbolToken) {
			p.pos++
		}
		if p.pos > start+1 {
			var joined strings.Builder
			for _, piece := range p.tokens[start:p.pos] {
				joined.WriteString(piece.text)
			}
			part = joined.String()
		}
		// One pair of backticks may hold the whole dotted name.
		t.path = slices.AppendSeq(t.path, strings.SplitSeq(part, "."))
		if p.at(".", ".") {
			p.pos++
		}
		if next := p.peek(1); !p.at(".") || next.kind == endToken || next.kind == symbolToken {
			return t
		}
		p.pos++
	}
}

func (p *parser) function(name string, start int) *function {
	f := &function{offset: int(p.tokens[start].offset)}
	if name == "table" && p.peek(1).isName() && p.key(2) == "(" {
		name = p.peek(1).text
	}
	arguments := 1
	for ahead, end := 1, p.after(0); ahead < end; ahead = p.after(ahead) {
		if p.key(ahead) == "," {
			arguments++
		}
	}
	switch name {
	case "flatten":
		f.columns = []string{"seq", "key", "path", "index", "value", "this"}
	case "split_to_table", "strtok_split_to_table":
		f.columns = []string{"seq", "index", "value"}
	case "generator":
	case "unnest":
		f.columns = make([]string, arguments)
	case "generate_series", "range", "explode", "explode_outer", "json_array_elements", "jsonb_array_elements",
		"json_array_elements_text", "jsonb_array_elements_text", "json_object_keys", "jsonb_object_keys",
		"regexp_split_to_table", "string_to_table", "generate_subscripts":
		f.columns = []string{""}
		if p.dialect.adapter == "duckdb" {
			f.columns[0] = name
		}
	default:
		f.open = true
	}
	m := p.mark()
	p.arguments(name)
	f.uses, f.shape = p.take(m), emptyDigest.tokens(p.tokens[start:p.pos])
	return f
}

// lateralView reads Spark's `lateral view [outer] f(x) t as a, b`.
func (p *parser) lateralView() source {
	p.accept("outer")
	start := p.pos
	f := p.function(p.name(), start)
	var names step
	if !p.at("as") && p.atAlias() {
		names.alias = p.name()
	}
	for more := p.accept("as") || p.atAlias(); more; more = p.accept(",") {
		names.columns, names.exact = append(names.columns, columnName{offset: p.offset(), name: p.name()}), true
	}
	return source{node: f, lateral: true, steps: []step{names}}
}

func (p *parser) atAlias() bool {
	t := p.peek(0)
	return (t.kind == wordToken || t.kind == quotedToken) && !reserved(t.key()) && !p.atListEnd(0) && p.joinLength(0) == 0 &&
		!p.at("lateral") && !p.at("match_condition")
}

// sourceSuffix reads one of the things that may follow a source.
func (p *parser) sourceSuffix(s *source) bool {
	f, _ := s.node.(*function)
	switch key := p.key(0); {
	case (key == "pivot" || key == "unpivot") && (p.key(1) == "(" || p.key(2) == "nulls"):
		s.steps = append(s.steps, step{pivot: p.pivot()})
	case (key == "match_recognize" || key == "changes") && p.key(1) == "(":
		start := p.pos
		p.pos += p.after(1)
		s.steps = append(s.steps, step{pivot: &pivot{shape: emptyDigest.tokens(p.tokens[start:p.pos]), offset: int(p.tokens[start].offset), opaque: true}})
	case f != nil && p.accept("with", "ordinality"):
		f.columns = append(f.columns, "ordinality")
	case f != nil && p.accept("with", "offset"):
		name := "offset"
		if p.accept("as") || p.atAlias() {
			name = p.name()
		}
		f.columns = append(f.columns, name)
	case p.skipReadOption(len(s.steps) > 0):
	case p.accept("as"), p.atAlias() && (len(s.steps) == 0 || s.steps[len(s.steps)-1].pivot != nil):
		var names step
		if !p.at("(") {
			names.alias = p.name()
		}
		if p.at("(") {
			names.columns = p.columnList()
			names.exact = len(names.columns) > 0 && names.columns[0].typ.String() != ""
		}
		s.steps = append(s.steps, names)
	case p.at("at") && p.peek(1).isName() && len(s.steps) > 0:
		// Redshift's index into a SUPER array, which is a gap already.
		p.pos += 2
	default:
		return false
	}
	return true
}

// skipReadOption passes sampling, time travel and hints, none of which changes the columns.
func (p *parser) skipReadOption(aliased bool) bool {
	switch key, next := p.key(0), p.peek(1); {
	case key == "tablesample", key == "sample" && (next.key() == "(" || next.kind == valueToken || p.key(2) == "(" && !reserved(next.key())):
		if p.pos++; p.peek(0).kind == wordToken {
			p.pos++
		}
		p.next()
		p.acceptAny("%", "percent", "rows")
	case (key == "with" || key == "repeatable" || key == "seed" && aliased) && next.key() == "(",
		(key == "at" || key == "before") && next.key() == "(" && p.key(3) == "=>":
		p.pos += p.after(1)
	case p.accept("for", "system_time", "as", "of"), p.accept("for", "version", "as", "of"), p.accept("for", "timestamp", "as", "of"),
		p.accept("version", "as", "of"), p.accept("timestamp", "as", "of"):
		m := p.mark()
		p.expression(true)
		p.drop(m)
	case key == "final" && (aliased || p.dialect.adapter == "clickhouse"):
		p.pos++
	default:
		return false
	}
	return true
}
