package consumer

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
)

// Of a table with more values than mostValues, only the rows are counted.
const mostValues, mostValuesInAll = 200_000, 2_000_000

// contents are a table's values, column by column.
type contents struct {
	Rows    int
	Columns []string
	Values  map[string][]string
}

// readValues reads the package's models and the sources, each in full or not at all.
func (b *build) readValues(dbt *dbtrun.Session) error {
	b.contents = map[string]*contents{}
	models, partly := b.builtModels(), b.focus != nil
	if partly {
		models, _ = b.wanted()
	}
	var nodes []*dbtrun.Node
	var relations []dbtrun.Relation
	room := mostValuesInAll
	for _, node := range slices.Concat(models, b.manifest.Of(dbtrun.Source)) {
		table := b.table(node)
		if table == nil || table.Error != "" {
			continue
		}
		b.contents[node.ID] = &contents{Rows: table.Rows}
		if size := table.Rows * len(table.Columns); size > 0 && size <= min(mostValues, room) {
			nodes, relations, room = append(nodes, node), append(relations, node.Relation), room-size
		}
	}
	statements, err := dbt.Names(relations...)
	if err != nil {
		return err
	}
	for i, name := range statements {
		statements[i] = "select * from " + name
	}
	answers, err := dbt.Query(statements...)
	for i, answer := range answers {
		if columns := b.table(nodes[i]).Columns; len(answer.Rows) > 0 && len(answer.Rows[0]) == len(columns) {
			b.contents[nodes[i].ID] = contentsOf(columns, answer.Rows)
		}
	}
	return err
}

func contentsOf(columns []dbtrun.Column, rows [][]string) *contents {
	c := &contents{Rows: len(rows), Values: map[string][]string{}}
	for i, column := range columns {
		values := make([]string, len(rows))
		fractional := pattern(`(?i)^(double|float|real|decimal|numeric|number)`).MatchString(column.Type)
		for r, row := range rows {
			if values[r] = row[i]; fractional {
				values[r] = plainNumber(row[i])
			}
		}
		name := strings.ToLower(column.Name)
		c.Columns, c.Values[name] = append(c.Columns, name), values
	}
	return c
}

// plainNumber writes 2.50 and 2.5 alike, and drops the digits that depend on the order of a sum.
func plainNumber(text string) string {
	if whole := capture(`^(-?\d+)(?:\.0*)?$`, text); whole != "" && whole != "-0" {
		return whole
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	if number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 11, 64), 64); math.Abs(number) < 1e-12 {
		return "0"
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// changedValues compares the columns that both tables have, apart from those to ignore.
// Rows are paired by a key where one is found, and else each column is compared as a bag of values.
func changedValues(before, after *contents, ignore map[string]bool) []report.ValueChange {
	columns := filter(after.Columns, func(name string) bool { return before.Values[name] != nil && !ignore[name] })
	key, pairs := pairRows(before, after, columns)
	changes := []report.ValueChange{}
	for _, name := range columns {
		old, current := before.Values[name], after.Values[name]
		change := report.ValueChange{Column: name}
		switch {
		case key != "" && name != key:
			for _, pair := range pairs {
				if old[pair[0]] == current[pair[1]] {
					continue
				}
				if change.Rows++; change.Rows == 1 {
					change.Before, change.After = shown(old[pair[0]]), shown(current[pair[1]])
					change.Key = key + " = " + shown(after.Values[key][pair[1]])
				}
			}
		case len(old) == len(current):
			if gone, come := surplus(old, current), surplus(current, old); len(gone) > 0 {
				change.Rows, change.Before, change.After = len(gone), shown(gone[0]), shown(come[0])
			}
		}
		if change.Rows > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

// pairRows finds the first column that tells rows apart in both tables and has most of its
// values in both. It returns the indexes of the rows that share a value, in the order of the values.
func pairRows(before, after *contents, columns []string) (key string, pairs [][2]int) {
	index := func(values []string) map[string]int {
		rows := make(map[string]int, len(values))
		for row, value := range values {
			if _, repeated := rows[value]; repeated || value == dbtrun.Null {
				return nil
			}
			rows[value] = row
		}
		return rows
	}
	for _, name := range columns {
		old, current := index(before.Values[name]), index(after.Values[name])
		pairs = nil
		for value, row := range current {
			if oldRow, found := old[value]; found {
				pairs = append(pairs, [2]int{oldRow, row})
			}
		}
		if 2*len(pairs) > min(before.Rows, after.Rows) {
			values := after.Values[name]
			slices.SortFunc(pairs, func(x, y [2]int) int { return strings.Compare(values[x[1]], values[y[1]]) })
			return name, pairs
		}
	}
	return "", nil
}

// surplus returns, in order, the values that others has fewer of.
func surplus(values, others []string) []string {
	counts := map[string]int{}
	for _, value := range others {
		counts[value]++
	}
	return filter(slices.Sorted(slices.Values(values)), func(value string) bool {
		counts[value]--
		return counts[value] < 0
	})
}

func shown(value string) string {
	const longest = 60
	if runes := []rune(value); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return strings.ReplaceAll(value, dbtrun.Null, "null")
}
