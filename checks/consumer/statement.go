package consumer

import (
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
)

// placeOfStatement maps a DuckDB error back to the line that produced the SQL.
// DuckDB quotes the line, but numbers it within the statement that dbt wrapped
// around the compiled code; so the quote is found in the compiled code, and
// that line, with its neighbours, in the sources.
func placeOfStatement(in incident, sources []excerpt) (place report.Place, found bool) {
	compiled := printingLines(in.sql)
	failing, ok := quotedLine(in.message, compiled)
	if !ok {
		return report.Place{}, false
	}
	culprit := strings.ToLower(missingColumnName(in.message) + capture(`with name "?(\w+)|at or near "([^"]+)"`, in.message))
	best := 0
	for _, source := range sources {
		lines := printingLines(source.text)
		for i, candidate := range lines {
			score := literalMatch(candidate.text, compiled[failing].text)
			names := culprit != "" && strings.Contains(strings.ToLower(candidate.text), culprit)
			// A short line is part of many others by chance.
			if score == 0 || !names && !strings.Contains(candidate.text, "{{") && 2*score < len(compiled[failing].text) {
				continue
			}
			// The failing name outweighs the text around it, which outweighs the neighbours.
			const window = 4
			score *= 2*window + 1
			if names {
				score += (len(compiled[failing].text) + 1) * (2*window + 1)
			}
			for d := -window; d <= window; d++ {
				if min(i, failing)+d >= 0 && i+d < len(lines) && failing+d < len(compiled) && d != 0 &&
					literalMatch(lines[i+d].text, compiled[failing+d].text) > 0 {
					score++
				}
			}
			if score > best {
				best, place = score, source.at(candidate.index)
			}
		}
	}
	return place, best > 0
}

type line struct {
	index int
	text  string
}

// printingLines leaves out blank lines, and lines of Jinja that print nothing.
func printingLines(text string) []line {
	var lines []line
	for index, text := range strings.Split(text, "\n") {
		if text = strings.TrimSpace(text); !pattern(`^(\{%[^%]*%\}|\{#[^#]*#\})?$`).MatchString(text) {
			lines = append(lines, line{index, text})
		}
	}
	return lines
}

// quotedLine returns the compiled line that the message quotes: of several,
// the last before the quoted number, since wrapping only adds lines.
func quotedLine(message string, compiled []line) (position int, found bool) {
	match := pattern(`LINE (\d+): (?:\.\.\.)?(.*)`).FindStringSubmatch(message)
	if match == nil {
		return 0, false
	}
	number, _ := strconv.Atoi(match[1])
	quote := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(match[2]), "..."))
	for i, line := range compiled {
		if (strings.Contains(line.text, quote) || len(line.text) > 8 && strings.Contains(quote, line.text)) && (!found || line.index < number) {
			position, found = i, true
		}
	}
	return position, found && quote != ""
}

// literalMatch returns how much text a source line has outside its Jinja, if
// all of it occurs in the compiled line in order, and otherwise 0.
func literalMatch(source, compiled string) (length int) {
	for _, literal := range pattern(`\{\{.*?(\}\}|$)|\{%.*?(%\}|$)|\{#.*?(#\}|$)`).Split(source, -1) {
		literal = strings.TrimSpace(literal)
		_, rest, ok := strings.Cut(compiled, literal)
		if !ok {
			return 0
		}
		compiled, length = rest, length+len(literal)
	}
	return length
}
