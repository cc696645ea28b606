package consumer

import (
	"cmp"
	"slices"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
)

// depth is how far a run goes.
type depth int

const (
	compileOnly depth = iota
	buildModels
	runTests
)

// A plan is one version of the package in one consumer project.
type plan struct {
	name string
	pkg  *project.Project
	dbt  dbtenv.Install
	// fixtures is the test project that serves as the consumer. When it is nil, the consumer is empty.
	fixtures *project.Project
	catalog  *airbyte.Catalog
	vars     map[string]any
	depth    depth
	// declared are the adapters that the head's repository names.
	declared []string
	// claimsDuckDB is set when the maintainers test on this kind of warehouse themselves.
	claimsDuckDB bool
	// evidenceOnly marks a build that is not reported and whose errors are ignored.
	evidenceOnly bool
	warehouse    dbtrun.Warehouse
	samples      *sampler

	// lowest installs the lowest allowed version of each dependency.
	lowest bool
	// focus, unless nil, limits the run to the nodes in these files and what they read.
	focus []dbtrun.File
	// keepsValues reads the rows of what was built, to compare them with another build's.
	keepsValues bool
	// twice builds incremental models and snapshots a second time.
	twice bool
	// then is the version to build next, over this one's tables.
	then *project.Project
	// reference says what sets this build apart when another is judged against it. By default that is its version.
	reference string
}

// label names the build in "This works with ...".
func (p plan) label() string { return cmp.Or(p.reference, p.pkg.Tree.Label) }

// cacheable reports whether an earlier build of the same files can stand for this one.
func (p plan) cacheable() bool { return p.evidenceOnly && p.then == nil && p.focus == nil && !p.twice }

// plansFor returns the head's runs, the bare one first.
func plansFor(head *project.Project, opts Options) ([]plan, error) {
	testProjects, err := testProjectsOf(head, opts.Project)
	if err != nil {
		return nil, err
	}
	declared := declaredAdapters(head, testProjects)
	bare := plan{
		name: "bare", pkg: head, dbt: opts.Dbt, catalog: opts.Catalog, warehouse: opts.Warehouse, depth: compileOnly,
		declared: declared, claimsDuckDB: slices.Contains(declared, opts.Warehouse.Adapter()),
	}
	plans, onFixtures := []plan{bare}, bare
	onFixtures.name, onFixtures.vars, onFixtures.depth = "fixtures", opts.Vars, runTests
	if len(testProjects) == 0 {
		return append(plans, onFixtures), nil
	}
	for _, testProject := range testProjects {
		next := onFixtures
		next.fixtures = testProject
		if len(testProjects) > 1 {
			next.name += " (" + testProject.Tree.Dir + ")"
		}
		plans = append(plans, next)
	}
	return plans, nil
}

// onBaseline is the same consumer with the baseline installed.
func (p plan) onBaseline(base *project.Project, limit depth) plan {
	if p.fixtures != nil && p.fixtures.Tree.Label == base.Tree.Label && p.pkg.Tree.Label != base.Tree.Label {
		p.name = base.Tree.Label + " in its own test project"
	} else {
		p.name = base.Tree.Label + ", for comparison with " + p.name
	}
	p.twice, p.keepsValues = false, false
	p.pkg, p.depth, p.evidenceOnly = base, min(p.depth, limit), true
	return p
}

// weight estimates the plan's cost.
func (p plan) weight() int {
	nodes := len(p.pkg.Nodes)
	if p.fixtures != nil {
		nodes += len(p.fixtures.Nodes)
	}
	return (1 + nodes) * (1 + int(p.depth))
}

func hasModels(p *project.Project) bool {
	return slices.ContainsFunc(p.Nodes, func(n *project.Node) bool { return n.Kind == project.Model })
}
