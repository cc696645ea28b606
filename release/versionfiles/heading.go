package versionfiles

import (
	"strings"
	"time"
)

var (
	versionText    = pattern(versionPattern)
	unreleasedText = pattern(`(?i)\bunreleased\b`)
	dateText       = pattern(`\d{4}[-/]\d\d[-/]\d\d|[A-Z][a-z]{2,8} \d\d?,? \d{4}|\d\d? [A-Z][a-z]{2,8},? \d{4}`)
	// afterVersion is what closes a version or a date: brackets, emphasis and a link.
	afterVersion = pattern("^(?:\\]\\([^)]*\\)|[\\])`*_])*")
	comparison   = pattern(`/compare/(\S+?)\.\.\.?([^\s)]+)`)
)

// A heading is one of a changelog's headings.
type heading struct {
	// line is its index, and body that of the first line after it.
	line, body, level int
	text, underline   string
	// version is empty in a heading that names none.
	version    string
	unreleased bool
}

// prose returns the lines without their endings, with comments blanked and code made unrecognisable.
func prose(lines []string) []string {
	visible := make([]string, len(lines))
	closer := ""
	for i, line := range lines {
		switch text := strings.TrimSpace(line); {
		case closer != "":
			if strings.Contains(text, closer) {
				closer = ""
			}
		case (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) && !strings.Contains(strings.TrimLeft(text, "`~"), text[:3]):
			closer, visible[i] = text[:3], "    code"
		case strings.HasPrefix(text, "<!--"):
			if !strings.Contains(text, "-->") {
				closer = "-->"
			}
		default:
			visible[i] = strings.TrimRight(line, " \t\r\n")
		}
	}
	return visible
}

func findHeadings(lines []string) (headings []heading) {
	for i, text := range lines {
		h := heading{line: i, body: i + 1, text: text, level: len(text) - len(strings.TrimLeft(text, "#"))}
		if h.level == 0 && text != "" && !strings.ContainsAny(text[:1], " \t-*") && i+1 < len(lines) && len(lines[i+1]) >= 3 {
			for level, mark := range []string{"=", "-"} {
				if strings.Trim(lines[i+1], mark) == "" {
					h.level, h.body, h.underline = level+1, i+2, lines[i+1]
				}
			}
		}
		if h.level > 0 {
			h.version, h.unreleased = versionText().FindString(text), unreleasedText().MatchString(text)
			headings = append(headings, h)
		}
	}
	return headings
}

// imitate returns the release's heading in h's style, without any title that h gives its own version.
func (h heading) imitate(r Release) string {
	text := h.text
	end := strings.Index(text, h.version) + len(h.version)
	if at := dateText().FindStringIndex(text); at != nil {
		end = max(end, at[1])
	}
	text = text[:end] + afterVersion().FindString(text[end:])
	if opened := strings.Count(text, "(") - strings.Count(text, ")"); opened > 0 {
		text += strings.Repeat(")", opened)
	}
	text = dateText().ReplaceAllStringFunc(text, func(old string) string { return dateLike(old, r.Date) })
	link := comparison().FindStringSubmatch(text)
	text = strings.ReplaceAll(text, h.version, r.Version.String())
	if link != nil {
		text = comparison().ReplaceAllLiteralString(text, "/compare/"+link[2]+"..."+r.Tag)
	}
	if h.underline != "" {
		return text + "\n" + h.underline
	}
	return text
}

func dateLike(model string, date time.Time) string {
	for _, layout := range []string{"2006/01/02", "January 2, 2006", "January 02, 2006", "January 2 2006", "Jan 2, 2006", "Jan 02, 2006", "2 January 2006", "2 Jan 2006"} {
		if parsed, err := time.Parse(layout, model); err == nil && parsed.Format(layout) == model {
			return date.Format(layout)
		}
	}
	return date.Format(time.DateOnly)
}
