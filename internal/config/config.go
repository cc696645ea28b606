// Package config reads .dbtship.yml, a package's optional settings. The file's
// format is a promise to users: docs/configuration.md describes it, and
// docs/dbtship.schema.json is generated from the types here.
package config

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dbtship/dbtship/internal/report"
)

// FileName is the configuration's name in the package's folder.
const FileName = ".dbtship.yml"

// Config is a package's settings. The zero value is the defaults.
type Config struct {
	// Private lists names that consumers must not rely on, as patterns with *, ? and [a-z].
	Private []string `yaml:"private"`
	// Rules gives a rule, by its ID, another level than its own.
	Rules map[string]string `yaml:"rules"`
	// Accept lists changes that do not raise the bump of one release.
	Accept []Acceptance `yaml:"accept"`
	// Bump says which part of the version each level of change raises.
	Bump Mapping `yaml:"bump"`
	// Test holds the settings of the consumer test.
	Test Test `yaml:"test"`

	ruleUses []ruleUse
}

// An Acceptance keeps one change from raising the bump of one release.
type Acceptance struct {
	// Rule is the ID of the rule that reports the change.
	Rule string `yaml:"rule" jsonschema:"required,minLength=1"`
	// Subject is what changed, exactly as the report names it.
	Subject string `yaml:"subject" jsonschema:"required,minLength=1"`
	// Base is the last release before the change. Against any other baseline the entry has no effect.
	Base string `yaml:"base" jsonschema:"required,pattern=^v?[0-9]+[.][0-9]+[.][0-9]+([-+].+)?$"`
	// Reason tells readers of the release notes why the change is acceptable.
	Reason string `yaml:"reason" jsonschema:"required,minLength=1"`
}

// Test holds the settings of the consumer test.
type Test struct {
	// Project is the test project's folder, relative to the package's. It is found when not set.
	Project string `yaml:"project" jsonschema:"minLength=1"`
	// Vars are dbt vars for the consumer projects.
	Vars map[string]any `yaml:"vars"`
	// VarSets are further runs on the fixtures, by name, each with these vars on top of the others.
	VarSets map[string]map[string]any `yaml:"var-sets"`
	// SkipCIVarSets leaves out the var sets of a test project's ci/test_scenarios.yml. Only the command line sets it.
	SkipCIVarSets bool `yaml:"-"`
	// Scenarios are the further runs to make.
	Scenarios []Scenario `yaml:"scenarios"`
	// DbtVersions are further versions of dbt to test with, as in "1.8" or "1.8.3".
	DbtVersions []string `yaml:"dbt-versions"`
	// Timeout limits the test's time, as in 90s, 10m or 1h30m.
	Timeout time.Duration `yaml:"timeout"`
}

// IsPrivate reports whether a pattern in Private matches all of name, whatever its case.
func (c Config) IsPrivate(name string) bool {
	return slices.ContainsFunc(c.Private, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)) // Load refuses bad patterns.
		return matched
	})
}

// Accepted returns the maintainer's reason for accepting a change since the
// release baseVersion. A baseline without a version has no acceptances.
func (c Config) Accepted(rule, subject, baseVersion string) (reason string, ok bool) {
	baseVersion = strings.TrimPrefix(baseVersion, "v")
	for _, entry := range c.Accept {
		if entry.Rule == rule && entry.Subject == subject && entry.Base == baseVersion {
			return entry.Reason, true
		}
	}
	return "", false
}

type ruleUse struct {
	id string
	report.Place
}

// CheckRules returns a usage error when the file names a rule that is not among ids.
func (c Config) CheckRules(ids []string) error {
	var found faults
	for _, use := range c.ruleUses {
		if !slices.Contains(ids, use.id) {
			found.addf(use.Place, "unknown rule %s. %s", quote(use.id), advice(use.id, ids, "`dbtship rules` lists them."))
		}
	}
	return found.err()
}
