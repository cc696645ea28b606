package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

var dataTestRules = []Rule{
	{
		ID: "data-test-added", Level: report.Feature,
		Summary: "A data test was added to something that existed.",
		Why:     "It runs in consumers' `dbt build`, and may fail on their data.",
		check: func(c *comparison, f *findings) {
			for _, test := range c.matchDataTests().added {
				isNew := test.Target != "" && c.base.Models[test.Target] == nil && c.base.Sources[test.Target] == nil
				if !isNew && !test.Orphan && !c.first && !unparsable(c.base, test.File) {
					f.change(dataTestChange(test, "New data test %s, which may fail on a consumer's data."))
				}
			}
		},
	},
	{
		ID: "data-test-changed", Level: report.Fix,
		Summary: "A data test changed, or now runs because a name in its property file was corrected.",
		Why:     "It may fail on a consumer's data.",
		check: func(c *comparison, f *findings) {
			tests := c.matchDataTests()
			for _, test := range append(without(tests.kept, func(t pair[surface.DataTest]) bool { return t.base.Code.Same(t.head.Code) }), tests.renamed...) {
				if !test.head.Orphan {
					f.change(dataTestChange(test.head, "The data test %s changed."))
				}
			}
		},
	},
}

func testSubject(test surface.DataTest) string {
	return strings.Join(slices.DeleteFunc([]string{test.Target, test.Column, test.Name}, func(part string) bool { return part == "" }), ".")
}

func (c *comparison) matchDataTests() matching[surface.DataTest] {
	return match(c.base.DataTests, c.head.DataTests, testSubject,
		func(test surface.DataTest) string {
			return fmt.Sprint(test.Target, " ", test.Name, " ", test.Code.Canonical())
		},
		func(test surface.DataTest) string {
			return fmt.Sprint(test.Column, " ", test.Name, " ", test.Code.Canonical())
		},
		func(test surface.DataTest) string {
			return fmt.Sprint(test.Target, " ", test.Column, " ", test.Code.Canonical())
		})
}

func dataTestChange(test surface.DataTest, format string) report.Change {
	description := "`" + test.Name + "`"
	if test.Target != "" {
		description += " on `" + strings.TrimSuffix(test.Target+"."+test.Column, ".") + "`"
	}
	return report.Change{Subject: testSubject(test), After: test.Name, Place: test.Place, Message: fmt.Sprintf(format, description)}
}
