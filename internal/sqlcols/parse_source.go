package sqlcols

import (
	"slices"
	"strings"
)

func (p *parser) source(takesPivot bool) (s source) {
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
			s.group = p.joins()
			p.clauses(&selection{})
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
	p.sourceSuffixes(&s, takesPivot)
	return s
}

func (p *parser) sourceSuffixes(s *source, takesPivot bool) {
	for more := true; more; {
		more = takesPivot && p.reshaping(s) || p.sourceSuffix(s)
	}
}

// table reads a table's name, with BigQuery's dashes and wildcard.
func (p *parser) table() *table {
	t := &table{offset: p.offset()}
	for {
		start := p.pos
		part := p.next().text
		for p.continuesTableName() {
			p.pos++
		}
		if p.pos > start+1 {
			part = joined(p.tokens[start:p.pos])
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

func (p *parser) continuesTableName() bool {
	t := p.peek(0)
	if t.spaced || t.kind == endToken {
		return false
	}
	return p.at("-") || p.at("*") || t.kind != symbolToken && p.tokens[p.pos-1].key() == "-"
}

func (p *parser) function(name string, start int) *function {
	f := &function{offset: p.offsetOf(start)}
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
		// BigQuery spreads the fields of an array of structs.
		if f.open = p.dialect.adapter == "bigquery"; !f.open {
			f.columns = make([]string, arguments)
		}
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
	switch {
	case p.atReshaping():
		return false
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
