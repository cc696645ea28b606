package dbtrun

import (
	"strconv"
	"strings"
)

// A Relation names a table or view.
type Relation struct{ Database, Schema, Name string }

// Fold returns the form under which DuckDB looks the relation up: it ignores
// case, and a name may arrive with quotes of its own.
func (r Relation) Fold() Relation {
	fold := func(name string) string { return strings.ToLower(bare(name)) }
	return Relation{fold(r.Database), fold(r.Schema), fold(r.Name)}
}

func bare(name string) string { return strings.Trim(name, `"`) }

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (r Relation) schemaSQL() string { return quote(bare(r.Database)) + "." + quote(bare(r.Schema)) }

func (r Relation) sql() string { return r.schemaSQL() + "." + quote(bare(r.Name)) }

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

type answer struct {
	Rows  [][]string
	Error string
}

// query runs each statement on its own. It needs a project that has been parsed.
func (s *Session) query(statements ...string) ([]answer, error) {
	if len(statements) == 0 {
		return nil, nil
	}
	var reply struct{ Answers []answer }
	err := s.call(request{Op: "query", Args: statements}, &reply)
	return reply.Answers, err
}

// AddDatabase creates an empty database, and reports whether it is new.
func (s *Session) AddDatabase(name string) (bool, error) {
	answers, err := s.query("attach ':memory:' as " + quote(bare(name)))
	return err == nil && answers[0].Error == "", err
}

// Copy makes a table from another, in a database that exists, and reports whether that worked.
func (s *Session) Copy(from, to Relation) (bool, error) {
	answers, err := s.query(
		"create schema if not exists "+to.schemaSQL(),
		"create table "+to.sql()+" as select * from "+from.sql(),
	)
	return err == nil && answers[1].Error == "", err
}

// Inspect describes those of the relations that exist, keyed by their Fold.
// It reads every value, because a view runs its SQL only when it is read.
func (s *Session) Inspect(relations []Relation) (map[Relation]*Table, error) {
	catalog, err := s.query(`select table_catalog, table_schema, table_name, column_name, data_type
		from system.information_schema.columns order by ordinal_position`)
	if err != nil {
		return nil, err
	}
	columns := map[Relation][]Column{}
	for _, row := range catalog[0].Rows {
		key := Relation{row[0], row[1], row[2]}.Fold()
		columns[key] = append(columns[key], Column{Name: row[3], Type: row[4]})
	}

	tables := map[Relation]*Table{}
	var asked []*Table
	var statements []string
	for _, relation := range relations {
		if key := relation.Fold(); columns[key] != nil && tables[key] == nil {
			tables[key] = &Table{Columns: columns[key]}
			asked = append(asked, tables[key])
			statements = append(statements, countSQL(relation, columns[key]))
		}
	}
	counts, err := s.query(statements...)
	for i, count := range counts {
		table := asked[i]
		if table.Error = count.Error; table.Error != "" {
			continue
		}
		table.Rows, _ = strconv.Atoi(count.Rows[0][0])
		for c := range table.Columns {
			table.Columns[c].AllNull = count.Rows[0][c+1] == "0"
		}
	}
	return tables, err
}

func countSQL(relation Relation, columns []Column) string {
	counts := []string{"count(*)"}
	for _, column := range columns {
		counts = append(counts, "count("+quote(column.Name)+")")
	}
	return "select " + strings.Join(counts, ", ") + " from " + relation.sql()
}
