package sqlcols

import (
	"slices"
	"strings"
)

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
	for _, t := range [...]target{{qualifier, f.Name}, {"", f.Name}} {
		result, ok := e.known[t]
		switch {
		case !ok:
			continue
		case result == nil:
		case result.Name == f.Name:
			// One replacement stands for all the columns of its name.
			e.known[t] = nil
		default:
			return result.agreeing(f)
		}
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
