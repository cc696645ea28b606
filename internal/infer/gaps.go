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
func (b *builder) refineGap(gap sqlcols.Gap, o *outcome) sqlcols.Gap {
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
		if handsOverCTE(o, why) {
			gap.Key += o.query.Shape()
		}
	}
	return gap
}

// handsOverCTE reports whether the absent macro behind a gap is given the name of one of the model's CTEs.
// Its columns may then follow that CTE's, so the gap is the same only while the SQL is.
func handsOverCTE(o *outcome, why string) bool {
	return slices.ContainsFunc(o.render.AbsentCalls, func(call render.AbsentCall) bool {
		return render.AbsentWhy(call.Macro) == why && slices.ContainsFunc(call.Strings, o.query.DefinesCTE)
	})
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
