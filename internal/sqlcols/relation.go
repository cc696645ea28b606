package sqlcols

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/sqltype"
)

// unplaced is the offset of a table's column that no select item has taken yet.
const unplaced = -1

// A field is a column or a gap. It never changes once it is in a relation, so a
// star copies only pointers.
type field struct {
	Column
	gap *Gap
	// single is set for a gap that is exactly one column.
	single bool
}

// A relation keeps columns and gaps in their order, duplicates included.
type relation struct {
	fields []*field
	gaps   []*field
	// table is a described, complete table all of whose columns are here.
	table       string
	hasUnplaced bool
	unique      bool

	searches    int
	index       map[string]*field
	fingerprint digest
}

func relationOf(fields ...*field) *relation {
	rel := &relation{fields: fields}
	for _, f := range fields {
		if f.gap != nil {
			rel.gaps = append(rel.gaps, f)
		}
		rel.hasUnplaced = rel.hasUnplaced || f.Offset == unplaced
	}
	return rel
}

// find returns the first column of that name. An index pays only after a few searches.
func (rel *relation) find(name string) *field {
	if rel.searches++; rel.index == nil && rel.searches > 8 && len(rel.fields) > 16 {
		rel.index = make(map[string]*field, len(rel.fields))
		for _, f := range slices.Backward(rel.fields) {
			if f.gap == nil {
				rel.index[f.Name] = f
			}
		}
	}
	if rel.index != nil {
		return rel.index[name]
	}
	for _, f := range rel.fields {
		if f.Name == name && f.gap == nil {
			return f
		}
	}
	return nil
}

// positioned counts the leading fields whose position is certain.
func (rel *relation) positioned() int {
	if wide := slices.IndexFunc(rel.fields, func(f *field) bool { return f.gap != nil && !f.single }); wide >= 0 {
		return wide
	}
	return len(rel.fields)
}

// digest changes when the names or types do. It goes into the key of a gap that
// is made from them, so that a change upstream does not pass as "the same gap".
func (rel *relation) digest() uint64 {
	if rel.fingerprint == 0 {
		d := emptyDigest
		for _, f := range rel.fields {
			if d = d.text(f.Name).text(f.Type.String()); f.gap != nil {
				d = d.text(f.gap.Key).text(strings.Join(f.gap.Except, ","))
			}
		}
		rel.fingerprint = d
	}
	return uint64(rel.fingerprint)
}

func gapField(key, reason string, offset int) *field {
	return &field{Column: Column{Offset: offset}, gap: &Gap{Key: key, Reason: reason}}
}

// MarkerKey is the Key of the gap for a marker, or for a name that holds one.
func MarkerKey(text string) string {
	return "jinja:" + strings.ReplaceAll(strings.ReplaceAll(text, marker.Open, "{"), marker.Close, "}")
}

// StarOf is the gap for all columns of a table that nobody describes.
func StarOf(table string) Gap {
	return Gap{Key: "table:" + table, Reason: "the columns of " + table + " are not known", Table: table}
}

// markedField is the gap for a marker, or for a name that holds one.
func markedField(text string, offset int) *field {
	marked := gapField(MarkerKey(text), "Jinja that could not be evaluated decides these columns", offset)
	_, marked.gap.Marker, _, _ = marker.Cut(text)
	return marked
}

// declaredField is a column that a list of names brings into being.
func declaredField(c columnName, origin digest) *field {
	if marker.Contains(c.name) {
		return markedField(c.name, c.offset)
	}
	return &field{Column: Column{Name: c.name, Type: c.typ, Offset: c.offset, Expr: uint64(origin)}}
}

func (f *field) renamed(name string) *field {
	if name == f.Name && f.gap == nil {
		return f
	}
	if marker.Contains(name) {
		return markedField(name, f.Offset)
	}
	return &field{Column: Column{Name: name, Type: f.Type, Offset: f.Offset, Expr: f.Expr}}
}

func (f *field) untyped() *field {
	if f.Type == (sqltype.Type{}) {
		return f
	}
	bare := *f
	bare.Type = sqltype.Type{}
	return &bare
}

// agreeing keeps f's type only if other has the same.
func (f *field) agreeing(other *field) *field {
	if other != nil && sqltype.Compare(f.Type, other.Type) == sqltype.Same {
		return f
	}
	return f.untyped()
}

// without returns a gap that is known not to hold the names.
func (r *resolver) without(f *field, names []string) *field {
	if len(names) == 0 || !r.spend(len(names)+len(f.gap.Except)) {
		return f
	}
	gap := *f.gap
	gap.Except = slices.Concat(gap.Except, names)
	slices.Sort(gap.Except)
	gap.Except = slices.Compact(gap.Except)
	return &field{Column: f.Column, gap: &gap}
}

// listed applies a list of column names, as in t(a, b).
func (r *resolver) listed(rel *relation, names []columnName, exact bool) *relation {
	if len(names) == 0 || !r.spend(len(rel.fields)) {
		return rel
	}
	known := rel.positioned()
	fields := make([]*field, len(names))
	for i, c := range names {
		if i < known && !exact {
			fields[i] = rel.fields[i].renamed(c.name)
		} else {
			fields[i] = declaredField(c, emptyDigest.number(rel.digest()).number(uint64(i)))
		}
		if marker.Contains(c.name) {
			known = 0
		}
	}
	switch {
	case exact || !r.dialect.has(partialLists):
	case len(names) <= known || known == len(rel.fields):
		fields = append(fields, rel.fields[min(len(names), known):]...)
	default:
		key := emptyDigest.number(rel.digest()).number(uint64(len(names))).key("rest")
		fields = append(fields, gapField(key, "a list of column names may leave further columns unnamed", names[0].offset))
	}
	return relationOf(fields...)
}

// numbered renames duplicates, where the warehouse does so for a query's result.
func (r *resolver) numbered(rel *relation) *relation {
	if rel.unique || !r.dialect.has(numbersDuplicates) || !r.spend(len(rel.fields)) {
		return rel
	}
	fields, seen := rel.fields, make(map[string]int, len(rel.fields))
	changed := false
	for i, f := range rel.fields {
		name := f.Name
		for f.gap == nil && seen[name] > 0 {
			name = f.Name + "_" + strconv.Itoa(seen[f.Name])
			seen[f.Name]++
		}
		if seen[name] = 1; name != f.Name {
			if !changed {
				fields, changed = slices.Clone(fields), true
			}
			fields[i] = f.renamed(name)
		}
	}
	if changed {
		rel = relationOf(fields...)
	}
	rel.unique = true
	return rel
}

// export keeps the first of each name and of each gap.
func (rel *relation) export() Relation {
	out := Relation{Columns: make([]Column, 0, len(rel.fields)-len(rel.gaps))}
	names, gaps := map[string]bool{}, map[[2]string]bool{}
	if !rel.unique {
		names = make(map[string]bool, len(rel.fields))
	}
	for _, f := range rel.fields {
		switch {
		case f.gap != nil:
			if id := [2]string{f.gap.Key, strings.Join(f.gap.Except, ",")}; !gaps[id] {
				gaps[id] = true
				gap := *f.gap
				gap.Offset = f.Offset
				out.Gaps = append(out.Gaps, gap)
			}
		case rel.unique:
			out.Columns = append(out.Columns, f.Column)
		case !names[f.Name]:
			names[f.Name] = true
			out.Columns = append(out.Columns, f.Column)
		}
	}
	return out
}
