package sample

import "strings"

// withoutFields ends a reference at its column, so that the fields after it can be followed.
func (o *observer) withoutFields(x operand, name string) operand {
	// A table may have the name of its column.
	for i := x.end - 1; i >= x.start; i -= 2 {
		if o.list[i].Text == name {
			x.end = i + 1
			break
		}
	}
	return x
}

// inside follows a dot or a subscript. What has been reached as JSON stays JSON, and anything else is a struct or an array.
func (o *observer) inside(x operand) operand {
	inner := operand{subject{converted: x.converted}, x.start, x.end + 2}
	switch subscript := o.list[x.end]; {
	case subscript.Close == 0 && x.converted:
		inner.column = x.field(asWritten(o.text, o.list[x.end+1]).Text)
	case subscript.Close == 0:
		inner.column = x.field(o.list[x.end+1].Text)
	case o.list[x.end+1].String:
		x.suggest(JSON, byUse)
		return operand{member(x.column, o.list[x.end+1]), x.start, subscript.Close + 1}
	default:
		inner.column, inner.end = x.item(), subscript.Close+1
	}
	o.noteStructure(x.subject)
	return inner
}

// noteStructure does nothing on Postgres, which has no struct without a type of its own.
func (o *observer) noteStructure(x subject) {
	x.structured = x.structured || !x.converted && o.Adapter == "duckdb"
}

// unnest follows the alias of an array's elements, whose bracket closes at end.
func (o *observer) unnest(x operand, end int) {
	element := subject{x.item(), x.converted}
	o.noteStructure(x.subject)
	alias := end + 1
	if o.key(alias) == "as" {
		alias++
	}
	for i := range o.list {
		if name := o.key(alias); name != "" && o.key(i) == name && o.key(i+1) == "." && o.key(i-1) != "." {
			o.note(o.widen(operand{element, i, i + 1}))
		}
	}
}

// structure is DuckDB's type for a struct or an array.
func (c *column) structure() Type {
	if len(c.fields) == 0 {
		return c.item().kind() + "[]"
	}
	members := make([]string, len(c.fields))
	for i, field := range c.fields {
		members[i] = `"` + strings.ReplaceAll(field.name, `"`, `""`) + `" ` + string(field.kind())
	}
	return Type("struct(" + strings.Join(members, ", ") + ")")
}
