// Package world names the circumstances under which a package is evaluated.
// A package's SQL differs with vars, the adapter and the state of the
// warehouse; a World says how these depart from a consumer's defaults.
package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Kind is what a Setting sets.
type Kind uint8

const (
	// Var gives the var Name the Value On, Off or a quoted string.
	Var Kind = iota
	// Adapter makes Value the target's type.
	Adapter
	// Incremental makes the model's table exist already.
	Incremental
	// TablesMissing makes every look-up of a table fail.
	TablesMissing
	// Branch takes the second way at a branch on an unknown value. Name
	// identifies the value and Value says why it is unknown.
	Branch
)

// The values of a Var setting besides strings. On is true for a boolean, and any value at all otherwise.
const (
	On  = "on"
	Off = "off"
)

// DefaultAdapter stands for every adapter that the package does not single out. It is the one that the consumer test uses.
const DefaultAdapter = "duckdb"

// CommonAdapters are those that a package's consumers may use without the package naming them.
func CommonAdapters() []string {
	return []string{"postgres", "redshift", "snowflake", "bigquery", "databricks", "spark"}
}

// A Setting is one departure from the defaults.
type Setting struct {
	Kind        Kind
	Name, Value string
}

// A World is a sorted set of settings, at most one for each kind and name. The empty World is the defaults.
type World []Setting

func compare(a, b Setting) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// Get returns the value of a setting.
func (w World) Get(kind Kind, name string) (string, bool) {
	for _, setting := range w {
		if setting.Kind == kind && setting.Name == name {
			return setting.Value, true
		}
	}
	return "", false
}

// Has reports whether any setting is of one of the kinds.
func (w World) Has(kinds ...Kind) bool {
	return slices.ContainsFunc(w, func(s Setting) bool { return slices.Contains(kinds, s.Kind) })
}

// Only returns the settings of the given kinds.
func (w World) Only(kinds ...Kind) World {
	return slices.DeleteFunc(slices.Clone(w), func(s Setting) bool { return !slices.Contains(kinds, s.Kind) })
}

// Without returns the settings that other lacks.
func (w World) Without(other World) World {
	return slices.DeleteFunc(slices.Clone(w), func(s Setting) bool { return slices.Contains(other, s) })
}

// Includes reports whether w has every setting of other.
func (w World) Includes(other World) bool {
	for _, setting := range other {
		if !slices.Contains(w, setting) {
			return false
		}
	}
	return true
}

// Join returns the settings of both, and false when they contradict each other.
func (w World) Join(other World) (World, bool) {
	joined := slices.Clone(w)
	for _, setting := range other {
		i, found := slices.BinarySearchFunc(joined, setting, compare)
		if !found {
			joined = slices.Insert(joined, i, setting)
		} else if joined[i] != setting {
			return nil, false
		}
	}
	return joined, true
}

// Key is equal for equal worlds.
func (w World) Key() string {
	var key strings.Builder
	for _, setting := range w {
		key.WriteByte('0' + byte(setting.Kind))
		key.WriteString(setting.Name)
		key.WriteByte(0)
		key.WriteString(setting.Value)
		key.WriteByte(0)
	}
	return key.String()
}

// Clause describes the world as the end of a sentence, with its leading space. It is empty for the defaults.
func (w World) Clause() string {
	var parts []string
	for _, setting := range w {
		if part := setting.clause(); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " " + strings.Join(parts, " and ")
}

func (s Setting) clause() string {
	switch s.Kind {
	case Var:
		return fmt.Sprintf("when `%s` is %s", s.Name, s.Value)
	case Adapter:
		return "on " + s.Value
	case Incremental:
		return "in an incremental run"
	case TablesMissing:
		return "when a table is missing"
	default:
		return "depending on " + s.Value
	}
}
