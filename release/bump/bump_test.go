package bump_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/release/bump"
)

func decide(t *testing.T, in bump.Input) bump.Decision {
	t.Helper()
	decision, err := bump.Decide(in)
	if err != nil {
		t.Fatal(err)
	}
	return decision
}

func version(text string) *semver.Version {
	if text == "" {
		return nil
	}
	return semver.MustParse(text)
}

func TestPolicyAndChoice(t *testing.T) {
	for _, c := range []struct {
		base          string
		level         report.Level
		choice        string
		want, refusal string
	}{
		{"1.2.3", report.Breaking, "", "major 2.0.0", ""},
		{"1.2.3", report.Feature, "", "minor 1.3.0", ""},
		{"v1.2.3+build", report.Fix, "", "patch 1.2.4", ""},
		{"1.2.3", report.None, "", "none 1.2.3", ""},
		{"0.9.3", report.Breaking, "", "minor 0.10.0", ""},
		{"0.9.3", report.Feature, "", "patch 0.9.4", ""},
		{"0.0.3", report.Breaking, "", "minor 0.1.0", ""},
		{"", report.Breaking, "", "major ", ""},

		{"2.0.0-rc.1", report.Breaking, "", "major 2.0.0", ""},
		{"2.0.0-rc.1", report.Fix, "", "patch 2.0.0", ""},
		{"1.3.0-rc.1", report.Breaking, "", "major 2.0.0", ""},
		{"1.3.1-rc.1", report.Feature, "", "minor 1.4.0", ""},
		{"0.5.0-b1", report.Breaking, "", "minor 0.5.0", ""},
		{"2.0.0-rc.1", report.None, "", "none 2.0.0-rc.1", ""},

		{"0.9.3", report.Fix, "major", "major 1.0.0", ""},
		{"1.2.3", report.None, "patch", "patch 1.2.4", ""},
		{"1.2.3", report.Feature, "v1.5.0", "minor 1.5.0", ""},
		{"1.2.3", report.Breaking, "2.0.0-rc.1", "major 2.0.0-rc.1", ""},
		{"2.0.0-rc.1", report.Breaking, "2.0.0-rc.2", "major 2.0.0-rc.2", ""},
		{"2.0.0-rc.1", report.None, "2.0.0", "patch 2.0.0", ""},
		{"", report.Fix, "minor", "minor ", ""},
		{"", report.Fix, "3.0.0", "patch 3.0.0", ""},

		{"1.2.3", report.Breaking, "minor", "major 2.0.0", "`--bump minor` is too small. The largest change is breaking, which needs a major release. Pass `--bump 2.0.0`"},
		{"1.2.3", report.Breaking, "1.99.0", "major 2.0.0", "too small"},
		{"0.2.3", report.Breaking, "patch", "minor 0.3.0", "too small"},
		{"1.3.0-rc.1", report.Breaking, "1.3.0", "major 2.0.0", "too small"},
		{"", report.Feature, "patch", "minor ", "Pass `--bump minor`"},
		{"1.2.3", report.None, "1.2.3+again", "none 1.2.3", "is not above 1.2.3"},
		{"1.2.3", report.Fix, "1.2.3-rc.1", "patch 1.2.4", "is not above 1.2.3"},
		{"1.2.3", report.Fix, "0.9.0", "patch 1.2.4", "is not above 1.2.3"},
	} {
		got := decide(t, bump.Input{Base: version(c.base), Level: c.level, Choice: c.choice})
		if fmt.Sprint(got.Bump, " ", got.Next) != c.want || !strings.Contains(got.Refusal, c.refusal) || (got.Refusal == "") != (c.refusal == "") {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestFirstRelease(t *testing.T) {
	for _, c := range []struct{ declared, choice, want string }{
		{"", "", "minor 0.1.0"},
		{"0.3.1", "", "minor 0.3.1"},
		{"0.0.2", "", "patch 0.0.2"},
		{"1.0.0", "", "minor 0.1.0"},
		{"0.0.0", "", "minor 0.1.0"},
		{"0.3", "", "minor 0.1.0"},
		{"0.3.1", "major", "major 1.0.0"},
		{"0.3.1", "0.0.1", "patch 0.0.1"},
		{"", "2.1.0", "major 2.1.0"},
	} {
		got := decide(t, bump.Input{FirstRelease: true, Level: report.Feature, Declared: c.declared, Choice: c.choice})
		if fmt.Sprint(got.Bump, " ", got.Next) != c.want || got.Refusal != "" {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestCommitsAndLabelsOnlyRaise(t *testing.T) {
	for _, c := range []struct {
		level                report.Level
		subject, body, label string
		want                 report.Level
	}{
		{report.Fix, "feat(orders): add a total", "", "", report.Feature},
		{report.Fix, "Fix!: round down", "", "", report.Breaking},
		{report.Fix, "orders!: one row per line", "", "", report.Breaking},
		{report.Fix, "Round down", "Why.\r\n\r\nBREAKING CHANGE: totals differ\r\n", "", report.Breaking},
		{report.Fix, "Merge pull request #7 from a/b", "feat: add refunds", "", report.Feature},
		{report.Breaking, "fix: a typo", "", "bug", report.Breaking},
		{report.None, "docs: explain feat: and BREAKING CHANGE:", "It is no BREAKING CHANGE: all stays.", "", report.None},
		{report.Fix, "feature_flags: rename a column", "", "non-breaking", report.Fix},
		{report.Fix, "It works!: at last", "", "major", report.Fix},
		{report.Fix, `Revert "feat!: drop orders"`, "", "", report.Fix},
		{report.Fix, "", "", "Type: Breaking Change", report.Breaking},
		{report.None, "", "", "kind/enhancement", report.Feature},
	} {
		in := bump.Input{Base: version("1.0.0"), Level: c.level, Commits: []history.Commit{{Subject: c.subject, Body: c.body}}, Labels: []string{c.label}}
		if got := decide(t, in); got.Level != c.want || got.Bump != (config.Mapping{}).For(c.want, false) {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestReasons(t *testing.T) {
	eager := config.Mapping{BeforeV1: config.Bumps{Feature: report.Minor}}
	for want, in := range map[string]bump.Input{
		"The largest change is breaking, which needs a minor release before 1.0.0. Version 0.2.0 is already tagged.": {Base: version("0.1.0"), Level: report.Breaking, Taken: []string{"0.1.0", "0.2.0"}},
		"The largest change is a feature, which needs a minor release by .dbtship.yml.":                              {Base: version("0.1.0"), Level: report.Feature, Mapping: eager},
		"Nothing changed that needs a version, so no release is needed.":                                             {Base: version("0.1.0"), Level: report.None, Taken: []string{"0.1.0"}},
		"Commit 0123456 is marked as a feature, which needs a minor release.":                                        {Base: version("1.0.0"), Commits: []history.Commit{{Hash: "0123456789", Subject: "feat: a"}}},
		"Chosen with `--bump 1.3.0`. It skips 1.0.0.":                                                                {Base: version("0.2.0"), Choice: "1.3.0"},
		"A first release is 0.1.0. To start at 1.0.0 as dbt_project.yml declares, pass `--bump 1.0.0`.":              {FirstRelease: true, Declared: "1.0.0"},
	} {
		if got := decide(t, in).Reason; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMalformedChoiceIsAUsageError(t *testing.T) {
	for choice, want := range map[string]string{"mayor": `Did you mean "major"?`, "none": "Use major", "1.2": "whole version", "1.0.0rc1": "whole version", "01.2.3": "whole version"} {
		_, err := bump.Decide(bump.Input{Base: version("1.0.0"), Choice: choice})
		for _, err := range []error{err, bump.CheckChoice(choice)} {
			if failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), want) {
				t.Errorf("--bump %s gave %v", choice, err)
			}
		}
	}
}
