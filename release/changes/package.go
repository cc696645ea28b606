package changes

import (
	"fmt"
	"slices"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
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
					return old.Rule == fault.Rule && inPackage(c.base, old.File) == file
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
		Summary: "An enabled model newly refers to a model or source table that the package lacks or disables.",
		Why:     "dbt stops parsing unless the consumer defines it.",
		check:   checkReferences,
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

func checkReferences(c *comparison, f *findings) {
	unreadable := slices.ContainsFunc(c.head.Faults, func(fault report.Finding) bool { return unparsable(c.head, fault.File) })
	for _, name := range sortedKeys(c.head.Unresolved) {
		use := c.head.Unresolved[name]
		if _, known := c.base.Unresolved[name]; known || c.first || unreadable {
			continue
		}
		if !c.certainlyUnresolved(name) {
			// A package that builds on a dependency's models refers to new ones all the time.
			if len(c.base.Unresolved)+len(c.dependencies.added) == 0 {
				f.undecided(name, use.Place, "`%s` refers to `%s`, which the package does not define. A dependency that is not at hand may.", use.By, name)
			}
			continue
		}
		f.change(report.Change{
			Subject: name, Place: use.Place,
			Message: fmt.Sprintf("`%s` refers to `%s`, which the package does not define or enable.", use.By, name),
			Upgrade: fmt.Sprintf("Define `%s` in your project, or disable `%s`.", name, use.By),
		})
	}
}

// certainlyUnresolved is false when the name may be defined in a dependency that is not at hand.
func (c *comparison) certainlyUnresolved(name string) bool {
	owned := func(s *surface.Surface) bool { return s.Models[name] != nil || s.Sources[name] != nil }
	return len(c.head.Absent) == 0 || owned(c.head) || owned(c.base) && len(c.dependencies.added) == 0
}
