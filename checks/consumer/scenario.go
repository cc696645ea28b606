package consumer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
)

// A scenario is a plain trial with one thing changed.
type scenario struct {
	trial
	// change completes "failed with ...". It is set when the plain trial is the measure, and not the last release.
	change string
	// usual completes "This works with ...".
	usual string
	// moved is set when the sources are in other schemas, and flipped when a boolean var is.
	moved, flipped bool
}

// variantName names a variation of a run. That of the only run on fixtures needs no mention of it.
func variantName(variation, plain string) string {
	if plain == "fixtures" {
		return variation
	}
	return variation + ", " + plain
}

// vary returns a scenario with more vars.
func (t *trial) vary(variation string, vars map[string]any) *scenario {
	s := &scenario{trial: trial{plan: t.plan, plain: t}}
	s.plan.name, s.plan.twice, s.plan.keepsValues = variantName(variation, t.plan.name), false, false
	s.plan.vars = map[string]any{}
	maps.Copy(s.plan.vars, t.plan.vars)
	maps.Copy(s.plan.vars, vars)
	return s
}

// scenariosOf returns what was asked for, given the bare trial and those on fixtures.
func (t *tester) scenariosOf(ctx context.Context, bare *trial, onFixtures []*trial) []*scenario {
	largest := slices.MaxFunc(onFixtures, func(x, y *trial) int { return x.plan.weight() - y.plan.weight() })
	scenarios := t.varSets(largest, onFixtures)
	if slices.Contains(t.Scenarios, config.FlippedVars) {
		scenarios = append(scenarios, t.flippedVars(ctx, largest)...)
	}
	if slices.Contains(t.Scenarios, config.MovedSources) {
		scenarios = append(scenarios, t.movedSources(ctx, largest)...)
	}
	if slices.Contains(t.Scenarios, config.LowestDependencies) && len(bare.plan.pkg.Dependencies) > 0 {
		for _, plain := range []*trial{bare, largest} {
			s := plain.vary("lowest dependencies", t.Vars)
			s.plan.lowest, s.change, s.usual = true, "the lowest allowed dependencies", "the newest dependencies"
			scenarios = append(scenarios, s)
		}
	}
	return append(scenarios, t.otherDbts(ctx, bare, largest)...)
}

// movedSources sets every var that names a source's schema.
func (t *tester) movedSources(ctx context.Context, plain *trial) []*scenario {
	vars := map[string]any{}
	sources := 0
	for _, p := range append(t.dependenciesOf(ctx, plain.plan.pkg), plain.plan.pkg) {
		for _, source := range p.Sources {
			sources++
			if name := capture(`\bvar\s*\(\s*["']([^"']+)["']\s*[,)]`, source.Group.Get("schema").Text()); name != "" && vars[name] == nil {
				vars[name] = fmt.Sprintf("moved_sources_%d", len(vars)+1)
			}
		}
	}
	if sources == 0 {
		return nil
	}
	s := plain.vary("moved sources", vars)
	s.moved, s.usual = true, "the sources in their usual schema"
	s.change = "the sources in another schema, set by " + list(slices.Sorted(maps.Keys(vars)))
	if len(vars) == 0 {
		s.excuse = "no source takes its schema from a var, so a consumer has no setting by which to move it"
	}
	return []*scenario{s}
}

// judgeScenario blames the package for what fails only under the scenario's change.
func judgeScenario(s *scenario) report.Run {
	b := s.head
	switch {
	case b == nil:
		return s.excused()
	case s.change == "":
		if s.flipped {
			b.excuseUnseenColumns(s.plain.head)
		}
		return judge(&s.trial)
	case b.parseOnly() && len(b.problems) == 0:
		run := b.partialRun(nil)
		run.Verdict, run.Summary = report.Passed, "The package installs and parses. With this dbt, nothing is compiled or built."
		return run
	}
	if s.moved && b.manifest != nil && s.plain.head.manifest != nil {
		b.blameFixedSchemas(s.plain.head)
	}
	measured := &trial{head: b, base: s.measure()}
	run := judge(measured)
	faults := filter(b.problems, measured.blames)
	if run.Verdict == report.Broken && judge(s.plain).Verdict != report.Broken {
		if b.manifest != nil {
			run.Summary = failures(faults) + " with " + s.change + "."
		}
		if !s.moved {
			run.Summary += " Mend that, or narrow the range of versions that the package allows."
		}
	}
	if s.plan.lowest {
		run.Summary += b.installedNote()
	}
	return run
}

// measure returns the plain build as a baseline for the package's own nodes. The test project may well
// need more than the package promises, and an older adapter may lack what a newer one can do.
func (s *scenario) measure() *build {
	plain := *s.plain.head
	if s.plan.fixtures != nil && s.head.manifest == nil || s.plan.depth > compileOnly && s.plan.dbt != plain.dbt || s.plan.parseOnly() {
		return nil
	}
	plain.reference, plain.results = s.usual, maps.Clone(plain.results)
	maps.DeleteFunc(plain.results, func(id string, r dbtrun.Result) bool {
		node := plain.manifest.Node(id)
		return r.Status != dbtrun.Errored && r.Status != dbtrun.Fail && (node == nil || node.Package != plain.pkg.Name)
	})
	return &plain
}

// blameFixedSchemas finds the models that still look for a source where it used to be.
// They fail, or come out empty in a package that stubs missing tables.
func (b *build) blameFixedSchemas(plain *build) {
	rows := func(in *build, n *dbtrun.Node) int {
		if table := in.tableLike(n); table != nil {
			return table.Rows
		}
		return -1
	}
	lacksInput := b.manifest.Downstream(filter(b.manifest.Of(dbtrun.Source), func(n *dbtrun.Node) bool { return rows(b, n) != rows(plain, n) })...)
	for _, p := range b.problems {
		if p.cause == missingTable && p.node != nil && p.node.Package == b.pkg.Name && plain.succeeded(p.node) && !lacksInput[p.node.ID] {
			p.cause = packageFault
		}
	}
	emptied := filter(b.builtModels(), func(n *dbtrun.Node) bool { return rows(b, n) == 0 && rows(plain, n) > 0 && !lacksInput[n.ID] })
	for _, model := range emptied {
		if !slices.ContainsFunc(b.manifest.Lineage(model)[1:], func(n *dbtrun.Node) bool { return slices.Contains(emptied, n) }) {
			p := newProblem(packageFault, b.placeOf(model), "The model has no rows once its source is in another schema. Reach the table through source().")
			p.node, p.Node = model, model.Name
			b.problems = append(b.problems, p)
		}
	}
}

// installedNote names the versions of the Hub packages in a build.
func (b *build) installedNote() string {
	var installed []string
	for _, member := range filter(b.members, func(m *member) bool { return m.hubVersion != "" }) {
		installed = append(installed, member.name+" "+member.hubVersion)
	}
	if len(installed) == 0 {
		return ""
	}
	return " Installed: " + list(installed) + "."
}
