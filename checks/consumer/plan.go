package consumer

import (
	"slices"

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
	// fixtures is the test project that serves as the consumer. When it is nil, the consumer is empty.
	fixtures *project.Project
	vars     map[string]any
	depth    depth
	// claimsDuckDB is set when the maintainers test on DuckDB themselves.
	claimsDuckDB bool
	// evidenceOnly marks a build that is not reported and whose errors are ignored.
	evidenceOnly bool
}

// plansFor returns the head's runs, the bare one first.
func plansFor(head *project.Project, opts Options) ([]plan, error) {
	testProjects, err := testProjectsOf(head, opts.Project)
	if err != nil {
		return nil, err
	}
	claims := claimsDuckDB(head, testProjects)
	plans := []plan{{name: "bare", pkg: head, depth: compileOnly, claimsDuckDB: claims}}
	onFixtures := plan{name: "fixtures", pkg: head, vars: opts.Vars, depth: runTests, claimsDuckDB: claims}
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
	p.name += " with " + base.Tree.Label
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
