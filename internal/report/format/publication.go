package format

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// headline is the outcome of publishing, or else the verdict and the next version.
func headline(r *report.Report, verdict string) string {
	if p := r.Publication; p != nil && p.Summary != "" {
		return p.Summary
	}
	return cmp.Or(join(". ", verdict, nextVersion(r)), "dbtship")
}

func publicationTitle(p *report.Publication) string {
	if p.DryRun {
		return "Plan (dry run: nothing was written)"
	}
	return "Publishing"
}

// links returns the titles and addresses of what was made, except those that a step already gives.
func links(p *report.Publication) [][2]string {
	all := [][2]string{{"Release", p.ReleaseURL}, {"Release pull request", p.PullRequestURL}, {"Hub pull request", p.HubPullRequestURL}}
	return slices.DeleteFunc(all, func(link [2]string) bool {
		return link[1] == "" || slices.ContainsFunc(p.Steps, func(step report.Step) bool { return step.URL == link[1] })
	})
}

func (t *terminal) publication(p *report.Publication) {
	if p == nil {
		return
	}
	if len(p.Steps) > 0 {
		t.heading(bold, publicationTitle(p))
	}
	for _, step := range p.Steps {
		t.paragraph(2, plain, string(step.Status)+": ", step.Message)
		for line := range strings.Lines(step.Diff) {
			t.line(4, faint, line)
		}
		if step.URL != "" {
			t.line(4, plain, step.URL)
		}
	}
	t.gap()
	for _, link := range links(p) {
		t.line(0, plain, link[0]+": "+link[1])
	}
	t.paragraph(0, bold, "", p.Summary)
}

func publicationItems(p *report.Publication) []string {
	var items []string
	for _, step := range p.Steps {
		text := join(" ", "**"+markdown.Message(string(step.Status))+":**", markdown.Message(digest.Sentence(step.Message)), markdown.Link("Open", step.URL))
		if step.Diff != "" {
			text += "\n  " + strings.ReplaceAll(markdown.Fence("diff", step.Diff), "\n", "\n  ")
		}
		items = append(items, item(text))
	}
	for _, link := range links(p) {
		items = append(items, item(markdown.Link(link[0], link[1])))
	}
	return items
}

func publicationCases(p *report.Publication) []junitCase {
	cases := []junitCase{{Name: "outcome", Output: p.Summary}}
	for _, step := range p.Steps {
		test := junitCase{Name: step.Message, Output: join("\n", step.Diff, step.URL)}
		if step.Status != report.Done {
			test.Skipped = &junitOutcome{Message: string(step.Status)}
		}
		cases = append(cases, test)
	}
	return cases
}
