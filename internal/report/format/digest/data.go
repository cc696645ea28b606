package digest

import (
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
)

// Data says in a sentence for the rows and one for each of the first columns how a model's data differs.
func Data(change report.DataChange) []string {
	const mostColumns = 5
	var sentences []string
	if change.RowsBefore != change.RowsAfter {
		sentences = append(sentences, fmt.Sprintf("It has %s, and had %d.", Count(change.RowsAfter, "row"), change.RowsBefore))
	}
	shown := func(value string) string {
		if value == "" {
			return "empty"
		}
		return "`" + strings.ReplaceAll(value, "`", "'") + "`"
	}
	for _, c := range change.Columns[:min(len(change.Columns), mostColumns)] {
		sentence := fmt.Sprintf("`%s` differs in %s: %s became %s", c.Column, Count(c.Rows, "row"), shown(c.Before), shown(c.After))
		if c.Key != "" {
			sentence += " where " + shown(c.Key)
		}
		sentences = append(sentences, sentence+".")
	}
	if rest := len(change.Columns) - mostColumns; rest > 0 {
		sentences = append(sentences, "And "+Count(rest, "more column")+".")
	}
	return sentences
}
