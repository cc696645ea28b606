package airbyte

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/suggest"
	"github.com/dbtship/dbtship/internal/surface"
)

// Missing reports the columns that the package's SQL certainly needs and the catalog lacks. The catalog may be nil.
func Missing(c *Catalog, s *surface.Surface) []report.Finding {
	var findings []report.Finding
	tables := c.MatchSources(string(duckDB), s)
	for _, key := range slices.Sorted(maps.Keys(tables)) {
		table, needed := tables[key], s.Sources[key].NeededColumns
		for _, name := range slices.Sorted(maps.Keys(needed)) {
			if use := needed[name]; table.Lacks(name) {
				findings = append(findings, report.Finding{
					Rule: "column-not-in-catalog", Severity: report.SeverityError, Place: use.Place,
					Message: fmt.Sprintf("`%s` reads column `%s` of source table `%s`, and Airbyte makes no such column from stream `%s` (%s:%d). %s",
						use.By, name, key, table.Stream, table.File, table.Line, table.advice(name)),
				})
			}
		}
	}
	return findings
}

func (t *Table) advice(column string) string {
	if strings.HasPrefix(column, metadataPrefix) && !strings.HasSuffix(column, "_hashid") {
		return fmt.Sprintf("The package takes this table for one of the `%s` layout; read only that layout's metadata columns.", t.Layout)
	}
	var names []string
	for _, column := range t.Columns {
		names = append(names, column.Name)
	}
	if nearest, found := suggest.Nearest(column, names); found {
		return fmt.Sprintf("Did you mean `%s`?", nearest)
	}
	return "Stop reading it, or update the catalog."
}

// Apply returns copies of two versions of a package in which the source tables also have the fields of the catalogs
// that the versions keep, so that the rules see what changed in those. A member of a JSON value is a column "parent.member".
// Either catalog may be nil: to start or to stop keeping one changes nothing for consumers.
func Apply(baseCatalog *Catalog, base *surface.Surface, headCatalog *Catalog, head *surface.Surface) (before, after *surface.Surface) {
	if headCatalog == nil {
		return base, head
	}
	// The head's sources choose the tables of both, so that only the catalogs can make them differ.
	headTables := headCatalog.MatchSources(string(duckDB), head)
	baseTables := headTables
	if baseCatalog != nil && baseCatalog != headCatalog {
		baseTables = baseCatalog.MatchSources(string(duckDB), head)
	}
	before, after = new(*base), new(*head)
	before.Sources, after.Sources = maps.Clone(base.Sources), maps.Clone(head.Sources)
	for key := range head.Sources {
		was, is := cmp.Or(baseTables[key], new(Table)), cmp.Or(headTables[key], new(Table))
		if base.Sources[key] == nil || was.Open || is.Open {
			continue
		}
		old, current := newSide(base.Sources[key], was), newSide(head.Sources[key], is)
		merge(old, current, was.fields(), is.fields(), "")
		before.Sources[key], after.Sources[key] = old.finish(), current.finish()
	}
	return before, after
}

// fields returns the columns that hold the stream's data, named as a surface names them.
func (t *Table) fields() []Column {
	var fields []Column
	for _, column := range t.Columns {
		if !column.Metadata || column.object {
			column.Name = strings.ToLower(column.Name)
			fields = append(fields, column)
		}
	}
	return fields
}

// A side is one version of a source table while the catalog's columns are merged in.
type side struct {
	table   *surface.SourceTable
	file    string
	index   map[string]int
	dropped map[string]bool
}

func newSide(source *surface.SourceTable, table *Table) *side {
	s := &side{table: new(*source), file: table.File, index: map[string]int{}, dropped: map[string]bool{}}
	s.table.Columns = slices.Clone(source.Columns)
	for i, column := range source.Columns {
		s.index[column.Name] = i
	}
	return s
}

// have adds a column unless it is declared. It gets no type, which another spelling on the other side would seem to change.
func (s *side) have(name string, field Column) *surface.SourceColumn {
	if _, known := s.index[name]; !known {
		s.index[name] = len(s.table.Columns)
		s.table.Columns = append(s.table.Columns, surface.SourceColumn{Name: name, Place: report.Place{File: s.file, Line: field.Line}})
	}
	return &s.table.Columns[s.index[name]]
}

// state makes the catalog's word on a column count over the declared one.
func (s *side) state(name string, field Column) {
	column := s.have(name, field)
	column.DataType, column.Place = field.shape(), report.Place{File: s.file, Line: field.Line}
	if column.Type = (sqltype.Type{}); field.Type != typeJSON {
		column.Type = sqltype.Parse(field.Type)
	}
}

func (s *side) finish() *surface.SourceTable {
	s.table.Columns = slices.DeleteFunc(s.table.Columns, func(column surface.SourceColumn) bool { return s.dropped[column.Name] })
	return s.table
}

// shape is the type, with objects and arrays told apart.
func (c Column) shape() string {
	switch {
	case c.Element != nil:
		return "array"
	case c.object:
		return "object"
	}
	return c.Type
}

// parts returns what a JSON value holds, each named by the ending that it adds to the value's name.
func (c Column) parts() []Column {
	if c.Element != nil {
		element := *c.Element
		element.Name = "[]"
		return []Column{element}
	}
	parts := slices.Clone(c.Fields)
	for i := range parts {
		parts[i].Name = "." + parts[i].Name
	}
	return parts
}

func merge(base, head *side, baseFields, headFields []Column, prefix string) {
	added := make(map[string]Column, len(headFields))
	for _, field := range headFields {
		added[field.Name] = field
	}
	for _, was := range baseFields {
		name := prefix + was.Name
		is, kept := added[was.Name]
		delete(added, was.Name)
		switch {
		case !kept:
			base.state(name, was)
			head.dropped[name] = true // It is gone even if a property file still declares it.
		case was.shape() != is.shape():
			base.state(name, was)
			head.state(name, is)
		default:
			if prefix == "" {
				base.have(name, was)
				head.have(name, is)
			}
			// An object that lists no members says nothing about them.
			if wasParts, isParts := was.parts(), is.parts(); len(wasParts) > 0 && len(isParts) > 0 {
				merge(base, head, wasParts, isParts, name)
			}
		}
	}
	for _, field := range headFields {
		if _, isNew := added[field.Name]; isNew {
			head.have(prefix+field.Name, field)
		}
	}
}
