package changes

import (
	"slices"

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

// onlyExcepts reports whether the first of two versions of a star leaves out a column that the second passes on.
func onlyExcepts(first, second sqlcols.Gap, name string) bool {
	return slices.Contains(first.Except, name) && !slices.Contains(second.Except, name)
}

// mayHaveHad reports whether a column that only the head lists may have been in one of the baseline's gaps.
func mayHaveHad(gaps matching[sqlcols.Gap], name string) bool {
	return len(gaps.removed) > 0 ||
		slices.ContainsFunc(gaps.kept, func(gap pair[sqlcols.Gap]) bool { return onlyExcepts(gap.head, gap.base, name) })
}
