package sample

import "time"

// Input is a project as dbt compiled it while the source tables were missing.
type Input struct {
	// Adapter is the dbt adapter that the SQL was compiled for.
	Adapter string
	Sources []Source
	// Queries are ordered so that each comes after those that it reads.
	Queries []Query
	Tests   []Test
	// Today places the rows when the SQL keeps only recent ones.
	Today time.Time
}

// A Source is a table that queries read.
type Source struct {
	Name string
	// Relation is its name as the SQL spells it.
	Relation string
	// Columns are those that are declared or in a catalog.
	Columns []Column
	// Lacks, if set, reports whether the real table certainly has no such column.
	Lacks func(column string) bool
	// Exists is set for a table that is not to be made up. Its Columns are
	// complete, and their Allowed values are some that it holds.
	Exists bool
}

// A Query is a model.
type Query struct {
	Name string
	// Relation is empty for a model that others take in as a CTE.
	Relation string
	// SQL is empty when the model did not compile.
	SQL string
	// Parents name the sources and queries that it reads.
	Parents []string
	// Introspects is set when the SQL may be another once the tables exist.
	Introspects bool
}

// A Test is one of dbt's four generic tests, on a column of a source or a query.
type Test struct {
	Name, On, Column string
	// Values belong to accepted_values; To and Field to relationships.
	Values    []string
	To, Field string
}

// A Design is what Make decided.
type Design struct {
	Tables []Table
	// Unmet lists by query the names that it reads and that no choice of columns could supply.
	Unmet map[string][]string
	// Starred holds the queries that pass on whatever columns were made up.
	Starred map[string]bool
}

// Make designs a table for each source that does not exist. The same input gives
// the same tables. With a database it also tries the queries, and mends the
// columns and the guessed types that make them fail. The errors are the database's.
func Make(in Input, db Database) (Design, error) {
	s := newStudy(in)
	if db != nil {
		if err := (&repair{study: s, db: db, budget: maxTrials}).run(); err != nil {
			return Design{}, err
		}
	}
	return Design{Tables: s.tables(), Unmet: s.unmet, Starred: s.starred()}, nil
}
