package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
)

var dependencyRules = []Rule{
	{
		ID: "dependency-removed", Level: report.Breaking,
		Summary: "A dependency was removed.",
		Why:     "Consumers got it with the package, and may call its macros or use its models without declaring it.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.dependencies.removed {
				if !slices.ContainsFunc(c.head.Faults, func(fault report.Finding) bool { return inPackage(c.head, fault.File) == inPackage(c.base, d.File) }) {
					f.change(report.Change{
						Subject: d.LikelyName(), Before: describeDependency(d), Place: d.Place, InBase: true,
						Message: fmt.Sprintf("The dependency `%s` was removed.", d.Origin()),
						Upgrade: fmt.Sprintf("If your project uses `%s`, declare it in your own packages.yml.", d.Origin()),
					})
				}
			}
		},
	},
	{
		ID: "dependency-moved", Level: report.Breaking,
		Summary: "A dependency comes from another Hub owner or another place.",
		Why:     "A consumer that also installs it from the old place gets two projects with one name, which dbt refuses.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.dependencies.kept {
				if before, after := d.base.Origin(), d.head.Origin(); !strings.EqualFold(before, after) {
					f.change(report.Change{
						Subject: d.head.LikelyName(), Before: before, After: after, Place: d.head.Place,
						Message: fmt.Sprintf("The dependency `%s` is now `%s`.", before, after),
						Upgrade: fmt.Sprintf("If your packages.yml lists `%s`, change it to `%s`.", before, after),
					})
				}
			}
		},
	},
	{
		ID: "dependency-narrowed", Level: report.Breaking,
		Summary: "A dependency's range excludes a version that it allowed, or its git revision changed.",
		Why:     "`dbt deps` fails for a consumer who needs an excluded version, itself or through another package.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.dependencies.kept {
				if change, narrowed, _ := dependencyRange(d); narrowed {
					change.Upgrade = fmt.Sprintf("Make sure that your packages allow `%s` at `%s`, then run `dbt deps --upgrade`.", d.head.Origin(), change.After)
					f.change(change)
				}
			}
		},
	},
	{
		ID: "dependency-undeclared", Level: report.Breaking,
		Summary: "The package newly calls a macro of a package that it does not declare.",
		Why:     "The call fails in every consumer that does not happen to install that package.",
		check:   checkUndeclared,
	},
	{
		ID: "dependency-added", Level: report.Feature,
		Summary: "A dependency was added.",
		Why:     "Consumers get it with the package when they run `dbt deps`.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.dependencies.added {
				if !unparsable(c.base, d.File) {
					f.change(report.Change{
						Subject: d.LikelyName(), After: describeDependency(d), Place: d.Place,
						Message: fmt.Sprintf("New dependency `%s`.", d.Origin()),
					})
				}
			}
		},
	},
	{
		ID: "dependency-widened", Level: report.Feature,
		Summary: "A dependency's range allows more versions and excludes none.",
		Why:     "The package can be installed beside more other packages.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.dependencies.kept {
				if change, _, widened := dependencyRange(d); widened {
					f.change(change)
				}
			}
		},
	},
}

func describeDependency(d project.Dependency) string {
	return strings.TrimSpace(d.Origin() + " " + d.Revision + strings.Join(d.Versions, ", "))
}

func dependencyRange(d pair[project.Dependency]) (change report.Change, narrowed, widened bool) {
	name := d.head.LikelyName()
	switch {
	case !strings.EqualFold(d.base.Origin(), d.head.Origin()):
	case d.head.Hub != "":
		change, narrowed, widened = compareRanges(name, d.base.Versions, d.head.Versions)
	case d.base.Revision != d.head.Revision:
		narrowed = true
		change = report.Change{Subject: name, Before: cmp.Or(d.base.Revision, "HEAD"), After: cmp.Or(d.head.Revision, "HEAD")}
		change.Message = fmt.Sprintf("The revision of `%s` changed from `%s` to `%s`.", name, change.Before, change.After)
	}
	change.Place = d.head.Place
	return change, narrowed, widened
}

func checkUndeclared(c *comparison, f *findings) {
	for _, name := range sortedKeys(c.head.Undeclared) {
		use := c.head.Undeclared[name]
		_, known := c.base.Undeclared[name]
		switch {
		case known || c.first:
		case use.Guarded:
			f.undecided(name, use.Place, "`%s` calls a macro of `%s`, which is not declared, under a condition.", use.By, name)
		case len(c.head.Absent) > 0:
			f.undecided(name, use.Place, "`%s` calls a macro of `%s`, which is not declared. It may come with `%s`, which is not at hand.",
				use.By, name, strings.Join(c.head.Absent, "`, `"))
		default:
			f.change(report.Change{
				Subject: name, Place: use.Place,
				Message: fmt.Sprintf("`%s` calls a macro of `%s`, which is not a declared dependency.", use.By, name),
				Upgrade: fmt.Sprintf("Add `%s` to your own packages.yml.", name),
			})
		}
	}
}
