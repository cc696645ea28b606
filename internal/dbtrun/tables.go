package dbtrun

import "strings"

// A Relation names a table or view.
type Relation struct{ Database, Schema, Name string }

// Fold returns the form under which relations are compared: it ignores case,
// and a name may arrive with quotes of its own.
func (r Relation) Fold() Relation {
	fold := func(name string) string { return strings.ToLower(strings.Trim(name, `"`)) }
	return Relation{fold(r.Database), fold(r.Schema), fold(r.Name)}
}

// A Table is a relation as it was built.
type Table struct {
	Columns []Column
	Rows    int
	// Error is set for a view that cannot be read.
	Error string
}

// A Column belongs to a Table. AllNull is also set when there are no rows.
type Column struct {
	Name, Type string
	AllNull    bool
}

// Null stands for SQL's null in an Answer.
const Null = "\x00"

// An Answer is a statement's rows, with every value as text, or the warehouse's error.
type Answer struct {
	Rows  [][]string
	Error string
}

// Query runs and commits each statement on its own. Like all that follows, it needs a parsed project.
func (s *Session) Query(statements ...string) (answers []Answer, err error) {
	if len(statements) > 0 {
		err = s.Call("tables.query", statements, &answers)
	}
	for i := range answers {
		answers[i].Error = s.warehouse.Redact(answers[i].Error)
		for _, row := range answers[i].Rows {
			for c := range row {
				row[c] = s.warehouse.Redact(row[c])
			}
		}
	}
	return answers, err
}

// Names returns the relations as the warehouse's SQL writes them.
func (s *Session) Names(relations ...Relation) (names []string, err error) {
	if len(relations) > 0 {
		err = s.Call("tables.names", relations, &names)
	}
	return names, err
}

// AddDatabase creates an empty database in the in-memory DuckDB, and reports
// whether it is new. On any other warehouse it does nothing.
func (s *Session) AddDatabase(name string) (added bool, err error) {
	if s.warehouse.InMemory() {
		err = s.Call("tables.attach", name, &added)
	}
	return added, err
}

// Copy makes a table from another, in a database that exists, and reports whether that worked.
func (s *Session) Copy(from, to Relation) (bool, error) {
	var refusal string
	err := s.Call("tables.copy", map[string]Relation{"from": from, "to": to}, &refusal)
	return err == nil && refusal == "", err
}

// A Field is a column to create. Type is portable: text, bigint, decimal, double, boolean, date,
// timestamp, timestamptz, time or json. Any other is passed to the warehouse as it is.
type Field struct{ Name, Type string }

// Load creates a table and its schema, or replaces one that it made, and returns the warehouse's refusal, if any. A value is nil,
// or a string, number or bool that is cast to its column's type. Names are kept as given, except
// that Snowflake gets lower-case ones in upper case.
func (s *Session) Load(to Relation, fields []Field, rows [][]any) (refusal string, err error) {
	err = s.Call("tables.load", map[string]any{"to": to, "fields": fields, "rows": rows}, &refusal)
	return s.warehouse.Redact(refusal), err
}

// Inspect describes those of the relations that exist, keyed by their Fold.
// It reads every value, because a view runs its SQL only when it is read.
func (s *Session) Inspect(relations []Relation) (map[Relation]*Table, error) {
	tables := map[Relation]*Table{}
	if len(relations) == 0 {
		return tables, nil
	}
	var found []*Table
	err := s.Call("tables.inspect", relations, &found)
	for i, table := range found {
		if table != nil {
			table.Error = s.warehouse.Redact(table.Error)
			tables[relations[i].Fold()] = table
		}
	}
	return tables, err
}
