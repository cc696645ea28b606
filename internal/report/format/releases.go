package format

import (
	"fmt"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

var releaseHeader = []string{"Release", "Shipped", "Needed", "Changes"}

func releaseRow(release report.Release) []string {
	facts := digest.Of(release.Changes).Tally()
	if len(release.Unknown) > 0 {
		facts += fmt.Sprintf(", %d undecided", len(release.Unknown))
	}
	if release.Undersized() {
		facts = "too small: " + facts
	}
	return []string{release.Tag, string(release.Shipped), string(release.Needed), facts}
}

func (t *terminal) releases(releases []report.Release) {
	if len(releases) == 0 {
		return
	}
	width := len(releaseHeader[0])
	for _, release := range releases {
		width = max(width, len(release.Tag))
	}
	write := func(s style, row []string) {
		t.line(2, s, fmt.Sprintf("%-*s  %-7s  %-6s  %s", width, row[0], row[1], row[2], row[3]))
	}
	t.gap()
	write(bold, releaseHeader)
	for _, release := range releases {
		if release.Undersized() {
			write(red, releaseRow(release))
		} else {
			write(plain, releaseRow(release))
		}
	}
}

func releaseTable(releases []report.Release) string {
	var rows [][]string
	for _, release := range releases {
		row := releaseRow(release)
		row[0] = markdown.CodeCell(row[0])
		rows = append(rows, row)
	}
	return markdown.Table(releaseHeader, rows)
}
