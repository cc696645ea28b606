package consumer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// A build is what happened when a plan was executed.
type build struct {
	plan
	dbtVersion string
	seconds    float64
	// dir was the run's scratch folder.
	dir     string
	members []*member
	shims   []string

	// manifest is nil when the project did not install or parse.
	manifest    *dbtrun.Manifest
	missingVars []dbtrun.MissingVar
	results     map[string]dbtrun.Result
	// stops are the errors that ended a whole command.
	stops []dbtrun.Stop
	// tables holds the models and sources that exist.
	tables   map[dbtrun.Relation]*dbtrun.Table
	problems []*problem
}

func (t *tester) execute(ctx context.Context, p plan) (*build, error) {
	started := time.Now()
	b := &build{plan: p, dbtVersion: t.Dbt.Version, results: map[string]dbtrun.Result{}}
	if obstacle := p.obstacle(t.Dbt.Version); obstacle != nil {
		b.problems = []*problem{obstacle}
		return b, nil
	}
	if p.depth > compileOnly && p.fixtures == nil && len(p.pkg.Nodes) == 0 {
		b.manifest = dbtrun.NewManifest(nil)
		return b, nil
	}
	t.Log.Stepf("running dbt: %s", p.name)
	if err := t.runDbt(ctx, b); err != nil {
		return nil, err
	}
	b.problems = append(b.problems, b.diagnose()...)
	b.seconds = time.Since(started).Round(10 * time.Millisecond).Seconds()
	return b, nil
}

func (t *tester) runDbt(ctx context.Context, b *build) (err error) {
	if b.dir, err = os.MkdirTemp(t.scratch, "run-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	// Python imports dbt while the project is being installed.
	dbt, err := dbtrun.Start(ctx, t.Dbt, filepath.Join(b.dir, "home"))
	if err != nil {
		return err
	}
	defer dbt.Close()

	members, refusal, err := t.resolve(ctx, b.plan)
	if err != nil {
		return err
	}
	if refusal != nil {
		b.problems = []*problem{refusal}
		return nil
	}
	b.members = members
	root, err := install(b.dir, b.plan, members)
	if err != nil {
		return fmt.Errorf("write the consumer project: %w", err)
	}
	parsed, err := dbt.Parse(root, b.vars)
	if err != nil {
		return err
	}
	b.manifest, b.missingVars = parsed.Manifest, parsed.Missing
	if parsed.Stop != nil {
		b.stops = append(b.stops, *parsed.Stop)
		return nil
	}
	for _, step := range b.steps() {
		if err := step(dbt); err != nil {
			return err
		}
	}
	return nil
}

// steps are what follows parsing. Sources do not depend on seeds, so a single
// `dbt build` would read them before they are loaded.
func (b *build) steps() []func(*dbtrun.Session) error {
	if b.depth == compileOnly {
		return []func(*dbtrun.Session) error{b.addDatabases, b.compile}
	}
	steps := []func(*dbtrun.Session) error{b.addDatabases, b.seed, b.feedSources, b.inspect, b.buildModels, b.inspect}
	if b.depth == runTests {
		steps = append(steps, b.test)
	}
	return steps
}

func (b *build) compile(dbt *dbtrun.Session) error { return b.record(dbt.Compile()) }

func (b *build) seed(dbt *dbtrun.Session) error {
	if len(b.manifest.Of(dbtrun.Seed)) == 0 {
		return nil
	}
	return b.recordEarly(dbt.Seed())
}

// buildModels leaves out what reads a node that failed. Without a test project
// it also leaves out what reads a missing source, which could only fail or come out empty.
func (b *build) buildModels(dbt *dbtrun.Session) error {
	missing := b.failed()
	if b.fixtures == nil {
		missing = append(missing, b.unfedSources()...)
	}
	blocked := b.manifest.Downstream(missing...)
	return b.record(dbt.Build(filter(b.manifest.Of(dbtrun.Model, dbtrun.Snapshot, dbtrun.Function), func(n *dbtrun.Node) bool {
		return !blocked[n.ID] && (!n.Stored() || b.results[n.ID].Status == "")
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

func (b *build) succeeded(n *dbtrun.Node) bool {
	status := b.results[n.ID].Status
	return status == dbtrun.Success || status == dbtrun.Pass || status == dbtrun.Warn
}

func (b *build) hasFailed(n *dbtrun.Node) bool {
	status := b.results[n.ID].Status
	return status != "" && status != dbtrun.Skipped && !b.succeeded(n)
}

func (b *build) failed() []*dbtrun.Node { return filter(b.manifest.Nodes, b.hasFailed) }

func (b *build) table(n *dbtrun.Node) *dbtrun.Table { return b.tables[n.Relation.Fold()] }

func (b *build) hasRows(n *dbtrun.Node) bool { return b.table(n) != nil && b.table(n).Rows > 0 }

// member returns the project with this name, or nil for dbt's own and the empty consumer.
func (b *build) member(name string) *member {
	for _, member := range b.members {
		if member.name == name {
			return member
		}
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
