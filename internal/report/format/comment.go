package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// Comment renders r for a pull request, in at most limit bytes of Markdown.
// Breaking changes are the last to be cut. remarks are Markdown, and follow the opening lines.
func Comment(r *report.Report, limit int, remarks ...string) string {
	own, earlier := r.Apart()
	changes, before := digest.Of(own.Changes), digest.Of(earlier.Changes)
	var opening markdown.Document
	opening.Add(commentOpening(r, changes, before)...)
	opening.Add(remarks...)

	var sections []markdown.Section
	add := func(title string, items ...string) {
		sections = append(sections, markdown.Section{Title: title, Items: nonEmpty(items)})
	}
	addTable := func(title string, rows [][]string, header ...string) {
		if lines := strings.Split(markdown.Table(header, rows), "\n"); len(rows) > 0 {
			sections = append(sections, markdown.Section{Title: title, Head: lines[0] + "\n" + lines[1], Items: lines[2:]})
		}
	}
	fold := func(title string, items ...string) {
		sections = append(sections, markdown.Section{Title: title, Folded: true, Items: nonEmpty(items)})
	}

	if p := r.Publication; p != nil {
		add(publicationTitle(p), publicationItems(p)...)
	}
	add("What breaks, and how to upgrade", each(changes.Breaking, breakingItem)...)
	if command := changes.RefreshCommand(); command != "" {
		add("", "Consumers must then run:\n\n"+markdown.Fence("sh", markdown.Printable(command)))
	}
	add("Undecided, and could be breaking", each(own.Unknown, unknownItem)...)
	add("Accepted changes", each(changes.Accepted, acceptedItem)...)
	add("Problems", each(gravestFirst(r.Findings), findingItem)...)
	addTable("Consumer test", each(r.Runs, briefRunRow), "Run", "Verdict", "Result")
	add("", each(failuresOf(r.Runs), func(f runFailure) string { return failureBlock(f) + "\n" })...)
	addTable(dataTitle, each(r.DataChanges, dataRow), "Model", "Difference")
	others := briefItems(changes)
	if r.Pull != nil {
		add("Affected models", graph(r.Pull.Models))
		others = append(others, labelled("Unreleased work", digest.Of(r.Pull.Revisions).Fixes)...)
	}
	const mostUnfolded = 10
	if title := "Compatible changes"; len(others) > mostUnfolded {
		fold(fmt.Sprintf("%s (%d)", title, len(others)), others...)
	} else {
		add(title, others...)
	}
	fold("Merged earlier, not yet released ("+earlierTally(before, earlier)+")", slices.Concat(
		labelled("Breaking", before.Breaking), each(earlier.Unknown, unknownItem), labelled("Accepted", before.Accepted), briefItems(before))...)
	fold("Draft release notes", strings.TrimRight(r.Notes, "\n"))

	return opening.String() + "\n" + markdown.Fit(limit-len(opening.String())-1, "`dbtship check` prints everything.", sections...)
}

// Outcome is Comment without the changes and the notes, for a reader who has those already.
func Outcome(r *report.Report, limit int) string {
	brief := *r
	brief.Changes, brief.Unknown, brief.Pull, brief.Notes, brief.BumpReason = nil, nil, nil, "", ""
	if r.Publication != nil && !r.HasProblem() {
		brief.Runs, brief.DataChanges, brief.Findings = nil, nil, nil
	}
	return Comment(&brief, limit)
}

func commentOpening(r *report.Report, own, earlier digest.Digest) []string {
	word, why := verdict(r)
	if word == "" {
		word = "Not tested"
	}
	var facts []string
	fact := func(name string, sentences ...string) {
		if text := join(" ", each(sentences, digest.Sentence)...); text != "" {
			facts = append(facts, "**"+name+":** "+sentence(text))
		}
	}
	fact("Result", why)
	if r.Pull == nil {
		fact("Changes", versionReasons(r, own))
	} else {
		needs := "By itself it needs no release"
		if r.Pull.Bump != report.NoBump {
			needs = fmt.Sprintf("By itself it needs a %s release", r.Pull.Bump)
		}
		if r.Pull.Bump == r.Bump {
			needs = ""
		}
		fact("This pull request", own.Tally(), needs)
		if earlier.Size() > 0 {
			fact("Merged earlier, not yet released", earlier.Tally())
		}
		fact("Why this version", r.BumpReason, undecidedRemark(r))
	}
	return []string{"## " + sentence(headline(r, word)), markdown.List(facts)}
}

func earlierTally(changes digest.Digest, part report.Part) string {
	var counts tally
	if changes.Size() > 0 {
		counts = append(counts, changes.Tally())
	}
	counts.count(len(part.Unknown), "undecided change", "")
	return counts.String()
}

// sentence keeps one very long text from taking the room of all others.
func sentence(text string) string { return markdown.Message(markdown.Clip(text, 1000)) }

func code(text string) string { return markdown.Code(markdown.Clip(text, 200)) }

// item is a list's entry. One of several lines gets space around it.
func item(lines ...string) string {
	if len(lines) == 1 {
		return "- " + lines[0]
	}
	return "- " + join("<br>", lines...) + "\n"
}

// origin shows the rule and subject too, which an acceptance must name.
func origin(place, rule, subject string) string {
	return join(" · ", code(place), code(join(": ", rule, subject)))
}

func breakingItem(e digest.Entry) string {
	lines := []string{sentence(e.Text())}
	if e.Before != "" && e.After != "" && (!strings.Contains(e.Message, e.Before) || !strings.Contains(e.Message, e.After)) {
		lines[0] += " It was " + code(e.Before) + " and is now " + code(e.After) + "."
	}
	if steps := e.Steps(); len(steps) > 0 {
		lines = append(lines, "**Upgrade:** "+sentence(strings.Join(steps, " ")))
	}
	return item(append(lines, origin(changeLocation(e.Change), e.Rule, e.Subject))...)
}

// briefRunRow leaves out the counts of a run that passed, which its summary gives in words.
func briefRunRow(run report.Run) []string {
	if run.Verdict == report.Passed {
		run = report.Run{Name: run.Name, Verdict: run.Verdict, Summary: run.Summary, Shims: run.Shims, EmptyModels: run.EmptyModels, TestsWarned: run.TestsWarned}
	}
	return runRow(run)
}

func unknownItem(u report.Unknown) string {
	return item(sentence(digest.Sentence(u.Reason)), origin(location(u.Place), u.Rule, u.Subject))
}

func findingItem(f report.Finding) string {
	return item("**"+sentence(string(f.Severity))+":** "+sentence(f.Message), origin(location(f.Place), f.Rule, ""))
}

func acceptedItem(e digest.Entry) string {
	return item(sentence(e.Text()), "**Reason:** "+sentence(digest.Sentence(e.Accepted)))
}

func briefItems(changes digest.Digest) []string {
	return slices.Concat(labelled("Feature", changes.Features), labelled("May fail on a consumer's data", changes.DataTests), labelled("Fix", changes.Fixes))
}

func labelled(label string, entries []digest.Entry) []string {
	return each(entries, func(e digest.Entry) string { return item("**" + label + ":** " + sentence(e.Text())) })
}

func each[T, R any](items []T, render func(T) R) []R {
	rendered := make([]R, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}
