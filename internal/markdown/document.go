package markdown

import "strings"

// A Document joins blocks of Markdown. It escapes nothing itself.
type Document struct{ text strings.Builder }

// Add appends blocks, leaving out the empty ones.
func (d *Document) Add(blocks ...string) {
	for _, block := range blocks {
		if block == "" {
			continue
		}
		if d.text.Len() > 0 {
			d.text.WriteByte('\n')
		}
		d.text.WriteString(block)
		d.text.WriteByte('\n')
	}
}

// Section appends blocks under a heading, or nothing when all of them are empty.
func (d *Document) Section(title string, blocks ...string) {
	for _, block := range blocks {
		if block != "" {
			d.Add("### " + title)
			d.Add(blocks...)
			return
		}
	}
}

func (d *Document) String() string { return d.text.String() }

// List renders items as bullets; no items give nothing.
func List(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}

// Table renders rows of cells under a header; no rows give nothing.
func Table(header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	lines := []string{line(header), "|" + strings.Repeat("---|", len(header))}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	return strings.Join(lines, "\n")
}
