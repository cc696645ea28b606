package config

import (
	"regexp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/failure"
)

// A Scenario is a group of consumer runs that are made only on request.
type Scenario string

// The scenarios, which docs/scenarios.md describes.
const (
	FlippedVars        Scenario = "flipped-vars"
	MovedSources       Scenario = "moved-sources"
	LowestDependencies Scenario = "lowest-dependencies"
	DbtRange           Scenario = "dbt-range"
)

// Scenarios lists every scenario.
var Scenarios = []Scenario{FlippedVars, MovedSources, LowestDependencies, DbtRange}

// A version is only ever digits, so that it cannot name another thing to install.
const (
	dbtVersionPattern = `^[0-9]{1,3}([.][0-9]{1,3}){0,2}$`
	dbtVersionAdvice  = "Write a dbt version such as 1.8, 1.8.3 or 2."
)

func isDbtVersion(text string) bool { return regexp.MustCompile(dbtVersionPattern).MatchString(text) }

// Request adds the scenarios and dbt versions of a command line to the
// configured ones. "all" stands for every scenario, and "none" drops all that the file asks for.
func (t *Test) Request(scenarios, dbtVersions []string) error {
	if slices.Contains(scenarios, "none") {
		t.Scenarios, t.DbtVersions, t.VarSets, t.SkipCIVarSets = nil, nil, nil, true
	}
	known := []string{"all", "none"}
	for _, scenario := range Scenarios {
		known = append(known, string(scenario))
	}
	for _, name := range scenarios {
		switch {
		case !slices.Contains(known, name):
			return failure.Usagef("there is no scenario %s. %s", quote(name), useOneOf(name, known))
		case name == "all":
			t.Scenarios = append(t.Scenarios, Scenarios...)
		case name != "none":
			t.Scenarios = append(t.Scenarios, Scenario(name))
		}
	}
	for _, version := range dbtVersions {
		if !isDbtVersion(version) {
			return failure.Usagef("%s is not a dbt version. %s", quote(version), dbtVersionAdvice)
		}
	}
	t.DbtVersions = append(t.DbtVersions, dbtVersions...)
	return nil
}

func (r *reader) readScenarios(node *yaml.Node) {
	for _, item := range r.items(node, "test.scenarios") {
		r.config.Test.Scenarios = append(r.config.Test.Scenarios, choice(r, item, "an item of test.scenarios", Scenarios))
	}
}

func (r *reader) readDbtVersions(node *yaml.Node) {
	for _, item := range r.items(node, "test.dbt-versions") {
		version := r.text(item, "an item of test.dbt-versions")
		if version != "" && !isDbtVersion(version) {
			r.faultf(item, "an item of test.dbt-versions cannot be %s. %s", quote(version), dbtVersionAdvice)
		}
		r.config.Test.DbtVersions = append(r.config.Test.DbtVersions, version)
	}
}

func (r *reader) readVarSets(node *yaml.Node) {
	r.config.Test.VarSets = map[string]map[string]any{}
	for key, value := range r.pairs(node, "test.var-sets") {
		name := r.text(key, "a key of test.var-sets")
		r.config.Test.VarSets[name] = r.vars(value, "the var set "+quote(name))
	}
}
