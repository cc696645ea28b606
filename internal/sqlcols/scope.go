package sqlcols

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqltype"
)

// A binding is a relation in FROM under the name that qualifies its columns.
type binding struct {
	*relation
	name string
	// path is the table's full name, unless an alias hides it.
	path []string
}

// A scope is what the expressions of one select can refer to.
type scope struct {
	environment
	// named serves qualified references. parts serves bare ones and the star,
	// and differs from it once USING has merged columns.
	named, parts []binding
	// remote is set when SQL hides this scope from the subquery that looks at it.
	// It then explains only what nothing nearer can.
	remote bool
	// unsure is set when a relation's name is not known.
	unsure bool

	selection *selection
	// position is the select item being resolved; those before it are in defined.
	position int
	defined  []*field
}

// candidates are the places that may hold a name which no known column has.
type candidates struct {
	open, complete      string
	severalOpen, opaque bool
	severalComplete     bool
	// tables lists the open ones, for a trace.
	tables []string
}

func (c *candidates) uncertain() bool { return c.open != "" || c.opaque }

func (r *resolver) consider(c *candidates, parts []binding, name string) {
	for _, part := range parts {
		if !r.spend(len(part.gaps)) {
			return
		}
		r.considerRelation(c, part.relation, name)
	}
}

func (r *resolver) considerRelation(c *candidates, rel *relation, name string) {
	if rel.table != "" {
		c.severalComplete = c.severalComplete || c.complete != "" && c.complete != rel.table
		c.complete = rel.table
	}
	for _, f := range rel.gaps {
		switch {
		case !r.spend(len(f.gap.Except)/16) || slices.Contains(f.gap.Except, name):
		case f.gap.Table == "", len(rel.fields) > 1 && r.mayBeNumbered(name):
			c.opaque = true
		default:
			c.severalOpen = c.severalOpen || c.open != "" && c.open != f.gap.Table
			c.open = f.gap.Table
			if r.trace != nil {
				c.tables = append(c.tables, c.open)
			}
		}
	}
}

// mayBeNumbered reports whether the warehouse may have made the name for a duplicate.
func (r *resolver) mayBeNumbered(name string) bool {
	stem := strings.TrimRight(name, "0123456789")
	return r.dialect.has(numbersDuplicates) && stem != name && strings.HasSuffix(stem, "_")
}

// conclude records what is certain about a name, and returns its column.
func (r *resolver) conclude(c candidates, name string, ref reference) Column {
	r.trace.unknown(c, name, ref)
	table := ""
	if !c.opaque && !c.severalOpen {
		table = c.open
	}
	switch {
	case ref.doubtful || pseudoColumn(name):
	case table != "":
		r.reads.add(table, name, ref.offset)
	case c.severalOpen && !c.opaque:
		r.shared.add(c.open, name, ref.offset)
	case !c.uncertain() && c.complete != "" && !c.severalComplete:
		r.missing.add(c.complete, name, ref.offset)
	}
	return Column{Name: name, Offset: unplaced, Expr: columnDigest(table, name)}
}

// columnOf resolves a name that must come from one of the given relations.
func (r *resolver) columnOf(parts []binding, name string, ref reference) Column {
	if f := r.known(parts, name); f != nil {
		return f.Column
	}
	var c candidates
	r.consider(&c, parts, name)
	return r.conclude(c, name, ref)
}

func (r *resolver) known(parts []binding, name string) *field {
	if !r.spend(len(parts)) {
		return nil
	}
	for _, part := range parts {
		if f := part.find(name); f != nil {
			return f
		}
	}
	return nil
}

// qualifier finds the binding that a whole path names, as in schema.table.
func (r *resolver) qualifier(s *scope, path []string) (binding, bool) {
	for ; s != nil && r.spend(len(s.named)); s = s.outer {
		for _, b := range s.named {
			if len(path) == 1 && b.name == path[0] || len(path) > 1 && len(path) <= len(b.path) && slices.Equal(path, b.path[len(b.path)-len(path):]) {
				return b, true
			}
		}
	}
	return binding{}, false
}

// reference returns the column that a reference reads, or whose field it reads.
func (r *resolver) reference(ref reference, s *scope) Column {
	column, fields := r.head(ref, s)
	r.trace.use(ref, column)
	if len(fields) == 0 {
		return column
	}
	return Column{Offset: unplaced, Expr: uint64(emptyDigest.number(column.Expr).text(strings.Join(fields, ".")))}
}

func (r *resolver) head(ref reference, s *scope) (column Column, fields []string) {
	for length := min(len(ref.path)-1, 3); length > 0; length-- {
		if b, ok := r.qualifier(s, ref.path[:length]); ok {
			return r.columnOf([]binding{b}, ref.path[length], ref), ref.path[length+1:]
		}
	}
	ref.doubtful = ref.doubtful || len(ref.path) > 1 && (s.unsure || !r.dialect.has(structColumns))
	return r.bare(ref, s), ref.path[1:]
}

// bare resolves an unqualified name: a column, else an earlier select item, else
// a whole row, and then the same in each enclosing query.
func (r *resolver) bare(ref reference, from *scope) Column {
	name := ref.path[0]
	var c candidates
	for s := from; s != nil && r.spend(len(s.named)); s = s.outer {
		if s.remote && c.uncertain() {
			continue
		}
		if f := r.known(s.parts, name); f != nil && !c.uncertain() {
			return f.Column
		} else if f != nil {
			c.opaque = true
			break
		}
		r.consider(&c, s.parts, name)
		if s.selection != nil {
			if position, ok := s.selection.aliases[name]; ok && position < s.position {
				return s.lateralAlias(position, c)
			}
			c.opaque = c.opaque || s.selection.firstUnknown < s.position
		}
		if row := slices.IndexFunc(s.named, func(b binding) bool { return b.name == name }); row >= 0 {
			return Column{Offset: unplaced, Expr: s.named[row].digest()}
		}
	}
	return r.conclude(c, name, ref)
}

func (s *scope) lateralAlias(position int, c candidates) Column {
	column := Column{Offset: unplaced}
	if position < len(s.defined) && s.defined[position] != nil {
		column.Type, column.Expr = s.defined[position].Type, s.defined[position].Expr
	}
	if c.uncertain() {
		// A table's own column of that name would win.
		column.Type = sqltype.Type{}
	}
	return column
}

// follow resolves all that some expressions use, and mixes it into their hash.
func (r *resolver) follow(shape digest, u uses, s *scope) digest {
	for _, ref := range u.refs {
		shape = shape.number(r.reference(ref, s).Expr)
	}
	for _, query := range u.subqueries {
		query.resolve(r, environment{s.ctes, s})
	}
	return shape
}
