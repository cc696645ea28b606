package consumer

import (
	"context"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
)

// A trial is one of the head's runs, with the baseline's build of the same plan once there is one.
type trial struct {
	plan       plan
	head, base *build
	// plain is the trial of which this one is a variation, if it is one.
	plain *trial
	// excuse says why a variation has no head.
	excuse string
}

func (t *trial) excused() report.Run {
	return report.Run{Name: t.plan.name, Verdict: report.CannotJudge, Summary: "Not run: " + strings.TrimSuffix(t.excuse, ".") + "."}
}

// test makes the builds that are sure to be needed first, and the others once a result calls for them.
func (t *tester) test(ctx context.Context, plans []plan, base *project.Project) (Result, error) {
	trials := make([]*trial, len(plans))
	for i, plan := range plans {
		plan.twice = t.Rehearse && plan.depth > compileOnly
		trials[i] = &trial{plan: plan}
	}
	t.announceUnsetVars(ctx, trials[1].plan)
	main := mainTrial(trials)
	var first, rest []job
	if main != nil {
		main.plan.keepsValues = t.Rehearse && base != nil
		if first = append(first, job{plan: main.plan, into: &main.head}); base != nil {
			first = append(first, job{plan: t.rehearsal(ctx, main.plan, base, buildModels), into: &main.base})
		}
	}
	var olds []*trial
	if t.Rehearse && base != nil {
		olds = t.oldProjects(trials, base)
	}
	for _, trial := range filter(trials, func(t *trial) bool { return t != main }) {
		rest = append(rest, job{plan: trial.plan, into: &trial.head})
	}
	for _, old := range olds {
		rest = append(rest, job{plan: old.plan, into: &old.head, excuse: &old.excuse})
	}
	waitForFirst, waitForRest := t.begin(ctx, first...), t.begin(ctx, rest...)
	if err := waitForFirst(); err != nil {
		return Result{}, err
	}
	rehearsed := t.rehearsalOf(ctx, main)
	if err := waitForRest(); err != nil {
		return Result{}, err
	}

	bare, onFixtures := trials[0], trials[1:]
	if len(t.Vars) > 0 && judge(bare).Verdict == report.NeedsConfig {
		bare = &trial{plan: bare.plan}
		bare.plan.name, bare.plan.vars = "bare with vars", t.Vars
		if err := t.begin(ctx, job{plan: bare.plan, into: &bare.head})(); err != nil {
			return Result{}, err
		}
		trials = slices.Concat(trials[:1], []*trial{bare}, onFixtures)
	}
	scenarios, err := t.runScenarios(ctx, bare, onFixtures)
	if err != nil {
		return Result{}, err
	}

	var result Result
	if base != nil {
		var fallback *trial
		if result.Built, fallback = t.consultBaseline(ctx, trials, olds, scenarios, base); rehearsed == nil {
			rehearsed = t.rehearsalOf(ctx, fallback)
		}
	}
	built := false
	for _, trial := range trials {
		t.nameUnsetVars(ctx, trial.head)
		run := judge(trial)
		built = built || hasPassed(run) && slices.Contains(onFixtures, trial)
		if result.Runs = append(result.Runs, run); trial.head.second != nil {
			result.Runs = append(result.Runs, following(hasPassed(run), judgeSecond(trial)))
		}
	}
	if rehearsed != nil {
		result.Data = rehearsed.data()
		if fresh, upgraded := rehearsed.fresh, rehearsed.upgraded; upgraded != nil && upgraded.manifest != nil && len(upgraded.inheritors()) > 0 {
			run, breaks := judgeUpgrade(upgraded, fresh, main.head.second)
			result.Runs, result.Breaks = append(result.Runs, following(built, run)), breaks
		}
	}
	for _, old := range olds {
		runs, breaks := judgeOldProject(old)
		for _, run := range runs {
			result.Runs = append(result.Runs, following(built, run))
		}
		result.Breaks = append(result.Breaks, breaks...)
	}
	for _, scenario := range scenarios {
		run := judgeScenario(scenario)
		// Parsing alone must not turn a test in which nothing worked green.
		if scenario.plan.parseOnly() && run.Verdict == report.Passed && !slices.ContainsFunc(result.Runs, hasPassed) {
			run.Verdict = report.CannotJudge
		}
		result.Runs = append(result.Runs, run)
	}
	return result, context.Cause(ctx)
}

// following keeps a run that covers only some nodes from passing a package whose whole build did not pass.
func following(wholePassed bool, run report.Run) report.Run {
	if run.Verdict == report.Passed && !wholePassed {
		run.Verdict = report.CannotJudge
		run.Summary += " That is only a part of the package, and its whole build did not pass."
	}
	return run
}

func hasPassed(run report.Run) bool { return run.Verdict == report.Passed }

// rehearsal returns the baseline's plan for a trial, which goes on to the upgrade when that can matter.
func (t *tester) rehearsal(ctx context.Context, head plan, base *project.Project, limit depth) plan {
	p := head.onBaseline(base, limit)
	if p.keepsValues = head.keepsValues; head.keepsValues && t.mayInherit(ctx, head.pkg, base) {
		p.then = head.pkg
	}
	return p
}

// A rehearsed trial had both versions built on the same fixtures. upgraded is nil when no table could make a difference.
type rehearsed struct {
	fresh, upgraded *build
	data            func() []report.DataChange
}

func (t *tester) rehearsalOf(ctx context.Context, pair *trial) *rehearsed {
	if !t.Rehearse || pair == nil || pair.head == nil || pair.base == nil || pair.head.manifest == nil || pair.base.manifest == nil {
		return nil
	}
	return &rehearsed{fresh: pair.head, upgraded: pair.base.sequel, data: t.compareData(ctx, pair)}
}

// runScenarios makes none for a package that no consumer can parse, since each would only say so again.
func (t *tester) runScenarios(ctx context.Context, bare *trial, onFixtures []*trial) ([]*scenario, error) {
	if bare.head.manifest == nil && judge(bare).Verdict == report.Broken {
		return nil, nil
	}
	scenarios := t.scenariosOf(ctx, bare, onFixtures)
	var jobs []job
	for _, s := range filter(scenarios, func(s *scenario) bool { return s.excuse == "" }) {
		jobs = append(jobs, job{plan: s.plan, into: &s.head})
		// Another dbt, or an old dependency's download, may fail in ways that say nothing of the package.
		if s.change != "" {
			jobs[len(jobs)-1].excuse = &s.excuse
		}
	}
	return scenarios, t.begin(ctx, jobs...)()
}
