package format

import (
	"strings"
	"unicode/utf8"

	"github.com/dbtship/dbtship/internal/markdown"
)

// A style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

// A terminal collects lines that are safe to print, whatever text they hold.
type terminal struct {
	out   strings.Builder
	color bool
	width int
}

// line writes one line as it is, for what must be copied whole or keep its layout.
func (t *terminal) line(indent int, s style, text string) { t.labelled(indent, s, text, "") }

// labelled writes a line of which only the label is styled.
func (t *terminal) labelled(indent int, s style, label, rest string) {
	label = defuse(label)
	if t.color && s != plain && label != "" {
		label = "\x1b[" + string(s) + "m" + label + "\x1b[0m"
	}
	t.out.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+label+defuse(rest), " "))
	t.out.WriteByte('\n')
}

// defuse also breaks up what a GitHub Actions log would obey as a command.
func defuse(text string) string {
	text = strings.ReplaceAll(markdown.Printable(text), "##[", "## [")
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", ": :", 1)
	}
	return text
}

// paragraph wraps text, and hangs its further lines under the end of lead.
// A word is never split, so that a path can be opened and a name copied.
func (t *terminal) paragraph(indent int, s style, lead, text string) {
	room := t.width - indent - len(lead)
	var words []string
	used := 0
	flush := func() {
		t.line(indent, s, lead+strings.Join(words, " "))
		words, used, lead = words[:0], 0, strings.Repeat(" ", len(lead))
	}
	for word := range strings.FieldsSeq(markdown.Printable(text)) {
		size := utf8.RuneCountInString(word)
		if len(words) > 0 && used+size > room {
			flush()
		}
		words, used = append(words, word), used+size+1
	}
	if len(words) > 0 {
		flush()
	}
}

// gap separates blocks with one empty line.
func (t *terminal) gap() {
	if t.out.Len() > 0 && !strings.HasSuffix(t.out.String(), "\n\n") {
		t.out.WriteByte('\n')
	}
}

func (t *terminal) heading(s style, title string) {
	t.gap()
	t.line(0, s, title)
}
