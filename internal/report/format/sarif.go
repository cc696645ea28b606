package format

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

const runRule = "consumer-test"

// sarifLog holds what deserves an alert. Only what fails the command is an
// error; features and fixes are left out.
func sarifLog(r *report.Report, dir string) *sarif.Report {
	alerts := alerts{
		run:         sarif.NewRunWithInformationURI("dbtship", "https://github.com/dbtship/dbtship"),
		projectFile: path.Join(dir, "dbt_project.yml"),
	}
	for _, finding := range r.Findings {
		alerts.add(finding.Rule, string(finding.Severity), finding.Message, finding.Place)
	}
	for _, run := range r.Runs {
		alerts.addRun(run, failsCommand(r, run))
	}
	if r.Runs != nil && len(r.Runs) == 0 {
		alerts.add(runRule, "error", noRuns, report.Place{})
	}
	for _, change := range r.DataChanges {
		alerts.add("different-results", "note", "`"+change.Model+"` gives different results on the same fixtures. "+join(" ", digest.Data(change)...), change.Place)
	}
	changes := digest.Of(r.Changes)
	for _, entry := range changes.Breaking {
		alerts.addChange(entry, "warning", "Breaking: "+join(" ", append([]string{entry.Text()}, entry.Steps()...)...))
	}
	for _, entry := range changes.Accepted {
		alerts.addChange(entry, "note", entry.Text()+" Accepted: "+digest.Sentence(entry.Accepted))
	}
	for _, unknown := range r.Unknown {
		alerts.add("undecided", "warning", "`"+unknown.Subject+"` could be breaking: "+digest.Sentence(unknown.Reason), unknown.Place)
	}
	if r.Publication != nil {
		alerts.run.WithProperties(sarif.NewPropertyBag().Add("publication", r.Publication))
	}
	return sarif.NewReport().AddRun(alerts.run)
}

type alerts struct {
	run         *sarif.Run
	projectFile string
}

func (a alerts) addRun(run report.Run, fails bool) {
	level := "warning"
	if fails {
		level = "error"
	}
	for _, failure := range run.Failures {
		a.add(runRule, level, join(": ", run.Name+" ("+string(run.Verdict)+")", failure.Node, failure.Message), failure.Place)
	}
	if len(run.Failures) == 0 && run.Verdict != report.Passed {
		a.add(runRule, level, join(": ", run.Name+" ("+string(run.Verdict)+")", run.Summary), report.Place{})
	}
}

func (a alerts) addChange(entry digest.Entry, level, message string) {
	place := entry.Place
	if entry.InBase && entry.File != "" {
		// In the head that line is another, or the file is gone.
		message, place = message+" It was at "+location(place)+".", report.Place{}
	}
	a.add(entry.Rule, level, message, place)
}

func (a alerts) add(rule, level, message string, place report.Place) {
	driver := a.run.Tool.Driver
	index := slices.IndexFunc(driver.Rules, func(known *sarif.ReportingDescriptor) bool { return *known.ID == rule })
	if index < 0 {
		index = len(driver.Rules)
		driver.AddRule(sarif.NewReportingDescriptor().WithID(rule).
			WithShortDescription(sarif.NewMultiformatMessageString().WithText(strings.ReplaceAll(rule, "-", " "))))
	}
	// In a SARIF message, [text](target) is a link.
	if strings.Contains(message, "](") {
		message = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(message)
	}
	uri := url.URL{Path: cmp.Or(place.File, a.projectFile)}
	where := sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewArtifactLocation().WithURI(uri.String())).
		WithRegion(sarif.NewRegion().WithStartLine(max(place.Line, 1)))
	a.run.Results = append(a.run.Results, sarif.NewResult().
		WithRuleID(rule).WithRuleIndex(index).WithLevel(level).
		WithMessage(sarif.NewMessage().WithText(message)).
		AddLocation(sarif.NewLocation().WithPhysicalLocation(where)))
}
