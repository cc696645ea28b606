package infer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// distinctVariants keeps the default and each world that the ones kept before it do not predict.
func distinctVariants(outcomes []*outcome) []*surface.Variant {
	model := surface.Model{Variants: []*surface.Variant{outcomes[0].keep()}}
	for _, o := range outcomes[1:] {
		expected := model.At(o.When)
		// What a package builds in place of a missing table is a stub, not an offer to
		// consumers. No consumer is in a world that ends in an error, or on a branch that gives no SQL.
		deadEnd := o.Unreadable && !expected.Unreadable && (o.render.Err != nil || o.When.Has(world.Branch))
		if o.When.Has(world.TablesMissing) || deadEnd {
			continue
		}
		differs := reshapes(expected, o.Variant) || !o.When.Has(world.Branch) && statesOtherTypes(expected, o.Variant)
		if differs || o.Enabled != expected.Enabled || !surface.SameConfig(o.Config, expected.Config) {
			o.Parent = expected
			model.Variants = append(model.Variants, o.keep())
		}
	}
	return model.Variants
}

// reshapes reports whether the variants have other columns or gaps, or a column has another type in each.
func reshapes(before, after *surface.Variant) bool {
	if before.SameOutput(after) {
		return false
	}
	keys := func(v *surface.Variant) []string {
		keys := make([]string, len(v.Gaps))
		for i, gap := range v.Gaps {
			keys[i] = gap.Key + " " + strings.Join(gap.Except, " ")
		}
		slices.Sort(keys)
		return keys
	}
	return !slices.Equal(keys(before), keys(after)) || !sameColumns(before, after, func(a, b sqltype.Type) bool {
		shift := sqltype.Compare(a, b)
		return shift == sqltype.Same || shift == sqltype.Unknown
	})
}

func statesOtherTypes(before, after *surface.Variant) bool {
	return !sameColumns(before, after, func(a, b sqltype.Type) bool { return a.String() == b.String() })
}

// sameColumns takes no account of order, which Model.At does not keep.
func sameColumns(a, b *surface.Variant, sameType func(a, b sqltype.Type) bool) bool {
	same := func(x, y sqlcols.Column) bool {
		return x.Name == y.Name && (x.Type == y.Type || sameType(x.Type, y.Type))
	}
	sorted := func(v *surface.Variant) []sqlcols.Column {
		return slices.SortedFunc(slices.Values(v.Columns), func(x, y sqlcols.Column) int { return strings.Compare(x.Name, y.Name) })
	}
	return len(a.Columns) == len(b.Columns) && (slices.EqualFunc(a.Columns, b.Columns, same) || slices.EqualFunc(sorted(a), sorted(b), same))
}
