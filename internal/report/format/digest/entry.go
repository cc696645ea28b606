package digest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
)

// A harmless change to one column names this many further models.
const mostModels = 5

// An Entry is one change, with those that follow from it or are like it.
type Entry struct {
	report.Change
	Others []report.Change
}

// mustList reports whether a consumer has to be able to find the change by name.
func mustList(change report.Change) bool {
	return change.Level == report.Breaking || change.Accepted != ""
}

// Text is the change's message, followed by the names of the others.
func (e Entry) Text() string {
	if len(e.Others) == 0 {
		return Sentence(e.Message)
	}
	own := column(e.Change)
	sameColumn := own != "" && !slices.ContainsFunc(e.Others, func(c report.Change) bool { return column(c) != own })
	sameModel := own != "" && !slices.ContainsFunc(e.Others, func(c report.Change) bool { return c.Model != e.Model })
	lead, name := fmt.Sprintf("for %d more", len(e.Others)), func(c report.Change) string { return c.Subject }
	switch {
	case sameColumn:
		lead, name = "in "+Count(len(e.Others), "more model"), func(c report.Change) string { return c.Model }
	case sameModel:
		lead, name = "for "+Count(len(e.Others), "more column"), column
	}
	names := make([]string, len(e.Others))
	for i, other := range e.Others {
		names[i] = "`" + name(other) + "`"
	}
	if sameColumn && !mustList(e.Change) && len(names) > mostModels+1 {
		names = append(names[:mostModels], fmt.Sprintf("and %d others", len(names)-mostModels))
	}
	return fmt.Sprintf("%s Likewise %s: %s.", Sentence(e.Message), lead, strings.Join(names, ", "))
}

// Steps is what a consumer must do. A step that differs from another only in
// its model is given once, with the other models' names.
func (e Entry) Steps() []string {
	type step struct {
		text   string
		others []string
	}
	var steps []*step
	byWording, seen := map[string]*step{}, map[string]bool{"": true}
	for _, change := range append([]report.Change{e.Change}, e.Others...) {
		if seen[change.Upgrade] {
			continue
		}
		seen[change.Upgrade] = true
		wording := blank(change.Upgrade, change.Model)
		if first, ok := byWording[wording]; ok {
			first.others = append(first.others, "`"+change.Model+"`")
			continue
		}
		byWording[wording] = &step{text: change.Upgrade}
		steps = append(steps, byWording[wording])
	}
	texts := make([]string, len(steps))
	for i, s := range steps {
		switch texts[i] = Sentence(s.text); {
		case len(s.others) > mostModels && len(s.others) == len(e.Others):
			texts[i] += fmt.Sprintf(" Do the same for the other %d models with this change.", len(s.others))
		case len(s.others) > 0:
			texts[i] += " Do the same for " + strings.Join(s.others, ", ") + "."
		}
	}
	return texts
}
