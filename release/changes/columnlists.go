package changes

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

func columnNames(columns []sqlcols.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

func columnsByName(columns []sqlcols.Column) map[string]sqlcols.Column {
	byName := make(map[string]sqlcols.Column, len(columns))
	for _, column := range columns {
		byName[column.Name] = column
	}
	return byName
}

func position(v *surface.Variant, name string) int {
	return slices.IndexFunc(v.Columns, func(column sqlcols.Column) bool { return column.Name == name })
}

func has(v *surface.Variant, name string) bool { return position(v, name) >= 0 }

func everHas(m *surface.Model, name string) bool {
	return slices.ContainsFunc(m.Variants, func(v *surface.Variant) bool { return has(v, name) })
}

// alwaysHas reports whether no unknown branch takes the column from the default output.
func alwaysHas(m *surface.Model, name string) bool {
	return !slices.ContainsFunc(m.Variants, func(v *surface.Variant) bool {
		return len(v.When.Only(world.Branch)) == len(v.When) && !has(v, name)
	})
}

// hasUnderBranch reports whether some unknown branch gives the model the column in the world w.
func hasUnderBranch(m *surface.Model, w world.World, name string) bool {
	return slices.ContainsFunc(m.Variants, func(v *surface.Variant) bool {
		return v.When.Has(world.Branch) && w.Includes(v.When.Only(world.Var, world.Adapter, world.Incremental)) && has(v, name)
	})
}

// cameThrough reports whether a column is part of a star over the very table that it is read from.
func cameThrough(column sqlcols.Column, gaps []sqlcols.Gap) bool {
	return slices.ContainsFunc(gaps, func(gap sqlcols.Gap) bool {
		return gap.Table != "" && gap.Table == column.From.Table && !slices.Contains(gap.Except, column.Name)
	})
}

// pairByPosition takes a removed and an added column as a rename when one
// stands where the other stood and their names share most of their words.
func pairByPosition(columns *matching[sqlcols.Column], v view) {
	if len(columns.added) == 0 {
		return
	}
	kept := map[string]bool{}
	for _, column := range columns.kept {
		kept[column.base.Name] = true
	}
	// A column's slot is the last column before it that both versions have.
	slots := func(variant *surface.Variant) map[string]string {
		slot, last := map[string]string{}, ""
		for _, column := range variant.Columns {
			if slot[column.Name] = last; kept[column.Name] {
				last = column.Name
			}
		}
		return slot
	}
	before, after := slots(v.base), slots(v.head)
	columns.removed = slices.DeleteFunc(columns.removed, func(old sqlcols.Column) bool {
		i := slices.IndexFunc(columns.added, func(column sqlcols.Column) bool {
			return after[column.Name] == before[old.Name] && similarNames(old.Name, column.Name)
		})
		if i >= 0 {
			columns.renamed = append(columns.renamed, pair[sqlcols.Column]{old, columns.added[i]})
			columns.added = slices.Delete(columns.added, i, i+1)
		}
		return i >= 0
	})
}

func similarNames(a, b string) bool {
	wordsA, wordsB := strings.Split(a, "_"), strings.Split(b, "_")
	common := len(without(wordsA, func(word string) bool { return !slices.Contains(wordsB, word) }))
	return 2*common > max(len(wordsA), len(wordsB))
}
