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

func has(v *surface.Variant, name string) bool {
	return slices.ContainsFunc(v.Columns, func(column sqlcols.Column) bool { return column.Name == name })
}

// A presence tells whether a variant has some column or gap.
type presence = func(*surface.Variant) bool

func holds(name string) presence { return func(v *surface.Variant) bool { return has(v, name) } }

// always reports whether no unknown branch takes it from the default output.
func always(m *surface.Model, present presence) bool {
	return !slices.ContainsFunc(m.Variants, func(v *surface.Variant) bool {
		return len(v.When.Only(world.Branch)) == len(v.When) && !present(v)
	})
}

// underBranch reports whether some unknown branch gives it to the model in the world w.
func underBranch(m *surface.Model, w world.World, present presence) bool {
	return slices.ContainsFunc(m.Variants, func(v *surface.Variant) bool {
		return v.When.Has(world.Branch) && w.Includes(v.When.Only(world.Var, world.Adapter, world.Incremental)) && present(v)
	})
}

// onlyMoved reports whether it hangs on an unknown in both versions, so that its absence from one view shows nothing.
func onlyMoved(m pair[*surface.Model], v view, present presence) bool {
	return !always(m.base, present) && (underBranch(m.head, v.when, present) || present(m.head.At(v.when.Only(world.Var, world.Adapter))))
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
