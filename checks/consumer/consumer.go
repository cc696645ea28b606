// Package consumer answers whether a package works for someone who installs
// it. It generates consumer projects in a scratch folder, runs real dbt on
// DuckDB in each, and gives every run a verdict.
//
// A run goes through four steps: a plan says what to install where, executing
// it gives a build that holds only facts, each of the build's problems gets a
// cause and a place, and the verdict weighs the causes against the baseline.
package consumer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

// DefaultTimeout applies when Options.Timeout is zero.
const DefaultTimeout = 30 * time.Minute

// Options configures Test. Dbt and Deps are required.
type Options struct {
	Dbt  dbtenv.Install
	Deps *deps.Resolver
	// Warehouse is where dbt builds; the zero value is an in-memory DuckDB.
	Warehouse dbtrun.Warehouse
	// Catalog describes the source tables that have no fixture. It may be nil.
	Catalog *airbyte.Catalog
	// CacheDir is dbtship's cache; empty means the default one.
	CacheDir string
	// Project is the test project's folder, relative to the package's. When it is empty, all are found.
	Project string
	// Vars are given to every run but the bare one.
	Vars map[string]any
	// Rehearse builds over existing tables too: the head's own, and the baseline's. With a
	// baseline it also tries the head in the old test projects and compares the versions' data.
	Rehearse bool
	// VarSets are run by name, and CIVarSets adds those that a test project lists for its CI.
	VarSets   map[string]map[string]any
	CIVarSets bool
	// Scenarios and DbtVersions ask for further runs.
	Scenarios   []config.Scenario
	DbtVersions []string
	// Timeout limits all the runs together.
	Timeout time.Duration
	Log     *progress.Log
}

// Result is what the runs showed.
type Result struct {
	// Runs are the head's: the bare one first.
	Runs []report.Run
	// Built is ordered by model.
	Built []Comparison
	// Breaks and Data come from rehearsing. Data is nil when the versions could not be compared.
	Breaks []surface.Break
	Data   []report.DataChange
}

// A Comparison is one model of the package that was built in both versions on the same fixtures.
type Comparison struct {
	// Model is the name that ref() takes; Version is set for a versioned model.
	Model, Version string
	Base, Head     []Column
}

// A Column is a model's column as DuckDB built it.
type Column struct {
	Name, Type string
	// AllNull means that it held no value, so its type may be a guess.
	AllNull bool
	// Guessed means that its type may follow from a made-up table's.
	Guessed bool
}

// Test runs head in a bare consumer and on its fixtures. base may be nil; it
// serves to tell regressions and to compare columns, and never causes an
// error. What is wrong with the package is in the result. When Test returns,
// no process and no scratch file is left.
func Test(ctx context.Context, head, base *project.Project, opts Options) (Result, error) {
	plans, err := plansFor(head, opts)
	if err != nil {
		return Result{}, err
	}
	scratch, err := os.MkdirTemp("", "dbtship-")
	if err != nil {
		return Result{}, fmt.Errorf("create a scratch folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// dbt may run as another user, who must reach its own folder in here.
	if err := os.Chmod(scratch, 0o711); err != nil {
		return Result{}, err
	}
	// dbt prints resolved paths, which must be recognised in its messages.
	resolved, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return Result{}, err
	}

	timeout := cmp.Or(opts.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf(
		"the consumer test did not finish within %s. Look for a model that never ends, or raise test.timeout in .dbtship.yml", timeout))
	t := &tester{
		Options: opts, scratch: resolved, queue: newQueue(),
		surfaces: map[*project.Project]*surface.Surface{}, releases: []func(){dbtrun.Warm(opts.Dbt)},
	}
	defer t.close()
	defer cancel()
	samples := t.newSampler(limited, head, base)
	for i := range plans {
		plans[i].samples = samples
	}
	result, err := t.test(limited, plans, base)
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case err != nil && limited.Err() != nil:
		return Result{}, context.Cause(limited)
	}
	return result, err
}

// A tester holds what the runs of one Test share.
type tester struct {
	Options
	scratch  string
	queue    *queue
	surfaces map[*project.Project]*surface.Surface
	// releases end the dbts that were kept ready.
	releases []func()
}

// close waits for the runs, whose context must be done.
func (t *tester) close() {
	t.queue.running.Wait()
	for _, release := range t.releases {
		release()
	}
}
