package format_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
	"github.com/dbtship/dbtship/internal/report/format/reporttest"
)

const commentLimit = 65536

func pullSample() *report.Report {
	r := samples()["check"]
	for i, change := range r.Changes {
		r.Changes[i].Earlier = strings.HasPrefix(change.Model, "stg_table") || change.Rule == "var-default-changed"
	}
	r.Pull = &report.Pull{Bump: report.Major, Models: []report.AffectedModel{
		{Name: "stg_orders", Level: report.Breaking},
		{Name: "fct_orders", Level: report.Breaking, Reads: []string{"stg_orders"}},
		{Name: "daily_sales", Level: report.Breaking, Reads: []string{"fct_orders"}},
		{Name: "fct_refunds", Level: report.Feature, Reads: []string{"stg_orders"}},
		{Name: "dim_customers", Level: report.Fix},
		{Name: "shop__customer_value.v2", Level: report.None, Reads: []string{"dim_customers", "fct_orders"}},
	}}
	return r
}

func publication(text string) *report.Publication {
	return &report.Publication{
		Summary: "Released `v2.0.0`. " + text, Released: true, Tag: "v2.0.0", ReleaseURL: "https://git.example/acme/shop/releases/tag/v2.0.0",
		Steps: []report.Step{
			{Status: report.Done, Message: "Tag `v2.0.0`. " + text},
			{Status: report.Manual, Message: "Add the repository to `hub.json`.", Diff: "+    \"acme\": [" + text + "\n+        \"shop\"\n", URL: "https://git.example/edit/" + text},
		},
	}
}

func TestCommentGolden(t *testing.T) {
	golden.Check(t, "testdata/comment.md", format.Comment(pullSample(), commentLimit))
	r := samples()["passed"]
	r.Publication = publication("")
	var all strings.Builder
	for _, name := range format.Names {
		all.WriteString("==== " + name + "\n" + write(t, name, &report.Report{Package: "shop", Publication: r.Publication}, format.Options{}))
	}
	golden.Check(t, "testdata/publication.txt", all.String()+"==== reply\n"+format.Outcome(r, commentLimit))
}

func TestThePackageCannotShapeTheComment(t *testing.T) {
	tags := func(text string) []string {
		r := reporttest.Hostile(text)
		r.Publication, r.Pull = publication(text), &report.Pull{Bump: report.Patch, Revisions: r.Changes}
		for _, change := range r.Changes {
			change.Earlier = true
			r.Changes = append(r.Changes, change)
		}
		var page strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(format.Comment(r, commentLimit)), &page); err != nil {
			t.Fatal(err)
		}
		prose := regexp.MustCompile(`(?s)<code.*?</code>| href="https://git.example/[^"]*"`).ReplaceAllString(page.String(), "")
		return regexp.MustCompile(`<[^>]*>|@team`).FindAllString(prose, -1)
	}
	if got, want := tags(reporttest.Markup), tags("harmless"); !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestANameCannotShapeTheGraph(t *testing.T) {
	node := regexp.MustCompile(`(?m)^  n0\["([A-Za-z0-9][A-Za-z0-9_]*|([A-Za-z0-9]|#[0-9]+;)*)<br>\(fix\)"\]:::fix\n  n1`)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.String(), rapid.Just(reporttest.Markup), rapid.StringMatching("[a_\"`<>;#%\\]\n]+")).Draw(t, "name")
		models := []report.AffectedModel{{Name: name, Level: report.Fix}, {Name: name + "2", Level: report.None, Reads: []string{name}}}
		if text := format.Comment(&report.Report{Pull: &report.Pull{Models: models}}, commentLimit); !node.MatchString(text) {
			t.Fatal(text)
		}
	})
}

func TestALongCommentIsCutWithBreakingChangesFirst(t *testing.T) {
	r := pullSample()
	r.Findings = slices.Repeat(r.Findings, 2000)
	r.Runs[1].Failures = slices.Repeat(r.Runs[1].Failures, 2000)
	r.Notes = strings.Repeat("- a\n", 1<<16)
	r.Changes[0].Message += strings.Repeat("<", 1<<17)
	add := func(level report.Level, count int) {
		for i := range count {
			r.Changes = append(r.Changes, report.Change{Level: level, Rule: "macro", Message: fmt.Sprintf("Macro `%s_%d` changed.", level, i)})
		}
	}
	add(report.Feature, 5000)
	add(report.Breaking, 500)
	text := format.Comment(r, commentLimit)
	for _, want := range []string{"`breaking_499`", "### Problems", "Binder Error", "```mermaid", "Left out for length"} {
		if !strings.Contains(text, want) {
			t.Errorf("%s was cut", want)
		}
	}
	add(report.Breaking, 5000)
	for _, limit := range []int{4000, 10_000, commentLimit} {
		text := format.Comment(r, limit)
		if len(text) > limit || strings.Count(text, "```")%2 != 0 || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
			t.Errorf("for the limit %d, the comment has %d bytes or leaves markup open", limit, len(text))
		}
	}
}
