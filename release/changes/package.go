package changes

import (
	"fmt"
	"slices"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/versions"
)

var packageRules = []Rule{
	{
		ID: "package-renamed", Level: report.Breaking,
		Summary: "The project's `name` changed.",
		Why:     "Consumers use the name in macro calls, in `vars:` and `models:` and in two-argument `ref()`. The Hub lists the new name as another package.",
		check: func(c *comparison, f *findings) {
			before, after := c.base.Name.Text, c.head.Name.Text
			if before != "" && after != "" && before != after {
				f.change(report.Change{
					Subject: before, Before: before, After: after, Place: c.head.Name.Place,
					Message: fmt.Sprintf("The package was renamed from `%s` to `%s`.", before, after),
					Upgrade: fmt.Sprintf("Replace `%s` with `%s` in packages.yml, in dbt_project.yml and in macro calls.", before, after),
				})
			}
		},
	},
	{
		ID: "package-unparsable", Level: report.Breaking,
		Summary: "A file has a fault that stops dbt from parsing, and did not have it before.",
		Why:     "dbt parses every installed package, so one such fault stops every command in every consumer.",
		check: func(c *comparison, f *findings) {
			for _, fault := range c.head.Faults {
				file := inPackage(c.head, fault.File)
				known := slices.ContainsFunc(c.base.Faults, func(old report.Finding) bool {
					return old.Rule == fault.Rule && (inPackage(c.base, old.File) == file || old.Message == fault.Message && fault.Rule != project.JinjaSyntax)
				})
				if !known && !c.first {
					f.change(report.Change{
						Subject: file, Place: fault.Place,
						Message: fmt.Sprintf("`%s` no longer parses. %s", file, fault.Message),
						Upgrade: "Do not upgrade until the package is mended.",
					})
				}
			}
		},
	},
	{
		ID: "reference-unresolved", Level: report.Breaking,
		Summary: "The package newly names a model, source table, column, macro or docs block that it lacks or disables.",
		Why:     "dbt stops parsing, or the model or macro fails. So does a macro that drops the package's prefix from a call.",
		check:   checkReferences, evenPrivate: true,
	},
	{
		ID: "dbt-version-narrowed", Level: report.Breaking,
		Summary: "`require-dbt-version` excludes a version that it allowed.",
		Why:     "Consumers on that version of dbt can no longer install or run the package.",
		check: func(c *comparison, f *findings) {
			if change, narrowed, _ := c.dbtRange(); narrowed {
				change.Upgrade = fmt.Sprintf("Use a dbt version within `%s`.", change.After)
				f.change(change)
			}
		},
	},
	{
		ID: "dbt-version-widened", Level: report.Feature,
		Summary: "`require-dbt-version` allows more versions and excludes none.",
		Why:     "More projects can install the package.",
		check: func(c *comparison, f *findings) {
			if change, _, widened := c.dbtRange(); widened {
				f.change(change)
			}
		},
	},
}

func (c *comparison) dbtRange() (change report.Change, narrowed, widened bool) {
	if c.first || unparsable(c.base, c.base.Name.File) || unparsable(c.head, c.head.Name.File) {
		return change, false, false
	}
	change, narrowed, widened = compareRanges("require-dbt-version", c.base.RequireDbt, c.head.RequireDbt)
	change.Place = c.head.RequireDbtPlace
	return change, narrowed, widened
}

// compareRanges says how a version range moved. A range that dbt rejects allows nothing, and is a fault of its own.
func compareRanges(subject string, base, head []string) (change report.Change, narrowed, widened bool) {
	before, baseErr := versions.ParseRange(base...)
	after, headErr := versions.ParseRange(head...)
	if baseErr != nil || headErr != nil {
		return change, false, false
	}
	narrowed = !after.Covers(before)
	widened = !narrowed && !before.Covers(after)
	change = report.Change{Subject: subject, Before: before.String(), After: after.String()}
	change.Message = fmt.Sprintf("The range of `%s` changed from `%s` to `%s`.", subject, change.Before, change.After)
	return change, narrowed, widened
}
