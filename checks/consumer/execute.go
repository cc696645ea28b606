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
	dbt, err := dbtrun.Start(ctx, t.Dbt, dbtrun.Warehouse{}, filepath.Join(b.dir, "home"))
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
