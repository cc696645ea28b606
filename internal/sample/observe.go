package sample

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqlcols"
)

// A subject is an expression whose value is a source column's.
type subject struct {
	*column
	// converted is set once a cast stands between them, so that what is done with the value says nothing of the column's type.
	converted bool
}

func (s subject) suggest(t Type, w weight) {
	if !s.converted {
		s.stored.offer(t, w)
	}
	if t != Text {
		s.content.offer(t, w)
	}
}

func (s subject) alike(other subject) {
	if !s.converted && !other.converted {
		shareType(s.column, other.column)
	}
}

func (s subject) join(other subject) {
	s.alike(other)
	shareValues(s.column, other.column)
}

// allow narrows the values to those of a list.
func (s subject) allow(values []string) {
	for _, value := range values {
		s.suggest(literal{text: value, bare: true}.suggests())
	}
	if common := slices.DeleteFunc(slices.Clone(s.allowed), func(v string) bool { return !slices.Contains(values, v) }); len(common) > 0 {
		values = common
	}
	s.allowed = values
}

// An operand is a subject that spans tokens[start:end].
type operand struct {
	subject
	start, end int
}

// An observer reads what one query does with source columns.
type observer struct {
	*study
	tokens
	text string
	// starting holds the widest operand that starts at each token.
	starting map[int]operand
	operands []operand
}

func (s *study) observe(q *query) {
	s.noteUnmet(q)
	o := &observer{study: s, tokens: index(q.trace.Tokens), text: q.text, starting: map[int]operand{}}
	computed := map[int]uint64{}
	for _, item := range q.trace.Computed {
		computed[item.Offset] = item.Expr
	}
	// Uses come in the order of resolution, so an item's origin is known before it is read.
	for _, use := range q.trace.Uses {
		origin, known := s.origins[use.Expr]
		if !known {
			continue
		}
		wide := o.widen(o.withoutFields(operand{origin, use.Start, use.End}, use.Name))
		if first, taken := o.starting[wide.start]; taken && first.end == wide.end {
			// Both are arguments of one coalesce.
			first.alike(wide.subject)
			q.touched = append(q.touched, wide.column)
			continue
		}
		o.note(wide)
		if expr, isItem := computed[o.list[wide.start].Offset]; isItem && o.endsItem(wide.end) {
			s.origins[expr] = wide.subject
		}
	}
	for _, operand := range o.operands {
		o.condition(operand)
		q.touched = append(q.touched, operand.column)
	}
	o.pair(q.trace.Joined, subject.join)
	o.pair(q.trace.Stacked, subject.alike)
}

func (o *observer) note(x operand) { o.starting[x.start], o.operands = x, append(o.operands, x) }

func (o *observer) pair(pairs [][2]uint64, relate func(a, b subject)) {
	for _, pair := range pairs {
		if a, b := o.origins[pair[0]], o.origins[pair[1]]; a.column != nil && b.column != nil {
			relate(a, b)
		}
	}
}

// widen takes in the casts, JSON paths and calls around an operand for as long as they keep its value.
func (o *observer) widen(x operand) operand {
	for {
		wider := x
		switch {
		case o.key(x.end) == "::":
			wider = o.cast(x, x.end+1)
		case o.key(x.end) == "->":
			wider = o.arrow(x)
		case o.key(x.end) == ":" && x.end+1 < len(o.list):
			x.suggest(JSON, byUse)
			wider = operand{member(x.column, asWritten(o.text, o.list[x.end+1])), x.start, x.end + 2}
		case o.key(x.end) == "." && x.end+1 < len(o.list), o.key(x.end) == "[":
			wider = o.inside(x)
		case o.key(x.end) == "over" && o.key(x.end+1) == "(":
			wider.end = o.list[x.end+1].Close + 1
		case o.around[x.start] >= 0:
			wider = o.call(x, o.around[x.start])
		}
		if wider.start == x.start && wider.end == x.end {
			return x
		}
		x = wider
	}
}

func (o *observer) cast(x operand, typeStart int) operand {
	var kind Type
	kind, x.end = o.typeAt(typeStart)
	// Anything can be cast to text.
	if kind != Text {
		x.suggest(kind, byCast)
	}
	x.converted = true
	return x
}

func (o *observer) arrow(x operand) operand {
	key := x.end + 1
	if o.key(key) == ">" {
		key++
	}
	if key >= len(o.list) || !o.list[key].String && !o.list[key].Number {
		return x
	}
	x.suggest(JSON, byUse)
	return operand{member(x.column, o.list[key]), x.start, key + 1}
}

// member follows a key, an index or a JSON path.
func member(c *column, path sqlcols.Token) subject {
	steps := []string{path.Text}
	if rest, isPath := strings.CutPrefix(path.Text, "$"); isPath {
		steps = strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(`.[]"'`, r) })
	}
	for _, step := range steps {
		if strings.Trim(step, "0123456789*") == "" {
			c = c.item()
		} else {
			c = c.field(step)
		}
	}
	return subject{c, true}
}

// call reads the bracket that an operand stands in, if it is a whole argument there.
func (o *observer) call(x operand, open int) operand {
	function, end := o.key(open-1), o.list[open].Close
	if o.key(open) != "(" || !among(o.key(x.start-1), "( , distinct from") || !among(o.key(x.end), ") , as order ignore") {
		return x
	}
	arguments := o.arguments(open)
	position := max(slices.IndexFunc(arguments, func(start int) bool { return start > x.start }), 0) - 1
	if position < 0 {
		position = len(arguments) - 1
	}
	whole := operand{x.subject, open - 1, end + 1}
	kind := argumentType(function, position, x.end == end)
	x.suggest(kind, byUse)
	switch {
	case among(function, "cast try_cast safe_cast") && o.key(x.end) == "as":
		whole.subject = o.cast(x, x.end+1).subject
	case kind == JSON && strings.Contains(function, "array"):
		x.item()
		return x
	case kind == JSON && len(arguments) > 1:
		for _, start := range arguments[1:] {
			whole.subject = member(whole.column, o.list[start])
		}
	case function == "unnest":
		o.unnest(x, end)
		return x
	case among(function, "to_date to_timestamp strptime parse_date parse_timestamp parse_datetime") && len(arguments) == 2:
		x.stored.offer(Text, byTrial)
		x.content.offer(Date, byTrial)
		x.layout = layoutOf(o.list[arguments[1-position]].Text)
		return x
	case function == "to_date":
		x.content.offer(Date, byUse)
		return x
	case keepsValue(function):
		if among(function, "coalesce ifnull nvl nullif greatest least") {
			o.likeSiblings(x, arguments)
		}
	case x.start == open+1 && x.end == end && !o.isCall(open):
		whole.start = open
	default:
		return x
	}
	return whole
}

// likeSiblings gives an operand the type of the constants and casts that it must be interchangeable with.
func (o *observer) likeSiblings(x operand, arguments []int) {
	for _, start := range arguments {
		if other, ok := o.literalAt(start); ok {
			x.suggest(other.suggests())
		} else if o.key(start) == "cast" && o.key(start+1) == "(" && o.key(o.list[start+1].Close-2) == "as" {
			x.suggest(TypeOf(o.key(o.list[start+1].Close-1)), byCast)
		}
	}
}
