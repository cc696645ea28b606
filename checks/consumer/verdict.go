package consumer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
)

// judge gives a trial its verdict.
func judge(t *trial) report.Run {
	b := t.head
	run := report.Run{Name: b.name, Shims: b.shims, DbtVersion: b.dbtVersion, Seconds: b.seconds}
	b.tally(&run)

	var faults, unconfigured, excused []*problem
	for _, p := range b.problems {
		switch {
		case t.blames(p):
			faults = append(faults, p)
		case p.cause == missingConfig:
			unconfigured = append(unconfigured, p)
		case !b.onlyLacksTables(p):
			excused = append(excused, p)
		}
	}
	for _, p := range slices.Concat(faults, unconfigured, excused) {
		failure := p.Failure
		failure.Message += t.history(p)
		run.Failures = append(run.Failures, failure)
	}

	switch {
	case len(faults) > 0:
		run.Verdict, run.Summary = report.Broken, b.brokenSummary(faults)
	case len(unconfigured) > 0:
		run.Verdict, run.Summary = report.NeedsConfig, b.configSummary(unconfigured)
	case len(excused) > 0:
		run.Verdict, run.Summary = report.CannotJudge, b.excusedSummary(excused, run)
	default:
		run.Verdict, run.Summary = report.CannotJudge, b.doubt(run)
		if run.Summary == "" {
			run.Verdict, run.Summary = report.Passed, b.passedSummary(run)
		}
	}
	return run
}

// blames reports whether a problem makes the run broken.
func (t *trial) blames(p *problem) bool {
	switch {
	case p.invented:
		return false
	case p.cause == packageFault:
		return true
	case p.cause == unexplained, p.cause == otherDialect:
		passed, failed := t.onBaseline(p)
		return p.cause == unexplained && passed || p.presumed && !failed
	default:
		return false
	}
}

// hingesOnBaseline reports whether the baseline's build could change what blames says.
func (p *problem) hingesOnBaseline() bool {
	return !p.invented && (p.cause == unexplained || p.cause == otherDialect && p.presumed)
}

// onBaseline says how the thing that failed fared with the baseline. Both are false when it did not run.
func (t *trial) onBaseline(p *problem) (passed, failed bool) {
	switch {
	case t.base == nil:
		return false, false
	case p.node == nil && t.head.manifest == nil:
		return t.base.manifest != nil, false
	case t.base.manifest == nil:
		return false, false
	case p.node == nil:
		return len(t.base.stops) == 0, len(t.base.stops) > 0
	}
	twin := t.base.twinOf(p.node, t.head)
	return twin != nil && t.base.succeeded(twin), twin != nil && t.base.hasFailed(twin)
}

// history is a sentence to append to a failure's message.
func (t *trial) history(p *problem) string {
	switch passed, failed := t.onBaseline(p); {
	case passed:
		return " (This works with " + t.base.label() + ".)"
	case failed:
		return " (This fails with " + t.base.label() + " too.)"
	}
	return ""
}

// onlyLacksTables reports whether a problem is what any consumer sees who compiles before loading data.
func (b *build) onlyLacksTables(p *problem) bool {
	return b.depth == compileOnly && p.cause == missingTable && p.node != nil
}

// doubt says why a run in which nothing failed still proves nothing. It is empty when the run passed.
func (b *build) doubt(run report.Run) string {
	const addFixtures = " Add a test project that installs the package with `local:` and has a seed for each source table."
	if b.parseOnly() {
		return ""
	}
	if b.depth == compileOnly {
		switch {
		case run.ModelsSkipped > 0 && run.ModelsCompiled == 0:
			return "The package installs and parses, but every model needs its tables in order to compile."
		case run.ModelsCompiled == 0:
			return "Nothing to do: the package installs and parses, but has no enabled model to compile."
		}
		return ""
	}
	models := b.countedModels()
	sources := b.sourcesOf(models...)
	switch {
	case run.ModelsSkipped > 0 && b.fixtures == nil:
		return fmt.Sprintf("There is no test project, and %d of %s read source tables that could not be made up, so they were not built.",
			run.ModelsSkipped, count(len(models), "model")) + addFixtures
	case run.ModelsSkipped > 0:
		return fmt.Sprintf("dbt skipped %d of %s.", run.ModelsSkipped, count(len(models), "model"))
	case len(models) == 0 && hasModels(b.pkg) && len(b.ownModels()) == 0:
		return "Nothing to do: every model of the package is disabled here. Set the vars that enable them under test.vars in .dbtship.yml."
	case len(models) == 0 && b.fixtures == nil && !b.loadedOwnSeeds():
		return "Nothing to do: the package has no model to build and no test project. Add a project that installs it with `local:` and uses it."
	case len(models) == 0 && run.TestsPassed+run.TestsWarned == 0 && !b.loadedOwnSeeds():
		return "Nothing to do: the test project has no model to build and no test to run."
	case b.hookNote() != "":
		return "Nothing failed, but part of the package did not run." + b.hookNote() + emptyNote(run)
	case len(models) > 0 && run.ModelsEmpty == run.ModelsBuilt:
		return "Every model is empty, so its SQL was not tried on any data." + b.unfedNote(models) + b.inventedNote()
	case len(sources) > 0 && !slices.ContainsFunc(sources, b.hasRows):
		return "No source table has rows, so the models were not tried on any data." + b.unfedNote(models)
	}
	return ""
}

func (b *build) loadedOwnSeeds() bool {
	return slices.ContainsFunc(b.manifest.Of(dbtrun.Seed), func(n *dbtrun.Node) bool { return n.Package == b.pkg.Name && b.succeeded(n) })
}

// twinOf returns this build's counterpart of a node of another, across a rename of the package.
func (b *build) twinOf(n *dbtrun.Node, other *build) *dbtrun.Node {
	if rest, own := strings.CutPrefix(n.ID, string(n.Kind)+"."+other.pkg.Name+"."); own {
		return b.manifest.Node(string(n.Kind) + "." + b.pkg.Name + "." + rest)
	}
	return b.manifest.Node(n.ID)
}
