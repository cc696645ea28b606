package airbyte

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func columnNames(table *Table) string {
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	return strings.Join(names, " ")
}

func TestLegacyTables(t *testing.T) {
	catalog := mustRead(t, `{"streams": [{"destination_sync_mode": "append_dedup", "primary_key": [["id"]], "cursor_field": ["day"],
		"stream": {"name": "cars", "json_schema": {"properties": {
			"id": {"type": "integer"}, "day": {"type": "string", "format": "date"}, "_airbyte_old": {},
			"tags": {"type": "array", "items": {"type": "string"}},
			"either": {"oneOf": [{"properties": {"a": {}}}, {"type": "string"}]},
			"cars": {"type": "array", "items": {"properties": {"engine": {"type": "object", "properties": {"power": {"type": "number"}}}}}}}}}}]}`)
	const fields = "id* bigint, day date, tags json, either json, cars json"
	expect(t, "tables", outline(catalog, "postgres", Legacy),
		[]string{"cars: " + fields, "cars_scd: " + fields, "cars_cars: engine json", "cars_cars_engine: power double"})

	const stamps = " _airbyte_ab_id _airbyte_emitted_at _airbyte_normalized_at "
	history := catalog.Match("postgres", "cars_scd", nil)
	expect(t, "history", columnNames(history), "_airbyte_unique_key _airbyte_unique_key_scd id day tags either cars"+
		" _airbyte_start_at _airbyte_end_at _airbyte_active_row"+stamps+"_airbyte_cars_hashid")
	expect(t, "the type of _airbyte_start_at", history.Columns[7].Type, "date")
	expect(t, "child", columnNames(catalog.Match("postgres", "cars_cars", nil)), "_airbyte_cars_hashid engine"+stamps+"_airbyte_cars_2_hashid")
	engine := catalog.Match("postgres", "cars_cars_engine", nil)
	expect(t, "parent", []string{engine.Parent, engine.ParentKey}, []string{"cars_cars", "_airbyte_cars_2_hashid"})
}

func TestNamesOnEachWarehouse(t *testing.T) {
	catalog := mustRead(t, discovered("Café Orders", `"userId": {}, "Name": {}, "name": {}, "order": {}, "2nd  try": {}`))
	for _, c := range []struct {
		warehouse string
		layout    Layout
		want      string
	}{
		{"postgres", Legacy, "cafe_orders: userid, Name, name, order, 2nd  try"},
		{"duckdb", Legacy, "cafe_orders: userid, Name, name_1, order, 2nd  try"},
		{"snowflake", Legacy, "CAFE_ORDERS: USERID, NAME, NAME_1, order, 2nd  try"},
		{"bigquery", Legacy, "Cafe_Orders: userId, Name, name_1, order, _2nd_try"},
		{"redshift", Legacy, "cafe_orders: userid, name, name_1, order, 2nd  try"},
		{"postgres", V2, "Cafe_Orders: userId, Name, name_1, order, _2nd_try"},
		{"snowflake", V2, "CAFÉ ORDERS: USERID, NAME, NAME_1, ORDER, 2ND  TRY"},
		{"bigquery", V2, "Cafe_Orders: userId, Name, name_1, order, _2nd_try"},
		{"redshift", V2, "cafe_orders: userid, name, name_1, order, 2nd_try"},
		{"postgres", Raw, "_airbyte_raw_cafe_orders: "},
	} {
		expect(t, c.warehouse+" "+string(c.layout), strings.ReplaceAll(outline(catalog, c.warehouse, c.layout)[0], " json", ""), c.want)
	}
}

func namesAt(c *Catalog, layout Layout, schema string) []string {
	var names []string
	for _, table := range c.TablesAt(Destination{Warehouse: "postgres", DefaultSchema: schema}) {
		if table.Layout == layout && !table.Optional {
			names = append(names, table.Name)
		}
	}
	return names
}

func TestLongAndCollidingNames(t *testing.T) {
	const long = "deliveries_that_were_late_or_never_arrived_at_the_door"
	nested := `{"properties": {"n": {}}}`
	catalog := mustRead(t, discovered(
		long, `"`+long+`": {}, "x": `+nested,
		strings.Replace(long, "late", "lost", 1), `"n": {}`,
		"a", `"b": `+nested, "a_b", `"n": {}`, "c__d", `"n": {}`, "A_B", `"n": {}`))
	expect(t, "legacy", namesAt(catalog, Legacy, "shop")[:7], []string{
		"deliveries_that_were__rived_at_the_door_9de", "deliveries_that_were__arrived_at_the_door_x", "deliveries_that_were__rived_at_the_door_71d",
		"a", "a_33b_b", "a_b_4ae", "c__d",
	})
	expect(t, "columns", columnNames(catalog.Match("postgres", "deliveries_that_were__rived_at_the_door_9de", nil)),
		"deliveries_that_were__r_arrived_at_the_door x _airbyte_ab_id _airbyte_emitted_at _airbyte_normalized_at _airbyte_deliveries___ed_at_the_door_hashid")
	expect(t, "V2", namesAt(catalog, V2, "shop")[3:], []string{"a_b", "c__d", "A_B_ce8"})
	expect(t, "raw V2", namesAt(catalog, RawV2, "shop")[4], "shop_raw___stream_c__d")
	expect(t, "a long V2 name", postgres.v2Column(long+long), long+"_10304934")

	for _, layout := range []Layout{Legacy, V2, RawV2} {
		for _, name := range namesAt(catalog, layout, "any_schema") {
			if catalog.Match("duckdb", name, nil) == nil {
				t.Errorf("%s is not found when the schema is unknown", name)
			}
		}
	}
}

func TestColumnsAreAlwaysDistinct(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "A", "_", "_1", " ", "é", "名", "1", "Name", "_airbyte_raw_id", strings.Repeat("x", 40)})
	name := rapid.Map(rapid.SliceOfN(piece, 0, 3), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		s := &stream{name: "s"}
		for _, name := range rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "fields") {
			s.fields = append(s.fields, Column{Name: name})
		}
		for _, table := range newCatalog("", []*stream{s}).Tables("duckdb") {
			seen := map[string]bool{"": true}
			for _, column := range table.Columns {
				if seen[strings.ToLower(column.Name)] {
					t.Fatalf("%s has the columns %s", table.Layout, columnNames(&table))
				}
				seen[strings.ToLower(column.Name)] = true
			}
		}
	})
}

func TestMatch(t *testing.T) {
	const long = "the_number_of_orders_placed_in_the_last_twelve_months"
	catalog := mustRead(t, `{"syncCatalog": {"streams": [
		{"stream": {"name": "users", "jsonSchema": {"properties": {"id": {}, "full name": {}, "`+long+`": {}}}}, "config": {"aliasName": "people"}},
		{"stream": {"name": "events", "jsonSchema": {}}}]}}`)
	for _, c := range []struct {
		identifier, read, declared string
		want                       Layout
		has, lacks                 string
	}{
		{"users", "id", "", V2, "ID full_name _airbyte_loaded_at _airbyte_emitted_at " + long, "nickname _airbyte_data"},
		{`"USERS"`, "_airbyte_emitted_at", "", Legacy, "_airbyte_unique_key full_name " + long, "_airbyte_raw_id _airbyte_user_hashid"},
		{"users", "the_number_of_orders__he_last_twelve_months", "", Legacy, "", ""},
		{"users", "id", "_airbyte_users_hashid", Legacy, "", ""},
		{"users", "_airbyte_raw_id", "_airbyte_ab_id _airbyte_emitted_at", V2, "", "_airbyte_ab_id"},
		{"people", "", "", V2, "id", "nickname"},
		{"_airbyte_raw_users", "", "", Raw, "_airbyte_data", "id"},
		{"crm_raw__stream_users", "", "", RawV2, "_airbyte_data _airbyte_loaded_at", "id"},
		{"events", "", "", V2, "anything", ""},
		{"user", "", "", "", "", ""},
	} {
		table := catalog.Match("duckdb", c.identifier, strings.Fields(c.read), strings.Fields(c.declared)...)
		if table == nil {
			table = new(Table)
		}
		expect(t, c.identifier+" reading "+c.read, table.Layout, c.want)
		for names, want := range map[string]bool{c.has: false, c.lacks: true} {
			for name := range strings.FieldsSeq(names) {
				expect(t, c.identifier+" reading "+c.read+" lacks "+name, table.Lacks(name), want)
			}
		}
	}
}
