package changes

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/surface"
)

var sourceColumnRules = []Rule{
	{
		ID: "source-column-removed", Level: report.Breaking,
		Summary: "A declared column of a source table was removed.",
		Why:     "The declared columns are the schema that the package and the loader agree on.",
		check: eachSourceTable(func(f *findings, table string, columns matching[surface.SourceColumn]) {
			for _, column := range columns.removed {
				f.change(report.Change{
					Subject: table + "." + column.Name, Before: column.Name, Place: column.Place, InBase: true,
					Message: fmt.Sprintf("Column `%s` was removed from source table `%s`.", column.Name, table),
					Upgrade: fmt.Sprintf("Check where your project relies on `%s.%s`.", table, column.Name),
				})
			}
		}),
	},
	{
		ID: "source-column-renamed", Level: report.Breaking,
		Summary: "A declared column of a source table was renamed.",
		Why:     "A consumer's table still has the old name.",
		check: eachSourceTable(func(f *findings, table string, columns matching[surface.SourceColumn]) {
			for _, column := range columns.renamed {
				before, after := column.base.Name, column.head.Name
				f.change(report.Change{
					Subject: table + "." + before, Before: before, After: after, Place: column.head.Place,
					Message: fmt.Sprintf("Column `%s` of source table `%s` was renamed to `%s`.", before, table, after),
					Upgrade: fmt.Sprintf("Load `%s` with the column `%s` in place of `%s`.", table, after, before),
				})
			}
		}),
	},
	{
		ID: "source-column-type-changed", Level: report.Breaking,
		Summary: "The declared `data_type` of a source column changed.",
		Why:     "A consumer's table still has the old type.",
		check: eachSourceTable(func(f *findings, table string, columns matching[surface.SourceColumn]) {
			for _, column := range columns.both() {
				before, after := column.base.DataType, column.head.DataType
				if before == "" || after == "" || strings.EqualFold(before, after) || sqltype.Compare(column.base.Type, column.head.Type) == sqltype.Same {
					continue
				}
				f.change(report.Change{
					Subject: table + "." + column.head.Name, Before: before, After: after, Place: column.head.Place,
					Message: fmt.Sprintf("Column `%s` of source table `%s` changed from `%s` to `%s`.", column.head.Name, table, before, after),
					Upgrade: fmt.Sprintf("Load `%s.%s` as `%s`.", table, column.head.Name, after),
				})
			}
		}),
	},
	{
		ID: "source-column-required", Level: report.Breaking,
		Summary: "A build with default settings reads a source column that it did not read before.",
		Why:     "The build fails for a consumer whose table lacks the column.",
		check:   checkRequiredColumns,
	},
	{
		ID: "source-column-added", Level: report.Feature,
		Summary: "A column was added to a source table's declaration.",
		Why:     "Consumers whose table lacks it are not affected unless a model needs it.",
		check: eachSourceTable(func(f *findings, table string, columns matching[surface.SourceColumn]) {
			for _, column := range columns.added {
				if subject := table + "." + column.Name; !f.said[[2]string{"source-column-required", subject}] {
					f.change(report.Change{
						Subject: subject, After: column.Name, Place: column.Place,
						Message: fmt.Sprintf("Source table `%s` declares a new column `%s`.", table, column.Name),
					})
				}
			}
		}),
	},
}

func eachSourceTable(check func(f *findings, table string, columns matching[surface.SourceColumn])) func(*comparison, *findings) {
	return func(c *comparison, f *findings) {
		for _, t := range c.sources.both() {
			check(f, t.head.Key(), matchSourceColumns(t))
		}
	}
}

func matchSourceColumns(t pair[*surface.SourceTable]) matching[surface.SourceColumn] {
	name := func(column surface.SourceColumn) string { return column.Name }
	columns := match(t.base.Columns, t.head.Columns, name,
		func(column surface.SourceColumn) string { return column.Description },
		func(column surface.SourceColumn) string { return strings.ReplaceAll(column.Name, "_", "") })
	columns.pairByPosition(t.base.Columns, t.head.Columns, name)
	return columns
}

// checkSharedReads reports a new bare name in a join of source tables: one of them must have it.
func checkSharedReads(c *comparison, f *findings) {
	known := map[string]bool{}
	for _, table := range c.base.Sources {
		for name := range table.NeededColumns {
			known[name] = true
		}
	}
	for _, m := range c.models.both() {
		for _, name := range sortedKeys(m.head.SharedReads) {
			if !known[name] && !m.base.Default().Unreadable && !strings.Contains(strings.ToLower(m.base.SQL), name) {
				f.change(report.Change{
					Subject: m.head.Key + "." + name, Before: "not needed", After: "required", Place: m.head.SharedReads[name],
					Message: fmt.Sprintf("`%s` now reads the column `%s` from one of the source tables that it joins.", m.head.Key, name),
					Upgrade: fmt.Sprintf("Make sure that your source tables have the column `%s`.", name),
				})
			}
		}
	}
}

func checkRequiredColumns(c *comparison, f *findings) {
	checkSharedReads(c, f)
	for _, t := range c.neededTables() {
		if t.base.Required == nil {
			continue // The table itself is then the news.
		}
		renamed := matchSourceColumns(t).renamed
		for _, name := range sortedKeys(t.head.NeededColumns) {
			_, known := t.base.NeededColumns[name]
			if known || slices.ContainsFunc(renamed, func(column pair[surface.SourceColumn]) bool { return column.head.Name == name }) {
				continue
			}
			use, table := t.head.NeededColumns[name], t.head.Key()
			if c.mayHaveRead(use.By, t.base, name) {
				f.undecided(table+"."+name, use.Place,
					"`%s` needs column `%s` of source table `%s`. The last release's SQL does not show whether it did.", use.By, name, table)
				continue
			}
			f.change(report.Change{
				Subject: table + "." + name, Before: "not needed", After: "required", Place: use.Place,
				Message: fmt.Sprintf("Column `%s` of source table `%s` is now required: `%s` reads it by default.", name, table, use.By),
				Upgrade: fmt.Sprintf("Make sure that `%s` has the column `%s`.", table, name),
			})
		}
	}
}

// mayHaveRead reports whether the old model could have read a column without
// that being certain: through SQL that could not be read, or under a bare name in a join.
func (c *comparison) mayHaveRead(model string, table *surface.SourceTable, column string) bool {
	old := c.base.Models[model]
	if old == nil {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(old.SQL), func(r rune) bool {
		return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return old.Default().Unreadable || len(table.NeededColumns) == 0 && len(old.AbsentMacros) > 0 ||
		slices.Contains(words, column) && slices.Contains(words, "join")
}
