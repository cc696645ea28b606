package actions_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/dbtship/dbtship/internal/report"
)

func annotations(t testingT, r *report.Report) []command {
	t.Helper()
	s := newStep("")
	must(t, s.Annotate(r))
	commands, _ := s.obeyed(t)
	return commands
}

func TestAnnotate(t *testing.T) {
	at := func(line int) report.Place { return report.Place{File: "models/orders.sql", Line: line} }
	fault := report.Failure{Node: "orders", Message: "No column `total`.", Place: at(1)}
	s := newStep("")
	must(t, s.Annotate(&report.Report{
		Findings: []report.Finding{
			{Rule: "a-note", Severity: report.SeverityNote, Message: "Note."},
			{Rule: "a-warning", Severity: report.SeverityWarning, Message: "Warning.", Place: at(0)},
			{Rule: "an-error", Severity: report.SeverityError, Message: "Error.", Place: at(2)},
		},
		Unknown: []report.Unknown{{Subject: "orders", Reason: "Unreadable.", Place: at(3)}},
		Changes: []report.Change{
			{Rule: "added", Level: report.Feature, Message: "Added.", Place: at(4)},
			{Rule: "renamed", Level: report.Breaking, Message: "Effect.", Cause: "orders.total", Place: at(5)},
			{Rule: "renamed", Level: report.Breaking, Message: "Cause.", Upgrade: "Use the new name.", Place: at(6)},
			{Rule: "removed", Level: report.Breaking, Message: "Gone.", InBase: true, Place: at(7)},
			{Rule: "removed", Level: report.Breaking, Message: "Unused.", Accepted: "Never worked.", Place: at(8)},
		},
		Runs: []report.Run{
			{Name: "fine", Verdict: report.Passed},
			{Name: "bare", Verdict: report.NeedsConfig, Summary: "Set a var."},
			{Name: "fixtures", Verdict: report.Broken, Failures: []report.Failure{fault}},
			{Name: "upgrade", Verdict: report.Broken, Failures: []report.Failure{fault}},
		},
	}))
	const want = "::error title=orders fails in a consumer,file=models/orders.sql,line=1::No column `total`.\n" +
		`::error title=an-error,file=models/orders.sql,line=2::Error.
::warning title=Breaking change%3A renamed,file=models/orders.sql,line=6::Cause.%0AUse the new name.
::warning title=Breaking change%3A removed::Gone.
::warning title=Breaking change%3A renamed,file=models/orders.sql,line=5::Effect.
::warning title=Undecided%3A orders,file=models/orders.sql,line=3::Unreadable.
::warning title=a-warning,file=models/orders.sql::Warning.
::notice title=bare%3A needs-config::Set a var.
::notice title=Breaking change%3A removed,file=models/orders.sql,line=8::Unused.%0AAccepted: Never worked.
::notice title=a-note::Note.
`
	if diff := cmp.Diff(want, s.log.String()); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotationsFitTheRunnersLimits(t *testing.T) {
	for count, wantLast := range map[int]string{10: "9 ", 11: "2 more", 500: "491 more"} {
		var r report.Report
		for i := range count {
			r.Findings = append(r.Findings, report.Finding{Severity: report.SeverityError, Message: fmt.Sprint(i, " ", strings.Repeat("x", 5000))})
		}
		got := annotations(t, &r)
		if len(got) != 10 || len(got[0].Data) > 4096 || !strings.HasPrefix(got[9].Data, wantLast) {
			t.Errorf("%d findings gave %d annotations, the first of %d bytes, the last %.20q", count, len(got), len(got[0].Data), got[len(got)-1].Data)
		}
	}
}

func TestAnnotatedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule, file, message := trickyText().Draw(t, "rule"), "f"+trickyText().Draw(t, "file"), trickyText().Draw(t, "message")
		got := annotations(t, &report.Report{Findings: []report.Finding{
			{Rule: rule, Severity: report.SeverityError, Message: message, Place: report.Place{File: file}},
		}})
		want := []command{{Name: "error", Properties: map[string]string{"title": rule, "file": file}, Data: message}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestErrorsAppearExactlyWhenTheCommandFails(t *testing.T) {
	verdicts := []report.Verdict{report.Passed, report.Broken, report.NeedsConfig, report.CannotJudge}
	reports := []report.Report{{}, {Runs: []report.Run{}}}
	for _, first := range verdicts {
		for _, second := range verdicts {
			reports = append(reports, report.Report{Runs: []report.Run{{Verdict: first}, {Verdict: second, Failures: []report.Failure{{}}}}})
		}
	}
	for _, r := range reports {
		if got := slices.ContainsFunc(annotations(t, &r), func(c command) bool { return c.Name == "error" }); got != r.HasProblem() {
			t.Errorf("runs %+v: an error annotation is %v, a problem %v", r.Runs, got, r.HasProblem())
		}
	}
}
