package markdown

import (
	"fmt"
	"strings"
)

// A Section is a part of a document that can be shortened by whole items, so that no cut leaves markup open.
type Section struct {
	// Title is a heading, or with Folded what a reader clicks to see the section. It may be empty.
	Title  string
	Folded bool
	// Head stands before the items, as a table's header does.
	Head string
	// Items are joined by line ends.
	Items []string
}

// Fit renders, in at most limit bytes, the sections that have items. Earlier
// sections have the first claim on the room, but each leaves a quarter of it to
// the rest. advice ends the sentence that counts what was left out.
func Fit(limit int, advice string, sections ...Section) string {
	leftOut := func(n int) string { return fmt.Sprintf("_Left out for length: %d. %s_", n, advice) }
	room := limit
	for _, section := range sections {
		if len(section.Items) > 0 {
			room -= len(section.render([]string{""}, leftOut(len(section.Items)))) + 1
		}
	}
	var doc Document
	for _, section := range sections {
		var kept []string
		share := room - room/4
		for _, item := range section.Items {
			if size := len(item) + 3; size <= share {
				kept, share, room = append(kept, item), share-size, room-size
			}
		}
		switch missing := len(section.Items) - len(kept); {
		case missing > 0:
			doc.Add(section.render(kept, leftOut(missing)))
		case len(kept) > 0:
			doc.Add(section.render(kept, ""))
		}
	}
	return doc.String()
}

func (s Section) render(items []string, footer string) string {
	body := strings.TrimRight(strings.Join(items, "\n"), "\n")
	if s.Head != "" && len(items) > 0 {
		body = s.Head + "\n" + body
	}
	var doc Document
	switch {
	case s.Folded:
		doc.Add("<details>\n<summary>"+s.Title+"</summary>", body, footer, "</details>")
	case s.Title != "":
		doc.Add("### "+s.Title, body, footer)
	default:
		doc.Add(body, footer)
	}
	return strings.TrimSuffix(doc.String(), "\n")
}

// Clip shortens text, before it is escaped, to about most characters.
func Clip(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
