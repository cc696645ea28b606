package versionfiles

import (
	"slices"
	"strings"
	"time"
)

var (
	unreleasedLink = pattern(`(?im)^\[unreleased\]: *(\S+/compare/)(\S+?)\.\.\.?(\S+)`)
	// filler is what the template of an Unreleased section holds before anybody writes in it.
	filler = pattern(`(?i)^\s*(?:#.*|[-*=]*|\W*(?:none|n/a|tbd|nothing yet)\W*|\W*full changelog.*|\[[^\]]+\]: .*)$`)
)

// editChangelog adds the version's entry. What a maintainer has written for it is never replaced or added to.
func editChangelog(text string, r Release) (string, string) {
	lines, version := splitLines(text), r.Version.String()
	visible := prose(lines)
	headings := findHeadings(visible)
	if len(headings) == 0 && strings.TrimSpace(text) != "" {
		return text, "has no headings to go by, so it is left alone"
	}
	newline := "\n"
	if len(lines) > 0 && strings.HasSuffix(lines[0], "\r\n") {
		newline = "\r\n"
	}
	insert := func(at int, block string) string {
		before := strings.Join(lines[:at], "")
		if before != "" && !strings.HasSuffix(before, "\n") {
			block = "\n" + block
		}
		return linkVersion(before+strings.ReplaceAll(block, "\n", newline)+strings.Join(lines[at:], ""), newline, r)
	}

	first := slices.IndexFunc(headings, func(h heading) bool { return h.version != "" && !h.unreleased })
	model := heading{line: len(lines), level: 2, text: "## 0.0.0 - 2000-01-01", version: "0.0.0"}
	above := headings
	if first >= 0 {
		model, above = headings[first], headings[:first]
	}
	if slices.ContainsFunc(headings, func(h heading) bool { return h.version == version && !h.unreleased && h.level <= model.level }) {
		return text, "has an entry for this version already"
	}
	if at := slices.IndexFunc(above, func(h heading) bool { return h.unreleased }); at >= 0 {
		pending := above[at]
		if pending.version != "" {
			dated := unreleasedText().ReplaceAllLiteralString(lines[pending.line], r.Date.Format(time.DateOnly))
			lines[pending.line] = strings.ReplaceAll(dated, pending.version, version)
			return strings.Join(lines, ""), ""
		}
		if slices.ContainsFunc(visible[min(pending.body, model.line):model.line], func(line string) bool { return !filler().MatchString(line) }) {
			return insert(pending.body, "\n"+model.imitate(r)+"\n"), ""
		}
	}
	entry := model.imitate(r) + "\n\n" + underHeading(r.Entry, model.level) + "\n"
	if first >= 0 {
		return insert(model.line, entry+"\n"), ""
	}
	// With no entry to go by, the new one goes below the title's own text.
	at := 0
	if len(headings) > 0 {
		at = len(lines)
		if next := slices.IndexFunc(headings[1:], func(h heading) bool { return h.level <= model.level && !h.unreleased }); next >= 0 {
			at = headings[next+1].line
		}
	}
	if at > 0 && strings.TrimSpace(lines[at-1]) != "" {
		entry = "\n" + entry
	}
	if at < len(lines) {
		entry += "\n"
	}
	return insert(at, entry), ""
}

// underHeading moves an entry's headings to the level below its version's.
func underHeading(entry string, level int) string {
	lines := splitLines(strings.TrimSpace(entry))
	for _, h := range findHeadings(prose(lines)) {
		lines[h.line] = strings.Repeat("#", min(level+1, 6)) + strings.TrimLeft(lines[h.line], "#")
	}
	return strings.Join(lines, "")
}

// linkVersion keeps up the list of links with which a Keep a Changelog file ends.
func linkVersion(text, newline string, r Release) string {
	at := unreleasedLink().FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	address, last := text[at[2]:at[3]], text[at[4]:at[5]]
	return text[:at[4]] + r.Tag + text[at[5]:at[1]] + newline + "[" + r.Version.String() + "]: " + address + last + "..." + r.Tag + text[at[1]:]
}
