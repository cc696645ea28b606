package consumer

import (
	"slices"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// steps are what follows parsing. Sources do not depend on seeds, so a single
// `dbt build` would read them before they are loaded.
func (b *build) steps() []func(*dbtrun.Session) error {
	if b.depth == compileOnly {
		return []func(*dbtrun.Session) error{b.addDatabases, b.compile}
	}
	steps := []func(*dbtrun.Session) error{b.addDatabases, b.seed, b.feedSources, b.inspect}
	if b.invented.designOnly {
		return append(steps, func(dbt *dbtrun.Session) (err error) {
			b.invented.design, err = b.design(dbt)
			return err
		})
	}
	steps = append(steps, b.inventSources, b.buildModels, b.inspect)
	if b.depth == runTests {
		steps = append(steps, b.test)
	}
	return steps
}

func (b *build) compile(dbt *dbtrun.Session) error { return b.record(dbt.Compile()) }

func (b *build) seed(dbt *dbtrun.Session) error {
	seeds := b.manifest.Of(dbtrun.Seed)
	switch pending := filter(seeds, b.pending); {
	case len(pending) == 0:
		return nil
	case len(pending) < len(seeds):
		return b.recordEarly(dbt.Build(pending))
	}
	return b.recordEarly(dbt.Seed())
}

func (b *build) pending(n *dbtrun.Node) bool { return b.results[n.ID].Status == "" }

// buildModels leaves out what reads a node that failed. Without a test project
// it also leaves out what reads a missing source, which could only fail or come out empty.
func (b *build) buildModels(dbt *dbtrun.Session) error {
	missing := b.failed()
	if b.fixtures == nil {
		missing = append(missing, b.unfedSources()...)
	}
	blocked := b.manifest.Downstream(missing...)
	return b.record(dbt.Build(filter(b.manifest.Of(dbtrun.Model, dbtrun.Snapshot, dbtrun.Function), func(n *dbtrun.Node) bool {
		return !blocked[n.ID] && (!n.Stored() || b.pending(n))
	})))
}

// test runs the tests of what exists.
func (b *build) test(dbt *dbtrun.Session) error {
	blocked := b.manifest.Downstream(filter(b.manifest.Nodes, func(n *dbtrun.Node) bool { return n.Stored() && !b.succeeded(n) })...)
	unfed := func(id string) bool { return b.unfed(b.manifest.Node(id)) }
	return b.record(dbt.Test(filter(b.manifest.Of(dbtrun.DataTest, dbtrun.UnitTest), func(n *dbtrun.Node) bool {
		return !blocked[n.ID] && !slices.ContainsFunc(n.Parents, unfed)
	})))
}

// inspect counts rows. A view that dbt created but that cannot be read has failed.
func (b *build) inspect(dbt *dbtrun.Session) (err error) {
	nodes := filter(b.manifest.Of(dbtrun.Model, dbtrun.Source), func(n *dbtrun.Node) bool {
		return n.Kind == dbtrun.Source || n.Stored() && b.succeeded(n)
	})
	var relations []dbtrun.Relation
	for _, node := range nodes {
		relations = append(relations, node.Relation)
	}
	if b.tables, err = dbt.Inspect(relations); err != nil {
		return err
	}
	unreadable := filter(nodes, func(n *dbtrun.Node) bool { return n.Stored() && b.table(n) != nil && b.table(n).Error != "" })
	for _, node := range unreadable {
		b.results[node.ID] = dbtrun.Result{ID: node.ID, Status: dbtrun.Errored, Message: b.table(node).Error}
	}
	// The views above an unreadable one only repeat its error.
	for _, node := range unreadable {
		if slices.ContainsFunc(b.manifest.Lineage(node)[1:], func(n *dbtrun.Node) bool { return slices.Contains(unreadable, n) }) {
			b.results[node.ID] = dbtrun.Result{ID: node.ID, Status: dbtrun.Skipped}
		}
	}
	return nil
}

// record keeps a command's outcome. Hooks run with every command; their first failure stands.
func (b *build) record(outcome dbtrun.Outcome, err error) error {
	for _, result := range outcome.Results {
		if b.results[result.ID].Status != dbtrun.Errored {
			b.results[result.ID] = result
		}
	}
	if outcome.Stop != nil && !slices.Contains(b.stops, *outcome.Stop) {
		b.stops = append(b.stops, *outcome.Stop)
	}
	return err
}

// recordEarly is record for a command that runs before the package's models
// exist. Hooks may need those models, and get their turn when they are built.
func (b *build) recordEarly(outcome dbtrun.Outcome, err error) error {
	outcome.Results = slices.DeleteFunc(outcome.Results, func(r dbtrun.Result) bool {
		node := b.manifest.Node(r.ID)
		return node == nil || node.Kind == dbtrun.Hook
	})
	if len(outcome.Results) > 0 {
		outcome.Stop = nil
	}
	return b.record(outcome, err)
}
