// Package markdown writes other people's text into GitHub's Markdown so that it
// stays text: no markup, HTML, links, mentions or broken tables.
package markdown

import (
	"strings"
	"unicode"
)

// Printable turns what could move a cursor, end a line or reorder text into spaces.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

// OneLine is Printable with single spaces between words and none around them.
func OneLine(text string) string {
	return strings.Join(strings.Fields(Printable(text)), " ")
}

// Message renders a sentence on one line, with what stands between backticks as code.
func Message(text string) string { return message(text, Code) }

// Cell is Message for a table's cell.
func Cell(text string) string { return message(text, CodeCell) }

func message(text string, code func(string) string) string {
	var out strings.Builder
	text = OneLine(text)
	for {
		before, rest, _ := strings.Cut(text, "`")
		name, after, closed := strings.Cut(rest, "`")
		// Two spans that touch would merge their backticks.
		if !closed || strings.TrimSpace(name) == "" || strings.HasPrefix(after, "`") {
			escape(&out, text)
			return out.String()
		}
		escape(&out, before)
		out.WriteString(code(name))
		text = after
	}
}

// Code renders text as code on one line; blank text gives nothing.
func Code(text string) string {
	if text = OneLine(text); text == "" {
		return ""
	}
	ticks := longerRun(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// CodeCell is Code for a table's cell, which a bar ends even inside code.
func CodeCell(text string) string { return strings.ReplaceAll(Code(text), "|", `\|`) }

// Fence renders text as a block of code that it cannot close.
func Fence(language, text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(Printable(line), " ")
	}
	fence := longerRun(text, 3)
	return fence + language + "\n" + strings.Join(lines, "\n") + "\n" + fence
}

// longerRun returns more backticks in a row than text has, and at least least.
func longerRun(text string, least int) string {
	run := 0
	for i := range len(text) {
		if text[i] != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// escape adds no more backslashes than needed, because a changelog is also read raw.
func escape(out *strings.Builder, text string) {
	blockMark := -1
	if out.Len() == 0 {
		blockMark = findBlockMark(text)
	}
	for i := range len(text) {
		if i == blockMark || isMarkup(text, i) {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
		if text[i] == '@' {
			// GitHub finds mentions after it has removed backslashes; a zero-width space stops it.
			out.WriteString("&#8203;")
		}
	}
}

// findBlockMark returns the offset of what would start a heading or a list, or -1.
func findBlockMark(text string) int {
	rest := strings.TrimLeft(text, "0123456789")
	switch digits := len(text) - len(rest); {
	case rest == "":
	case digits == 0 && strings.IndexByte("#+-=:", rest[0]) >= 0:
		return 0
	case digits > 0 && (rest[0] == '.' || rest[0] == ')') && (len(rest) == 1 || rest[1] == ' '):
		return digits
	}
	return -1
}

func isMarkup(text string, i int) bool {
	switch text[i] {
	case '\\', '`', '*', '[', ']', '<', '>', '&', '|', '~', '$':
		return true
	case '_':
		return i == 0 || i == len(text)-1 || !isAlphanumeric(text[i-1]) || !isAlphanumeric(text[i+1])
	case ':':
		return strings.HasPrefix(text[i:], "://")
	case '.':
		return i >= 3 && strings.EqualFold(text[i-3:i], "www")
	default:
		return false
	}
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
