// Package sample makes up the source tables that a package has no fixtures for.
// It reads the package's compiled SQL and its tests for the columns, types and
// values that they call for, tries the result on a database, and mends it.
package sample

import (
	"slices"
	"strings"
)

// RowCount is the number of rows of a table, unless a unique column allows fewer values.
const RowCount = 5

// A Table is a made-up source table.
type Table struct {
	// Name is the Source's.
	Name    string
	Columns []Column
	Rows    int
	// Lacks is the Source's.
	Lacks func(column string) bool
}

// A Column describes a table's column, or a member of a JSON value.
type Column struct {
	Name string
	// Type is empty in a Source that does not state it.
	Type Type
	// Guessed is set in a Table when nothing stated the type.
	Guessed         bool
	Unique, NotNull bool
	// Allowed are the only values that the column may hold, if there is such a list.
	Allowed []string
	// Fields are the members of a JSON object, and Element describes the items of a JSON array.
	Fields  []Column
	Element *Column
	// Values holds a Table's value for each row: nil, or a string that casts to Type.
	Values []any
}

// Row returns the values of one row.
func (t Table) Row(i int) []any {
	row := make([]any, len(t.Columns))
	for c, column := range t.Columns {
		row[c] = column.Values[i]
	}
	return row
}

// Union returns tables that serve two versions of a package. Where the versions disagree, the first decides.
func Union(first, second []Table) []Table {
	tables := slices.Clone(first)
	for _, other := range second {
		i := slices.IndexFunc(tables, func(t Table) bool { return t.Name == other.Name })
		if i < 0 {
			tables = append(tables, other)
			continue
		}
		table := &tables[i]
		table.Columns = slices.Clone(table.Columns)
		for _, column := range other.Columns {
			known := slices.ContainsFunc(table.Columns, func(c Column) bool { return strings.EqualFold(c.Name, column.Name) })
			if !known && (table.Lacks == nil || !table.Lacks(column.Name)) {
				table.Columns = append(table.Columns, column)
			}
		}
	}
	return tables
}
