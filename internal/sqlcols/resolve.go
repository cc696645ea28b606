package sqlcols

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
)

// budget bounds the columns that one Resolve handles. Stars over self-joins
// double them at each step, so a short text can ask for any number.
const budget = 5_000_000

type resolver struct {
	dialect *dialect
	lookup  func(table string) *Relation
	tables  map[string]*relation
	spent   int
	// forward is the nesting of CTEs that are resolved ahead of their turn.
	forward                int
	reads, missing, shared readSet
	// trace is nil unless the caller wants one.
	trace *Trace
}

type readSet struct {
	list []Read
	seen map[[2]string]bool
}

func (s *readSet) add(table, column string, offset int) {
	if s.seen[[2]string{table, column}] {
		return
	}
	if s.seen == nil {
		s.seen = map[[2]string]bool{}
	}
	s.seen[[2]string{table, column}] = true
	s.list = append(s.list, Read{table, column, offset})
}

// An environment is the names that a query can see around it.
type environment struct {
	ctes  *frame
	outer *scope
}

// A frame is one WITH, as seen from the CTE at current or from its body.
type frame struct {
	*with
	around  environment
	results []*relation
	current int
	// anchor is the first branch of the current CTE, once it is known.
	anchor *relation
}

// Resolve works out the query's columns. It calls lookup once for each table,
// with the name dotted, unquoted and in lower case; nil means that nobody
// describes the table. The Relations are only read.
func (q *Query) Resolve(lookup func(table string) *Relation) Result {
	return q.resolve(lookup, nil)
}

func (q *Query) resolve(lookup func(table string) *Relation, trace *Trace) Result {
	r := &resolver{dialect: q.dialect, lookup: lookup, tables: map[string]*relation{}, trace: trace}
	rel := r.numbered(q.root.resolve(r, environment{}))
	if r.spent > budget {
		return Result{Relation: Relation{Gaps: []Gap{{Key: q.shape.key("large"), Reason: "the query handles too many columns to follow"}}}}
	}
	return Result{rel.export(), r.reads.list, r.missing.list, r.shared.list}
}

// spend reports whether the work may go on. Once it may not, the result is thrown away.
func (r *resolver) spend(work int) bool {
	r.spent += work
	return r.spent <= budget
}

func (w *with) resolve(r *resolver, env environment) *relation {
	f := &frame{with: w, around: env, results: make([]*relation, len(w.ctes)), current: len(w.ctes)}
	for i := range w.ctes {
		r.cte(f, i)
	}
	return w.body.resolve(r, environment{f, env.outer})
}

func (r *resolver) cte(of *frame, i int) *relation {
	if of.results[i] != nil {
		return of.results[i]
	}
	f := *of
	f.results[i] = relationOf(gapField("cycle", "this CTE is defined by itself", unplaced))
	if r.forward == maxDepth {
		r.spend(budget)
		return f.results[i]
	}
	r.forward++
	f.current, f.anchor = i, nil
	c, env := f.ctes[i], environment{&f, f.around.outer}
	var rel *relation
	if union, ok := c.body.(*setOperation); ok {
		first := union.first.resolve(r, env)
		if f.recursive || r.dialect.has(implicitRecursion) {
			f.anchor = r.listed(first, c.columns, false)
		}
		rel = r.combine(first, union.branches, env)
	} else {
		rel = c.body.resolve(r, env)
	}
	r.forward--
	f.results[i] = r.numbered(r.listed(rel, c.columns, false))
	return f.results[i]
}

func (t *table) resolve(r *resolver, env environment) *relation {
	name := strings.Join(t.path, ".")
	var hidden digest
	for f := env.ctes; f != nil && len(t.path) == 1; f = f.around.ctes {
		i, defined := f.index[name]
		switch {
		case defined && i == f.current && f.anchor != nil:
			return f.anchor
		case defined && (i < f.current || f.recursive && i > f.current):
			return r.cte(f, i)
		case f.hidden != 0:
			hidden = hidden.number(uint64(f.hidden))
		}
	}
	rel, asked := r.tables[name]
	if !asked {
		rel = r.described(name)
		r.tables[name] = rel
	}
	switch {
	case rel != nil:
		return rel
	case marker.Contains(name):
		return relationOf(markedField(name, t.offset))
	case hidden != 0:
		return relationOf(gapField(hidden.text(name).key("cte"), "Jinja that could not be evaluated may define "+name, t.offset))
	}
	return relationOf(&field{Column: Column{Offset: unplaced}, gap: new(StarOf(name))})
}

func (r *resolver) described(name string) *relation {
	described := r.lookup(name)
	if described == nil {
		return nil
	}
	store := make([]field, 0, len(described.Gaps)+len(described.Columns))
	// A Relation does not say where its gaps stand, so no position is certain.
	for i := range described.Gaps {
		store = append(store, field{Column: Column{Offset: unplaced}, gap: &described.Gaps[i]})
	}
	for _, c := range described.Columns {
		c.Offset, c.From = unplaced, name
		if c.Expr == 0 {
			c.Expr = columnDigest(name, c.Name)
		}
		store = append(store, field{Column: c})
	}
	fields := make([]*field, len(store))
	for i := range store {
		fields[i] = &store[i]
	}
	rel := relationOf(fields...)
	if rel.unique = true; len(rel.gaps) == 0 {
		rel.table = name
	}
	return rel
}

func columnDigest(table, column string) uint64 { return uint64(emptyDigest.text(table).text(column)) }

func (s *splice) resolve(*resolver, environment) *relation {
	return relationOf(markedField(s.text, s.offset))
}

func (u *unreadable) resolve(r *resolver, env environment) *relation {
	d := u.shape
	for _, t := range u.tables {
		d = d.number(t.resolve(r, env).digest())
	}
	return relationOf(gapField(d.key("sql"), "part of the query cannot be read: "+u.err.Message, u.err.Offset))
}

func (f *function) resolve(r *resolver, env environment) *relation {
	d := r.follow(f.shape, f.uses, &scope{environment: env})
	var fields []*field
	if f.open {
		fields = append(fields, gapField(d.key("function"), "the columns of this table function are not known", f.offset))
	}
	for i, name := range f.columns {
		column := declaredField(columnName{name: name, offset: f.offset}, d.number(uint64(i)))
		if name == "" {
			column.gap, column.single = &Gap{Key: d.key("function"), Reason: "this table function's column has no stated name"}, true
		}
		fields = append(fields, column)
	}
	return relationOf(fields...)
}

func (s *setOperation) resolve(r *resolver, env environment) *relation {
	return r.combine(s.first.resolve(r, env), s.branches, env)
}

func (r *resolver) combine(left *relation, branches []branch, env environment) *relation {
	for _, b := range branches {
		right := b.query.resolve(r, env)
		r.trace.union(left, right, b.byName)
		switch {
		case !r.spend(len(left.fields) + len(right.fields)):
		case b.byName:
			left = unionByName(left, right, b)
		default:
			left = unionByPosition(left, right)
		}
	}
	return left
}

func unionByPosition(left, right *relation) *relation {
	known := min(left.positioned(), right.positioned())
	fields := slices.Clone(left.fields)
	for i, f := range fields {
		if i < known {
			fields[i] = f.agreeing(right.fields[i])
		} else {
			fields[i] = f.untyped()
		}
	}
	rel := relationOf(fields...)
	rel.table, rel.unique = left.table, left.unique
	return rel
}

func unionByName(left, right *relation, b branch) *relation {
	if b.dropsLeft && len(left.gaps)+len(right.gaps) > 0 {
		key := emptyDigest.number(left.digest()).number(right.digest()).key("common")
		return relationOf(gapField(key, "the columns that both sides of the set operation share are not known", slices.Concat(left.gaps, right.gaps)[0].Offset))
	}
	var fields []*field
	for _, f := range left.fields {
		switch other := right.find(f.Name); {
		case other != nil || len(right.gaps) > 0:
			fields = append(fields, f.agreeing(other))
		case !b.dropsLeft:
			fields = append(fields, f)
		}
	}
	for _, f := range right.fields {
		switch {
		case b.dropsRight || f.gap == nil && left.find(f.Name) != nil:
		case len(left.gaps) > 0:
			fields = append(fields, f.untyped())
		default:
			fields = append(fields, f)
		}
	}
	return relationOf(fields...)
}
