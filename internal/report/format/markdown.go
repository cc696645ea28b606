package format

import (
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// GitHub drops a job summary above 1 MiB, so lists and the notes are limited.
const mostItems, longestNotes = 100, 400 << 10

func renderMarkdown(r *report.Report) string {
	var doc markdown.Document
	changes := digest.Of(r.Changes)
	word, why := verdict(r)
	doc.Add("## " + markdown.Message(headline(r, word)))
	var facts []string
	for _, fact := range [][2]string{{"Package", compared(r)}, {"Result", why}, {"Changes", versionReasons(r, changes)}} {
		if fact[1] != "" {
			facts = append(facts, "**"+fact[0]+":** "+markdown.Message(fact[1]))
		}
	}
	doc.Add(markdown.List(facts))

	if p := r.Publication; p != nil {
		doc.Section(publicationTitle(p), strings.Join(publicationItems(p), "\n"))
	}
	doc.Section("Releases", releaseTable(r.Releases))
	doc.Section("Problems", table(gravestFirst(r.Findings), findingRow, "Severity", "Where", "Problem", "Rule")...)
	doc.Section("Consumer test", runBlocks(r.Runs)...)
	doc.Section(dataTitle, table(r.DataChanges, dataRow, "Model", "Difference")...)
	doc.Section("Breaking changes", table(changes.Breaking, breakingRow, "What", "Old", "New", "Upgrade", "Where")...)
	if command := changes.RefreshCommand(); command != "" {
		doc.Section("Consumers must run", markdown.Fence("sh", markdown.Printable(command)))
	}
	doc.Section("Undecided", table(r.Unknown, unknownRow, "What", "Why", "Where")...)
	doc.Section("Accepted changes", table(changes.Accepted, acceptedRow, "What", "Reason")...)
	if !r.FirstRelease || r.Notes == "" {
		doc.Section("Features", list(changes.Features)...)
		doc.Section("New data tests, which may fail on a consumer's data", list(changes.DataTests)...)
		doc.Section("Fixes", list(changes.Fixes)...)
	}
	switch {
	case len(r.Notes) > longestNotes:
		doc.Add("The release notes are too long for a summary; `dbtship notes` prints them.")
	case r.Notes != "":
		doc.Add("<details>\n<summary>Draft release notes</summary>", strings.TrimRight(r.Notes, "\n"), "</details>")
	}
	return doc.String()
}

// firstOf renders the first items, and a sentence on the rest when there are any.
func firstOf[T, R any](items []T, render func(T) R) (rendered []R, rest string) {
	for _, item := range items[:min(len(items), mostItems)] {
		rendered = append(rendered, render(item))
	}
	if len(items) > mostItems {
		rest = fmt.Sprintf("And %d more, which `--format json` lists.", len(items)-mostItems)
	}
	return rendered, rest
}

func table[T any](items []T, row func(T) []string, header ...string) []string {
	rows, rest := firstOf(items, row)
	return []string{markdown.Table(header, rows), rest}
}

func list(entries []digest.Entry) []string {
	items, rest := firstOf(entries, func(entry digest.Entry) string { return markdown.Message(entry.Text()) })
	return []string{markdown.List(items), rest}
}

func findingRow(f report.Finding) []string {
	return []string{markdown.Cell(string(f.Severity)), markdown.CodeCell(location(f.Place)), markdown.Cell(f.Message), markdown.CodeCell(f.Rule)}
}

func breakingRow(e digest.Entry) []string {
	return []string{
		markdown.Cell(e.Text()), markdown.CodeCell(e.Before), markdown.CodeCell(e.After),
		markdown.Cell(strings.Join(e.Steps(), " ")), join("<br>", markdown.CodeCell(changeLocation(e.Change)), markdown.CodeCell(e.Rule+": "+e.Subject)),
	}
}

func unknownRow(u report.Unknown) []string {
	return []string{markdown.CodeCell(u.Subject), markdown.Cell(u.Reason), markdown.CodeCell(location(u.Place))}
}

func acceptedRow(e digest.Entry) []string {
	return []string{markdown.Cell(e.Text()), markdown.Cell(e.Accepted)}
}

func dataRow(change report.DataChange) []string {
	sentences := digest.Data(change)
	for i, sentence := range sentences {
		sentences[i] = markdown.Cell(sentence)
	}
	return []string{markdown.CodeCell(change.Model), join("<br>", sentences...)}
}

func runRow(run report.Run) []string {
	details := []string{markdown.Cell(run.Summary), markdown.Cell(runCounts(run))}
	for _, remark := range runRemarks(run) {
		details = append(details, markdown.Cell(remark))
	}
	return []string{markdown.Cell(run.Name), "**" + markdown.Cell(string(run.Verdict)) + "**", join("<br>", details...)}
}

type runFailure struct {
	run string
	report.Failure
}

func failuresOf(runs []report.Run) []runFailure {
	var failures []runFailure
	for _, run := range runs {
		for _, failure := range run.Failures {
			failures = append(failures, runFailure{run.Name, failure})
		}
	}
	return failures
}

func failureBlock(f runFailure) string {
	title := join(", ", "In the run "+markdown.Code(f.run), markdown.Code(f.Node), markdown.Code(location(f.Place)))
	return title + ":\n\n" + markdown.Fence("text", strings.Join(excerpt(f.Message), "\n"))
}

func runBlocks(runs []report.Run) []string {
	blocks, rest := firstOf(failuresOf(runs), failureBlock)
	return append(append(table(runs, runRow, "Run", "Verdict", "Result"), blocks...), rest)
}
