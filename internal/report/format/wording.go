package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

const (
	compiledOnly = "Compiled only"
	noRuns       = "Nothing could be tested."
	dataTitle    = "Different results on the same fixtures"
)

// verdict says in a word whether the package passed, and why. It is empty
// when the command judged only the changes.
func verdict(r *report.Report) (word, why string) {
	severities, verdicts := map[report.Severity]int{}, map[report.Verdict]int{}
	for _, finding := range r.Findings {
		severities[finding.Severity]++
	}
	unexplained := 0
	for _, run := range r.Runs {
		verdicts[run.Verdict]++
		if run.Verdict == report.CannotJudge && len(run.Failures) > 0 {
			unexplained++
		}
	}
	var facts tally
	facts.count(severities[report.SeverityError], "error", "")
	switch runs := digest.Count(len(r.Runs), "run"); {
	case verdicts[report.Broken] > 0:
		facts = append(facts, fmt.Sprintf("%d of %s broken", verdicts[report.Broken], runs))
	case verdicts[report.Passed] > 0:
		facts = append(facts, fmt.Sprintf("%d of %s passed", verdicts[report.Passed], runs))
		facts.count(unexplained, "run", " failed in a way that could not be judged")
	case r.Runs != nil:
		facts = append(facts, "no run passed")
	}
	facts.count(severities[report.SeverityWarning], "warning", "")
	switch {
	case r.HasProblem():
		return "Failed", facts.String()
	case r.Runs != nil && !slices.ContainsFunc(r.Runs, passedBuild):
		return compiledOnly, facts.String() + ", and no build passed"
	case r.Runs != nil || r.Findings != nil && r.Changes == nil:
		return "Passed", cmp.Or(facts.String(), "no errors or warnings")
	default:
		return "", ""
	}
}

func passedBuild(run report.Run) bool {
	return run.Verdict == report.Passed && run.ModelsBuilt+run.TestsPassed+run.SeedsLoaded > 0
}

// failsCommand reports whether run is a reason for exit code 1.
func failsCommand(r *report.Report, run report.Run) bool {
	anyPassed := slices.ContainsFunc(r.Runs, func(run report.Run) bool { return run.Verdict == report.Passed })
	return run.Verdict == report.Broken || !anyPassed
}

// A tally is a list of counts that leaves out the zeros.
type tally []string

func (t *tally) count(n int, noun, rest string) {
	if n > 0 {
		*t = append(*t, digest.Count(n, noun)+rest)
	}
}

func (t tally) String() string { return strings.Join(t, ", ") }

// nextVersion is empty when the command decided no bump.
func nextVersion(r *report.Report) string {
	switch {
	case r.Bump == "" && r.NextVersion == "":
		return ""
	case r.FirstRelease:
		return "Next version: " + r.NextVersion + " (first release)"
	case r.Bump == report.NoBump && r.NextVersion == r.BaseVersion:
		return join(" after ", "No release needed", r.BaseVersion)
	case r.NextVersion == "":
		return "Next release: " + string(r.Bump)
	case r.BaseVersion == "":
		return "Next version: " + r.NextVersion
	default:
		return fmt.Sprintf("Next version: %s (%s, from %s)", r.NextVersion, r.Bump, r.BaseVersion)
	}
}

// versionReasons are the sentences behind the next version.
func versionReasons(r *report.Report, changes digest.Digest) string {
	var sentences []string
	if r.Changes != nil && !r.FirstRelease {
		sentences = append(sentences, digest.Sentence(changes.Tally()))
	}
	if r.BumpReason != "" {
		sentences = append(sentences, digest.Sentence(r.BumpReason))
	}
	return join(" ", append(sentences, undecidedRemark(r))...)
}

func undecidedRemark(r *report.Report) string {
	if len(r.Unknown) == 0 || r.Level == report.Breaking {
		return ""
	}
	return digest.Count(len(r.Unknown), "undecided change") + " could need a larger version."
}

// compared names the package and what was looked at.
func compared(r *report.Report) string {
	switch {
	case r.Base != "" && r.Head != "":
		return fmt.Sprintf("%s (%s against %s)", r.Package, r.Head, r.Base)
	case r.Head != "":
		return r.Package + " (" + r.Head + ")"
	default:
		return r.Package
	}
}

func runCounts(run report.Run) string {
	var counts tally
	counts.count(run.SeedsLoaded, "seed", " loaded")
	counts.count(run.SeedsFailed, "seed", " failed")
	counts.count(run.ModelsCompiled, "model", " compiled")
	built := " built"
	if run.ModelsEmpty > 0 {
		built += fmt.Sprintf(" (%d empty)", run.ModelsEmpty)
	}
	counts.count(run.ModelsBuilt, "model", built)
	counts.count(run.ModelsFailed, "model", " failed")
	counts.count(run.ModelsSkipped, "model", " skipped")
	counts.count(run.TestsPassed, "test", " passed")
	counts.count(run.TestsWarned, "test", " warned")
	counts.count(run.TestsFailed, "test", " failed")
	return counts.String()
}

// runRemarks are what a reader must know before trusting a run's verdict.
func runRemarks(run report.Run) []string {
	const mostNames = 10
	var remarks []string
	if names := run.EmptyModels; len(names) > 0 {
		remark := "Empty: `" + strings.Join(names[:min(len(names), mostNames)], "`, `") + "`"
		if len(names) > mostNames {
			remark += fmt.Sprintf(" and %d more", len(names)-mostNames)
		}
		remarks = append(remarks, remark)
	}
	for _, shim := range run.Shims {
		remarks = append(remarks, "Shim: "+shim)
	}
	return remarks
}

// location is file:line, the form that terminals and editors open.
func location(place report.Place) string {
	if place.File == "" || place.Line < 1 {
		return place.File
	}
	return fmt.Sprintf("%s:%d", place.File, place.Line)
}

func changeLocation(change report.Change) string {
	if change.InBase && change.File != "" {
		return location(change.Place) + " (baseline)"
	}
	return location(change.Place)
}

// join puts separator between the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(nonEmpty(parts), separator)
}

func nonEmpty(parts []string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

func gravestFirst(findings []report.Finding) []report.Finding {
	order := []report.Severity{report.SeverityError, report.SeverityWarning, report.SeverityNote}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b report.Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
}

// excerpt is the start of a long message from dbt or the database.
func excerpt(message string) []string {
	const mostLines, longestLine = 12, 400
	var lines []string
	for line := range strings.Lines(message) {
		if line = strings.TrimRight(line, " \t\r\n"); line == "" {
			continue
		}
		if len(lines) == mostLines {
			return append(lines, "... (`--format json` has the rest)")
		}
		if short := fmt.Sprintf("%.*s", longestLine, line); short != line {
			line = short + "..."
		}
		lines = append(lines, line)
	}
	return lines
}
