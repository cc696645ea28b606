package consumer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/sample"
)

// An invention is what a build knows of its made-up tables.
type invention struct {
	// tables are keyed by the source's ID.
	tables map[string]sample.Table
	design sample.Design
	// designOnly marks a build that ends once it knows what tables it would need.
	designOnly bool
}

func (i invention) any() bool { return len(i.tables) > 0 }

// inventSources makes up the tables that models read and no fixture stands for.
func (b *build) inventSources(dbt *dbtrun.Session) error {
	if len(b.unsupplied()) == 0 {
		return nil
	}
	design, err := b.samples.designFor(b, dbt)
	if err != nil || len(design.Tables) == 0 {
		return err
	}
	b.invented.design, b.invented.tables = design, map[string]sample.Table{}
	for _, source := range b.manifest.Of(dbtrun.Source) {
		i := slices.IndexFunc(design.Tables, func(t sample.Table) bool { return t.Name == b.sampleName(source) })
		if i < 0 {
			continue
		}
		// In an upgrade, the earlier version's views stand on the table.
		if b.unfed(source) {
			refusal, err := load(dbt, source, design.Tables[i])
			if err != nil {
				return err
			}
			if refusal != "" {
				b.shims = append(b.shims, fmt.Sprintf("could not make up `%s`: %s", sourceName(source), b.tidy(refusal)))
				continue
			}
		}
		b.invented.tables[source.ID] = design.Tables[i]
	}
	b.listInvented()
	return b.inspect(dbt)
}

func load(dbt *dbtrun.Session, source *dbtrun.Node, table sample.Table) (refusal string, err error) {
	var fields []dbtrun.Field
	for _, column := range table.Columns {
		fields = append(fields, dbtrun.Field{Name: column.Name, Type: string(column.Type)})
	}
	rows := make([][]any, table.Rows)
	for i := range rows {
		rows[i] = table.Row(i)
	}
	// A table that is only counted or passed on must still have a column.
	if len(fields) == 0 {
		fields = []dbtrun.Field{{Name: "id", Type: string(sample.Bigint)}}
		for i := range rows {
			rows[i] = []any{i + 1}
		}
	}
	return dbt.Load(source.Relation, fields, rows)
}

func (b *build) listInvented() {
	origins := map[bool]string{true: "the Airbyte catalog", false: "the package's YAML and SQL"}
	for _, inCatalog := range []bool{true, false} {
		var names []string
		var columns []sample.Column
		for id, table := range b.invented.tables {
			if inCatalog == (table.Lacks != nil) {
				names, columns = append(names, sourceName(b.manifest.Node(id))), append(columns, table.Columns...)
			}
		}
		if len(names) > 0 {
			b.shims = append(b.shims, fmt.Sprintf("made up %s from %s, with %s and %s: `%s`",
				count(len(names), "source table"), origins[inCatalog], count(len(columns), "column"),
				count(len(filter(columns, isGuessed)), "guessed type"), strings.Join(distinct(names), "`, `")))
		}
	}
}

func isGuessed(c sample.Column) bool { return c.Guessed }

// sampleName is a source's name in every version of the package. Sources that share a table share a name.
func (b *build) sampleName(n *dbtrun.Node) string {
	if n.Kind != dbtrun.Source {
		return n.ID
	}
	sources := b.manifest.Of(dbtrun.Source)
	n = sources[slices.IndexFunc(sources, func(other *dbtrun.Node) bool { return other.Relation.Fold() == n.Relation.Fold() })]
	if n.Package == b.pkg.Name {
		return sourceName(n)
	}
	return n.ID
}

// unsupplied returns the sources that models read and that nothing in the project
// is meant to fill. A seed that failed must show, so its table is not among them.
func (b *build) unsupplied() []*dbtrun.Node {
	read := b.sourcesOf(b.manifest.Of(dbtrun.Model, dbtrun.Snapshot)...)
	fixtures := b.fixturesFor(read)
	built := map[dbtrun.Relation]bool{}
	for _, node := range filter(b.manifest.Nodes, (*dbtrun.Node).Stored) {
		built[node.Relation.Fold()] = true
	}
	creators := filter(b.manifest.Calls(b.manifest.Of(dbtrun.Hook)...), func(n *dbtrun.Node) bool {
		return pattern(`(?i)\bcreate\s+(or\s+replace\s+)?(table|view)\b`).MatchString(n.Code)
	})
	return filter(read, func(source *dbtrun.Node) bool {
		byHook := slices.ContainsFunc(creators, func(n *dbtrun.Node) bool { return wordCount(n.Code, source.Relation.Name) > 0 })
		return fixtures[source] == nil && !built[source.Relation.Fold()] && !byHook
	})
}

// inventedFor returns the made-up tables that the nodes read, directly or not.
func (b *build) inventedFor(nodes ...*dbtrun.Node) []sample.Table {
	if !b.invented.any() {
		return nil
	}
	var tables []sample.Table
	for _, source := range b.sourcesOf(nodes...) {
		if table, made := b.invented.tables[source.ID]; made {
			tables = append(tables, table)
		}
	}
	return tables
}

// guessedTypes reports whether a model's types may follow from a guess.
func (b *build) guessedTypes(model *dbtrun.Node) bool {
	return slices.ContainsFunc(b.inventedFor(model), func(t sample.Table) bool { return slices.ContainsFunc(t.Columns, isGuessed) })
}

// guessedColumns reports whether a model passes on whatever columns were made up.
func (b *build) guessedColumns(model *dbtrun.Node) bool { return b.invented.design.Starred[model.ID] }

// inventionMayExplain reports whether an incident might not have happened on real tables.
func (b *build) inventionMayExplain(in incident, found cause) bool {
	if !b.invented.any() {
		return false
	}
	// A hook may read any model without saying so.
	readers := b.manifest.Of(dbtrun.Source)
	if in.node != nil && in.node.Kind != dbtrun.Hook {
		readers = []*dbtrun.Node{in.node}
	}
	tables := b.inventedFor(readers...)
	introspects := in.node == nil || b.readsWarehouse(in.node)
	column := strings.ToLower(missingColumnName(in.message))
	switch {
	case len(tables) == 0:
		return false
	case in.found:
		return true
	case !isFromWarehouse(in.message):
		return found != packageFault && (introspects || in.node.Kind == dbtrun.UnitTest || strings.Contains(in.message, "contract"))
	case missingTableName(in.message) != "", pattern(`Function with name|Not implemented Error`).MatchString(in.message):
		return false
	case column != "" && found == otherDialect && !b.claimsDuckDB:
		return false
	case column != "":
		return !b.beyondSources(in, column) && slices.ContainsFunc(tables, func(t sample.Table) bool { return t.Lacks == nil || !t.Lacks(column) })
	}
	return introspects || !pattern(`Parser Error|syntax error`).MatchString(in.message) && !misgroups(in)
}

// beyondSources reports whether a column would be missing whatever columns the sources had: a model
// between leaves it out, or dbt looks for it in an incremental model that does not select it.
func (b *build) beyondSources(in incident, column string) bool {
	if in.node == nil {
		return false
	}
	code := in.node.Code
	// A macro that lists a table's columns passes on what was made up, as a star does.
	listsColumns := func(n *dbtrun.Node) bool {
		return pattern(`\b(get_columns_in_relation|run_query|statement)\s*\(`).MatchString(n.Code)
	}
	if !slices.ContainsFunc(b.manifest.Calls(b.manifest.Lineage(in.node)...), listsColumns) {
		code = pattern(`\bunique_key\s*=\s*(\[[^\]]*\]|'[^']*'|"[^"]*")`).ReplaceAllString(code, "")
	}
	dropped := in.node.Materialized == "incremental" && !b.guessedColumns(in.node) && wordCount(code+"\n"+in.sql, column) == 0
	return dropped || slices.Contains(b.invented.design.Unmet[in.node.ID], column)
}

// catalogNote says so when a missing column is one that the catalog does not list.
func (b *build) catalogNote(in incident) string {
	column := missingColumnName(in.message)
	if in.node == nil || column == "" || !slices.ContainsFunc(b.inventedFor(in.node), func(t sample.Table) bool { return t.Lacks != nil && t.Lacks(column) }) {
		return ""
	}
	return fmt.Sprintf(" (The Airbyte catalog %s has no field `%s` for the tables that this reads.)", b.catalog.File, column)
}
