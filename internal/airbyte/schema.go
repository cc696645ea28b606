package airbyte

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/yamldoc"
)

// References can make a small file describe a huge record.
const (
	maxFields = 500_000
	maxDepth  = 100
)

// A schemaReader turns the JSON Schemas of one catalog into columns.
type schemaReader struct {
	root *yamldoc.Node
	// within holds the schemas that are being read, so that a record which holds itself ends there.
	within []*yamldoc.Node
	// keys indexes the mappings that references lead through.
	keys  map[*yamldoc.Node]map[string]*yamldoc.Node
	count int
	fault *yamldoc.Error
}

func (r *schemaReader) read(root *yamldoc.Node) (Column, *yamldoc.Error) {
	r.root, r.keys = root, map[*yamldoc.Node]map[string]*yamldoc.Node{}
	record := r.value(root)
	return record, r.fault
}

func (r *schemaReader) fail(node *yamldoc.Node, format string, args ...any) {
	r.fault = cmp.Or(r.fault, faultf(node.Line, format, args...))
}

func (r *schemaReader) value(schema *yamldoc.Node) Column {
	column := Column{Type: typeJSON, legacyType: typeJSON}
	if r.count++; r.count > maxFields {
		r.fail(r.root, "the schemas describe more than %d fields. Leave out the streams that the package does not read", maxFields)
	} else if len(r.within) > maxDepth {
		r.fail(r.root, "this schema is nested more than %d deep", maxDepth)
	}
	if r.fault != nil || !schema.Is(yamldoc.Map) || slices.Contains(r.within, schema) {
		return column
	}
	r.within = append(r.within, schema)
	defer func() { r.within = r.within[:len(r.within)-1] }()

	options := cmp.Or(schema.Get("oneOf"), schema.Get("anyOf"), schema.Get("allOf"))
	switch ref := schema.Get("$ref"); {
	case ref.Is(yamldoc.Scalar):
		column = r.referred(ref)
	case options != nil && schema.Get("type") == nil && schema.Get("properties") == nil:
		column = r.union(options)
	default:
		column = r.typed(schema)
		if options != nil && column.object && column.Fields == nil {
			column.Fields = r.union(options).Fields
		}
	}
	column.combined = column.combined || options != nil
	column.Description = cmp.Or(schema.Get("description").Text(), column.Description)
	return column
}

// typed reads a schema that names its types. Of several, Airbyte takes the widest.
func (r *schemaReader) typed(schema *yamldoc.Node) Column {
	types, detail := schema.Get("type").Texts(), schema.Get("airbyte_type").Text()
	is := func(name string) bool { return slices.Contains(types, name) }
	column := Column{Type: typeJSON}
	switch {
	case is("array"):
		element := r.value(schema.Get("items"))
		if items := schema.Get("items"); items.Is(yamldoc.List) {
			element = r.union(items)
		}
		element.Line = schema.Line
		column.Element = &element
	case is("object"), schema.Get("properties") != nil && !slices.ContainsFunc([]string{"string", "number", "integer", "boolean"}, is):
		column.object, column.Fields = true, r.members(schema.Get("properties"))
		if column.Fields == nil { // Some connectors put an object's members under items, where Airbyte finds them.
			column.Fields = r.value(schema.Get("items")).Fields
		}
	case is("string"):
		column.Type = stringType(schema.Get("format").Text(), detail)
		for _, value := range schema.Get("enum").Elements() {
			if text, ok := value.Value.(string); ok && column.Type == typeText {
				column.Values = append(column.Values, text)
			}
		}
	case is("number") && detail != "integer":
		column.Type, column.legacyType = typeDecimal, typeDouble
	case is("number"), is("integer"):
		column.Type = typeBigint
	case is("boolean"):
		column.Type = typeBoolean
	}
	if detail == "big_integer" && column.Type != typeJSON {
		column.legacyType = typeDecimal
	}
	column.legacyType = cmp.Or(column.legacyType, column.Type)
	return column
}

func stringType(format, detail string) string {
	switch {
	case format == "date":
		return typeDate
	case format == "date-time" && detail == "timestamp_without_timezone":
		return typeTimestamp
	case format == "date-time":
		return typeTimestampTZ
	case format == "time" && detail == "time_without_timezone":
		return typeTime
	}
	// A time with a zone is text too, since few warehouses have a type for it.
	return typeText
}

func (r *schemaReader) members(properties *yamldoc.Node) []Column {
	if properties.Is(yamldoc.Scalar) || len(properties.Elements()) > 0 {
		r.fail(properties, "`properties` must be an object that gives each field's schema under its name")
	}
	var fields []Column
	for _, pair := range properties.Entries() {
		field := r.value(pair.Value)
		field.Name, field.Field, field.Line = pair.Key, pair.Key, pair.Line
		fields = append(fields, field)
	}
	return fields
}

// union reads alternatives. One beside null keeps its type; several are JSON, with the members of all.
func (r *schemaReader) union(options *yamldoc.Node) Column {
	var columns []Column
	for _, option := range options.Elements() {
		if types := option.Get("type").Texts(); len(types) != 1 || types[0] != "null" {
			columns = append(columns, r.value(option))
		}
	}
	if len(columns) == 1 {
		columns[0].legacyType = typeJSON
		return columns[0]
	}
	merged := Column{Type: typeJSON, legacyType: typeJSON}
	seen := map[string]bool{}
	for _, column := range columns {
		for _, field := range column.Fields {
			if !seen[field.Name] {
				seen[field.Name], merged.Fields = true, append(merged.Fields, field)
			}
		}
	}
	return merged
}

func (r *schemaReader) referred(ref *yamldoc.Node) Column {
	file, pointer, _ := strings.Cut(ref.Text(), "#")
	if file != "" {
		return wellKnown(file, pointer)
	}
	target := r.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		if plain, err := url.PathUnescape(step); err == nil {
			step = plain
		}
		target = r.child(target, strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
	}
	// One that leads nowhere is JSON of any shape, as it is to Airbyte.
	return r.value(target)
}

func (r *schemaReader) child(node *yamldoc.Node, key string) *yamldoc.Node {
	if r.keys[node] == nil {
		r.keys[node] = map[string]*yamldoc.Node{}
		for _, pair := range node.Entries() {
			r.keys[node][pair.Key] = pair.Value
		}
		for i, item := range node.Elements() {
			r.keys[node][strconv.Itoa(i)] = item
		}
	}
	return r.keys[node][key]
}

// wellKnown reads a reference to another file, of which only the protocol's own types are known.
func wellKnown(file, pointer string) Column {
	column := Column{Type: typeJSON}
	if file == "WellKnownTypes.json" {
		switch strings.TrimPrefix(pointer, "/definitions/") {
		case "String", "BinaryData", "TimeWithTimezone":
			column.Type = typeText
		case "Integer":
			column.Type = typeBigint
		case "Number":
			column.Type, column.legacyType = typeDecimal, typeDouble
		case "Boolean":
			column.Type = typeBoolean
		case "Date":
			column.Type = typeDate
		case "TimestampWithTimezone":
			column.Type = typeTimestampTZ
		case "TimestampWithoutTimezone":
			column.Type = typeTimestamp
		case "TimeWithoutTimezone":
			column.Type = typeTime
		}
	}
	column.legacyType = cmp.Or(column.legacyType, column.Type)
	return column
}
