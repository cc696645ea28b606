// Package surface describes all that a consumer's project can depend on in one
// version of a package. Reading the files fills it, a build refines it, and
// the change rules compare two of them.
package surface

import (
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/world"
)

// A Surface is one version of a package. The zero Surface offers nothing.
type Surface struct {
	Name       Value
	RequireDbt []string
	// RequireDbtPlace is where the range stands, or would.
	RequireDbtPlace report.Place
	Dependencies    []project.Dependency
	// Absent names the dependencies whose code was not at hand.
	Absent []string
	// Adapters holds those that the package's code singles out.
	Adapters map[string]bool
	// Undeclared holds the packages whose macros are called though no dependency at hand provides them.
	Undeclared map[string]Use
	// Unresolved holds what the package's code names and does not find.
	Unresolved map[Reference]Use
	// Docs holds the names of the docs blocks.
	Docs []string

	// Sources are keyed by "source.table", and Models by Model.Key.
	Sources map[string]*SourceTable
	Models  map[string]*Model
	Macros  map[string]*Macro
	Vars    map[string]*Var
	// Mentioned holds the strings passed to macros of absent dependencies, which may read them as vars.
	Mentioned   map[string]bool
	DataTests   []DataTest
	Definitions []project.Definition
	// Faults are the project's own, followed by those that show only once it is rendered.
	// Breaks are what worked with the last release and failed with this version, when dbt ran both.
	Breaks []Break
	Faults []report.Finding
}

// A Reference names a model, a source table, a column, a macro or a docs block.
type Reference struct {
	Kind ReferenceKind
	// Name is "source.table" for a source table and "model.column" for a column.
	Name string
}

// ReferenceKind says what a Reference names, in the words that reports use.
type ReferenceKind string

// The kinds of Reference. An UnprefixedMacro exists, but is called without its package's name, which fails in a consumer's models.
const (
	TableReference  ReferenceKind = "model or source table"
	ColumnReference ReferenceKind = "column"
	MacroReference  ReferenceKind = "macro"
	UnprefixedMacro ReferenceKind = "macro without the package's prefix"
	DocReference    ReferenceKind = "docs block"
)

// A Value is an evaluated setting.
type Value struct {
	Text string
	// Unknown says why the value could not be evaluated. Text then only tells whether it changed.
	Unknown string
	report.Place
}

// In a Value these stand for the consumer's own, so that "the target's schema" equals itself across versions.
const (
	TargetDatabase = "target_database"
	TargetSchema   = "target_schema"
)

// A Use is a place where a model or macro relies on something.
type Use struct {
	By string
	// When is the world in which a model has the use.
	When world.World
	// Guarded is set when the use stands under a condition that was not evaluated.
	Guarded bool
	report.Place
}

// A Need says whether a build under default settings can do without something.
type Need struct {
	// Required is set when it cannot.
	Required *Use
	// Possibly is set when that hangs on something unknown, which Reason names.
	Possibly *Use
	Reason   string
}

// Code is the body of a model or macro.
type Code struct {
	// Content is equal for equal files, which saves looking closer. It is zero for code that has no file of its own.
	Content project.ContentID
	// Canonical returns a text that does not depend on layout, comments or the item's own name.
	Canonical func() string
}

// Same reports whether two bodies of one item differ in layout at most.
func (c Code) Same(other Code) bool {
	return c.Content == other.Content && c.Content != (project.ContentID{}) || c.Canonical() == other.Canonical()
}

// A SourceTable is a table that the package expects in the consumer's warehouse.
type SourceTable struct {
	Source, Table string
	Description   string
	report.Place
	// Foreign is set for a table that the package reads and leaves to the consumer or a dependency to declare.
	Foreign bool
	// Locations holds the default first, and then what differs by adapter.
	Locations []Location
	Columns   []SourceColumn

	Need
	// NeededColumns are the columns that default builds certainly read, by lower-case name.
	NeededColumns map[string]Use
}

// Key is "source.table".
func (t *SourceTable) Key() string { return t.Source + "." + t.Table }

// A Location is where a source table is looked for.
type Location struct {
	When                         world.World
	Enabled                      bool
	Database, Schema, Identifier Value
}

// LocationAt returns the table's location in a world.
func (t *SourceTable) LocationAt(w world.World) Location {
	for _, location := range t.Locations[1:] {
		if w.Includes(location.When) {
			return location
		}
	}
	return t.Locations[0]
}

// A SourceColumn is a column that a property file declares.
type SourceColumn struct {
	// Name is lower-case.
	Name        string
	Description string
	DataType    string
	Type        sqltype.Type
	report.Place
}

// A Macro is a macro, generic test or materialization, under the name that dbt gives it.
type Macro struct {
	Name string
	report.Place
	// Implements names the macro of this package that dispatches to this one.
	Implements string
	// Calls names the package's macros that it calls with the package's prefix.
	Calls []string
	// Raises is set when all that it does is raise an error.
	Raises bool
	// Unfit is set for an implementation that cannot take the arguments that its macro passes.
	Unfit bool
	// Dispatches is set for a macro that hands over to implementations of its own name.
	Dispatches bool
	Params     []Param
	// Rest is "varargs" or "kwargs" for a macro that takes whatever else it is given.
	Rest string
	Code Code
}

// A Param is an argument of a Macro.
type Param struct {
	Name string
	// Default is canonical Jinja, empty when there is none.
	Default string
	// Needed is set when a call that leaves the argument out goes wrong.
	Needed bool
	// Optional is set when the macro has no default for it, and provides for it being left out.
	Optional bool
	// KeywordOnly is set for a name that the macro takes from kwargs.
	KeywordOnly bool
}

// IsEmptyDefault reports whether a default is absent, or one of the ways of writing "nothing".
func IsEmptyDefault(text string) bool {
	switch text {
	case "", "None", "False", "''", "[]", "{}", "()":
		return true
	}
	return false
}

// EnvPrefix marks the name of a Var that is an environment variable.
const EnvPrefix = "env:"

// A Var is a dbt var or an environment variable that the package reads.
type Var struct {
	Name string
	report.Place
	// Declared is the default in dbt_project.yml, which beats those in Defaults.
	Declared *Default
	// Defaults are given where the var is read.
	Defaults []Default
	// Need is about a value: it is unset for a var with a default.
	Need
	// RequiredByMacros holds the macros that always read the var with no default.
	RequiredByMacros map[string]report.Place
	// ReadBy holds the keys of the models that read it.
	ReadBy map[string]bool
}

// A Default is a var's value when the consumer sets none.
type Default struct {
	Value
	// ByAdapter holds the value for each adapter that the default singles out.
	ByAdapter map[string]Value
}

// On returns the value on an adapter.
func (d Default) On(adapter string) Value {
	if value, found := d.ByAdapter[adapter]; found {
		return value
	}
	return d.Value
}

// A DataTest is a test that runs on a consumer's data.
type DataTest struct {
	// Target is a model or source table, and is empty for a test written as a SQL file.
	Target, Column, Name string
	Code                 Code
	// Orphan is set when Target does not exist, so that dbt does not run the test.
	Orphan bool
	report.Place
}
