package consumer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// chosenSteps are the steps for as much of the parsed project as the plan needs.
func (b *build) chosenSteps() []func(*dbtrun.Session) error {
	if wanted, partly := b.wanted(); partly {
		if b.buildOnly(wanted); len(wanted) == 0 {
			return nil
		}
	}
	steps := b.steps()
	if b.keepsValues {
		steps = append(steps, b.readValues)
	}
	if b.twice {
		steps = append(steps, b.buildAgain)
	}
	return steps
}

// wanted returns the nodes that the plan is about, unless it is about all.
func (b *build) wanted() (nodes []*dbtrun.Node, partly bool) {
	if b.earlier != nil {
		return b.withReaders(b.inheritors()), true
	}
	nodes = filter(b.manifest.Nodes, func(n *dbtrun.Node) bool { return n.Kind != dbtrun.Macro && slices.Contains(b.focus, n.File) })
	if b.evidenceOnly && b.keepsValues {
		return nodes, b.focus != nil
	}
	return b.withReaders(nodes), b.focus != nil && !slices.ContainsFunc(nodes, b.standsForSource)
}

func (b *build) withReaders(nodes []*dbtrun.Node) []*dbtrun.Node {
	readers := b.manifest.Downstream(nodes...)
	return filter(b.manifest.Nodes, func(n *dbtrun.Node) bool { return readers[n.ID] })
}

// standsForSource reports whether a node may be a source's fixture, which the manifest does not record.
func (b *build) standsForSource(n *dbtrun.Node) bool {
	return n.Stored() && slices.ContainsFunc(b.manifest.Of(dbtrun.Source), func(source *dbtrun.Node) bool {
		return source.Relation.Fold().Name == n.Relation.Fold().Name
	})
}

// buildOnly gives a result in advance to every node that need not be built, which the steps then leave alone.
func (b *build) buildOnly(wanted []*dbtrun.Node) {
	fixtures := filter(b.manifest.Nodes, func(n *dbtrun.Node) bool { return b.inTestProject(n) && b.standsForSource(n) })
	needed := map[*dbtrun.Node]bool{}
	for _, node := range b.manifest.Lineage(slices.Concat(wanted, fixtures)...) {
		needed[node] = true
	}
	for _, node := range filter(b.manifest.Nodes, (*dbtrun.Node).Stored) {
		switch {
		case node.Kind == dbtrun.Seed && b.predecessor(node) != nil && !b.inherits(node):
			b.results[node.ID] = dbtrun.Result{ID: node.ID, Status: dbtrun.Success}
		case node.Kind != dbtrun.Seed && !needed[node]:
			b.results[node.ID] = dbtrun.Result{ID: node.ID, Status: dbtrun.Skipped}
		}
	}
}

// keepsState reports whether a node's next build depends on the table that its last one left.
func keepsState(n *dbtrun.Node) bool {
	return n.Kind == dbtrun.Snapshot || n.Kind == dbtrun.Model && !isRebuiltWhole(n.Materialized)
}

func isRebuiltWhole(materialization string) bool {
	return slices.Contains([]string{"", "table", "view", "ephemeral"}, materialization)
}

// predecessor returns the node that built n's table earlier in the same database, or nil.
func (b *build) predecessor(n *dbtrun.Node) *dbtrun.Node {
	if b.earlier == nil || !n.Stored() {
		return nil
	}
	return b.left[n.Relation.Fold()]
}

// inherits reports whether the table that the earlier build left can make a difference to n.
func (b *build) inherits(n *dbtrun.Node) bool {
	old := b.predecessor(n)
	switch {
	case old == nil:
		return false
	case n.Kind == dbtrun.Seed && old.Kind == dbtrun.Seed:
		return readText(b.member(n.Package).tree, n.Path) != readText(b.earlier.member(old.Package).tree, old.Path)
	}
	return keepsState(n) || n.Materialized != old.Materialized
}

func (b *build) inheritors() []*dbtrun.Node { return filter(b.manifest.Nodes, b.inherits) }

// runWithSequel makes a build, and then installs the plan's next version in the same consumer and builds that without --full-refresh.
func (t *tester) runWithSequel(ctx context.Context, dbt *dbtrun.Session, b *build) error {
	if err := t.runIn(ctx, dbt, b); err != nil || b.then == nil || b.manifest == nil {
		return err
	}
	started := time.Now()
	next := &build{
		plan: b.plan, dbtVersion: b.dbtVersion, results: map[string]dbtrun.Result{},
		earlier: b, left: map[dbtrun.Relation]*dbtrun.Node{},
	}
	next.name, next.pkg, next.depth = "upgrade from "+b.label(), b.then, buildModels
	next.then, next.keepsValues, next.twice = nil, false, false
	for _, node := range filter(b.manifest.Nodes, func(n *dbtrun.Node) bool { return n.Stored() && b.succeeded(n) }) {
		next.left[node.Relation.Fold()] = node
	}
	t.Log.Stepf("running dbt: %s", next.name)
	if err := t.runIn(ctx, dbt, next); err != nil {
		return err
	}
	next.problems, next.seconds = append(next.problems, next.diagnose()...), secondsSince(started)
	b.sequel = next
	return nil
}

func secondsSince(started time.Time) float64 {
	return float64(time.Since(started).Milliseconds()/10) / 100
}

// buildAgain runs what keeps state over its own table, which is when is_incremental() holds.
func (b *build) buildAgain(dbt *dbtrun.Session) error {
	nodes := filter(b.manifest.Nodes, func(n *dbtrun.Node) bool { return keepsState(n) && b.succeeded(n) && !b.inTestProject(n) })
	if len(nodes) == 0 {
		return nil
	}
	started := time.Now()
	again := *b
	again.name, again.stops, again.problems, again.shims = variantName("second build", b.name), nil, nil, nil
	again.results = maps.Clone(b.results)
	maps.DeleteFunc(again.results, func(_ string, r dbtrun.Result) bool { return r.Status != dbtrun.Success })
	for _, node := range nodes {
		delete(again.results, node.ID)
	}
	if err := again.recordEarly(dbt.Build(nodes)); err != nil {
		return err
	}
	if err := again.recordShims(dbt); err != nil {
		return err
	}
	again.problems, again.seconds = again.diagnose(), secondsSince(started)
	b.second, again.rebuilt = &again, nodes
	return nil
}
