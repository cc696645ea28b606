package airbyte

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/dbtship/dbtship/internal/failure"
)

func mustRead(t *testing.T, text string) *Catalog {
	t.Helper()
	catalog, err := Read("catalog.json", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// discovered returns a catalog of streams, each given as its name and then its properties.
func discovered(streams ...string) string {
	var entries []string
	for stream := range slices.Chunk(streams, 2) {
		entries = append(entries, fmt.Sprintf(`{"name": %q, "json_schema": {"properties": {%s}}}`, stream[0], stream[1]))
	}
	return `{"streams": [` + strings.Join(entries, ",\n") + "]}"
}

// outline lists the tables of a layout with the columns that hold their fields. A star marks a part of the key.
func outline(c *Catalog, warehouse string, layout Layout) []string {
	var lines []string
	for _, table := range c.Tables(warehouse) {
		if table.Layout != layout || table.Optional {
			continue
		}
		var columns []string
		for _, column := range table.Columns {
			if slices.Contains(table.Key, column.Name) {
				column.Name += "*"
			}
			if !column.Metadata {
				columns = append(columns, column.Name+" "+column.Type)
			}
		}
		lines = append(lines, strings.TrimPrefix(table.Schema+"."+table.Name, ".")+": "+strings.Join(columns, ", "))
	}
	return lines
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestEveryFormGivesTheSameTable(t *testing.T) {
	const schema = `{"properties": {"id": {"type": "integer"}, "mail": {"type": ["null", "string"]}}}`
	const plain = `{"streams": [{"name": "users", "namespace": "app", "json_schema": ` + schema + `, "source_defined_primary_key": [["id"]]}]}`
	const api = `{"streams": [
		{"stream": {"name": "off", "jsonSchema": {}}, "config": {"selected": false}},
		{"stream": {"name": "users", "namespace": "app", "jsonSchema": ` + schema + `, "sourceDefinedPrimaryKey": [["mail"]]},
		 "config": {"selected": true, "aliasName": "people", "primaryKey": [["id"]], "fieldSelectionEnabled": false, "selectedFields": []}}]}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for form, text := range map[string]string{
		"discovered":      plain,
		"byte order mark": "\ufeff" + plain,
		"UTF-16":          utf16,
		"configured": `{"streams": [{"stream": {"name": "users", "namespace": "app", "json_schema": ` + schema + `},
			"destination_sync_mode": "append", "primary_key": [["id"]]}]}`,
		"messages":          `{"type": "LOG", "log": {"message": "\ud83d\ude00"}}` + "\n" + `{"type": "CATALOG", "catalog": ` + plain + "}\n",
		"connection":        `{"prefix": "", "namespaceDefinition": "source", "syncCatalog": ` + api + "}",
		"discovered by API": `{"catalog": ` + api + "}",
		"selected fields": `{"prefix": "us", "namespaceDefinition": "customformat", "namespaceFormat": "a${SOURCE_NAMESPACE}", "syncCatalog": {"streams": [{
			"stream": {"name": "ers", "namespace": "pp", "jsonSchema": {"properties": {"id": {"type": "integer"}, "pin": {}, "mail": {"type": "string"}}}},
			"config": {"primaryKey": [["id"]], "fieldSelectionEnabled": true, "selectedFields": [{"fieldPath": ["id"]}, {"fieldPath": ["mail"]}]}}]}}`,
		"YAML": `streams:
  - name: users
    namespace: app
    source_defined_primary_key: [[id]]
    json_schema:
      properties:
        id: {type: integer}
        mail: {type: [null, string]}`,
	} {
		expect(t, form, outline(mustRead(t, text), "postgres", V2), []string{"app.users: id* bigint, mail text"})
	}
}

func TestTypes(t *testing.T) {
	for schema, want := range map[string][2]string{
		`{"type": "number"}`:                                                    {"decimal", "double"},
		`{"type": "number", "airbyte_type": "integer"}`:                         {"bigint", "bigint"},
		`{"type": "string", "airbyte_type": "big_integer"}`:                     {"text", "decimal"},
		`{"type": ["boolean", "null"]}`:                                         {"boolean", "boolean"},
		`{"type": ["integer", "string"]}`:                                       {"text", "text"},
		`{"type": ["boolean", "integer", "number"]}`:                            {"decimal", "double"},
		`{"type": ["string", "object"]}`:                                        {"json", "json"},
		`{"type": "string", "format": "date-time"}`:                             {"timestamptz", "timestamptz"},
		`{"type": "string", "format": "time"}`:                                  {"text", "text"},
		`{"type": "integer", "format": "date-time"}`:                            {"bigint", "bigint"},
		`{"oneOf": [{"type": "string"}, {"type": "integer"}]}`:                  {"json", "json"},
		`{"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]}`:   {"date", "json"},
		`{"$ref": "#/properties/a~1b%20c"}`:                                     {"boolean", "boolean"},
		`{"$ref": "WellKnownTypes.json#/definitions/TimestampWithoutTimezone"}`: {"timestamp", "timestamp"},
		`{"$ref": "#/definitions/absent"}`:                                      {"json", "json"},
		`{"$ref": "#"}`:                                                         {"json", "json"},
		`{"$ref": "#/properties/it"}`:                                           {"json", "json"},
		`{"$ref": "user.json"}`:                                                 {"json", "json"},
		`{}`:                                                                    {"json", "json"},
		`true`:                                                                  {"json", "json"},
	} {
		catalog := mustRead(t, discovered("s", `"it": `+schema+`, "a/b c": {"type": "boolean"}`))
		for i, layout := range []Layout{V2, Legacy} {
			got, _, _ := strings.Cut(outline(catalog, "postgres", layout)[0], ",")
			expect(t, schema+" in "+string(layout), got, "s: it "+want[i])
		}
	}
}

func TestFieldsKeepTheirLines(t *testing.T) {
	catalog := mustRead(t, "{\"streams\": [{\r\n\"name\": \"s\", \"json_schema\": {\"properties\": {\r\n"+
		`"a": {"$ref": "#/$defs/pair"},`+"\n\n"+`"b":`+"\n"+`{"type": "string", "enum": ["x", null, "y"]}},`+"\n"+
		`"$defs": {"pair": {"properties": {"left": {}}}}}}]}`)
	table := catalog.Match("duckdb", "_airbyte_raw_s", nil)
	a, b := table.Columns[2].Fields[0], table.Columns[2].Fields[1]
	expect(t, "lines", []int{table.Line, a.Line, a.Fields[0].Line, b.Line}, []int{2, 3, 7, 5})
	expect(t, "values", b.Values, []string{"x", "y"})
}

func TestBadInputNamesItsLine(t *testing.T) {
	var doubling []string
	for i := range 40 {
		doubling = append(doubling, fmt.Sprintf(`"%d": {"properties": {"a": {"$ref": "#/properties/%d"}, "b": {"$ref": "#/properties/%[2]d"}}}`, i, i+1))
	}
	for _, c := range []struct{ text, want string }{
		{" \n", "1: the file is empty"},
		{"{\n\"streams\": [\n{},\n]}", "4: it is not valid JSON: invalid character ']'"},
		{"{\n\"streams\": [\n{\"name\": \"a\n", "3: it is not valid JSON"},
		{"{\n\"streams\": [\n", "2: it is not valid JSON: the text ends"},
		{discovered("s", "") + "\nDone.", "2: it is not valid JSON"},
		{"{\n\"streams\": \"caf\xe9\"}", "2: this line is not UTF-8"},
		{"streams:\n  - a\n b: c", "3: it does not start like JSON, and is not valid YAML"},
		{"# nothing", "1: it has no `streams`"},
		{`{"metadata": {}, "nodes": {}}`, "1: it has no `streams`"},
		{`[{"streamName": "a", "propertyFields": [["id"]]}]`, "1: it comes from Airbyte's Public API, which gives no types"},
		{`{"configurations": {"streams": [{"name": "a"}]}}`, "1: it comes from Airbyte's Public API"},
		{"{\n\"streams\": {}}", "2: `streams` must be a list"},
		{"{\"streams\": [\n7]}", "2: this stream has no `name`"},
		{"{\"streams\": [\n{\"name\": \"a\"}]}", "2: stream \"a\" has no `json_schema`"},
		{"{\"streams\": [{\"name\": \"a\",\n\"json_schema\": \"{}\"}]}", "2: the schema of stream \"a\" must be an object"},
		{discovered("s", "\"a\": {\"properties\":\n[\"b\"]}"), "2: `properties` must be an object"},
		{discovered("s", "", "s", ""), "2: stream \"s\" is already on line 1"},
		{discovered("s", "") + "\n" + discovered("t", ""), "2: a second catalog starts here"},
		{`{"streams": [{"stream": {}, "config": {"selected": false}}]}`, "1: no stream is selected"},
		{strings.Repeat("[", 100_000), "1: it is not valid JSON: values are nested more than"},
		{discovered("s", strings.Repeat(`"a": {"properties": {`, 200)+strings.Repeat("}}", 200)), "1: this schema is nested more than"},
		{discovered("s", strings.Join(doubling, ",")), "1: the schemas describe more than"},
	} {
		_, err := Read("in/it.json", []byte(c.text))
		line, cause, _ := strings.Cut(c.want, ": ")
		want := "in/it.json:" + line + ": cannot read the Airbyte catalog: " + cause
		if err == nil || !strings.HasPrefix(err.Error(), want) || failure.ExitCode(err) != failure.ExitUsage {
			t.Errorf("%.60q gave %v, want the usage error %q", c.text, err, want)
		}
	}
}
