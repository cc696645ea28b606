// Package notes drafts a release's notes. They are written for a consumer, so
// they open with what an upgrade asks of one.
package notes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// Input is all that the notes are made from.
type Input struct {
	// Report gives the package, its changes and the next version.
	Report *report.Report
	// Commits are those since the baseline, newest first.
	Commits []history.Commit
	Remote  history.Remote
	// TagPrefix stands before the version in a tag, as "v" does.
	TagPrefix string
	// Subdirectory is the package's folder in the repository; "" or "." at the root.
	Subdirectory string
}

// Draft returns the notes as Markdown. They have no title and only third-level
// headings, so that they fit under a version's heading in a changelog.
func Draft(in Input) string {
	var doc markdown.Document
	describe(&doc, in)
	doc.Section("Installing", installing(in)...)
	return doc.String()
}

func describe(doc *markdown.Document, in Input) {
	if in.Report.FirstRelease {
		describeOffer(doc, in.Report)
	} else {
		describeUpgrade(doc, in.Report, sortCommits(in.Commits))
	}
}

func describeUpgrade(doc *markdown.Document, r *report.Report, commits commitLines) {
	changes := digest.Of(r.Changes)
	// What only a commit or a label calls breaking is as unexamined as what is undecided.
	markedBreaking := len(changes.Breaking) == 0 && (r.Level == report.Breaking || len(commits.breaking) > 0)
	doc.Add(refreshHeadline(changes, markedBreaking || len(r.Unknown) > 0) + " " + countHeadline(changes, len(r.Unknown), markedBreaking))
	doc.Add(differentResults(r.DataChanges))
	doc.Section("Breaking changes", breakingTable(changes.Breaking), markdown.List(commits.breaking))
	doc.Section("Upgrading", upgrading(changes)...)
	doc.Section("Accepted changes", introduced("The maintainers accepted these without a larger version.", accepted(changes.Accepted))...)
	doc.Section("Undecided", introduced("These changed in a way that could affect your project. Check them if you use them.", undecided(r.Unknown))...)
	doc.Section("Features", markdown.List(append(lines(changes.Features), commits.features...)))
	doc.Section("New data tests", introduced("These run in your project and may fail on your data.", lines(changes.DataTests))...)
	doc.Section("Fixes", markdown.List(append(lines(changes.Fixes), commits.fixes...)))
	doc.Section("Other changes", markdown.List(commits.others))
}

func refreshHeadline(changes digest.Digest, unsure bool) string {
	switch {
	case len(changes.Refresh) > 0:
		return fmt.Sprintf("**`--full-refresh` is needed for %s.**", digest.Count(len(changes.Refresh), "model"))
	case unsure:
		return "**No `--full-refresh` is known to be needed.**"
	default:
		return "**No `--full-refresh` is needed.**"
	}
}

func countHeadline(changes digest.Digest, undecided int, markedBreaking bool) string {
	headline := changes.Tally()
	switch {
	case undecided > 0:
		headline += fmt.Sprintf("; %d undecided", undecided)
	case !markedBreaking && len(changes.Breaking)+len(changes.Accepted) == 0 && changes.Size() > 0:
		headline += ", none breaking"
	}
	if markedBreaking {
		return headline + ". **The maintainers mark this release as breaking.**"
	}
	return headline + "."
}

// differentResults names models only, since the fixtures' values mean nothing to a consumer.
func differentResults(changes []report.DataChange) string {
	const mostNames = 10
	if len(changes) == 0 {
		return ""
	}
	var names []string
	for _, change := range changes[:min(len(changes), mostNames)] {
		names = append(names, markdown.Code(change.Model))
	}
	if len(changes) > mostNames {
		names = append(names, digest.Count(len(changes)-mostNames, "more model"))
	}
	return "**Your results may change.** On the same test data, this release gives other rows or values in " + joinAnd(names) + "."
}

func breakingTable(entries []digest.Entry) string {
	rows := make([][]string, len(entries))
	for i, entry := range entries {
		rows[i] = []string{markdown.Cell(entry.Text()), markdown.CodeCell(entry.Before), markdown.CodeCell(entry.After)}
	}
	return markdown.Table([]string{"What", "Old", "New"}, rows)
}

func upgrading(changes digest.Digest) []string {
	var steps []string
	for _, entry := range slices.Concat(changes.Breaking, changes.Accepted, changes.Features, changes.Fixes) {
		for _, step := range entry.Steps() {
			steps = append(steps, markdown.Message(step))
		}
	}
	blocks := []string{markdown.List(distinct(steps))}
	if command := changes.RefreshCommand(); command != "" {
		blocks = append(blocks, "After `dbt deps`, run this once:", markdown.Fence("sh", markdown.Printable(command)))
	}
	return blocks
}

func accepted(entries []digest.Entry) []string {
	items := make([]string, len(entries))
	for i, entry := range entries {
		items[i] = markdown.Message(entry.Text()) + " Reason: " + markdown.Message(digest.Sentence(entry.Accepted))
	}
	return items
}

func undecided(unknown []report.Unknown) []string {
	items := make([]string, len(unknown))
	for i, u := range unknown {
		items[i] = markdown.Message(digest.Sentence(u.Reason))
	}
	return items
}

// named renders a name and what there is to say about it.
func named(name, about string) string {
	if about = markdown.Message(about); about == "" {
		return markdown.Code(name)
	}
	return markdown.Code(name) + ": " + about
}

func lines(entries []digest.Entry) []string {
	items := make([]string, len(entries))
	for i, entry := range entries {
		items[i] = markdown.Message(entry.Text())
	}
	return items
}

// introduced returns a sentence and its list, or nothing for an empty list.
func introduced(sentence string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{sentence, markdown.List(items)}
}

func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// joinAnd lists items as a sentence would.
func joinAnd(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
