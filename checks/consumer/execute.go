package consumer

import (
	"context"
	"fmt"
	"os"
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
	dir      string
	members  []*member
	shims    []string
	shimming shimState
	invented invention

	// manifest is nil when the project did not install or parse.
	manifest    *dbtrun.Manifest
	missingVars []dbtrun.MissingVar
	results     map[string]dbtrun.Result
	// stops are the errors that ended a whole command.
	stops []dbtrun.Stop
	// tables holds the models and sources that exist.
	tables   map[dbtrun.Relation]*dbtrun.Table
	problems []*problem

	// contents holds the values of models and sources, by ID, if the plan keeps them.
	contents map[string]*contents
	// second is the outcome of building the nodes in its rebuilt once more.
	second  *build
	rebuilt []*dbtrun.Node
	// earlier and sequel are the builds of other versions before and after this one in the
	// same database, and left holds the nodes whose tables the earlier one left.
	earlier, sequel *build
	left            map[dbtrun.Relation]*dbtrun.Node
}

func (t *tester) execute(ctx context.Context, p plan) (*build, error) {
	started := time.Now()
	b := &build{plan: p, dbtVersion: p.dbt.Version, results: map[string]dbtrun.Result{}}
	if obstacle := p.obstacle(p.dbt.Version); obstacle != nil {
		b.problems = []*problem{obstacle}
		return b, nil
	}
	if p.depth > compileOnly && p.fixtures == nil && len(p.pkg.Nodes) == 0 {
		b.manifest = dbtrun.NewManifest(nil)
		return b, nil
	}
	t.Log.Stepf("running dbt: %s", p.name)
	if p.parseOnly() {
		return b, t.parseNatively(ctx, b)
	}
	if err := t.withSession(ctx, p, func(dbt *dbtrun.Session) error { return t.runWithSequel(ctx, dbt, b) }); err != nil {
		return nil, err
	}
	b.problems = append(b.problems, b.diagnose()...)
	b.seconds = secondsSince(started)
	return b, nil
}

// withSession lends work a dbt and a database of its own, and leaves nothing of either.
func (t *tester) withSession(ctx context.Context, p plan, work func(*dbtrun.Session) error) error {
	home, err := os.MkdirTemp(t.scratch, "home-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	dbt, err := dbtrun.Start(ctx, p.dbt, t.Warehouse, home)
	if err != nil {
		return err
	}
	dbt.Progress = t.Log.Task(p.name)
	defer func() {
		dbt.Close()
		dbt.Progress.Done()
		if err := dbt.Leftovers(); err != nil {
			t.Log.Stepf("warning: %v", err)
		}
	}()
	return work(dbt)
}

// runIn installs and parses the build's project in the session, and takes its steps.
func (t *tester) runIn(ctx context.Context, dbt *dbtrun.Session, b *build) error {
	return t.withProject(ctx, b, dbt.Home(), func(root string) error {
		file := t.cacheFile(b)
		if b.recall(file) {
			t.Log.Stepf("found in the cache: %s", b.name)
			return nil
		}
		if err := b.parseAndBuild(dbt, root); err != nil {
			return err
		}
		if err := b.keep(file); err != nil {
			t.Log.Stepf("going on without caching the run %q: %v", b.name, err)
		}
		return nil
	})
}

// withProject installs the build's project under parent for work, unless its dependencies do not resolve.
func (t *tester) withProject(ctx context.Context, b *build, parent string, work func(root string) error) (err error) {
	if b.dir, err = os.MkdirTemp(parent, "run-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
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
	return work(root)
}

func (b *build) parseAndBuild(dbt *dbtrun.Session, root string) error {
	parsed, err := b.parseWithPlaces(dbt, root)
	if err != nil {
		return err
	}
	b.manifest, b.missingVars = parsed.Manifest, parsed.Missing
	switch {
	case parsed.Stop != nil:
		b.stops = append(b.stops, *parsed.Stop)
	case len(parsed.Strays) > 0:
		b.problems, b.manifest = b.strayProblems(parsed.Strays), nil
		return nil
	default:
		for _, step := range b.chosenSteps() {
			if err := step(dbt); err != nil {
				return err
			}
		}
	}
	return b.recordShims(dbt)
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
