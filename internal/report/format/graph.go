package format

import (
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// graph draws the first affected models in Mermaid. It is empty when none of them reads another.
func graph(models []report.AffectedModel) string {
	const mostNodes = 12
	shown := models[:min(len(models), mostNodes)]
	ids := map[string]int{}
	for i, model := range shown {
		ids[model.Name] = i
	}
	var nodes, edges []string
	for i, model := range shown {
		// The word says what the colour does. Only outlines are coloured, to suit light and dark pages.
		kind := string(model.Level)
		if model.Level == report.None {
			kind = "downstream"
		}
		nodes = append(nodes, fmt.Sprintf(`  n%d["%s<br>(%s)"]:::%[3]s`, i, nodeLabel(model.Name), kind))
		for _, parent := range model.Reads {
			if from, ok := ids[parent]; ok {
				edges = append(edges, fmt.Sprintf("  n%d --> n%d", from, i))
			}
		}
	}
	if len(edges) == 0 {
		return ""
	}
	drawing := markdown.Fence("mermaid", join("\n", "flowchart LR", strings.Join(nodes, "\n"), strings.Join(edges, "\n"),
		"  classDef breaking stroke:#d1242f,stroke-width:3px",
		"  classDef feature stroke:#1a7f37,stroke-width:3px",
		"  classDef fix stroke:#bf8700,stroke-width:2px",
		"  classDef downstream stroke:#818b98,stroke-dasharray:4"))
	if rest := len(models) - len(shown); rest > 0 {
		drawing += "\n\nNot drawn: " + digest.Count(rest, "more model") + "."
	}
	return drawing
}

// nodeLabel writes an unusual name in character codes, because a label is read as Mermaid, HTML and Markdown in turn.
func nodeLabel(name string) string {
	isPlain := func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' }
	name = markdown.Clip(markdown.OneLine(name), 60)
	if !strings.HasPrefix(name, "_") && !strings.ContainsFunc(name, func(r rune) bool { return !isPlain(r) && r != '_' }) {
		return name
	}
	var label strings.Builder
	for _, r := range name {
		if isPlain(r) {
			label.WriteRune(r)
		} else {
			fmt.Fprintf(&label, "#%d;", r)
		}
	}
	return label.String()
}
