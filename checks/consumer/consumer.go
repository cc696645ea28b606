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
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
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
	// dbt prints resolved paths, which must be recognised in its messages.
	resolved, err := filepath.EvalSymlinks(scratch)
	if err != nil {
		return Result{}, err
	}

	timeout := cmp.Or(opts.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf(
		"the consumer test did not finish within %s. Look for a model that never ends, or raise test.timeout in .dbtship.yml", timeout))
	defer cancel()
	t := &tester{Options: opts, scratch: resolved}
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
	scratch string
}

// A trial is one of the head's runs, with the baseline's build of the same plan once there is one.
type trial struct {
	plan       plan
	head, base *build
}

func (t *tester) test(ctx context.Context, plans []plan, base *project.Project) (Result, error) {
	trials := make([]*trial, len(plans))
	var jobs []job
	for i, plan := range plans {
		trials[i] = &trial{plan: plan}
		jobs = append(jobs, job{plan: plan, into: &trials[i].head})
	}
	main := mainTrial(trials)
	if base != nil && main != nil {
		jobs = append(jobs, job{plan: main.plan.onBaseline(base, buildModels), into: &main.base})
	}
	if err := t.executeAll(ctx, jobs); err != nil {
		return Result{}, err
	}

	if bare := trials[0]; len(t.Vars) > 0 && judge(bare).Verdict == report.NeedsConfig {
		configured := &trial{plan: bare.plan}
		configured.plan.name, configured.plan.vars = "bare with vars", t.Vars
		if err := t.executeAll(ctx, []job{{plan: configured.plan, into: &configured.head}}); err != nil {
			return Result{}, err
		}
		trials = slices.Insert(trials, 1, configured)
	}

	var result Result
	if base != nil {
		result.Built = t.consultBaseline(ctx, trials, base)
	}
	for _, trial := range trials {
		result.Runs = append(result.Runs, judge(trial))
	}
	return result, nil
}

// A job is a plan to execute and the place for its build.
type job struct {
	plan plan
	into **build
}

// executeAll uses every core, and starts the longest jobs first so that they end together.
func (t *tester) executeAll(ctx context.Context, jobs []job) error {
	slices.SortStableFunc(jobs, func(a, b job) int { return b.plan.weight() - a.plan.weight() })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, job := range jobs {
		group.Go(func() error {
			built, err := t.execute(ctx, job.plan)
			switch {
			case err != nil && !job.plan.evidenceOnly:
				return fmt.Errorf("run %q: %w", job.plan.name, err)
			case err != nil:
				if ctx.Err() == nil {
					t.Log.Stepf("going on without the run %q: %v", job.plan.name, err)
				}
				return nil
			case job.plan.evidenceOnly && built.manifest == nil:
				t.Log.Stepf("going on without the run %q: %s", job.plan.name, built.problems[0].Message)
			}
			*job.into = built
			return nil
		})
	}
	return group.Wait()
}
