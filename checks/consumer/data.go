package consumer

import (
	"context"
	"slices"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
)

// A shift is a model whose data differs between the builds of two versions.
type shift struct {
	// model is the head's node and twin the baseline's.
	model, twin   *dbtrun.Node
	before, after *contents
	// unsteady holds the columns that differ between two builds of one version.
	unsteady map[string]bool
}

// compareData starts to find the models whose data differs between a trial's builds.
// These are built once more, to tell what the clock or chance decides from what the code does.
func (t *tester) compareData(ctx context.Context, pair *trial) (wait func() []report.DataChange) {
	head, base := pair.head, pair.base
	if head.contents == nil || base.contents == nil {
		return func() []report.DataChange { return nil }
	}
	steadyInBase := t.repeat(ctx, base, shiftsOf(head, base), func(s *shift) *dbtrun.Node { return s.twin })
	return func() []report.DataChange {
		shifts := steadyInBase()
		// The head may have read the clock just before it ticked, or have begun to read it at all.
		if slices.ContainsFunc(shifts, func(s *shift) bool { return head.readsClockOrChance(s.model) }) {
			shifts = t.repeat(ctx, head, shifts, func(s *shift) *dbtrun.Node { return s.model })()
		}
		changes := []report.DataChange{}
		for _, s := range shifts {
			changes = append(changes, report.DataChange{
				Model: keyOf(s.model), Place: head.placeOf(s.model), RowsBefore: s.before.Rows, RowsAfter: s.after.Rows,
				Columns: changedValues(s.before, s.after, s.unsteady),
			})
		}
		return changes
	}
}

// shiftsOf leaves out the models that had other tables to read, and those whose code cannot be the cause.
func shiftsOf(head, base *build) []*shift {
	between := func(n *dbtrun.Node) *shift {
		s := &shift{model: n, twin: base.twinOf(n, head), after: head.contents[n.ID], unsteady: map[string]bool{}}
		if s.twin != nil {
			s.before = base.contents[s.twin.ID]
		}
		return s
	}
	otherInput := head.manifest.Downstream(filter(head.manifest.Of(dbtrun.Source), func(n *dbtrun.Node) bool { return between(n).shows() })...)
	changed, headStubs, baseStubs := head.changedSince(base), head.stubbed(base), base.stubbed(head)
	var shifts []*shift
	for _, model := range head.builtModels() {
		if s := between(model); changed[model.ID] && !otherInput[model.ID] && s.shows() && !headStubs[model.ID] && !baseStubs[s.twin.ID] {
			shifts = append(shifts, s)
		}
	}
	return shifts
}

func (s *shift) shows() bool {
	return s.before != nil && s.after != nil && (s.before.Rows != s.after.Rows || len(changedValues(s.before, s.after, s.unsteady)) > 0)
}

// repeat starts to build the shifts' nodes of one version again, and keeps the shifts that show in its steady columns.
func (t *tester) repeat(ctx context.Context, first *build, shifts []*shift, nodeOf func(*shift) *dbtrun.Node) (wait func() []*shift) {
	if len(shifts) == 0 {
		return func() []*shift { return nil }
	}
	p := first.plan
	p.name, p.depth, p.evidenceOnly = first.label()+" again, to rule out the clock and chance", buildModels, true
	p.then, p.twice, p.focus = nil, false, nil
	for _, s := range shifts {
		p.focus = append(p.focus, nodeOf(s).File)
	}
	var again *build
	built := t.begin(ctx, job{plan: p, into: &again})
	return func() []*shift {
		if built() != nil || again == nil {
			return nil
		}
		return filter(shifts, func(s *shift) bool {
			once, twice := first.contents[nodeOf(s).ID], again.contents[nodeOf(s).ID]
			if twice == nil || twice.Rows != once.Rows {
				return false
			}
			for _, change := range changedValues(once, twice, nil) {
				s.unsteady[change.Column] = true
			}
			return s.shows()
		})
	}
}

func (b *build) readsClockOrChance(n *dbtrun.Node) bool {
	const words = `(?i)\b(now|today|getdate|sysdate|localtime\w*|current_(date|time)\w*|rand|\w*(random|uuid)\w*|invocation_id|run_started_at)\b`
	return slices.ContainsFunc(b.manifest.Calls(b.manifest.Lineage(n)...), func(n *dbtrun.Node) bool { return pattern(words).MatchString(n.Code) })
}

// changedSince returns the IDs of the nodes whose code, or that of anything they use, is not as in another build.
func (b *build) changedSince(other *build) map[string]bool {
	isNew := func(n *dbtrun.Node) bool {
		twin := other.twinOf(n, b)
		switch {
		case twin == nil:
			return true
		case n.Kind == dbtrun.Seed:
			return readText(b.member(n.Package).tree, n.Path) != readText(other.member(twin.Package).tree, twin.Path)
		}
		return n.Code != twin.Code || !slices.Equal(distinct(n.Parents), distinct(twin.Parents))
	}
	models := b.manifest.Of(dbtrun.Model, dbtrun.Snapshot, dbtrun.Seed)
	called := map[*dbtrun.Node]bool{}
	for _, node := range b.manifest.Calls(b.manifest.Of(dbtrun.Model, dbtrun.Snapshot, dbtrun.DataTest)...) {
		called[node] = true
	}
	// Settings, and a macro that is reached by a computed name, can affect any model.
	everything := settingsOf(b.pkg) != settingsOf(other.pkg) ||
		slices.ContainsFunc(b.manifest.Of(dbtrun.Macro), func(n *dbtrun.Node) bool { return !called[n] && isNew(n) })
	return b.manifest.Downstream(filter(models, func(n *dbtrun.Node) bool {
		return everything || slices.ContainsFunc(b.manifest.Calls(n), isNew)
	})...)
}
