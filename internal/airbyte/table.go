package airbyte

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// A Layout is one of the ways in which Airbyte has stored a stream.
type Layout string

const (
	// V2 is one typed table for each stream, as Destinations V2 and direct loading make it.
	V2 Layout = "v2"
	// Legacy is the normalization before V2, with a table for each nested object.
	Legacy Layout = "legacy"
	// Raw is the table _airbyte_raw_STREAM, which holds each record as JSON.
	Raw Layout = "raw"
	// RawV2 is its successor, NAMESPACE_raw__stream_STREAM.
	RawV2 Layout = "raw-v2"
)

// The portable types.
const (
	typeText        = "text"
	typeBigint      = "bigint"
	typeDecimal     = "decimal"
	typeDouble      = "double"
	typeBoolean     = "boolean"
	typeDate        = "date"
	typeTimestamp   = "timestamp"
	typeTimestampTZ = "timestamptz"
	typeTime        = "time"
	typeJSON        = "json"
)

// A Table is one that Airbyte would make.
type Table struct {
	Name   string
	Layout Layout
	// Namespace is the schema that the stream goes to, and Schema the one that holds this table.
	// Either is empty when the catalog leaves it to the destination.
	Namespace, Schema string
	// Stream is the stream's name. Line, in File, is its line or that of the nested field.
	Stream, File string
	Line         int
	// Path is the stream's name, then the fields that lead to a nested table, or "scd" for a table of history.
	Path        []string
	Description string
	// Open is set when the catalog does not list the fields, so that a column that is absent here may exist.
	Open bool
	// Optional is set when the table exists only under a sync mode that the catalog does not state.
	Optional bool
	Columns  []Column
	// Key names the columns of the stream's primary key, if it has one and they are columns.
	Key []string
	// Repeats is set when a real table can hold several rows for one key.
	Repeats bool
	// Parent names the table that a nested table belongs to. Both have the column ParentKey.
	Parent, ParentKey string

	// possible holds, in lower case, every column that the table may have on some warehouse.
	possible map[string]bool
}

// A Column is a column of a Table, or a member of a JSON value.
type Column struct {
	Name string
	// Field is the name in the catalog, and is empty for Airbyte's own columns.
	Field string
	// Type is text, bigint, decimal, double, boolean, date, timestamp, timestamptz, time or json.
	Type        string
	Line        int
	Description string
	// Metadata is set for Airbyte's own columns, and Optional for those of them that older destinations lack.
	Metadata, Optional bool
	// NotNull is set for a key or a part of one, and Unique when it tells the stream's records apart.
	Unique, NotNull bool
	// Values are the only ones allowed, if the catalog lists them.
	Values []string
	// Fields are the members of a JSON object, named by their exact keys.
	Fields []Column
	// Element describes the items of a JSON array; it is nil for any other value.
	Element *Column

	legacyType string
	object     bool
	// combined is set for oneOf, anyOf and allOf.
	combined bool
}

// An origin is a table before a warehouse gives it and its columns their names.
type origin struct {
	*stream
	layout Layout
	// position is its index among the catalog's origins.
	position int
	// path is the stream's name and then the fields that lead to a nested table.
	path    []string
	members []Column
	// at is the line of the stream or of the nested field.
	at int
	// parent is set for a nested table, and historyOf for an SCD table.
	parent, historyOf *origin
	// possible is possibleColumns, worked out once.
	possible func() map[string]bool
}

func (c *Catalog) addOrigins(s *stream) {
	top := func(layout Layout) *origin {
		return c.add(&origin{stream: s, layout: layout, path: []string{s.name}, members: s.fields, at: s.line})
	}
	top(V2)
	c.addLegacy(top(Legacy))
	top(Raw)
	top(RawV2)
}

func (c *Catalog) add(o *origin) *origin {
	o.position, c.origins = len(c.origins), append(c.origins, o)
	o.possible = sync.OnceValue(o.possibleColumns)
	return o
}

// A Destination is where a connection writes.
type Destination struct {
	// Warehouse is a dbt adapter's type. One that is not in Warehouses gets DuckDB's names.
	Warehouse string
	// Schema takes every stream when it is set. Otherwise DefaultSchema takes those that have no namespace.
	Schema, DefaultSchema string
}

func (d Destination) namespace(s *stream) string {
	return cmp.Or(d.Schema, s.namespace, d.DefaultSchema)
}

// Tables returns every table that Airbyte could make on a warehouse, which is named by its dbt adapter.
func (c *Catalog) Tables(warehouse string) []Table {
	return c.TablesAt(Destination{Warehouse: warehouse})
}

// TablesAt is Tables for a caller that knows the schema, which is part of some tables' names.
func (c *Catalog) TablesAt(d Destination) []Table {
	var tables []Table
	for _, o := range c.origins {
		if o.exists() {
			tables = append(tables, c.table(o, d))
		}
	}
	return tables
}

// tableNames returns the name of each origin.
func (c *Catalog) tableNames(d Destination) []string {
	names, known := c.names.Load(d)
	if !known {
		names, _ = c.names.LoadOrStore(d, c.nameTables(d, shortHash))
	}
	return names.([]string)
}

func (c *Catalog) nameTables(d Destination, hash func(string) string) []string {
	names := make([]string, len(c.origins))
	c.nameLegacyTables(names, d, hash)
	c.nameV2Tables(names, d, hash)
	return names
}

func (c *Catalog) table(o *origin, d Destination) Table {
	w, names := warehouseNamed(d.Warehouse), c.tableNames(d)
	t := Table{
		Name: names[o.position], Layout: o.layout, Namespace: d.namespace(o.stream), Stream: o.name, File: o.file, Line: o.at,
		Path: o.path, Open: o.open && o.layout != Raw && o.layout != RawV2, Columns: o.columns(w), Repeats: o.repeats(),
	}
	switch {
	case o.layout == RawV2:
		t.Schema = "airbyte_internal"
	case t.Namespace != "" && o.layout == V2:
		t.Schema = w.v2Table(t.Namespace)
	case t.Namespace != "":
		t.Schema = w.legacyIdentifier(t.Namespace)
	}
	switch {
	case o.parent != nil:
		t.Parent, t.ParentKey = names[o.parent.position], w.hashID(o.parent)
	case o.historyOf != nil:
		t.Path, t.Optional = []string{o.name, "scd"}, o.mode == ""
	default:
		t.Description = o.description
	}
	for _, column := range t.Columns {
		if column.NotNull && !column.Metadata {
			t.Key = append(t.Key, column.Name)
		}
	}
	return t
}

func (o *origin) repeats() bool {
	if o.layout == Raw || o.layout == RawV2 {
		return o.mode != modeOverwrite
	}
	return o.mode == modeAppend || o.parent != nil || o.historyOf != nil
}

func (o *origin) columns(w warehouse) []Column {
	fields := slices.Clone(o.members)
	for i, field := range fields {
		if o.parent == nil && slices.Contains(o.key, field.Name) {
			fields[i].NotNull, fields[i].Unique = true, len(o.key) == 1
		}
	}
	var columns []Column
	switch o.layout {
	case V2:
		columns = w.v2Columns(fields)
	case Legacy:
		columns = w.legacyColumns(o, fields)
	case Raw:
		columns = w.rawColumns(fields)
	case RawV2:
		columns = rawV2Columns(fields)
	}
	for i := range columns {
		if columns[i].Metadata {
			columns[i].Line = o.at
		}
	}
	return columns
}

const metadataPrefix = "_airbyte_"

func metadata(name, portableType string) Column {
	return Column{Name: name, Type: portableType, Metadata: true, NotNull: true}
}

func rowID(name string) Column {
	column := metadata(name, typeText)
	column.Unique = true
	return column
}

func payload(name string, fields []Column) Column {
	column := metadata(name, typeJSON)
	column.Fields, column.object = fields, true
	return column
}

// Lacks reports whether Airbyte certainly makes no such column in a table from Match, on any warehouse.
func (t *Table) Lacks(column string) bool {
	return !t.Open && t.possible != nil && !t.possible[strings.ToLower(column)]
}
