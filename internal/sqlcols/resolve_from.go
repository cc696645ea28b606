package sqlcols

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/sqltype"
)

// joins adds the relations of a FROM to the scope.
func (r *resolver) joins(joins []join, s *scope) {
	// A join binds tighter than a comma, so USING looks back no further than first.
	first := 0
	for i := range joins {
		if !r.spend(1) {
			return
		}
		j := &joins[i]
		if j.kind == commaJoin {
			first = len(s.parts)
		}
		named, parts := r.source(&j.source, s)
		leftNamed, leftParts := len(s.named), len(s.parts)
		s.named, s.parts = append(s.named, named...), append(s.parts, parts...)
		r.follow(0, j.on, s)
		merged, isMerged := r.merge(j, s.parts[first:leftParts], parts)
		switch {
		case j.kind == semiJoin:
			s.named, s.parts = s.named[:leftNamed], s.parts[:leftParts]
		case j.kind == rightSemiJoin:
			s.named, s.parts, first = s.named[leftNamed:], s.parts[leftParts:], 0
		case isMerged:
			s.parts = append(s.parts[:first], merged...)
		}
	}
}

func (r *resolver) source(src *source, s *scope) (named, parts []binding) {
	var b binding
	var inner []binding
	t, isTable := src.node.(*table)
	switch {
	case src.group != nil:
		group := &scope{environment: r.beside(src, s)}
		if r.joins(src.group, group); len(src.steps) == 0 {
			return group.named, group.parts
		}
		b.relation, inner = r.concatenated(group.parts), group.named
	case isTable:
		b = binding{r.tableOrPath(t, s), t.path[len(t.path)-1], t.path}
	default:
		b.relation = src.node.resolve(r, r.beside(src, s))
	}
	for _, step := range src.steps {
		if step.pivot != nil {
			b.relation = r.numbered(b.relation)
			b.relation = r.pivot(step.pivot, b, inner, s)
		} else {
			b = binding{relation: r.listed(b.relation, step.columns, step.exact), name: step.alias}
		}
	}
	b.relation = r.numbered(b.relation)
	parts = []binding{b}
	if marker.Contains(b.name) {
		// Any qualifier may be this relation's.
		s.unsure = true
	}
	return parts, parts
}

// beside is the environment of a subquery or function in the FROM of s.
func (r *resolver) beside(src *source, s *scope) environment {
	if len(s.parts) == 0 && !src.lateral {
		return s.environment
	}
	left := *s
	if _, isFunction := src.node.(*function); !isFunction {
		left.selection = nil
	}
	left.remote = !src.lateral && !r.dialect.has(implicitLateral)
	return environment{s.ctes, &left}
}

// tableOrPath tells a table from an array of an earlier one, as in `from t, t.items`.
func (r *resolver) tableOrPath(t *table, s *scope) *relation {
	if len(t.path) > 1 && r.dialect.has(arraysInFrom) {
		if b, ok := r.qualifier(s, t.path[:1]); ok && (len(b.path) < 2 || b.path[0] != t.path[0]) {
			column := r.reference(reference{path: t.path, offset: t.offset}, s)
			return relationOf(gapField(digest(column.Expr).key("elements"), "the elements of "+strings.Join(t.path, ".")+" are not known", t.offset))
		}
	}
	return t.resolve(r, s.environment)
}

func (r *resolver) concatenated(parts []binding) *relation {
	var fields []*field
	for _, part := range parts {
		if r.spend(len(part.fields)) {
			fields = append(fields, part.fields...)
		}
	}
	return relationOf(fields...)
}

// merge gives the parts of a join by USING or NATURAL, with each shared column once.
func (r *resolver) merge(j *join, left, right []binding) ([]binding, bool) {
	using := j.using
	if j.natural {
		for _, f := range r.concatenated(left).fields {
			if f.gap == nil && r.known(right, f.Name) != nil {
				using = append(using, reference{path: []string{f.Name}, offset: unplaced})
			}
		}
	}
	if len(using) == 0 {
		return nil, false
	}
	shared := make(map[string]*field, len(using))
	var names []string
	var front []*field
	for _, ref := range using {
		name := ref.path[len(ref.path)-1]
		if marker.Contains(name) {
			front = append(front, markedField(name, ref.offset))
		} else if shared[name] == nil {
			ours, theirs := r.columnOf(left, name, ref), r.columnOf(right, name, ref)
			r.trace.using(ours, theirs)
			shared[name] = mergedField(j.kind, ours, theirs)
			names = append(names, name)
			if !r.dialect.has(usingStaysInPlace) || r.known(left, name) == nil {
				front = append(front, shared[name])
			}
		}
	}
	if r.dialect.has(usingStaysInPlace) {
		return slices.Concat(r.stripped(left, names, shared, true), []binding{{relation: relationOf(front...)}}, r.stripped(right, names, shared, false)), true
	}
	return slices.Concat([]binding{{relation: relationOf(front...)}}, r.stripped(left, names, shared, false), r.stripped(right, names, shared, false)), true
}

func mergedField(kind joinKind, left, right Column) *field {
	f, other := &field{Column: left}, &field{Column: right}
	if kind == rightJoin {
		f, other = other, f
	}
	if kind == fullJoin || other.Type != (sqltype.Type{}) {
		return f.agreeing(other)
	}
	return f
}

// stripped takes the shared columns out of parts, or puts the merged ones in their place.
func (r *resolver) stripped(parts []binding, names []string, shared map[string]*field, inPlace bool) []binding {
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.known(parts, name) != nil })
	out := make([]binding, 0, len(parts))
	for _, part := range parts {
		if !r.spend(1 + len(part.fields)) {
			break
		}
		fields := make([]*field, 0, len(part.fields))
		for _, f := range part.fields {
			switch {
			case f.gap != nil:
				fields = append(fields, r.without(f, unknown))
			case shared[f.Name] == nil:
				fields = append(fields, f)
			case inPlace:
				fields = append(fields, shared[f.Name])
			}
		}
		rel := relationOf(fields...)
		rel.table = part.table
		out = append(out, binding{rel, part.name, part.path})
	}
	return out
}

// pivot reshapes input, which may be the join of the inner relations.
func (r *resolver) pivot(pv *pivot, input binding, inner []binding, around *scope) *relation {
	r.spend(len(inner))
	s := &scope{environment: around.environment, named: append([]binding{input}, inner...), parts: []binding{input}}
	d := r.follow(pv.shape, pv.uses, s)
	if pv.opaque || !r.spend(len(input.fields)) {
		return relationOf(gapField(d.number(input.digest()).key("pivot"), "the columns that this clause makes are not known", pv.offset))
	}
	var fields []*field
	for _, ref := range pv.kept {
		kept := r.reference(ref, s)
		kept.Name = ref.path[len(ref.path)-1]
		fields = append(fields, &field{Column: kept})
	}
	if pv.kept == nil {
		fields = r.unused(pv, s)
	}
	for _, column := range pv.added {
		fields = append(fields, declaredField(column, d.text(column.name)))
	}
	if pv.open {
		fields = append(fields, gapField(d.key("pivot"), "the data or the warehouse decides the names of this pivot's columns", pv.offset))
	}
	return relationOf(fields...)
}

// unused returns the columns that a pivot does not consume.
func (r *resolver) unused(pv *pivot, s *scope) []*field {
	used := map[string]*field{}
	var names []string
	for _, ref := range pv.refs {
		name := ref.path[0]
		if _, qualified := r.qualifier(s, ref.path[:1]); qualified && len(ref.path) > 1 {
			name = ref.path[1]
		}
		used[name], names = &field{}, append(names, name)
	}
	return r.concatenated(r.stripped(s.parts, names, used, false)).fields
}
