package notes

import (
	"cmp"
	"strings"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// A description is cut to its first sentence, and to this many characters.
const longestDescription = 160

// An offer is one section of a first release's notes.
type offer struct {
	rule, title string
	// noun is set for the kinds that the opening sentence counts.
	noun string
	item func(report.Change) string
}

func offers() []offer {
	return []offer{
		{"model-added", "Models", "model", described},
		{"seed-added", "Seeds", "seed", described},
		{"snapshot-added", "Snapshots", "snapshot", described},
		{"macro-added", "Macros", "macro", described},
		{"generic-test-added", "Generic tests", "generic test", described},
		{"metric-added", "Metrics", "metric", described},
		{"source-table-added", "Source tables", "", described},
		{"var-added", "Vars", "", valued(", by default ")},
		{"dependency-added", "Dependencies", "", valued(" ")},
	}
}

func describeOffer(doc *markdown.Document, r *report.Report) {
	byRule := map[string][]report.Change{}
	for _, change := range r.Changes {
		byRule[change.Rule] = append(byRule[change.Rule], change)
	}
	var counts []string
	for _, o := range offers() {
		if n := len(byRule[o.rule]); n > 0 && o.noun != "" {
			counts = append(counts, digest.Count(n, o.noun))
		}
	}
	opening := "The first release of " + cmp.Or(markdown.Code(r.Package), "this package") + "."
	if len(counts) > 0 {
		opening += " It offers " + joinAnd(counts) + "."
	}
	if n := len(byRule[digest.DataTestRule]); n > 0 {
		opening += " It brings " + digest.Count(n, "data test") + ", which may fail on your data."
	}
	doc.Add(opening)
	for _, o := range offers() {
		var items []string
		for _, change := range byRule[o.rule] {
			items = append(items, o.item(change))
		}
		doc.Section(o.title, markdown.List(items))
	}
}

func described(change report.Change) string {
	description := markdown.OneLine(change.After)
	if sentence, _, more := strings.Cut(description, ". "); more && !strings.HasSuffix(sentence, "e.g") && !strings.HasSuffix(sentence, "i.e") {
		description = sentence + "."
	}
	if letters := []rune(description); len(letters) > longestDescription {
		description = string(letters[:longestDescription]) + "…"
	}
	return named(change.Subject, description)
}

// valued renders a name and the value in After, joined by link.
func valued(link string) func(report.Change) string {
	return func(change report.Change) string {
		if value := markdown.Code(change.After); value != "" {
			return markdown.Code(change.Subject) + link + value
		}
		return markdown.Code(change.Subject)
	}
}
