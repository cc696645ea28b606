// Package sqlcols tells which columns a rendered dbt model gives, and which it
// needs, without a warehouse. It knows the structure of a query and only as much
// of expressions as it takes to find names, stated types and column references.
//
// What cannot be known is a Gap, never a guess. Markers, which stand where Jinja
// could not be evaluated, may appear anywhere in the text.
package sqlcols

import "github.com/dbtship/dbtship/internal/sqltype"

// A Relation is the columns of a table or a query. It is complete when it has no gaps.
type Relation struct {
	Columns []Column
	Gaps    []Gap
}

// A Column is one whose name is certain.
type Column struct {
	// Name is in lower case, and unique within its Relation.
	Name string
	// Type is zero unless the SQL states it.
	Type sqltype.Type
	// Offset is the byte in this query's text where the select item that defines
	// the column starts, or the star or reference that takes it from a table.
	Offset int
	// Expr is a hash of the defining expression, followed through CTEs and
	// tables, with aliases and layout left out. A renamed column keeps it.
	Expr uint64
	// From names the described table whose column this is, under the same name.
	From string
}

// A Gap stands for columns whose names are not known.
type Gap struct {
	// Key is equal in two versions of a query when the unknown thing is the same.
	Key    string
	Reason string
	Offset int
	// Marker is the ID of the marker that the gap stands for, or zero.
	Marker uint64
	// Given is the caller's note of what the gap's columns may be made from. It passes through stars with the gap.
	Given []string
	// Table is set when the gap is all other columns of this undescribed table.
	Table string
	// Except lists, in order, names that the gap does not hold: they were left
	// out, renamed, or are among the Relation's Columns.
	Except []string
}

// A Read is a reference to a table's column.
type Read struct {
	Table, Column string
	Offset        int
}

// A Result is a query's output and what the query asks of its tables.
type Result struct {
	Relation
	// Reads are columns that undescribed tables must have, each given once.
	Reads []Read
	// Missing are references that a complete, described table cannot satisfy.
	Missing []Read
	// Shared are columns that one of several undescribed tables must have. Table is one of those.
	Shared []Read
}

// An Error says where and why a query cannot be read.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }
