package format

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// Lines longer than widest are hard to read, however wide the terminal.
const narrowest, usualWidth, widest = 40, 80, 120

func renderText(r *report.Report, opts Options) string {
	t := &terminal{color: opts.Color, width: min(max(cmp.Or(opts.Width, usualWidth), narrowest), widest)}
	changes := digest.Of(r.Changes)
	t.paragraph(0, bold, "", compared(r))
	t.releases(r.Releases)
	t.findings(r.Findings)
	t.runs(r.Runs)
	t.data(r.DataChanges)
	// A first release's notes already list what it offers.
	if !r.FirstRelease || r.Notes == "" {
		t.changes(changes, r.Unknown)
	}
	if r.Notes != "" {
		t.heading(bold, "Draft release notes")
		t.line(0, faint, strings.Repeat("-", t.width))
		t.verbatim(r.Notes)
		t.line(0, faint, strings.Repeat("-", t.width))
	}
	t.conclusion(r, changes)
	t.publication(r.Publication)
	return strings.TrimRight(t.out.String(), "\n") + "\n"
}

func (t *terminal) verbatim(text string) {
	for line := range strings.Lines(text) {
		t.line(0, plain, line)
	}
}

func (t *terminal) findings(findings []report.Finding) {
	if len(findings) > 0 {
		t.heading(bold, fmt.Sprintf("Problems (%d)", len(findings)))
	}
	styles := map[report.Severity]style{report.SeverityError: red, report.SeverityWarning: yellow}
	for _, finding := range gravestFirst(findings) {
		t.labelled(2, styles[finding.Severity], string(finding.Severity), ": "+join("  ", location(finding.Place), "["+finding.Rule+"]"))
		t.paragraph(4, plain, "", finding.Message)
	}
}

func (t *terminal) runs(runs []report.Run) {
	if len(runs) > 0 {
		t.heading(bold, "Consumer test")
	}
	styles := map[report.Verdict]style{report.Passed: green, report.Broken: red}
	for _, run := range runs {
		t.labelled(2, cmp.Or(styles[run.Verdict], yellow), string(run.Verdict), ": "+run.Name+runSetting(run))
		t.paragraph(4, plain, "", run.Summary)
		t.paragraph(4, plain, "", runCounts(run))
		for _, remark := range runRemarks(run) {
			t.paragraph(4, faint, "", remark)
		}
		for _, failure := range run.Failures {
			t.line(4, bold, cmp.Or(join("  ", location(failure.Place), failure.Node), "dbt said:"))
			t.quote(6, failure.Message)
		}
	}
}

func (t *terminal) data(changes []report.DataChange) {
	if len(changes) > 0 {
		t.heading(yellow, fmt.Sprintf("%s (%d)", dataTitle, len(changes)))
	}
	for _, change := range changes {
		t.line(2, bold, join("  ", change.Model, location(change.Place)))
		for _, sentence := range digest.Data(change) {
			t.paragraph(4, plain, "", sentence)
		}
	}
}

// quote keeps the layout of the lines that fit, since a caret may point into one.
func (t *terminal) quote(indent int, message string) {
	for _, line := range excerpt(message) {
		if indent+len(line) <= t.width {
			t.line(indent, plain, line)
		} else {
			t.paragraph(indent, plain, "", line)
		}
	}
}

func runSetting(run report.Run) string {
	var facts []string
	if run.DbtVersion != "" {
		facts = append(facts, "dbt "+run.DbtVersion)
	}
	if run.Seconds > 0 {
		facts = append(facts, fmt.Sprintf("%.1f s", run.Seconds))
	}
	if len(facts) == 0 {
		return ""
	}
	return " (" + strings.Join(facts, ", ") + ")"
}

func (t *terminal) changes(changes digest.Digest, unknown []report.Unknown) {
	t.entries(red, "Breaking changes", changes.Breaking, t.inFull)
	if command := changes.RefreshCommand(); command != "" {
		t.heading(yellow, "Consumers must run")
		t.line(2, plain, command)
	}
	if len(unknown) > 0 {
		t.heading(yellow, fmt.Sprintf("Undecided (%d)", len(unknown)))
	}
	for _, u := range unknown {
		t.paragraph(2, plain, "- ", digest.Sentence(u.Reason))
		t.origin(location(u.Place), u.Rule, u.Subject)
	}
	t.entries(bold, "Accepted changes", changes.Accepted, t.inFull)
	t.entries(green, "Features", changes.Features, t.inBrief)
	t.entries(bold, "New data tests, which may fail on a consumer's data", changes.DataTests, t.inBrief)
	t.entries(bold, "Fixes", changes.Fixes, t.inBrief)
}

func (t *terminal) entries(s style, title string, entries []digest.Entry, write func(digest.Entry)) {
	if len(entries) > 0 {
		t.heading(s, fmt.Sprintf("%s (%d)", title, digest.Size(entries)))
	}
	for _, entry := range entries {
		write(entry)
	}
}

func (t *terminal) inBrief(entry digest.Entry) { t.paragraph(2, plain, "- ", entry.Text()) }

func (t *terminal) inFull(entry digest.Entry) {
	t.inBrief(entry)
	for _, value := range [][2]string{{"Old: ", entry.Before}, {"New: ", entry.After}} {
		if !strings.Contains(entry.Message, value[1]) {
			t.paragraph(4, plain, value[0], value[1])
		}
	}
	t.paragraph(4, plain, "Reason: ", entry.Accepted)
	for _, step := range entry.Steps() {
		t.paragraph(4, plain, "Upgrade: ", step)
	}
	t.origin(changeLocation(entry.Change), entry.Rule, entry.Subject)
}

// origin shows the rule and subject too, which an acceptance must name.
func (t *terminal) origin(place, rule, subject string) {
	name := "[" + rule + ": " + subject + "]"
	if both := join("  ", place, name); place == "" || 4+len(both) <= t.width {
		t.line(4, faint, both)
	} else {
		t.line(4, faint, place)
		t.line(4, faint, name)
	}
}

func (t *terminal) conclusion(r *report.Report, changes digest.Digest) {
	t.gap()
	t.paragraph(0, plain, "", versionReasons(r, changes))
	if word, why := verdict(r); r.HasProblem() {
		t.paragraph(0, red, "", word+": "+why)
	} else if word == compiledOnly {
		t.paragraph(0, yellow, "", word+": "+why)
	} else if word != "" {
		t.paragraph(0, green, "", word+": "+why)
	}
	t.paragraph(0, bold, "", nextVersion(r))
}
