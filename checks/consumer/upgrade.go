package consumer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

// mayInherit reports from the files whether any table of the last release can make a difference
// to the new code. When none can, an upgrade is the same as a fresh build.
func (t *tester) mayInherit(ctx context.Context, head, base *project.Project) bool {
	after, before := t.surfaceOf(ctx, head), t.surfaceOf(ctx, base)
	for key, model := range after.Models {
		old := before.Models[key]
		if model.Kind == project.Snapshot || old != nil && model.Kind == project.Seed && !model.Code.Same(old.Code) {
			return true
		}
		for _, variant := range model.Variants {
			materialized := variant.Config["materialized"].Text
			if model.Kind == project.Model && !isRebuiltWhole(materialized) ||
				old != nil && materialized != old.At(variant.When).Config["materialized"].Text {
				return true
			}
		}
	}
	return false
}

// judgeSecond gives the verdict on building a trial's incremental models and snapshots over their own tables.
func judgeSecond(t *trial) report.Run {
	again := &trial{head: t.head.second}
	if t.base != nil {
		again.base = t.base.second
	}
	b, whole := again.head, judge(again)
	run := b.partialRun(b.rebuilt)
	switch {
	case whole.Verdict == report.Broken:
		run.Verdict, run.Summary = report.Broken, failures(b.problems)+" when built over an existing table, as every run but a consumer's first is."
	case len(b.problems) > 0:
		run.Verdict, run.Summary = report.CannotJudge, failures(b.problems)+" when built over an existing table, and nothing shows that the package is at fault."
	case run.ModelsEmpty == run.ModelsBuilt:
		run.Verdict, run.Summary = report.CannotJudge, "Every incremental model is empty, so building it again tried nothing."
	default:
		run.Verdict, run.Summary = report.Passed, "Built "+count(run.ModelsBuilt, "model")+" again without --full-refresh."
	}
	run.Failures = whole.Failures
	return run
}

// partialRun starts the report of a run that was about some nodes only. Snapshots and seeds count as models.
func (b *build) partialRun(nodes []*dbtrun.Node) report.Run {
	run := report.Run{Name: b.name, Shims: b.shims, DbtVersion: b.dbtVersion, Seconds: b.seconds}
	for _, node := range filter(nodes, (*dbtrun.Node).Stored) {
		switch {
		case b.hasFailed(node):
			run.ModelsFailed++
		case !b.succeeded(node):
			run.ModelsSkipped++
		default:
			run.ModelsBuilt++
			if b.table(node) != nil && !b.hasRows(node) {
				run.ModelsEmpty++
			}
		}
	}
	return run
}

// judgeUpgrade compares the build over the last release's tables with a fresh one. second may be nil.
func judgeUpgrade(upgraded, fresh, second *build) (report.Run, []surface.Break) {
	var breaks []surface.Break
	var excused []*problem
	for _, node := range upgraded.inheritors() {
		for _, column := range lostColumns(upgraded, fresh, node) {
			found := upgraded.breakAt(surface.StaleTable, node)
			found.Column, found.Error = column, fmt.Sprintf("The existing table never gets the column `%s`.", column)
			breaks = append(breaks, found)
		}
	}
	for _, p := range upgraded.problems {
		// What fails on its own tables too is no matter of upgrading, and another run reports it.
		if p.node == nil || !fresh.succeeded(p.node) || second != nil && second.hasFailed(p.node) {
			excused = append(excused, p)
			continue
		}
		upstream := filter(upgraded.manifest.Lineage(p.node), upgraded.inherits)
		if len(upstream) == 0 {
			excused = append(excused, p)
			continue
		}
		found := upgraded.breakAt(surface.FailedUpgrade, upstream[0])
		if found.Error = p.Message; upstream[0] == p.node {
			found.Place = p.Place
		} else {
			found.Error = fmt.Sprintf("`%s`, which reads it, fails: %s", p.node.Name, p.Message)
		}
		switch {
		case pattern(`Function with name|Parser Error`).MatchString(p.Message):
			found.Doubt = "the error is about SQL for another warehouse"
		case missingColumnName(p.Message) == "":
			found.Doubt = fresh.weakens(p.node)
		}
		breaks = append(breaks, found)
	}
	wanted, _ := upgraded.wanted()
	run := upgraded.partialRun(wanted)
	conclude(&run, breaks, excused, "over the tables of "+upgraded.earlier.label(), fresh, second)
	return run, breaks
}

// lostColumns are those that a fresh build gives a table, and an upgrade does not.
func lostColumns(upgraded, fresh *build, n *dbtrun.Node) []string {
	if !upgraded.succeeded(n) || !fresh.succeeded(n) || upgraded.table(n) == nil || fresh.tableLike(n) == nil {
		return nil
	}
	var lost []string
	for _, column := range fresh.tableLike(n).Columns {
		if !holdsColumn(upgraded.table(n), column.Name) {
			lost = append(lost, strings.ToLower(column.Name))
		}
	}
	return lost
}

// tableLike returns this build's table for a node of another, whose schema may differ. It is nil when there is none.
func (b *build) tableLike(n *dbtrun.Node) *dbtrun.Table {
	if own := b.manifest.Node(n.ID); own != nil {
		return b.table(own)
	}
	return nil
}

func holdsColumn(table *dbtrun.Table, name string) bool {
	return table != nil && slices.ContainsFunc(table.Columns, func(c dbtrun.Column) bool { return strings.EqualFold(c.Name, name) })
}

// weakens says why a failure of n may be the test's own doing, if it may.
func (b *build) weakens(n *dbtrun.Node) string {
	switch twin := b.manifest.Node(n.ID); {
	case twin == nil:
		return ""
	case b.guessedTypes(twin):
		return "it reads made-up tables"
	case b.shimmed(twin):
		return "its SQL was adapted to this warehouse"
	}
	return ""
}

// breakAt describes a node of the build for the change rules.
func (b *build) breakAt(kind surface.BreakKind, n *dbtrun.Node) surface.Break {
	found := surface.Break{Kind: kind, Node: keyOf(n), Place: b.placeOf(n)}
	lineage := b.manifest.Lineage(n)
	for _, node := range b.manifest.Calls(lineage...) {
		if b.inTestProject(node) || b.member(node.Package) == nil {
			continue
		}
		found.Upstream = append(found.Upstream, keyOf(node))
		if b.inTestProject(n) && node.Package == b.pkg.Name && (slices.Contains(n.Parents, node.ID) || slices.Contains(n.Macros, node.ID)) {
			found.Uses = append(found.Uses, keyOf(node))
		}
	}
	return found
}

// placeOf returns the top of a node's file, or the entry that installs the dependency which holds it.
func (b *build) placeOf(n *dbtrun.Node) report.Place {
	in := incident{node: n, file: n.File}
	in.frames = b.framesOf(in)
	return b.locate(in)
}

// keyOf is the name by which the surface knows a node.
func keyOf(n *dbtrun.Node) string {
	if n.Kind == dbtrun.Source {
		return sourceName(n)
	}
	return (&project.Node{Name: n.Name, Version: n.Version}).Key()
}

// conclude gives its verdict to a run that looks for breaking changes. It is never broken: such a change is
// not by itself a problem, and asks only that a consumer act. where ends "The new code builds ...".
// A failure that one of the head's own builds has too is not listed again.
func conclude(run *report.Run, breaks []surface.Break, excused []*problem, where string, own ...*build) {
	for _, found := range breaks {
		run.Failures = append(run.Failures, report.Failure{Node: found.Node, Message: found.Error, Place: found.Place})
	}
	unlisted := filter(excused, func(p *problem) bool {
		return !slices.ContainsFunc(own, func(b *build) bool { return b != nil && p.node != nil && b.hasFailed(p.node) })
	})
	for _, p := range unlisted {
		run.Failures = append(run.Failures, p.Failure)
	}
	proofs := filter(breaks, func(b surface.Break) bool { return b.Doubt == "" })
	switch {
	case len(proofs) > 0:
		run.Verdict, run.Summary = report.NeedsConfig, "The new code goes wrong "+where+", where that release worked. An existing consumer may have to act."
	case len(breaks) > 0:
		run.Verdict, run.Summary = report.CannotJudge, "Something fails "+where+", but that is no proof: "+breaks[0].Doubt+"."
	case len(unlisted) > 0:
		run.Verdict, run.Summary = report.CannotJudge, failures(unlisted)+" "+where+", but nothing shows a breaking change."
		if run.TestsFailed > 0 {
			run.Summary += " A mended bug, too, changes what a test finds."
		}
	case len(excused) > 0:
		run.Verdict, run.Summary = report.CannotJudge, failures(excused)+", as in the runs above. Nothing else failed "+where+"."
	case run.ModelsBuilt == run.ModelsEmpty && run.TestsPassed == 0:
		run.Verdict, run.Summary = report.CannotJudge, "Nothing with rows was built "+where+"."
	default:
		run.Verdict, run.Summary = report.Passed, "The new code builds "+where+"."
	}
}
