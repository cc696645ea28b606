package staging

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/pgtest"
)

// An oddField holds its own key as its value. Its columns are written out here as Airbyte names them on Postgres.
type oddField struct{ key, v2, legacy, staged string }

var oddFields = []oddField{
	{`it's "id"`, "it_s__id_", `it's "id"`, "it_s_id"},
	{"select", "select", "select", "select"},
	{"First Name", "First_Name", "First Name", "first_name"},
	{"{{ 1 + 1 }} {% if %} {# c #}", "___1___1_______if_______c___", "{{ 1 + 1 }} {% if %} {# c #}", "_1_1_if_c"},
	{"Größe", "Gro_e", "Größe", "große"},
	{"名前😀", "___", "名前😀", "名前"},
	{"Name", "Name", "Name", "name_2"},
	{"name", "name_1", "name", "name"},
	{`a.b/c~0[0]\`, "a_b_c_0_0__", `a.b/c~0[0]\`, "a_b_c_0_0"},
	{"2024-01-01", "_2024_01_01", "2024-01-01", "_2024_01_01"},
	{"no", "no", "no", "no"},
	{"0", "_0", "0", "_0"},
	{"*", "_", "*", "field"},
	{"100%s;\n--", "_100_s____", "100%s;\n--", "_100_s"},
}

// A cell is a column of a source table, with its value in the only row.
type cell struct {
	name, portableType string
	value              any
}

const syncedAt = "2024-05-06 07:08:09+00"

func syncedTables(t *testing.T, adapter string) map[string][]cell {
	t.Helper()
	v2 := []cell{{"_airbyte_raw_id", "text", "r1"}, {"_airbyte_extracted_at", "timestamptz", syncedAt}}
	raw := []cell{{"_airbyte_ab_id", "text", "r1"}, {"_airbyte_emitted_at", "timestamptz", syncedAt}}
	legacy := func(hashIDs ...string) []cell {
		cells := append(slices.Clone(raw), cell{"_airbyte_normalized_at", "timestamptz", syncedAt})
		for _, name := range hashIDs {
			cells = append(cells, cell{name, "text", "h1"})
		}
		return cells
	}
	order := func(placedAt, number string) []cell {
		return []cell{
			{"id", "bigint", 7}, {"total", number, 12.5}, {"paid", "boolean", true}, {"due", "date", "2024-02-29"},
			{placedAt, "timestamptz", "2024-01-02 03:04:05+02"}, {"packed", "timestamp", "2024-01-03 04:05:06"},
			{"opens", "time", "08:30:00"}, {"lines", "json", `[{"sku": "A"}]`},
		}
	}
	orderJSON := []cell{{"_airbyte_data", "json", `{"id": 7.0, "total": 12.5, "paid": true, "due": "2024-02-29",
		"placedAt": "2024-01-02T03:04:05+02:00", "packed": "2024-01-03T04:05:06", "opens": "08:30:00", "lines": [{"sku": "A"}]}`}}

	var oddV2, oddLegacy []cell
	record := map[string]string{}
	for _, field := range oddFields {
		if field.legacy == "name" && adapter == "duckdb" {
			field.legacy = "name_1"
		}
		oddV2, oddLegacy = append(oddV2, cell{field.v2, "text", field.key}), append(oddLegacy, cell{field.legacy, "text", field.key})
		record[field.key] = field.key
	}
	text, err := json.Marshal(record)
	if err != nil {
		t.Fatal(err)
	}
	oddJSON := []cell{{"_airbyte_data", "json", string(text)}}
	history := []cell{{"_airbyte_start_at", "date", "2024-02-29"}, {"_airbyte_end_at", "date", nil}, {"_airbyte_active_row", "bigint", 1}}

	return map[string][]cell{
		"v2.orders":          slices.Concat(v2, order("placedAt", "decimal")),
		"v2.Odd____names___": slices.Concat(v2, oddV2),
		"legacy.orders":      slices.Concat(legacy("_airbyte_unique_key", "_airbyte_orders_hashid"), order("placedat", "double")),
		"legacy.orders_scd": slices.Concat(legacy("_airbyte_unique_key", "_airbyte_unique_key_scd", "_airbyte_orders_hashid"),
			order("placedat", "double"), history),
		"legacy.orders_lines":                       append(legacy("_airbyte_orders_hashid", "_airbyte_lines_hashid"), cell{"sku", "text", "A"}),
		"legacy.odd____names___":                    slices.Concat(legacy("_airbyte_odd____names____hashid"), oddLegacy),
		"raw._airbyte_raw_orders":                   slices.Concat(raw, orderJSON),
		"raw._airbyte_raw_odd____names___":          slices.Concat(raw, oddJSON),
		"raw_v2.raw_v2_raw__stream_orders":          slices.Concat(v2, orderJSON),
		"raw_v2.raw_v2_raw__stream_odd____names___": slices.Concat(v2, oddJSON),
	}
}

func TestModelsBuildOnDuckDB(t *testing.T) {
	buildAllLayouts(t, "duckdb", dbtrun.Warehouse{}, "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')")
}

func TestModelsBuildOnPostgres(t *testing.T) {
	buildAllLayouts(t, "postgres", pgtest.Start(t).Warehouse(t), "select word from pg_get_keywords() where catcode in ('R', 'T')")
}

// A build is a dbt session on a package that has a source for each layout.
type build struct {
	*testing.T
	session  *dbtrun.Session
	manifest *dbtrun.Manifest
}

func buildAllLayouts(t *testing.T, adapter string, warehouse dbtrun.Warehouse, reservedQuery string) {
	dir := filepath.Join(t.TempDir(), "shop")
	for _, layout := range Layouts() {
		write(t, dir, sampleCatalog(t), Options{Layout: airbyte.Layout(layout), Warehouse: adapter, Source: columnName(layout)})
	}
	session, err := dbtrun.Start(t.Context(), dbtenvtest.Install(t), warehouse, filepath.Dir(dir))
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	parsed, err := session.Parse(dir, map[string]any{"raw_orders_identifier": "moved"})
	if err != nil || parsed.Stop != nil {
		t.Fatalf("parse: %+v, %v", parsed.Stop, err)
	}
	b := build{t, session, parsed.Manifest}

	tables := syncedTables(t, adapter)
	tables["raw.moved"] = tables["raw._airbyte_raw_orders"]
	for _, source := range b.manifest.Of(dbtrun.Source) {
		b.load(source, tables[strings.Split(source.ID, ".")[2]+"."+source.Relation.Name])
	}
	b.expectAll(10, dbtrun.Success)(session.Build(b.manifest.Of(dbtrun.Model)))
	b.expectAll(16, dbtrun.Pass)(session.Test(b.manifest.Of(dbtrun.DataTest)))

	for _, layout := range Layouts() {
		b.checkValues("stg_" + columnName(layout))
	}
	b.expectRows([][]string{{"A", "7"}}, "select sku, id from "+b.name("stg_legacy__orders_lines")+
		" join "+b.name("stg_legacy__orders")+" using (_airbyte_orders_hashid)")

	moved := b.name("source.shop.raw.orders")
	b.query("delete from "+moved, "insert into "+moved+` (_airbyte_data) values ('{"id": "", "due": "", "lines": null, "paid": null}')`)
	b.expectRows([][]string{{"1"}}, "select count(*) from "+b.name("stg_raw__orders")+
		" where id is null and due is null and lines is null and paid is null and total is null")

	for _, row := range b.query(reservedQuery) {
		if isBare(row[0]) {
			t.Errorf("%s reserves %q, which would be written without quotes", adapter, row[0])
		}
	}
}

func (b build) load(source *dbtrun.Node, cells []cell) {
	b.Helper()
	if cells == nil {
		b.Fatalf("%s looks for %q, which Airbyte does not make", source.ID, source.Relation.Name)
	}
	var fields []dbtrun.Field
	var row []any
	for _, c := range cells {
		fields, row = append(fields, dbtrun.Field{Name: c.name, Type: c.portableType}), append(row, c.value)
	}
	if refusal, err := b.session.Load(source.Relation, fields, [][]any{row}); refusal != "" || err != nil {
		b.Fatalf("loading %s: %s %v", source.ID, refusal, err)
	}
}

func (b build) expectAll(count int, status dbtrun.Status) func(dbtrun.Outcome, error) {
	return func(outcome dbtrun.Outcome, err error) {
		b.Helper()
		if err != nil || outcome.Stop != nil || len(outcome.Results) != count {
			b.Fatalf("want %d results, got %d: %+v, %v", count, len(outcome.Results), outcome, err)
		}
		for _, result := range outcome.Results {
			if result.Status != status {
				b.Fatalf("%s: %s\n%s", result.ID, result.Message, result.SQL)
			}
		}
	}
}

// name returns the SQL name of a model, or of a node given by its ID.
func (b build) name(node string) string {
	b.Helper()
	if !strings.Contains(node, ".") {
		node = "model.shop." + node
	}
	names, err := b.session.Names(b.manifest.Node(node).Relation)
	if err != nil {
		b.Fatal(err)
	}
	return names[0]
}

// query returns the last statement's rows.
func (b build) query(statements ...string) (rows [][]string) {
	b.Helper()
	answers, err := b.session.Query(statements...)
	if err != nil {
		b.Fatal(err)
	}
	for i, answer := range answers {
		if rows = answer.Rows; answer.Error != "" {
			b.Fatalf("%s: %s", statements[i], answer.Error)
		}
	}
	return rows
}

func (b build) expectRows(want [][]string, statement string) {
	b.Helper()
	if diff := cmp.Diff(want, b.query(statement)); diff != "" {
		b.Errorf("%s (-want +got):\n%s", statement, diff)
	}
}

func (b build) checkValues(prefix string) {
	b.Helper()
	// Each comparison needs its column to have the right type too.
	b.expectRows([][]string{{"8", "A"}}, `select id + 1, lines -> 0 ->> 'sku' from `+b.name(prefix+"__orders")+`
		where total * 2 = 25 and paid and due + 1 = date '2024-03-01' and placed_at = timestamptz '2024-01-02 01:04:05+00'
		and packed + interval '1 hour' = timestamp '2024-01-03 05:05:06' and opens + interval '1 hour' = time '09:30:00'`)

	var columns, want []string
	for _, field := range oddFields {
		columns, want = append(columns, `"`+field.staged+`"`), append(want, field.key)
	}
	b.expectRows([][]string{want}, "select "+strings.Join(columns, ", ")+" from "+b.name(prefix+"__odd_names"))
}
