package format

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Seconds string        `xml:"time,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// writeJUnit has a failed case exactly when the command exits with code 1.
func writeJUnit(w io.Writer, r *report.Report) error {
	suites := junitSuites{Name: join(" ", "dbtship", r.Package)}
	if r.Findings != nil {
		suites.add("findings", findingCases(r.Findings))
	}
	if r.Runs != nil {
		suites.add("consumer test", runCases(r))
	}
	if len(r.DataChanges) > 0 {
		suites.add("different results", dataCases(r.DataChanges))
	}
	if next := nextVersion(r); next != "" {
		output := join(" ", digest.Sentence(next), versionReasons(r, digest.Of(r.Changes)))
		suites.add("version", []junitCase{{Name: "next version", Output: output}})
	}
	if r.Publication != nil {
		suites.add("publishing", publicationCases(r.Publication))
	}
	document, err := xml.MarshalIndent(suites, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

func (s *junitSuites) add(name string, cases []junitCase) {
	suite := junitSuite{Name: name, Cases: cases}
	for i := range cases {
		cases[i].Class = name
		s.count(cases[i])
		suite.count(cases[i])
	}
	s.Suites = append(s.Suites, suite)
}

func (c *junitCounts) count(test junitCase) {
	c.Tests++
	if test.Failure != nil {
		c.Failures++
	}
	if test.Skipped != nil {
		c.Skipped++
	}
}

func findingCases(findings []report.Finding) []junitCase {
	if len(findings) == 0 {
		return []junitCase{{Name: "no findings"}}
	}
	var cases []junitCase
	for _, finding := range gravestFirst(findings) {
		test := junitCase{Name: join(" at ", finding.Rule, location(finding.Place)), File: finding.File, Line: finding.Line}
		if finding.Severity == report.SeverityError {
			test.Failure = &junitOutcome{Message: finding.Message}
		} else {
			test.Output = string(finding.Severity) + ": " + finding.Message
		}
		cases = append(cases, test)
	}
	return cases
}

func dataCases(changes []report.DataChange) []junitCase {
	var cases []junitCase
	for _, change := range changes {
		cases = append(cases, junitCase{Name: change.Model, File: change.File, Line: change.Line, Output: join("\n", digest.Data(change)...)})
	}
	return cases
}

func runCases(r *report.Report) []junitCase {
	if len(r.Runs) == 0 {
		return []junitCase{{Name: "no runs", Failure: &junitOutcome{Message: noRuns}}}
	}
	var cases []junitCase
	for _, run := range r.Runs {
		test := junitCase{
			Name:    run.Name,
			Seconds: fmt.Sprintf("%.3f", run.Seconds),
			Output:  join("\n", append([]string{runCounts(run)}, runRemarks(run)...)...),
		}
		var failures []string
		for _, failure := range run.Failures {
			failures = append(failures, join(": ", location(failure.Place), failure.Node, failure.Message))
		}
		outcome := &junitOutcome{Message: join(": ", string(run.Verdict), run.Summary), Details: join("\n", failures...)}
		if failsCommand(r, run) {
			test.Failure = outcome
		} else if run.Verdict != report.Passed {
			test.Skipped = outcome
		}
		cases = append(cases, test)
	}
	return cases
}
