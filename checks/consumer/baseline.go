package consumer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
)

// mainTrial returns the largest run that builds the package's models. Its
// baseline is always needed, so it can be built at the same time as the head.
func mainTrial(trials []*trial) *trial {
	building := filter(trials, func(t *trial) bool { return t.plan.depth > compileOnly && hasModels(t.plan.pkg) })
	if len(building) == 0 {
		return nil
	}
	return slices.MaxFunc(building, func(x, y *trial) int { return x.plan.weight() - y.plan.weight() })
}

// consultBaseline makes the baseline builds that the head's outcome calls for, and returns the models
// that could be built in both versions. When that took the baseline's own test project, it returns that trial too.
func (t *tester) consultBaseline(ctx context.Context, trials, olds []*trial, scenarios []*scenario, base *project.Project) ([]Comparison, *trial) {
	main := mainTrial(trials)
	var jobs []job
	ask := func(trial *trial, about []*problem, anyway bool) {
		p := trial.plan.onBaseline(base, buildModels)
		if slices.ContainsFunc(about, isTest) {
			p.depth = trial.plan.depth
		}
		p.twice = trial.head.second != nil && slices.ContainsFunc(trial.head.second.problems, (*problem).hingesOnBaseline)
		if p.twice || p.depth == runTests || trial != main && (len(about) > 0 || anyway) {
			jobs = append(jobs, job{plan: p, into: &trial.base})
		}
	}
	for _, trial := range trials {
		ask(trial, filter(trial.head.problems, (*problem).hingesOnBaseline), main != nil && buildsMore(trial.head, main.head))
	}
	for _, s := range filter(scenarios, func(s *scenario) bool { return s.change == "" && s.head != nil }) {
		ask(&s.trial, filter(s.head.problems, (*problem).hingesOnBaseline), false)
	}

	compared := comparisons{}
	var fallback *trial
	if main != nil {
		if compared.add(main); compared.lacks(main) {
			fallback = t.onOldFixtures(main, olds, base)
		}
	}
	if fallback != nil {
		limit := buildModels
		if fallback.head == nil {
			jobs = append(jobs, job{plan: fallback.plan, into: &fallback.head})
		} else if slices.ContainsFunc(fallback.suspects(), isTest) {
			limit = runTests
		}
		p := fallback.plan.onBaseline(base, limit)
		if main.base.manifest == nil || main.head.manifest == nil {
			p = t.rehearsal(ctx, fallback.plan, base, limit)
		}
		jobs = append(jobs, job{plan: p, into: &fallback.base})
	}
	for _, old := range filter(olds, func(old *trial) bool { return old != fallback && old.head != nil }) {
		ask(old, old.suspects(), false)
	}
	t.gather(ctx, jobs...)

	for _, trial := range filter(append(slices.Clone(trials), fallback), func(t *trial) bool { return t != nil }) {
		compared.add(trial)
	}
	return slices.SortedFunc(maps.Values(compared), func(x, y Comparison) int {
		return cmp.Or(cmp.Compare(x.Model, y.Model), cmp.Compare(x.Version, y.Version))
	}), fallback
}

func isTest(p *problem) bool {
	return p.node != nil && (p.node.Kind == dbtrun.DataTest || p.node.Kind == dbtrun.UnitTest)
}

// builtModels are the package's own models whose columns are known.
func (b *build) builtModels() []*dbtrun.Node {
	if b == nil || b.manifest == nil {
		return nil
	}
	return filter(b.ownModels(), func(n *dbtrun.Node) bool { return n.Stored() && b.succeeded(n) && b.table(n) != nil })
}

func buildsMore(b, than *build) bool {
	known := map[string]bool{}
	for _, model := range than.builtModels() {
		known[model.ID] = true
	}
	return slices.ContainsFunc(b.builtModels(), func(n *dbtrun.Node) bool { return !known[n.ID] })
}

// onOldFixtures returns a trial in the baseline's largest test project, or nil when that can show no more than the head's.
// It may be one of olds, whose head is then built already.
func (t *tester) onOldFixtures(main *trial, olds []*trial, base *project.Project) *trial {
	head := main.plan
	testProjects, err := testProjectsOf(base, t.Project)
	if err != nil || len(testProjects) == 0 {
		return nil
	}
	largest := slices.MaxFunc(testProjects, func(x, y *project.Project) int { return len(x.Nodes) - len(y.Nodes) })
	for _, old := range olds {
		if old.plan.fixtures.Tree.Dir == largest.Tree.Dir && old.plan.focus == nil && old.head != nil {
			return old
		}
	}
	if head.fixtures != nil {
		// Other models and tests matter only when they keep a version from parsing.
		if main.head.manifest != nil && main.base.manifest != nil && dropped(largest, head.fixtures) != nil {
			return nil
		}
		if differ, err := tree.Differ(head.fixtures.Tree, largest.Tree); err == nil && !differ {
			return nil
		}
	}
	old := &trial{plan: head.inOldProject(largest, base)}
	old.plan.depth, old.plan.evidenceOnly = buildModels, true
	return old
}

// comparisons are keyed by the model's ID in the head.
type comparisons map[string]Comparison

// add compares the models that both of a trial's builds made from the same tables.
func (c comparisons) add(t *trial) {
	inBase := map[*dbtrun.Node]bool{}
	for _, model := range t.base.builtModels() {
		inBase[model] = true
	}
	built := t.head.builtModels()
	if len(inBase) == 0 || len(built) == 0 {
		return
	}
	headStubs, baseStubs := t.head.stubbed(t.base), t.base.stubbed(t.head)
	for _, model := range built {
		twin := t.base.twinOf(model, t.head)
		if _, done := c[model.ID]; !done && inBase[twin] && !headStubs[model.ID] && !baseStubs[twin.ID] &&
			t.head.guessedColumns(model) == t.base.guessedColumns(twin) {
			c[model.ID] = Comparison{
				Model: model.Name, Version: model.Version,
				Base: t.base.columnsOf(twin), Head: t.head.columnsOf(model),
			}
		}
	}
}

// stubbed returns the IDs of the nodes that read a source which only this build
// lacks. A package may stub a missing table, and a stub's columns say nothing of a change.
func (b *build) stubbed(other *build) map[string]bool {
	return b.manifest.Downstream(filter(b.unfedSources(), func(source *dbtrun.Node) bool {
		return !other.unfed(other.twinOf(source, b))
	})...)
}

// lacks reports whether other fixtures might give a comparison that the trial did not.
func (c comparisons) lacks(t *trial) bool {
	switch {
	case t.base == nil || t.base.members == nil || len(t.plan.pkg.Faults)+len(t.base.pkg.Faults) > 0:
		return false
	case t.head.manifest == nil || t.base.manifest == nil:
		return true
	}
	return slices.ContainsFunc(t.head.ownModels(), func(model *dbtrun.Node) bool {
		twin := t.base.twinOf(model, t.head)
		_, done := c[model.ID]
		return !done && model.Stored() && twin != nil && twin.Stored()
	})
}

func (b *build) columnsOf(model *dbtrun.Node) []Column {
	table := b.table(model)
	columns := make([]Column, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = Column{Name: column.Name, Type: column.Type, AllNull: column.AllNull, Guessed: b.guessedTypes(model)}
	}
	return columns
}
