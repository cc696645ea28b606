package changes

import (
	"fmt"

	"github.com/dbtship/dbtship/internal/report"
)

// These run last, because they speak only of what no other rule has.
var logicRules = []Rule{
	{
		ID: "model-changed", Level: report.Fix,
		Summary: "The SQL of a model or snapshot, or the rows of a seed, changed and its columns did not.",
		Why:     "Consumers need not act, though their results may differ. Layout and comments do not count.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.models.kept {
				if name := m.head.Key; !f.touched[name] && !m.base.Code.Same(m.head.Code) {
					f.change(report.Change{Subject: name, Model: name, Place: m.head.Place, Message: fmt.Sprintf("%s `%s` changed.", title(m.head.Kind), name)})
				}
			}
		},
	},
	{
		ID: "macro-changed", Level: report.Fix,
		Summary: "A macro's body changed and its arguments did not.",
		Why:     "Consumers need not act, though their results may differ. Layout and comments do not count.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.macros.kept {
				if !f.touched[m.head.Name] && !f.touched[m.head.Implements] && !m.base.Code.Same(m.head.Code) {
					f.change(report.Change{Subject: m.head.Name, Place: m.head.Place, Message: fmt.Sprintf("The %s changed.", describeMacro(m.head))})
				}
			}
		},
	},
}
