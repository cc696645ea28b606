package config

import (
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/report"
)

func (r *reader) readConfig(node *yaml.Node) {
	r.fields(node, "the configuration", fields{
		"private": r.readPrivate,
		"rules":   r.readRules,
		"accept":  r.readAccept,
		"bump":    r.readMapping,
		"test":    r.readTest,
	})
}

func (r *reader) readPrivate(node *yaml.Node) {
	for _, item := range r.items(node, "private") {
		pattern := r.text(item, "an item of private")
		if _, err := path.Match(pattern, ""); err != nil {
			r.faultf(item, "%s is not a valid pattern. Use * for any text, ? for one character, and close each [.", quote(pattern))
		}
		r.config.Private = append(r.config.Private, pattern)
	}
}

func (r *reader) readRules(node *yaml.Node) {
	r.config.Rules = map[string]string{}
	for key, value := range r.pairs(node, "rules") {
		id := r.ruleID(key, "a key of rules")
		r.config.Rules[id] = string(choice(r, value, "the level of "+quote(id), report.Levels))
	}
}

func (r *reader) ruleID(node *yaml.Node, where string) string {
	id := r.text(node, where)
	r.config.ruleUses = append(r.config.ruleUses, ruleUse{id, r.place(node)})
	return id
}

func (r *reader) readAccept(node *yaml.Node) {
	for _, item := range r.items(node, "accept") {
		var entry Acceptance
		faultsBefore := len(r.faults)
		r.fields(item, "an item of accept", fields{
			"rule":    func(n *yaml.Node) { entry.Rule = r.ruleID(n, "rule") },
			"subject": func(n *yaml.Node) { entry.Subject = r.text(n, "subject") },
			"base":    func(n *yaml.Node) { entry.Base = r.version(n, "base") },
			"reason":  func(n *yaml.Node) { entry.Reason = r.text(n, "reason") },
		})
		// A misspelt key would otherwise be reported as missing too.
		if len(r.faults) == faultsBefore {
			r.requireAll(item, entry)
		}
		r.config.Accept = append(r.config.Accept, entry)
	}
}

func (r *reader) requireAll(item *yaml.Node, entry Acceptance) {
	for _, field := range []struct{ key, value, meaning string }{
		{"rule", entry.Rule, "the rule's ID from the report"},
		{"subject", entry.Subject, "the name of what changed, as in the report"},
		{"base", entry.Base, "the version of the last release, so that the entry lapses after the next one"},
		{"reason", entry.Reason, "a sentence for the release notes on why the change is acceptable"},
	} {
		if field.value == "" {
			r.faultf(item, "this item of accept has no %q. Add it with %s.", field.key, field.meaning)
		}
	}
}

func (r *reader) version(node *yaml.Node, where string) string {
	text := r.text(node, where)
	version := strings.TrimPrefix(text, "v")
	if _, err := semver.StrictNewVersion(version); err != nil && text != "" {
		r.faultf(node, "%s cannot be %s. Write a whole version, such as 1.4.0.", where, quote(text))
	}
	return version
}

func (r *reader) readMapping(node *yaml.Node) {
	r.fields(node, "bump", fields{
		"before-v1": func(n *yaml.Node) { r.readBumps(n, "bump.before-v1", true) },
		"from-v1":   func(n *yaml.Node) { r.readBumps(n, "bump.from-v1", false) },
	})
}

func (r *reader) readBumps(node *yaml.Node, where string, beforeV1 bool) {
	bumps, allowed := &r.config.Bump.FromV1, allowedBumps(beforeV1)
	if beforeV1 {
		bumps = &r.config.Bump.BeforeV1
	}
	into := func(bump *report.Bump) func(*yaml.Node) {
		return func(n *yaml.Node) {
			if beforeV1 && resolve(n).Value == string(report.Major) {
				r.faultf(n, "%s cannot give major, because only a person chooses 1.0.0. Use minor here, and `--bump major` when it is time.", where)
				return
			}
			*bump = choice(r, n, "a bump in "+where, allowed)
		}
	}
	r.fields(node, where, fields{"breaking": into(&bumps.Breaking), "feature": into(&bumps.Feature), "fix": into(&bumps.Fix)})
	// Only a release's highest level counts, so a higher level must never give a smaller bump.
	for i, higher := range report.Levels[1:] {
		lower := report.Levels[i]
		small, large := r.config.Bump.For(lower, beforeV1), r.config.Bump.For(higher, beforeV1)
		if small.Rank() > large.Rank() {
			r.faultf(node, "in %s, `%s: %s` is a smaller bump than `%s: %s`. Raise the first or lower the second.", where, higher, large, lower, small)
		}
	}
}

func (r *reader) readTest(node *yaml.Node) {
	r.fields(node, "test", fields{
		"project": r.readProject, "timeout": r.readTimeout,
		"vars":     func(n *yaml.Node) { r.config.Test.Vars = r.vars(n, "test.vars") },
		"var-sets": r.readVarSets, "scenarios": r.readScenarios, "dbt-versions": r.readDbtVersions,
	})
}

func (r *reader) readProject(node *yaml.Node) {
	folder := r.text(node, "test.project")
	if path.IsAbs(folder) || filepath.IsAbs(folder) {
		r.faultf(node, "test.project cannot be the absolute path %s. Write it relative to the package's folder.", quote(folder))
	}
	r.config.Test.Project = folder
}

func (r *reader) readTimeout(node *yaml.Node) {
	text := r.text(node, "test.timeout")
	timeout, err := time.ParseDuration(text)
	if text != "" && (err != nil || timeout <= 0) {
		r.faultf(node, "test.timeout cannot be %s. Write a time above zero with its unit, such as 90s or 10m.", quote(text))
	}
	r.config.Test.Timeout = timeout
}
