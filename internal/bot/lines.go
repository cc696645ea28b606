package bot

import "strings"

// commandLines returns the lines that start with the trigger and that the author
// says, as opposed to quotes, shows as code or hides. In doubt a line does not count.
func commandLines(body string) []string {
	var lines []string
	// Each of these holds the mark that would end what is open.
	var fence, span, html string
	var quoted bool
	for line := range strings.Lines(body) {
		line = strings.TrimRight(line, " \t\r\n")
		text := strings.TrimLeft(line, " \t")
		if fence != "" {
			if strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" && len(line)-len(text) < 4 {
				fence = ""
			}
			continue
		}
		if fence = opensFence(text); fence != "" || text == "" {
			quoted, span = false, ""
			continue
		}
		// A quote goes on to the paragraph's end, with or without its mark.
		quoted = quoted || strings.HasPrefix(withoutListMark(text), ">")
		if !quoted && span == "" && html == "" && strings.HasPrefix(line, "/") && strings.EqualFold(strings.Fields(line)[0], trigger) {
			lines = append(lines, line)
		}
		span, html = openSpan(span, line), openHTML(html, strings.ToLower(line))
	}
	return lines
}

func withoutListMark(text string) string { return strings.TrimLeft(text, "-*+0123456789.) \t") }

func opensFence(text string) string {
	text = withoutListMark(text)
	for _, mark := range []string{"`", "~"} {
		rest := strings.TrimLeft(text, mark)
		if n := len(text) - len(rest); n >= 3 && (mark == "~" || !strings.Contains(rest, mark)) {
			return text[:n]
		}
	}
	return ""
}

// openSpan returns the backticks that would end the code that is open after line.
func openSpan(span, line string) string {
	for _, ticks := range strings.FieldsFunc(line, func(r rune) bool { return r != '`' }) {
		switch span {
		case "":
			span = ticks
		case ticks:
			span = ""
		}
	}
	return span
}

// openHTML returns what would end the HTML that is open after line, of the kinds that quote or hide.
func openHTML(end, line string) string {
	for i := range len(line) {
		switch rest := line[i:]; {
		case end != "":
			if strings.HasPrefix(rest, end) {
				end = ""
			}
		case strings.HasPrefix(rest, "<!--"):
			end = "-->"
		case rest[0] == '<':
			for _, tag := range []string{"pre", "code", "blockquote", "details"} {
				if strings.HasPrefix(rest[1:], tag) {
					end = "</" + tag
				}
			}
		}
	}
	return end
}
