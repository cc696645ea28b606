package consumer

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
)

// locate finds an incident's line in the maintainer's own files. dbt gives
// no line for most errors, so the names and the text that they quote are looked up.
func (b *build) locate(in incident) report.Place {
	frames := filter(in.frames, excerpt.editable)
	if len(frames) == 0 {
		return b.placeOutside(in)
	}
	if b.manifest == nil {
		if fault, ok := faultIn(frames[0], in.message); ok {
			return fault
		}
	}
	if in.node != nil && in.node.Test != "" && (len(frames) == 1 || isFromWarehouse(in.message)) {
		return b.placeOfTest(in.node, frames[len(frames)-1])
	}
	frames = filter(b.withInlined(in), excerpt.editable)
	if place, ok := placeOfStatement(in, frames); ok {
		return place
	}
	for _, clue := range clues(in) {
		for _, frame := range frames {
			if index, ok := frame.find(clue); ok {
				return frame.at(index)
			}
		}
	}
	return frames[0].at(0)
}

// placeOutside places an incident that names none of the maintainer's files.
func (b *build) placeOutside(in incident) report.Place {
	switch {
	case len(in.frames) > 0:
		return in.frames[len(in.frames)-1].owner.declared
	case b.manifest == nil && len(b.pkg.Faults) > 0 && len(in.vars)+len(in.envVars) == 0:
		return b.pkg.Faults[0].Place
	}
	// dbt names no file when Jinja in a YAML value fails.
	for _, clue := range clues(in) {
		for _, member := range filter(b.members, func(m *member) bool { return m.read != nil }) {
			for _, snippet := range member.read.Snippets {
				if clue.MatchString(snippet.Value.Text()) {
					return snippet.Place
				}
			}
		}
	}
	return report.Place{File: b.pkg.Settings.File, Line: 1}
}

// faultIn returns the place of the fault that dbtship's own reading found in
// a file: of several, the first at or after the entry that dbt complains of.
func faultIn(file excerpt, message string) (report.Place, bool) {
	faults := file.faults()
	if len(faults) == 0 {
		return report.Place{}, false
	}
	if name := capture(`\{'name': '([^']+)'`, message); name != "" {
		index, _ := file.find(wordPattern(name))
		if i := slices.IndexFunc(faults, func(f report.Finding) bool { return f.Line > index }); i >= 0 {
			return faults[i].Place, true
		}
	}
	return faults[0].Place, true
}

// placeOfTest finds a generic test's entry in its property file.
func (b *build) placeOfTest(n *dbtrun.Node, file excerpt) report.Place {
	var targets []string
	for _, id := range append([]string{n.Attached}, n.Parents...) {
		if target := b.manifest.Node(id); target != nil && target.Kind == dbtrun.Source {
			targets = append(targets, sourceName(target))
		} else if target != nil {
			targets = append(targets, target.Name)
		}
	}
	for _, target := range targets {
		entries := filter(file.owner.read.DataTests, func(t project.DataTest) bool {
			return t.File == file.at(0).File && t.Target == target && strings.TrimPrefix(path.Ext("."+t.Test), ".") == n.Test &&
				strings.EqualFold(t.Column, strings.Trim(n.Column, `"`))
		})
		if len(entries) > 0 {
			// dbt makes a test's name from its arguments, which tells two uses of one test apart.
			return slices.MaxFunc(entries, func(x, y project.DataTest) int { return likeness(x, n.Name) - likeness(y, n.Name) }).Place
		}
	}
	index, _ := file.find(wordPattern(n.Test))
	return file.at(index)
}

func likeness(test project.DataTest, name string) (score int) {
	for _, word := range pattern(`\w+`).FindAllString(test.Arguments.String(), -1) {
		if strings.Contains(name, word) {
			score += len(word)
		}
	}
	return score
}

// clues returns patterns for the line that an error is about, the most telling first.
func clues(in incident) []*regexp.Regexp {
	var found []*regexp.Regexp
	if quoted := strings.TrimSpace(capture(`(?m)^\s+line \d+\n(.+)`, in.message)); quoted != "" {
		found = append(found, regexp.MustCompile(regexp.QuoteMeta(quoted)))
	}
	if alias := capture(`Column "(\w+)" referenced that exists`, in.message); alias != "" {
		found = append(found, regexp.MustCompile(`(?i)\b`+alias+`\b.*\bas\s+\W?`+alias+`\b`))
	}
	words := []string{
		missingColumnName(in.message), missingTableName(in.message),
		capture(`depends on a (?:node|source) named '(?:[^'.]+\.)?([^']+)'`, in.message),
		capture(`'(\w+)' is undefined|has no attribute '(\w+)'|keyword argument '(\w+)'|[mM]acro (?:named )?'(?:dbt_macro__)?(\w+)'`, in.message),
		capture(`with name "?(\w+)|at or near "([^"]+)"|from source column (\w+)`, in.message),
		capture(`convert string ["']([^"']+)|(partition_by)`, in.message),
	}
	words = slices.Concat(in.vars, in.envVars, words)
	if in.node != nil && in.node.Kind == dbtrun.UnitTest {
		words = append(words, in.node.Name)
	}
	if in.node != nil && in.node.Kind == dbtrun.Hook {
		words = append(words, capture(`(on-run-\w+)`, in.node.Name))
	}
	words = append(words, in.origin.macro, capture(`-(on-run-\w+)-`, in.message))
	if raisesOnPurpose(in) && len(in.vars) == 0 {
		found = append(found, pattern(`exceptions\.raise_`))
	}
	for _, word := range words {
		if word != "" {
			found = append(found, wordPattern(word))
		}
	}
	return found
}
