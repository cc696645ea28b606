package changes

import (
	"fmt"

	"github.com/dbtship/dbtship/internal/report"
)

var columnRules = []Rule{
	{
		ID: "column-removed", Level: report.Breaking,
		Summary: "A model, seed or snapshot no longer has an output column.",
		Why:     "Consumers' models and queries that select it fail. Only the final select counts, and a column that a var switches on counts too.",
		check: func(c *comparison, f *findings) {
			c.eachColumn(removed, func(change report.Change, column columnChange) {
				change.Before, change.InBase = column.base.Name, true
				change.Message = fmt.Sprintf("Column `%s` was removed from `%s`%s.", change.Before, change.Model, column.view.when.Clause())
				change.Upgrade = fmt.Sprintf("Stop selecting `%s`.", change.Before)
				f.change(change)
			})
			for _, d := range c.columns {
				for _, doubt := range d.doubts {
					f.undecided(doubt.subject, doubt.place, "%s", doubt.reason)
				}
			}
		},
	},
	{
		ID: "column-renamed", Level: report.Breaking,
		Summary: "An output column was renamed.",
		Why:     "Consumers' models and queries that select the old name fail.",
		check: func(c *comparison, f *findings) {
			c.eachColumn(renamed, func(change report.Change, column columnChange) {
				change.Before, change.After = column.base.Name, column.head.Name
				change.Message = fmt.Sprintf("Column `%s` of `%s` was renamed to `%s`%s.", change.Before, change.Model, change.After, column.view.when.Clause())
				change.Upgrade = fmt.Sprintf("Select `%s` in place of `%s`.", change.After, change.Before)
				f.change(change)
			})
		},
	},
	{
		ID: "column-type-changed", Level: report.Breaking,
		Summary: "An output column moved to another type family, or its type was narrowed.",
		Why:     "Consumers' joins, comparisons and casts can fail or lose data. Only types that the SQL states or a build shows are compared.",
		check: func(c *comparison, f *findings) {
			c.eachColumn(retyped, func(change report.Change, column columnChange) {
				change = withTypes(change, column)
				change.Upgrade = fmt.Sprintf("Check your uses of `%s`, which is now `%s`.", column.name(), change.After)
				f.change(change)
			})
		},
	},
	{
		ID: "column-added", Level: report.Feature,
		Summary: "An output column was added.",
		Why:     "Consumers can select it.",
		check: func(c *comparison, f *findings) {
			c.eachColumn(added, func(change report.Change, column columnChange) {
				if !needsRebuild(column) {
					f.change(withNewColumn(change, column))
				}
			})
		},
	},
	{
		ID: "column-type-widened", Level: report.Feature,
		Summary: "An output column's type was widened within its family.",
		Why:     "Every old value still fits.",
		check: func(c *comparison, f *findings) {
			c.eachColumn(widened, func(change report.Change, column columnChange) {
				if !needsRebuild(column) {
					f.change(withTypes(change, column))
				}
			})
		},
	},
}

func withTypes(change report.Change, column columnChange) report.Change {
	change.Before, change.After = column.base.Type.String(), column.head.Type.String()
	change.Message = fmt.Sprintf("Column `%s` of `%s` changed from `%s` to `%s`%s.",
		column.name(), change.Model, change.Before, change.After, column.view.when.Clause())
	return change
}

func withNewColumn(change report.Change, column columnChange) report.Change {
	change.After = column.head.Name
	change.Message = fmt.Sprintf("New column `%s` in `%s`%s.", change.After, change.Model, column.view.when.Clause())
	return change
}

// eachColumn visits the columns with one fate, with a change that says all but what happened.
func (c *comparison) eachColumn(fate columnFate, visit func(report.Change, columnChange)) {
	type located struct {
		model string
		columnChange
	}
	var all []located
	byTable := map[[2]string]located{}
	for _, d := range c.columns {
		for _, column := range d.changes {
			if column.fate == fate {
				all = append(all, located{d.model.head.Key, column})
				byTable[[2]string{d.model.head.Table, column.name()}] = all[len(all)-1]
			}
		}
	}
	upstream := func(column located) (located, bool) {
		from := column.head.From
		if fate == removed || fate == renamed {
			from = column.base.From
		}
		cause, found := byTable[[2]string{from, column.name()}]
		return cause, found
	}
	for _, column := range all {
		change := report.Change{
			Subject: column.model + "." + column.name(), Model: column.model, Place: column.place,
			FullRefresh: fate != added && fate != widened && keepsOldColumns(column.view),
		}
		// The count bounds the walk, since versions of a model may refer to each other.
		for cause, steps := column, 0; steps < len(all); steps++ {
			var found bool
			if cause, found = upstream(cause); !found {
				break
			}
			change.Cause = cause.model + "." + cause.name()
		}
		visit(change, column.columnChange)
	}
}
