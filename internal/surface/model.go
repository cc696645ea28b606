package surface

import (
	"slices"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/world"
)

// A Model is a model, seed or snapshot, in every world that makes a difference to it.
type Model struct {
	Kind project.Kind
	// Key is the name, followed by ".vN" for a versioned model.
	Key, Name string
	// Current is set for the version that a plain ref() gets.
	Current bool
	// Table is the name by which other models' columns and gaps refer to this one.
	Table       string
	Description string
	report.Place
	// Domain is the first folder below the resource path, by which orchestrators group models.
	Domain string
	// Hidden is set when dbt does not let consumers refer to the model.
	Hidden bool
	Code   Code
	// SQL is what the model renders to by default.
	SQL string
	// Refs holds the keys of the models that it refers to in any world.
	Refs []string
	// MissingVars holds the vars that it reads and finds unset, in the first world where it is enabled and does.
	MissingVars map[string]Use
	// SharedReads holds the columns that a default build needs from one of several source tables.
	SharedReads map[string]report.Place
	// AbsentMacros holds the macros of absent dependencies that the model calls, with the strings that it passes them.
	AbsentMacros map[string][]string

	// Variants holds the default first, and then each world that the ones before it do not predict.
	Variants []*Variant
	// Refusals are the worlds in which its Jinja raises an error.
	Refusals []Refusal
	// Built holds the columns of the table as dbt built it; it is nil without a build.
	Built []sqlcols.Column
}

// UnknownConfig is the key of config whose own keys could not be evaluated.
const UnknownConfig = "config"

// A Refusal is a world in which a model cannot be rendered.
type Refusal struct {
	When   world.World
	Reason string
}

// A Variant is a model in one world.
type Variant struct {
	When world.World
	// Parent is what the earlier variants predict for this world; it is nil for the default.
	Parent  *Variant
	Enabled bool
	// Unreadable is set when the model could not be rendered or parsed; its one gap says why.
	Unreadable bool
	// Config is the effective config. Keys that nothing sets are absent.
	Config map[string]Value
	sqlcols.Relation
	// File holds the model in this world, and Lines the line of each offset in the Relation.
	File  string
	Lines map[int]int
}

// PlaceAt returns the place of a column's or a gap's offset. An offset that it does not know is the top of the file.
func (v *Variant) PlaceAt(offset int) report.Place {
	return report.Place{File: v.File, Line: max(v.Lines[offset], 1)}
}

// Default is the model as a consumer gets it with nothing set.
func (m *Model) Default() *Variant { return m.Variants[0] }

// At returns the model in any world. Worlds are explored one setting at a
// time, so where several variants apply, their effects on the columns are added up.
func (m *Model) At(w world.World) *Variant {
	if len(w) == 0 || len(m.Variants) == 1 {
		return m.Default()
	}
	var closest []*Variant
	for _, variant := range m.Variants {
		if w.Includes(variant.When) {
			closest = slices.DeleteFunc(closest, func(other *Variant) bool { return variant.When.Includes(other.When) })
			if !slices.ContainsFunc(closest, func(other *Variant) bool { return other.When.Includes(variant.When) }) {
				closest = append(closest, variant)
			}
		}
	}
	result := closest[0]
	for _, variant := range closest[1:] {
		result = result.combine(variant)
	}
	return result
}

func (v *Variant) combine(other *Variant) *Variant {
	combined := *v
	before := other.Parent
	combined.Columns = applyChange(v.Columns, before.Columns, other.Columns, func(c sqlcols.Column) string { return c.Name })
	combined.Gaps = applyChange(v.Gaps, before.Gaps, other.Gaps, func(g sqlcols.Gap) string { return g.Key })
	if other.Enabled != before.Enabled {
		combined.Enabled = other.Enabled
	}
	if !SameConfig(before.Config, other.Config) {
		combined.Config = other.Config
	}
	return &combined
}

// applyChange does to items what turned before into after.
func applyChange[T any](items, before, after []T, key func(T) string) []T {
	index := func(list []T) map[string]bool {
		keys := make(map[string]bool, len(list))
		for _, item := range list {
			keys[key(item)] = true
		}
		return keys
	}
	inItems, inBefore, inAfter := index(items), index(before), index(after)
	result := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return inBefore[key(item)] && !inAfter[key(item)] })
	for _, item := range after {
		if !inBefore[key(item)] && !inItems[key(item)] {
			result = append(result, item)
		}
	}
	return result
}

// SameConfig reports whether two configs have the same values, wherever these were written.
func SameConfig(a, b map[string]Value) bool {
	if len(a) != len(b) {
		return false
	}
	for key, value := range a {
		if other, found := b[key]; !found || other.Text != value.Text {
			return false
		}
	}
	return true
}

// SameOutput reports whether two variants have the same columns, types and gaps.
func (v *Variant) SameOutput(other *Variant) bool {
	return slices.EqualFunc(v.Columns, other.Columns, func(a, b sqlcols.Column) bool { return a.Name == b.Name && a.Type == b.Type }) &&
		slices.EqualFunc(v.Gaps, other.Gaps, func(a, b sqlcols.Gap) bool {
			return a.Key == b.Key && slices.Equal(a.Except, b.Except) && slices.Equal(a.Given, b.Given)
		})
}
