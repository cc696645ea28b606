package infer

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/sqlcols"
)

// refineGap adds what the render knows of a gap, and words its reason in the package's own names.
func (b *builder) refineGap(gap sqlcols.Gap, o *outcome, columns render.Columns) sqlcols.Gap {
	if star, found := o.render.Star(gap.Marker); found && gap.Key == sqlcols.MarkerKey(marker.Text(gap.Marker)) {
		star.Offset, star.Except = gap.Offset, slices.Concat(star.Except, gap.Except)
		gap = star
	}
	if source := b.sourcesByTable[gap.Table]; source != nil {
		gap.Reason = "it selects all columns of source table `" + source.Key() + "`"
	} else if i := slices.IndexFunc(o.render.Refs, func(ref render.Ref) bool { return ref.Table == gap.Table }); i >= 0 {
		gap.Reason = "it selects all columns of `" + o.render.Refs[i].Key + "`, which is not at hand"
	} else if why, own := o.render.Why(gap.Marker); own {
		gap.Reason = "it depends on " + why
		if gap.Given == nil {
			gap.Given = handedOver(o, why, columns)
		}
	}
	return gap
}

// handedOver lists the columns of the CTEs and models that the absent macro behind a gap is given.
// What it returns may follow them, so the same call is no proof that nothing was lost.
func handedOver(o *outcome, why string, columns render.Columns) (given []string) {
	for _, call := range o.render.AbsentCalls {
		if render.AbsentWhy(call.Macro) != why {
			continue
		}
		for _, name := range call.Strings {
			var relation *sqlcols.Relation
			if cte := o.query.CTE(name); cte != nil {
				relation = new(cte.Resolve(columns).Relation)
			} else if slices.ContainsFunc(o.render.Refs, func(ref render.Ref) bool { return ref.Table == name }) {
				relation = columns(name)
			}
			if relation == nil {
				continue
			}
			for _, column := range relation.Columns {
				given = append(given, column.Name)
			}
			for _, gap := range relation.Gaps {
				given = append(append(given, gap.Key), gap.Given...)
			}
		}
	}
	slices.Sort(given)
	return slices.Compact(given)
}

// unreadable returns a gap for the whole model, whose key changes with any code that it could depend on.
func unreadable(o *outcome, reason string) sqlcols.Gap {
	code := []string{nodeCode(o.node).Canonical()}
	for _, macro := range o.render.Macros {
		code = append(code, macroCode(macro).Canonical())
	}
	return sqlcols.Gap{Key: "unreadable " + digest(strings.Join(code, "\x00")), Reason: reason}
}

func digest(text string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // A hash never fails to write.
	return fmt.Sprintf("%x", hash.Sum64())
}
