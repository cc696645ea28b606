package sqlcols

import "math"

func (sel *selection) resolve(r *resolver, env environment) *relation {
	s := &scope{environment: env, selection: sel, position: math.MaxInt}
	r.joins(sel.from, s)
	s.defined = make([]*field, len(sel.items))
	store := make([]field, len(sel.items))
	fields := make([]*field, 0, len(sel.items))
	var starred *relation
	for i := range sel.items {
		it := &sel.items[i]
		if s.position = i; !r.spend(1) {
			break
		}
		switch it.kind {
		case starItem:
			starred = r.star(it, s)
			if len(sel.items) > 1 && r.spend(len(starred.fields)) {
				fields = append(fields, starred.fields...)
			}
		case patternItem:
			fields = append(fields, r.pattern(it, s, s.parts))
		case markedItem:
			r.follow(it.shape, it.uses, s)
			fields = append(fields, markedField(it.name, it.offset))
		default:
			store[i] = r.item(it, s)
			s.defined[i] = &store[i]
			fields = append(fields, &store[i])
		}
	}
	s.position = math.MaxInt
	for _, u := range [...]uses{sel.distinct, sel.clauses, sel.ordering} {
		r.follow(0, u, s)
	}
	if len(sel.items) == 1 && starred != nil {
		return starred
	}
	rel := relationOf(fields...)
	if starred != nil {
		rel.table = starred.table
	}
	return rel
}

func (r *resolver) item(it *item, s *scope) field {
	column := Column{Name: it.name, Type: it.typ, Offset: it.offset}
	if it.plain {
		read := r.reference(it.refs[0], s)
		column.Type, column.Expr = read.Type, read.Expr
		if read.Name == it.name {
			column.From = read.From
			if read.Offset != unplaced {
				column.Offset = read.Offset
			}
		}
	} else {
		column.Expr = uint64(r.follow(it.shape, it.uses, s))
		r.trace.item(column)
	}
	if it.kind == unnamedItem {
		gap := &Gap{Key: digest(column.Expr).key("unnamed"), Reason: "this expression has no alias, so the warehouse makes up its name"}
		return field{Column: column, gap: gap, single: true}
	}
	return field{Column: column}
}

// pattern is the gap for columns that are picked from parts by a rule we do not follow.
func (r *resolver) pattern(it *item, s *scope, parts []binding) *field {
	d := r.follow(it.shape, it.uses, s)
	if r.spend(len(parts)) {
		for _, part := range parts {
			d = d.number(part.digest())
		}
	}
	return gapField(d.key("pattern"), "these columns come from a pattern or from the fields of a value", it.offset)
}
