package notes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/markdown"
)

// A PullRequest is one that was merged for the release. Its text is the author's, unchecked.
type PullRequest struct {
	Number        int
	Title, Author string
}

// Entry returns the notes for a changelog, which needs no instructions for installing. Remark may be empty.
func Entry(in Input, remark string) string {
	var doc markdown.Document
	doc.Add(markdown.Message(remark))
	describe(&doc, in)
	return doc.String()
}

// Release returns the notes of a GitHub release in at most limit bytes. Breaking changes come
// first, so they are cut last, and the instructions for installing always stay.
func Release(in Input, remark string, merged []PullRequest, limit int) string {
	var doc, end markdown.Document
	doc.Add(markdown.Message(remark))
	describe(&doc, in)
	doc.Section("Contributors", markdown.Message(strings.Join(contributors(in.Commits), ", ")))
	items := make([]string, len(merged))
	for i, pull := range merged {
		items[i] = fmt.Sprintf("%s (#%d)", markdown.Message(pull.Title), pull.Number)
		if pull.Author != "" {
			items[i] += " by " + markdown.Code(pull.Author)
		}
	}
	doc.Section("Pull requests", markdown.List(items))
	end.Section("Installing", installing(in)...)
	return Fit(doc.String(), limit-len(end.String())-1) + "\n" + end.String()
}

// Fit cuts Markdown after a whole line, outside any code block, to at most limit bytes.
func Fit(text string, limit int) string {
	const notice = "\n**The rest did not fit.** `dbtship notes` prints every change.\n"
	if len(text) <= limit {
		return text
	}
	end, size, inCode := 0, 0, false
	for line := range strings.Lines(text) {
		if size += len(line); size > limit-len(notice) {
			break
		}
		if inCode = inCode != strings.HasPrefix(line, "```"); !inCode {
			end = size
		}
	}
	return text[:end] + notice
}

// contributors names the people who wrote the commits, in the order of their first.
func contributors(commits []history.Commit) []string {
	var names []string
	for _, commit := range slices.Backward(commits) {
		if !commit.Merge {
			names = append(names, commit.Author)
		}
		for line := range strings.Lines(commit.Body) {
			if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, "Co-authored-by") {
				name, _, _ := strings.Cut(value, "<")
				names = append(names, strings.TrimSpace(name))
			}
		}
	}
	return slices.DeleteFunc(distinct(names), func(name string) bool { return name == "" || strings.HasSuffix(name, "[bot]") })
}
