// Package sqltype reads the column types of DuckDB, Postgres, Redshift,
// Snowflake, BigQuery and Databricks, as SQL states them or as
// information_schema reports them, and tells how one differs from another.
package sqltype

import (
	"strconv"
	"strings"
	"unicode"
	"unique"

	"github.com/dbtship/dbtship/internal/marker"
)

// A Type is a column's type. The zero Type is one that was not stated. Two
// spellings of one type are not ==; ask Compare.
type Type struct {
	// A handle keeps a column small, and packages have hundreds of thousands of them.
	handle unique.Handle[parsed]
}

// Parse reads a type of no particular warehouse. Text that is empty or holds a
// marker gives the zero Type.
func Parse(text string) Type { return ParseFor("", text) }

// ParseFor reads a type as one dbt adapter means it: int and bigint are one
// type on Snowflake, and float is smaller than double only on some warehouses.
func ParseFor(adapter, text string) Type {
	if t := parse(adapter, text); t.text != "" {
		return Type{unique.Make(t)}
	}
	return Type{}
}

func (t Type) parsed() parsed {
	if t == (Type{}) {
		return parsed{}
	}
	return t.handle.Value()
}

// String is the type as it was spelled, in lower case and with regular spacing.
func (t Type) String() string { return t.parsed().text }

// Known reports whether the type belongs to a family that Compare can judge.
func (t Type) Known() bool { return t.parsed().known() }

type parsed struct {
	text string
	// adapter is set when it gives the text a meaning of its own.
	adapter unique.Handle[string]
	shape
}

func parse(adapter, text string) parsed {
	if marker.Contains(text) {
		return parsed{}
	}
	text = tidy(text)
	if text == "" {
		return parsed{}
	}
	namesWarehouse := adapter == "" && (text == "int64" || text == "float64")
	if namesWarehouse {
		adapter = "bigquery"
	}
	t := parsed{text: text, shape: read(adapter, text)}
	if namesWarehouse || adapter != "" && t.shape != read("", text) {
		t.adapter = unique.Make(adapter)
	}
	return t
}

// beside reads a type of no particular warehouse as other's warehouse would.
func (t parsed) beside(other parsed) parsed {
	if none := (unique.Handle[string]{}); t.adapter != none || other.adapter == none {
		return t
	}
	return parse(other.adapter.Value(), t.text)
}

func (t parsed) known() bool { return t.family != unknown }

// tidy keeps a space only where it parts two words.
func tidy(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	spaced, last := false, '('
	for _, r := range text {
		if unicode.IsSpace(r) {
			spaced = true
			continue
		}
		if spaced && !strings.ContainsRune("(<[,:", last) && !strings.ContainsRune("()<>[],:", r) {
			out.WriteByte(' ')
		}
		out.WriteRune(unicode.ToLower(r))
		spaced, last = false, r
	}
	return out.String()
}

func read(adapter, text string) shape {
	if strings.HasSuffix(text, "]") || strings.HasSuffix(text, " array") {
		return shape{family: array}
	}
	open := strings.IndexAny(text, "(<")
	if open < 0 {
		return named(adapter, text)
	}
	end := strings.LastIndexAny(text, ")>")
	if end < open {
		return shape{}
	}
	// The arguments may stand inside the name: timestamp(3) with time zone.
	s := named(adapter, text[:open]+text[end+1:])
	return s.with(adapter, text[open+1:end])
}

// with applies what stands in brackets after the type's name.
func (s shape) with(adapter, arguments string) shape {
	if s.family != text && s.family != binary && s.family != number && s.family != timestamp && s.family != clock {
		return s
	}
	if arguments == "max" {
		s.size = unlimited
		return s
	}
	first, second, paired := strings.Cut(arguments, ",")
	if !paired {
		second = "0"
	}
	size, sizeErr := strconv.ParseInt(first, 10, 32)
	scale, scaleErr := strconv.ParseInt(second, 10, 16)
	if sizeErr != nil || scaleErr != nil || size < 0 {
		return shape{}
	}
	switch {
	case s.form == integer:
	case s.form == floating && size <= singleMantissa:
		s.size = 32
	case s.form == floating:
		s.size = 64
	case adapter == "duckdb" && s.family == text, adapter == "snowflake" && size >= snowflakeLength:
		s.size = unlimited
	default:
		s.size, s.scale = int32(size), int16(scale)
	}
	return s
}
