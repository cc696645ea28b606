// Package airbyte reads Airbyte catalogs and works out the tables that a sync would make.
package airbyte

import (
	"errors"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

// A Catalog is the streams that a connection syncs.
type Catalog struct {
	// File names the catalog in messages and places.
	File string
}

// A Layout is one of the ways in which Airbyte has stored a stream.
type Layout string

// The layouts.
const (
	V2     Layout = "v2"
	Legacy Layout = "legacy"
	Raw    Layout = "raw"
)

// A Table is one that Airbyte would make.
type Table struct {
	Name   string
	Layout Layout
	// Stream is the stream's name, and Line its line or that of the nested field.
	Stream string
	Line   int
	// Open is set when the catalog does not list the fields, so that a column that is absent here may exist.
	Open    bool
	Columns []Column
	// Key names the columns of the stream's primary key, if it has one.
	Key []string
	// Parent names the table that a nested table belongs to. Both have the column ParentKey.
	Parent, ParentKey string
}

// A Column is a column of a Table, or a member of a JSON value.
type Column struct {
	Name string
	// Type is text, bigint, decimal, double, boolean, date, timestamp, timestamptz, time or json.
	Type string
	Line int
	// Metadata is set for Airbyte's own columns.
	Metadata bool
	// Unique is set when no two rows share a value, and NotNull when every row has one.
	Unique, NotNull bool
	// Values are the only ones allowed, if the catalog lists them.
	Values []string
	// Fields are the members of a JSON object, named by their exact keys.
	Fields []Column
	// Element describes the items of a JSON array; it is nil for any other value.
	Element *Column
}

// Read reads a catalog.
func Read(name string, _ []byte) (*Catalog, error) {
	return nil, errors.New(name + ": catalogs cannot be read yet")
}

// Find returns the catalog kept in a package, or nil.
func Find(*project.Project) (*Catalog, error) { return nil, nil }

// Tables returns every table that Airbyte could make on a warehouse, which is named by its dbt adapter.
func (c *Catalog) Tables(warehouse string) []Table { return nil }

// Match returns the table that a source table means, or nil. The identifier is
// the table's name in the warehouse, and columns are those that the package declares or reads.
func (c *Catalog) Match(warehouse, identifier string, columns []string) *Table { return nil }

// Lacks reports whether Airbyte certainly makes no such column in the table, on any warehouse.
func (t *Table) Lacks(column string) bool { return false }

// Apply returns s with the catalog's columns added to the source tables that it describes.
func Apply(baseCatalog *Catalog, base *surface.Surface, headCatalog *Catalog, head *surface.Surface) (before, after *surface.Surface) {
	return base, head
}

// ReadFile reads a catalog from disk.
func ReadFile(name string) (*Catalog, error) { return Read(name, nil) }

// Missing reports the columns that the package's SQL certainly needs and the catalog lacks.
func Missing(c *Catalog, s *surface.Surface) []report.Finding { return nil }
