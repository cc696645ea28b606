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

// consultBaseline makes the baseline builds that the head's outcome calls
// for, and returns the models that could be built in both versions.
func (t *tester) consultBaseline(ctx context.Context, trials []*trial, base *project.Project) []Comparison {
	main := mainTrial(trials)
	var jobs []job
	for _, trial := range trials {
		undecided := filter(trial.head.problems, (*problem).hingesOnBaseline)
		switch {
		case slices.ContainsFunc(undecided, isTest):
			jobs = append(jobs, job{plan: trial.plan.onBaseline(base, runTests), into: &trial.base})
		case trial != main && (len(undecided) > 0 || main != nil && buildsMore(trial.head, main.head)):
			jobs = append(jobs, job{plan: trial.plan.onBaseline(base, buildModels), into: &trial.base})
		}
	}
	// Builds that serve only as evidence return no error.
	_ = t.executeAll(ctx, jobs)
	if main == nil {
		return nil
	}

	compared := comparisons{}
	compared.add(main)
	for _, trial := range trials {
		compared.add(trial)
	}
	if compared.lacks(main) {
		compared.add(t.onOldFixtures(ctx, main.plan, base))
	}
	return slices.SortedFunc(maps.Values(compared), func(x, y Comparison) int {
		return cmp.Or(cmp.Compare(x.Model, y.Model), cmp.Compare(x.Version, y.Version))
	})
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

// onOldFixtures builds both versions in the baseline's own test project, when that differs from the head's.
func (t *tester) onOldFixtures(ctx context.Context, head plan, base *project.Project) *trial {
	old := &trial{plan: head}
	testProjects, err := testProjectsOf(base, t.Project)
	if err != nil || len(testProjects) == 0 {
		return old
	}
	old.plan.fixtures = slices.MaxFunc(testProjects, func(x, y *project.Project) int { return len(x.Nodes) - len(y.Nodes) })
	if head.fixtures != nil {
		if differ, err := tree.Differ(head.fixtures.Tree, old.plan.fixtures.Tree); err == nil && !differ {
			return old
		}
	}
	old.plan.name, old.plan.depth, old.plan.evidenceOnly = "fixtures of "+base.Tree.Label, buildModels, true
	_ = t.executeAll(ctx, []job{{plan: old.plan, into: &old.head}, {plan: old.plan.onBaseline(base, buildModels), into: &old.base}})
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
