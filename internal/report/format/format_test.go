package format_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
	"github.com/dbtship/dbtship/internal/report/format/reporttest"
)

func samples() map[string]*report.Report {
	check := reporttest.Upgrade()
	check.Notes = "**`--full-refresh` is needed for 1 model.**\n\n### Features\n\n- Refunds\n"
	check.Findings = []report.Finding{
		{Rule: "version-differs", Severity: report.SeverityWarning, Message: "`version` is 1.0.0 and the last tag is 1.4.0. Set it to the next version.", Place: report.Place{File: "dbt_project.yml", Line: 2}},
		{Rule: "jinja-syntax", Severity: report.SeverityError, Message: "This `{% if %}` is never closed, so no consumer can parse the package. Add `{% endif %}`.", Place: report.Place{File: "macros/my dates.sql", Line: 14}},
	}
	bare := report.Run{Name: "bare consumer", Verdict: report.Passed, Summary: "The package installs, parses and compiles.", ModelsCompiled: 34, DbtVersion: "1.11.17", Seconds: 3.21}
	check.Runs = []report.Run{bare, {
		Name: "integration_tests", Verdict: report.Broken, Summary: "1 model fails on the package's own fixtures.", DbtVersion: "1.11.17", Seconds: 7.5,
		SeedsLoaded: 4, ModelsBuilt: 31, ModelsEmpty: 1, ModelsFailed: 1, ModelsSkipped: 2, TestsPassed: 18,
		EmptyModels: []string{"fct_refunds"}, Shims: []string{"Postgres macros stand in for DuckDB's."},
		Failures: []report.Failure{{
			Node: "daily_sales", Place: report.Place{File: "models/daily_sales.sql", Line: 7},
			Message: "Binder Error: Referenced column \"discount\" not found\n\nLINE 7:   sum(discount) > 0\n              ^",
		}},
	}}
	needsVar := report.Run{Name: "bare consumer", Verdict: report.NeedsConfig, Summary: "The var `shop_schema` has no default."}
	first := []report.Change{{Rule: "model-added", Level: report.Feature, Subject: "orders", Message: "Model `orders` was added."}}
	undecided := []report.Unknown{{Rule: "column-removed", Subject: "pivoted", Reason: "The columns of `pivoted` come from a query's result."}}
	return map[string]*report.Report{
		"check":     check,
		"passed":    {Package: "shop", Head: "main", Runs: []report.Run{needsVar, {Name: "fixtures", Verdict: report.Passed, ModelsBuilt: 2}}},
		"untested":  {Package: "shop", Runs: []report.Run{needsVar}},
		"no-runs":   {Package: "shop", Runs: []report.Run{}},
		"lint":      {Package: "shop", Findings: []report.Finding{}},
		"unchanged": {Package: "shop", Base: "v1.0.0", Head: "main", Level: report.None, Bump: report.NoBump, BaseVersion: "1.0.0", NextVersion: "1.0.0", Changes: []report.Change{}},
		"undecided": {Package: "shop", Base: "old", Head: "new", Level: report.Fix, Bump: report.Patch, Changes: []report.Change{}, Unknown: undecided},
		"first":     {Package: "shop", FirstRelease: true, Bump: report.Minor, NextVersion: "0.1.0", Changes: first},
		"audit": {Package: "shop", Findings: []report.Finding{}, Releases: []report.Release{
			{Tag: "v1.0.1", BaseTag: "v1.0.0", Level: report.Breaking, Shipped: report.Patch, Needed: report.Major, Changes: first, Unknown: undecided},
			{Tag: "v1.1.0", BaseTag: "v1.0.1", Level: report.Fix, Shipped: report.Minor, Needed: report.Patch, Changes: first, Unknown: undecided[:0]},
		}},
	}
}

func write(t *testing.T, name string, r *report.Report, opts format.Options) string {
	t.Helper()
	var out strings.Builder
	if err := format.Write(&out, name, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	all := samples()
	var short strings.Builder
	for _, name := range []string{"passed", "untested", "no-runs", "lint", "unchanged", "undecided", "first", "audit"} {
		for _, kind := range []string{"text", "markdown"} {
			short.WriteString("==== " + name + " as " + kind + "\n" + write(t, kind, all[name], format.Options{}))
		}
	}
	golden.Check(t, "testdata/short.txt", short.String())
	golden.Check(t, "testdata/check.txt", write(t, "text", all["check"], format.Options{}))
	golden.Check(t, "testdata/check.md", write(t, "markdown", all["check"], format.Options{}))
	golden.Check(t, "testdata/check.xml", write(t, "junit", all["check"], format.Options{}))
	all["check"].Changes = all["check"].Changes[1:2]
	golden.Check(t, "testdata/check.json", write(t, "json", all["check"], format.Options{}))
	all["check"].Dir = "shop"
	golden.Check(t, "testdata/check.sarif", write(t, "sarif", all["check"], format.Options{}))
}

func TestTextFitsAndColourChangesNoWords(t *testing.T) {
	escape := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, width := range []int{60, 80} {
		plain := write(t, "text", samples()["check"], format.Options{Width: width})
		for line := range strings.SplitSeq(plain, "\n") {
			if len(line) > width {
				t.Errorf("wider than %d: %s", width, line)
			}
		}
		coloured := write(t, "text", samples()["check"], format.Options{Width: width, Color: true})
		if coloured == plain || escape.ReplaceAllString(coloured, "") != plain {
			t.Errorf("with colour:\n%s", coloured)
		}
	}
}

func TestThePackageCannotDriveTheTerminalOrALog(t *testing.T) {
	r := reporttest.Hostile(reporttest.Markup)
	r.Notes = reporttest.Markup
	if found := regexp.MustCompile(`(?m)[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]|^\s*::|##\[`).FindString(write(t, "text", r, format.Options{})); found != "" {
		t.Errorf("the text holds %q", found)
	}
}

func TestThePackageCannotShapeTheSummary(t *testing.T) {
	tags := func(text string) []string {
		var page strings.Builder
		summary := write(t, "markdown", reporttest.Hostile(text), format.Options{})
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(summary), &page); err != nil {
			t.Fatal(err)
		}
		prose := regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page.String(), "")
		return regexp.MustCompile(`<[^>]*>|@team`).FindAllString(prose, -1)
	}
	if got, want := tags(reporttest.Markup), tags("harmless"); !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestAHugeReportFitsAJobSummary(t *testing.T) {
	r := samples()["check"]
	r.Findings = slices.Repeat(r.Findings, 10_000)
	r.Runs[1].Failures = slices.Repeat([]report.Failure{{Message: strings.Repeat(strings.Repeat("x", 999)+"\n", 99)}}, 500)
	r.Notes = strings.Repeat("- a\n", 1<<20)
	if summary := write(t, "markdown", r, format.Options{}); len(summary) > 1<<20 || !strings.Contains(summary, "And 19900 more") {
		t.Errorf("the summary has %d bytes, or does not say what it left out", len(summary))
	}
}

func TestACompileAloneIsNotCalledAPass(t *testing.T) {
	r := &report.Report{Package: "shop", Runs: []report.Run{
		{Name: "bare", Verdict: report.Passed, ModelsCompiled: 2}, {Name: "fixtures", Verdict: report.CannotJudge},
	}}
	for _, name := range []string{"text", "markdown"} {
		if text := write(t, name, r, format.Options{}); !strings.Contains(text, "Compiled only") || !strings.Contains(text, "no build passed") {
			t.Errorf("as %s:\n%s", name, text)
		}
	}
}

func TestAPassDoesNotHideAFailedRun(t *testing.T) {
	r := &report.Report{Package: "shop", Runs: []report.Run{
		{Name: "fixtures", Verdict: report.CannotJudge, Failures: []report.Failure{{Message: "No such function."}}},
		{Name: "second build", Verdict: report.Passed, ModelsBuilt: 1},
	}}
	if text := write(t, "text", r, format.Options{}); !strings.Contains(text, "1 of 2 runs passed, 1 run failed") {
		t.Error(text)
	}
}

func TestMachineFormatsAreValidAndAgreeWithTheExitCode(t *testing.T) {
	all := samples()
	all["hostile"] = reporttest.Hostile(reporttest.Markup)
	for name, r := range all {
		var suites struct {
			Failures int `xml:"failures,attr"`
		}
		if err := xml.Unmarshal([]byte(write(t, "junit", r, format.Options{})), &suites); err != nil || (suites.Failures > 0) != r.HasProblem() {
			t.Errorf("%s as JUnit: %d failures, %v", name, suites.Failures, err)
		}

		log, err := sarif.FromString(write(t, "sarif", r, format.Options{}))
		if err == nil {
			err = log.Validate()
		}
		if err != nil {
			t.Fatalf("%s as SARIF: %v", name, err)
		}
		hasError := slices.ContainsFunc(log.Runs[0].Results, func(result *sarif.Result) bool { return result.Level == "error" })
		if hasError != r.HasProblem() {
			t.Errorf("%s as SARIF: has an error is %v", name, hasError)
		}

		var keys map[string]any
		text := write(t, "json", r, format.Options{})
		if err := json.Unmarshal([]byte(text), &keys); err != nil || strings.Contains(text, "null") || strings.Contains(text, `\u003c`) {
			t.Errorf("%s as JSON: %v\n%s", name, err, text)
		}
		if (keys["changes"] != nil) != (r.Changes != nil) || (keys["runs"] != nil) != (r.Runs != nil) {
			t.Errorf("%s as JSON has other parts than were computed:\n%s", name, text)
		}
	}
}

func TestErrors(t *testing.T) {
	err := format.Write(io.Discard, "jsno", &report.Report{}, format.Options{})
	if failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), `Did you mean "json"?`) {
		t.Errorf("an unknown format gave %v", err)
	}
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, name := range format.Names {
		if err := errors.Join(format.Check(name), format.Write(closed, name, samples()["lint"], format.Options{})); !errors.Is(err, io.ErrClosedPipe) || failure.ExitCode(err) != failure.ExitUnfinished {
			t.Errorf("%s into a closed pipe gave %v", name, err)
		}
	}
}
