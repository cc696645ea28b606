package actions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
)

// The runner drops what exceeds these, without a word.
const (
	maxPerSeverity  = 10
	maxMessageBytes = 4096
)

// A severity is the name of an annotating command.
type severity string

const (
	asError   severity = "error"
	asWarning severity = "warning"
	asNotice  severity = "notice"
)

type annotation struct {
	severity       severity
	title, message string
	place          report.Place
}

// Error annotates the step with the reason why it could not finish.
func (r *Runner) Error(message string) error {
	return r.annotate(annotation{severity: asError, title: "dbtship", message: message})
}

// Warn annotates the step with something that went wrong and does not fail it.
func (r *Runner) Warn(message string) error {
	return r.annotate(annotation{severity: asWarning, title: "dbtship", message: message})
}

// Annotate shows a report's failures, findings, breaking changes and unknowns at
// their lines. Errors are exactly what fails the command. When there are more
// than the runner shows, the most important are kept and the rest counted.
func (r *Runner) Annotate(rep *report.Report) error {
	own, earlier := rep.Apart()
	all := slices.Concat(ofRuns(rep.Runs), ofChanges(own.Changes), ofUnknowns(own.Unknown), ofFindings(rep.Findings),
		ofChanges(earlier.Changes), ofUnknowns(earlier.Unknown))
	for _, wanted := range []severity{asError, asWarning, asNotice} {
		for _, a := range pick(all, wanted) {
			if err := r.annotate(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Runner) annotate(a annotation) error {
	head := fmt.Sprintf("%s title=%s", a.severity, escapeProperty(a.title))
	if a.place.File != "" {
		head += ",file=" + escapeProperty(a.place.File)
		if a.place.Line > 0 {
			head += fmt.Sprintf(",line=%d", a.place.Line)
		}
	}
	return r.command(head, cut(a.message, maxMessageBytes))
}

// pick returns the annotations of one severity that fit. A fault that several runs met counts once.
func pick(all []annotation, wanted severity) []annotation {
	var picked []annotation
	seen := map[annotation]bool{}
	for _, a := range all {
		if a.severity == wanted && !seen[a] {
			seen[a] = true
			picked = append(picked, a)
		}
	}
	if len(picked) <= maxPerSeverity {
		return picked
	}
	const shown = maxPerSeverity - 1
	rest := fmt.Sprintf("%d more are in the job's summary.", len(picked)-shown)
	return append(picked[:shown], annotation{severity: wanted, title: "dbtship", message: rest})
}

// ofRuns gives mere notices for a run that proves no fault, so that it cannot
// crowd out breaking changes.
func ofRuns(runs []report.Run) []annotation {
	if runs != nil && len(runs) == 0 {
		return []annotation{{severity: asError, title: "dbtship", message: "Nothing could be tested."}}
	}
	nothingPassed := !slices.ContainsFunc(runs, func(run report.Run) bool { return run.Verdict == report.Passed })
	var faults, verdicts, details []annotation
	for _, run := range runs {
		if run.Verdict == report.Passed {
			continue
		}
		if run.Verdict == report.Broken && len(run.Failures) > 0 {
			faults = append(faults, ofFailures(run, asError)...)
			continue
		}
		verdict := annotation{severity: asNotice, title: fmt.Sprintf("%s: %s", run.Name, run.Verdict), message: run.Summary}
		if run.Verdict == report.Broken || nothingPassed {
			verdict.severity = asError
		}
		verdicts = append(verdicts, verdict)
		details = append(details, ofFailures(run, asNotice)...)
	}
	return slices.Concat(faults, verdicts, details)
}

func ofFailures(run report.Run, s severity) []annotation {
	var out []annotation
	for _, f := range run.Failures {
		out = append(out, annotation{s, cmp.Or(f.Node, "The package") + " fails in a consumer", f.Message, f.Place})
	}
	return out
}

// ofChanges lists causes before the changes that only follow from them.
func ofChanges(changes []report.Change) []annotation {
	var causes, effects []annotation
	for _, change := range changes {
		if change.Level != report.Breaking {
			continue
		}
		a := annotation{asWarning, "Breaking change: " + change.Rule, strings.TrimSpace(change.Message + "\n" + change.Upgrade), change.Place}
		if change.InBase {
			// The baseline's line would mark unrelated code in the head.
			a.place = report.Place{}
		}
		if change.Accepted != "" {
			a.severity = asNotice
			a.message += "\nAccepted: " + change.Accepted
		}
		if change.Cause == "" {
			causes = append(causes, a)
		} else {
			effects = append(effects, a)
		}
	}
	return append(causes, effects...)
}

func ofUnknowns(unknowns []report.Unknown) []annotation {
	var out []annotation
	for _, u := range unknowns {
		out = append(out, annotation{asWarning, "Undecided: " + u.Subject, u.Reason, u.Place})
	}
	return out
}

func ofFindings(findings []report.Finding) []annotation {
	severities := map[report.Severity]severity{
		report.SeverityError: asError, report.SeverityWarning: asWarning, report.SeverityNote: asNotice,
	}
	var out []annotation
	for _, f := range findings {
		out = append(out, annotation{severities[f.Severity], f.Rule, f.Message, f.Place})
	}
	return out
}
