package consumer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/infer"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

const ciScenariosFile = "ci/test_scenarios.yml"

// varSets returns the configured sets, and then those of each test project's CI that are not the same.
func (t *tester) varSets(largest *trial, onFixtures []*trial) []*scenario {
	var scenarios []*scenario
	for _, name := range slices.Sorted(maps.Keys(t.VarSets)) {
		scenarios = append(scenarios, largest.vary("var set "+strconv.Quote(name), t.VarSets[name]))
	}
	for _, plain := range filter(onFixtures, func(plain *trial) bool { return t.CIVarSets && plain.plan.fixtures != nil }) {
		sets, err := ciVarSets(readText(plain.plan.fixtures.Tree, ciScenariosFile), t.Warehouse.Adapter())
		if err != nil {
			t.Log.Stepf("going on without the var sets of %s/%s: %v", plain.plan.fixtures.Tree.Dir, ciScenariosFile, err)
		}
		for _, set := range sets {
			if _, configured := t.VarSets[set.name]; !configured {
				scenarios = append(scenarios, plain.vary("var set "+strconv.Quote(set.name), set.vars))
			}
		}
	}
	return scenarios
}

type varSet struct {
	name string
	vars map[string]any
}

// ciVarSets reads the scenarios that set any var and are not kept to other warehouses.
func ciVarSets(text, adapter string) ([]varSet, error) {
	document, fault := yamldoc.Parse([]byte(text))
	if fault != nil {
		return nil, fault
	}
	var sets []varSet
	for i, entry := range document.Get("test_scenarios").Elements() {
		warehouses := entry.Get("warehouses").Texts()
		if len(entry.Get("vars").Entries()) == 0 || len(warehouses) > 0 && !slices.Contains(warehouses, adapter) {
			continue
		}
		set := varSet{name: cmp.Or(entry.Get("name").Text(), strconv.Itoa(i+1)), vars: map[string]any{}}
		for _, pair := range entry.Get("vars").Entries() {
			set.vars[pair.Key] = plainValue(pair.Value)
			// The files are written for a command line, where a quoted list is a list.
			var list []any
			if text := pair.Value.Text(); strings.HasPrefix(text, "[") && yaml.Unmarshal([]byte(text), &list) == nil {
				set.vars[pair.Key] = list
			}
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func plainValue(n *yamldoc.Node) any {
	switch n.Kind {
	case yamldoc.List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = plainValue(item)
		}
		return items
	case yamldoc.Map:
		entries := map[string]any{}
		for _, pair := range n.Pairs {
			entries[pair.Key] = plainValue(pair.Value)
		}
		return entries
	}
	return n.Value
}

// given returns the value that the plan's consumer gives a var.
func (p plan) given(name string) (value any, found bool) {
	if value, found = p.vars[name]; found || p.fixtures == nil {
		return value, found
	}
	vars := p.fixtures.Settings.Get("vars")
	if node := cmp.Or(vars.Get(p.pkg.Name).Get(name), vars.Get(name)); node != nil {
		return plainValue(node), true
	}
	return nil, false
}

// flippedVars has a scenario for each var with a boolean default, with the opposite of its value in the plain trial.
// These run no tests, whose expected values hold for the usual settings.
func (t *tester) flippedVars(ctx context.Context, plain *trial) []*scenario {
	vars := t.surfaceOf(ctx, plain.plan.pkg).Vars
	var scenarios []*scenario
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		value, isBoolean := booleanDefault(vars[name], t.Warehouse.Adapter())
		if given, found := plain.plan.given(name); found && isBoolean {
			value, isBoolean = given.(bool)
		}
		if isBoolean && !strings.HasPrefix(name, surface.EnvPrefix) {
			s := plain.vary("flipped "+name+"="+strconv.FormatBool(!value), map[string]any{name: !value})
			s.plan.depth, s.flipped = buildModels, true
			scenarios = append(scenarios, s)
		}
	}
	return scenarios
}

// excuseUnseenColumns clears the package of reading a column that no table upstream had before the flip. The var
// may say that a source has it, which the fixtures need not reflect. A column that the flip took away stays a fault.
func (b *build) excuseUnseenColumns(plain *build) {
	for _, p := range b.problems {
		column := missingColumnName(p.Message)
		if column == "" || p.node == nil || plain.manifest == nil || len(b.sourcesOf(p.node)) == 0 {
			continue
		}
		seen := func(n *dbtrun.Node) bool { return holdsColumn(plain.tableLike(n), column) }
		if !strings.Contains(p.Message, "Referenced table") && !slices.ContainsFunc(b.manifest.Lineage(p.node), seen) {
			p.cause, p.presumed = unexplained, false
		}
	}
}

func booleanDefault(v *surface.Var, adapter string) (value, isBoolean bool) {
	defaults := v.Defaults
	if v.Declared != nil {
		defaults = []surface.Default{*v.Declared}
	}
	for _, d := range defaults {
		if text := strings.ToLower(d.On(adapter).Text); text == "true" || text == "false" {
			return text == "true", true
		}
	}
	return false, false
}

// unsetVars returns a problem for each var that the files show to be required and the plan does not give.
func (t *tester) unsetVars(ctx context.Context, p plan) []*problem {
	vars := t.surfaceOf(ctx, p.pkg).Vars
	var problems []*problem
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		use := vars[name].Required
		if _, found := p.given(name); found || use == nil {
			continue
		}
		unset := newProblem(missingConfig, use.Place, "")
		if envVar, isEnv := strings.CutPrefix(name, surface.EnvPrefix); isEnv {
			unset.envVars = []string{envVar}
		} else {
			unset.vars = []string{name}
		}
		unset.Message = needs(unset.vars, unset.envVars)
		problems = append(problems, unset)
	}
	return problems
}

// announceUnsetVars says before dbt starts what it will stumble on.
func (t *tester) announceUnsetVars(ctx context.Context, p plan) {
	var vars, envVars []string
	for _, unset := range t.unsetVars(ctx, p) {
		vars, envVars = append(vars, unset.vars...), append(envVars, unset.envVars...)
	}
	if len(vars)+len(envVars) > 0 {
		t.Log.Stepf("%s", needs(vars, envVars))
	}
}

// nameUnsetVars completes a build that stumbled on one var with the others, which dbt would name one run
// at a time. Where dbt missed none, it has the last word.
func (t *tester) nameUnsetVars(ctx context.Context, b *build) {
	var named []string
	for _, p := range b.problems {
		named = slices.Concat(named, p.vars, p.envVars)
	}
	if len(named) == 0 {
		return
	}
	b.problems = append(b.problems, filter(t.unsetVars(ctx, b.plan), func(p *problem) bool {
		return !slices.Contains(named, slices.Concat(p.vars, p.envVars)[0])
	})...)
}

// dependenciesOf returns those that are at hand and can be read.
func (t *tester) dependenciesOf(ctx context.Context, p *project.Project) []*project.Project {
	var dependencies []*project.Project
	for _, dependency := range t.Deps.AtHand(ctx, p.Tree) {
		if read, err := project.Read(dependency.Tree); err == nil {
			dependencies = append(dependencies, read)
		}
	}
	return dependencies
}

// surfaceOf returns what the files tell of a version. That is nothing once ctx is done.
func (t *tester) surfaceOf(ctx context.Context, p *project.Project) *surface.Surface {
	if t.surfaces[p] == nil {
		inferred, _ := infer.Surface(ctx, p, t.dependenciesOf(ctx, p))
		t.surfaces[p] = cmp.Or(inferred, new(surface.Surface))
	}
	return t.surfaces[p]
}
