package consumer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/sample"
	"github.com/dbtship/dbtship/internal/surface"
)

// laterRun ends the name of a query that is a model's incremental form.
const laterRun = " again"

// design works out the tables that this version of the package needs.
func (b *build) design(dbt *dbtrun.Session) (sample.Design, error) {
	wanted, err := b.worthInventing(dbt)
	if err != nil || len(wanted) == 0 {
		return sample.Design{}, err
	}
	downstream := b.manifest.Downstream(wanted...)
	lineage := b.manifest.Lineage(filter(b.manifest.Of(dbtrun.Model, dbtrun.Snapshot), func(n *dbtrun.Node) bool { return downstream[n.ID] })...)
	in := sample.Input{Adapter: dbt.Warehouse().Adapter(), Tests: b.sampleTests(), Today: time.Now()}
	var models []*dbtrun.Node
	db := trialDatabase{dbt, b.manifest, map[string]*dbtrun.Node{}, wanted[0].RelationName}
	var given []*dbtrun.Node
	for _, node := range b.parentsFirst(lineage) {
		switch name := b.sampleName(node); {
		case node.Kind == dbtrun.Model, node.Kind == dbtrun.Snapshot:
			models = append(models, node)
		case !slices.Contains(wanted, node):
			given = append(given, node)
		case db.sources[name] == nil:
			db.sources[name] = node
			in.Sources = append(in.Sources, sample.Source{Name: name, Relation: node.RelationName, Columns: declaredColumns(node)})
		}
	}
	existing, err := b.existingSources(dbt, given)
	if err != nil {
		return sample.Design{}, err
	}
	in.Sources = append(in.Sources, existing...)
	rendered, err := dbt.Render(models)
	if err != nil {
		return sample.Design{}, err
	}
	later, err := b.laterRuns(dbt, models)
	if err != nil {
		return sample.Design{}, err
	}
	in.Queries = append(b.sampleQueries(models, rendered), later...)
	b.applyCatalog(in, db.sources)
	// Other warehouses are slow to try on.
	if in.Adapter != "duckdb" && in.Adapter != "postgres" {
		return sample.Make(in, nil)
	}
	design, err := sample.Make(in, db)
	if err != nil || len(rendered) == len(models) {
		return design, err
	}
	// A model that queries a source while it compiles can do so now.
	late, err := dbt.Render(filter(models, func(n *dbtrun.Node) bool { return rendered[n.ID] == "" }))
	if err != nil || len(late) == 0 {
		return design, err
	}
	maps.Copy(late, rendered)
	in.Queries = append(b.sampleQueries(models, late), later...)
	return sample.Make(in, db)
}

// worthInventing leaves a test project the tables that it does without: its expected results count on the package's stubs.
func (b *build) worthInventing(dbt *dbtrun.Session) ([]*dbtrun.Node, error) {
	missing := filter(b.unsupplied(), b.unfed)
	if b.fixtures == nil || len(missing) == 0 {
		return missing, nil
	}
	readersOf := func(sources ...*dbtrun.Node) []*dbtrun.Node {
		return filter(b.manifest.Of(dbtrun.Model, dbtrun.Snapshot), func(n *dbtrun.Node) bool {
			return slices.ContainsFunc(sources, func(source *dbtrun.Node) bool { return slices.Contains(n.Parents, source.ID) })
		})
	}
	rendered, err := dbt.Render(readersOf(missing...))
	return filter(missing, func(source *dbtrun.Node) bool {
		return slices.ContainsFunc(readersOf(source), func(n *dbtrun.Node) bool {
			return rendered[n.ID] == "" || strings.Contains(pattern(`(?m)^\s*--.*`).ReplaceAllString(rendered[n.ID], ""), source.RelationName)
		})
	}), err
}

func (b *build) parentsFirst(nodes []*dbtrun.Node) []*dbtrun.Node {
	var ordered []*dbtrun.Node
	seen := map[*dbtrun.Node]bool{nil: true}
	var visit func(*dbtrun.Node)
	visit = func(n *dbtrun.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, parent := range slices.Sorted(slices.Values(n.Parents)) {
			visit(b.manifest.Node(parent))
		}
		ordered = append(ordered, n)
	}
	for _, node := range nodes {
		visit(node)
	}
	return ordered
}

func declaredColumns(source *dbtrun.Node) []sample.Column {
	var columns []sample.Column
	for _, declared := range source.Columns {
		name := strings.Trim(declared.Name, `"`)
		if !declared.Quote && name == declared.Name {
			name = strings.ToLower(name)
		}
		// A dotted name documents a member of a nested value.
		if name != "" && !strings.Contains(name, ".") {
			columns = append(columns, sample.Column{Name: name, Type: sample.TypeOf(declared.DataType)})
		}
	}
	return columns
}

// existingSources describes seeds and fed sources with their first values, for made-up keys to join.
func (b *build) existingSources(dbt *dbtrun.Session, nodes []*dbtrun.Node) ([]sample.Source, error) {
	var relations []dbtrun.Relation
	var statements []string
	for _, node := range nodes {
		relations = append(relations, node.Relation)
		statements = append(statements, fmt.Sprintf("select * from %s limit %d", node.RelationName, sample.RowCount))
	}
	tables, err := dbt.Inspect(relations)
	if err != nil {
		return nil, err
	}
	answers, err := dbt.Query(statements...)
	var sources []sample.Source
	for i, answer := range answers {
		table := tables[relations[i].Fold()]
		if table == nil {
			continue
		}
		source := sample.Source{Name: b.sampleName(nodes[i]), Relation: nodes[i].RelationName, Exists: true}
		for c, column := range table.Columns {
			described := sample.Column{Name: column.Name, Type: cmp.Or(sample.TypeOf(column.Type), sample.Text)}
			for _, row := range answer.Rows {
				if c < len(row) && row[c] != dbtrun.Null {
					described.Allowed = append(described.Allowed, row[c])
				}
			}
			source.Columns = append(source.Columns, described)
		}
		sources = append(sources, source)
	}
	return sources, err
}

func (b *build) sampleQueries(models []*dbtrun.Node, rendered map[string]string) []sample.Query {
	var queries []sample.Query
	for _, model := range models {
		query := sample.Query{Name: model.ID, SQL: rendered[model.ID], Introspects: b.readsWarehouse(model)}
		if model.Kind == dbtrun.Snapshot && query.SQL != "" {
			query.SQL = asSnapshot(model, query.SQL)
		}
		if model.Stored() {
			query.Relation = model.RelationName
		}
		for _, id := range slices.Sorted(slices.Values(model.Parents)) {
			if parent := b.manifest.Node(id); parent != nil {
				query.Parents = append(query.Parents, b.sampleName(parent))
			}
		}
		queries = append(queries, query)
	}
	return queries
}

// laterRuns are the incremental models as a second build runs them, when they may read more.
func (b *build) laterRuns(dbt *dbtrun.Session, models []*dbtrun.Node) ([]sample.Query, error) {
	models = filter(models, func(n *dbtrun.Node) bool { return n.Materialized == "incremental" })
	if len(models) == 0 {
		return nil, nil
	}
	var original string
	if err := dbt.Call("pretend.is_incremental", "{% macro is_incremental() %}{{ return(true) }}{% endmacro %}", &original); err != nil {
		return nil, err
	}
	rendered, err := dbt.Render(models)
	if err != nil {
		return nil, err
	}
	queries := b.sampleQueries(models, rendered)
	for i, model := range models {
		queries[i].Name, queries[i].Relation, queries[i].Parents = model.ID+laterRun, "", append(queries[i].Parents, model.ID)
	}
	return queries, dbt.Call("pretend.is_incremental", original, &original)
}

// asSnapshot adds the columns that dbt adds to a snapshot, made from those that its config names.
func asSnapshot(snapshot *dbtrun.Node, sql string) string {
	key := cmp.Or(capture(`\bunique_key\s*=\s*["']([^"']+)`, snapshot.Code), "1")
	updated := cmp.Or(capture(`\bupdated_at\s*=\s*["']([^"']+)`, snapshot.Code), "current_date")
	return fmt.Sprintf(`select *, cast(%s as text) as dbt_scd_id, cast(%s as timestamp) as dbt_updated_at,
		cast(%[2]s as timestamp) as dbt_valid_from, null::timestamp as dbt_valid_to from (%s
		) as snapshot_rows`, key, updated, sql)
}

func (b *build) sampleTests() []sample.Test {
	var tests []sample.Test
	for _, node := range b.manifest.Of(dbtrun.DataTest) {
		// dbt lists the tested node last, and attaches no test to a source.
		if node.Test == "" || len(node.Parents) == 0 {
			continue
		}
		on := cmp.Or(b.manifest.Node(node.Attached), b.manifest.Node(node.Parents[len(node.Parents)-1]))
		to := b.manifest.Node(node.Parents[max(slices.IndexFunc(node.Parents, func(id string) bool { return on != nil && id != on.ID }), 0)])
		if on == nil || to == nil {
			continue
		}
		test := sample.Test{Name: node.Test, On: b.sampleName(on)}
		test.Column, _ = node.Arguments["column_name"].(string)
		if node.Test == "relationships" {
			test.To = b.sampleName(to)
			test.Field, _ = node.Arguments["field"].(string)
		}
		values, _ := node.Arguments["values"].([]any)
		for _, value := range values {
			test.Values = append(test.Values, fmt.Sprint(value))
		}
		tests = append(tests, test)
	}
	return tests
}

// applyCatalog puts the catalog's columns in the place of the declared ones.
func (b *build) applyCatalog(in sample.Input, nodes map[string]*dbtrun.Node) {
	if b.catalog == nil {
		return
	}
	// The columns that the SQL reads tell which of Airbyte's layouts it was written for, and which sources are Airbyte's at all.
	undeclared := in
	undeclared.Sources = slices.Clone(in.Sources)
	for i := range undeclared.Sources {
		undeclared.Sources[i].Columns = nil
	}
	read, _ := sample.Make(undeclared, nil)
	described := &surface.Surface{Sources: map[string]*surface.SourceTable{}}
	for _, table := range read.Tables {
		node := nodes[table.Name]
		source := &surface.SourceTable{
			Source: strings.TrimSuffix(node.ID, "."+node.Name), Table: node.Name, NeededColumns: map[string]surface.Use{},
			Locations: []surface.Location{{Identifier: surface.Value{Text: strings.Trim(node.Relation.Name, `"`)}}},
		}
		for _, column := range table.Columns {
			source.NeededColumns[strings.ToLower(column.Name)] = surface.Use{}
		}
		for _, column := range node.Columns {
			source.Columns = append(source.Columns, surface.SourceColumn{Name: strings.ToLower(column.Name)})
		}
		described.Sources[table.Name] = source
	}
	tables := b.catalog.MatchSources(in.Adapter, described)
	for i, source := range in.Sources {
		if table := tables[source.Name]; table != nil {
			declared := filter(source.Columns, func(c sample.Column) bool { return !table.Lacks(c.Name) })
			in.Sources[i].Columns, in.Sources[i].Lacks = append(catalogColumns(table.Columns), declared...), table.Lacks
		}
	}
}

func catalogColumns(columns []airbyte.Column) []sample.Column {
	var converted []sample.Column
	for _, c := range columns {
		column := sample.Column{Name: c.Name, Type: sample.Type(c.Type), Unique: c.Unique, NotNull: c.NotNull, Allowed: c.Values, Fields: catalogColumns(c.Fields)}
		if c.Element != nil {
			column.Element = &catalogColumns([]airbyte.Column{*c.Element})[0]
		}
		converted = append(converted, column)
	}
	return converted
}
