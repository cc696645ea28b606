package changes

import (
	"fmt"
	"slices"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

var orchestrationRules = []Rule{
	{
		ID: "schedule-changed", Level: report.Breaking,
		Summary: "A model's `schedule` changed, in a package that sets schedules for dbt-af.",
		Why:     "The model moves to another Airflow DAG, with another name and history.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.scheduledModels() {
				f.value(m.base.Default().Config["schedule"], m.head.Default().Config["schedule"], fmt.Sprintf("The schedule of `%s`", m.head.Key),
					report.Change{Subject: m.head.Key, Model: m.head.Key, Place: m.head.Place, Upgrade: dagUpgrade})
			}
		},
	},
	{
		ID: "domain-changed", Level: report.Breaking,
		Summary: "A model moved to another top-level folder, in a package that sets schedules for dbt-af.",
		Why:     "dbt-af takes the folder as the model's domain, so the model moves to another Airflow DAG.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.scheduledModels() {
				f.value(surface.Value{Text: m.base.Domain}, surface.Value{Text: m.head.Domain}, fmt.Sprintf("The domain of `%s`", m.head.Key),
					report.Change{Subject: m.head.Key, Model: m.head.Key, Place: m.head.Place, Upgrade: dagUpgrade})
			}
		},
	},
}

const dagUpgrade = "Update whatever in Airflow refers to the old DAG."

func (c *comparison) scheduledModels() []pair[*surface.Model] {
	models := c.publicModels()
	if !slices.ContainsFunc(models, func(m pair[*surface.Model]) bool { return m.base.Default().Config["schedule"].Text != "" }) {
		return nil
	}
	return models
}
