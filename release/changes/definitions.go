package changes

import (
	"fmt"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

var definitionRules = []Rule{
	{
		ID: "metric-removed", Level: report.Breaking,
		Summary: "A metric, semantic model, saved query or function was removed.",
		Why:     "Consumers' queries and models that name it fail.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.definitions.removed {
				f.change(report.Change{
					Subject: d.Name, Before: d.Name, Place: d.Place, InBase: true,
					Message: fmt.Sprintf("%s `%s` was removed.", title(d.Kind), d.Name),
					Upgrade: fmt.Sprintf("Stop using the %s `%s`, or define it in your project.", d.Kind, d.Name),
				})
			}
		},
	},
	{
		ID: "metric-renamed", Level: report.Breaking,
		Summary: "A metric, semantic model, saved query or function was renamed.",
		Why:     "Consumers' queries and models that use the old name fail.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.definitions.renamed {
				f.change(report.Change{
					Subject: d.base.Name, Before: d.base.Name, After: d.head.Name, Place: d.head.Place,
					Message: fmt.Sprintf("%s `%s` was renamed to `%s`.", title(d.base.Kind), d.base.Name, d.head.Name),
					Upgrade: fmt.Sprintf("Use `%s` in place of `%s`.", d.head.Name, d.base.Name),
				})
			}
		},
	},
	{
		ID: "metric-added", Level: report.Feature,
		Summary: "A metric, semantic model, saved query or function was added.",
		Why:     "Consumers can use it.",
		check: func(c *comparison, f *findings) {
			for _, d := range c.definitions.added {
				f.change(report.Change{Subject: d.Name, Place: d.Place, Message: fmt.Sprintf("New %s `%s`.", d.Kind, d.Name)})
			}
		},
	},
}

func matchDefinitions(base, head *surface.Surface) matching[project.Definition] {
	return match(base.Definitions, head.Definitions,
		func(d project.Definition) string { return string(d.Kind) + " " + d.Name },
		func(d project.Definition) string { return string(d.Kind) + " " + d.Body })
}
