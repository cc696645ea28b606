package sqlcols

import (
	"math"
	"slices"
	"strings"
)

func (sel *selection) resolve(r *resolver, env environment) *relation {
	s := &scope{environment: env, selection: sel, position: math.MaxInt}
	r.joins(sel.from, s)
	s.defined = make([]*field, len(sel.items))
	store := make([]field, len(sel.items))
	fields := make([]*field, 0, len(sel.items))
	var starred *relation
	for i := range sel.items {
		it := &sel.items[i]
		s.position = i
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
	r.follow(0, sel.clauses, s)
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

func (r *resolver) star(it *item, s *scope) *relation {
	parts := s.parts
	if len(it.refs) == 1 {
		b, ok := r.qualifier(s, it.refs[0].path)
		if !ok {
			fields := *it
			fields.refs = []reference{it.refs[0]}
			fields.refs[0].doubtful = !r.dialect.has(structColumns)
			return relationOf(r.pattern(&fields, s, nil))
		}
		parts = []binding{b}
	}
	st := it.star
	modified := len(st.changes) > 0 || st.pattern != "" || st.untyped
	if len(parts) == 1 && !modified && !parts[0].hasUnplaced {
		return parts[0].relation
	}
	edits, ok := r.edits(st, s, parts)
	if !ok {
		return relationOf(r.pattern(it, s, parts))
	}
	var fields []*field
	table := ""
	for _, part := range parts {
		if !r.spend(1 + len(part.fields) + len(edits.unknown)) {
			break
		}
		fields = slices.Grow(fields, len(part.fields))
		for _, f := range part.fields {
			if f = r.edited(f, part.name, st, &edits); f != nil {
				fields = append(fields, f)
			}
		}
		if !modified && len(parts) == 1 {
			table = part.table
		}
	}
	fields = append(fields, edits.added...)
	place(fields, it.offset)
	rel := relationOf(fields...)
	rel.table = table
	return rel
}

// place gives the star's offset to the fields that come straight from a table.
func place(fields []*field, offset int) {
	var store []field
	for i, f := range fields {
		if f.Offset != unplaced {
			continue
		}
		if store == nil {
			store = make([]field, 0, len(fields)-i)
		}
		store = append(store, *f)
		fields[i] = &store[len(store)-1]
		fields[i].Offset = offset
	}
}

// A target is a column that a star's modifier names, in one relation or in all.
type target struct{ qualifier, name string }

type edits struct {
	// known maps columns to what becomes of them, nil when they are left out.
	known map[target]*field
	// unknown lists those that only a gap can hold, and added what becomes of them.
	unknown []target
	added   []*field
}

// edits reports false when a modifier names something other than a column of the parts.
func (r *resolver) edits(st *star, s *scope, parts []binding) (edits, bool) {
	var e edits
	if len(st.changes) > 0 {
		e.known = make(map[target]*field, len(st.changes))
	}
	for _, change := range st.changes {
		path, among := change.column.path, parts
		t := target{name: path[len(path)-1]}
		if len(path) > 1 {
			t.qualifier = path[len(path)-2]
			i := slices.IndexFunc(parts, func(b binding) bool { return b.name == t.qualifier })
			if i < 0 || !r.spend(i) {
				return e, false
			}
			among = parts[i : i+1]
		}
		column := r.columnOf(among, t.name, change.column)
		var result *field
		switch {
		case change.replacement != nil:
			replacement := *change.replacement
			replacement.name = t.name
			replaced := r.item(&replacement, s)
			result = &replaced
		case change.newName != "":
			column.Offset = change.column.offset
			result = (&field{Column: column}).renamed(change.newName)
		}
		if r.known(among, t.name) != nil {
			e.known[t] = result
			continue
		}
		if e.unknown = append(e.unknown, t); result != nil {
			e.added = append(e.added, result)
		}
	}
	return e, true
}

// edited returns what a star's modifiers make of a field, nil when they leave it out.
func (r *resolver) edited(f *field, qualifier string, st *star, e *edits) *field {
	if f.gap != nil {
		return r.editedGap(f, qualifier, st, e)
	}
	if st.pattern != "" && (!r.spend(len(st.pattern)*len(f.Name)/16) || !like([]rune(st.pattern), []rune(f.Name))) {
		return nil
	}
	if result, ok := e.known[target{qualifier, f.Name}]; ok {
		return result
	}
	if result, ok := e.known[target{"", f.Name}]; ok {
		return result
	}
	if st.untyped {
		return f.untyped()
	}
	return f
}

func (r *resolver) editedGap(f *field, qualifier string, st *star, e *edits) *field {
	var names []string
	for _, t := range e.unknown {
		if t.qualifier == "" || t.qualifier == qualifier {
			names = append(names, t.name)
		}
	}
	if f = r.without(f, names); st.pattern == "" {
		return f
	}
	d := emptyDigest.text(f.gap.Key).text(strings.Join(f.gap.Except, ",")).text(st.pattern)
	return gapField(d.key("pattern"), f.gap.Reason, f.Offset)
}

// like matches a name against a pattern of % and _.
func like(pattern, name []rune) bool {
	p, n, retryP, retryN := 0, 0, -1, 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '%':
			p++
			retryP, retryN = p, n
		case p < len(pattern) && (pattern[p] == '_' || pattern[p] == name[n]):
			p, n = p+1, n+1
		case retryP >= 0:
			retryN++
			p, n = retryP, retryN
		default:
			return false
		}
	}
	return strings.Trim(string(pattern[p:]), "%") == ""
}
