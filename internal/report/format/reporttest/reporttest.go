// Package reporttest has sample reports for the tests of all that renders one.
package reporttest

import (
	"fmt"

	"github.com/dbtship/dbtship/internal/report"
)

func at(file string, line int) report.Place { return report.Place{File: file, Line: line} }

// Upgrade is a major release with every kind of change.
func Upgrade() *report.Report {
	lost := func(model, cause string) report.Change {
		return report.Change{
			Rule: "column-removed", Level: report.Breaking, Subject: model + ".discount", Model: model, Cause: cause,
			Message: "Column `discount` was removed from `" + model + "`.", Before: "discount",
			Upgrade: "Stop reading `discount` from `" + model + "`.", Place: at("models/"+model+".sql", 9), InBase: true,
		}
	}
	changes := []report.Change{
		lost("fct_orders", "stg_orders.discount"), lost("stg_orders", ""), lost("daily_sales", "fct_orders.discount"),
		{
			Rule: "var-default-changed", Level: report.Breaking, Subject: "shop_currency", Place: at("dbt_project.yml", 12),
			Message: "The default of var `shop_currency` changed.", Before: "USD", After: "EUR",
			Upgrade: "Set `shop_currency: USD` in your dbt_project.yml to keep the amounts that you have now.",
		},
		{
			Rule: "unique-key-changed", Level: report.Breaking, Subject: "fct_orders", Model: "fct_orders", FullRefresh: true,
			Message: "The `unique_key` of `fct_orders` changed from `id` to `order_id`.", Before: "id", After: "order_id",
			Upgrade: "Rebuild `fct_orders` with `--full-refresh`.", Place: at("models/fct_orders.sql", 1),
		},
		{
			Rule: "macro-removed", Level: report.Breaking, Subject: "cents", Message: "Macro `cents` was removed.", Place: at("macros/cents.sql", 1),
			InBase: true, Upgrade: "Call `to_major_units` instead.", Accepted: "It has raised an error since 1.2.0",
		},
		{Rule: "model-added", Level: report.Feature, Subject: "fct_refunds", Model: "fct_refunds", Message: "Model `fct_refunds` was added."},
		{Rule: "data-test-added", Level: report.Feature, Subject: "unique_fct_refunds_id", Message: "Data test `unique_fct_refunds_id` was added."},
		{Rule: "model-changed", Level: report.Fix, Subject: "dim_customers", Model: "dim_customers", Message: "The SQL of `dim_customers` changed."},
		{Rule: "macro-changed", Level: report.None, Subject: "noop", Message: "Macro `noop` changed."},
	}
	for i := range 30 {
		model := fmt.Sprintf("stg_table_%02d", i)
		changes = append(changes, report.Change{
			Rule: "column-added", Level: report.Feature, Subject: model + ".loaded_at", Model: model,
			Message: "Column `loaded_at` was added to `" + model + "`.", After: "timestamp",
		})
	}
	return &report.Report{
		Package: "shop", Base: "v1.4.0", Head: "working tree",
		Level: report.Breaking, Bump: report.Major, BaseVersion: "1.4.0", NextVersion: "2.0.0",
		BumpReason: "The largest change is breaking, which needs a major release.",
		Changes:    changes,
		DataChanges: []report.DataChange{{
			Model: "dim_customers", Place: at("models/dim_customers.sql", 1), RowsBefore: 12, RowsAfter: 11,
			Columns: []report.ValueChange{{Column: "spend", Rows: 3, Before: "10.5", After: "9", Key: "id = 4"}, {Column: "note", Rows: 1, Before: "new"}},
		}},
		Unknown: []report.Unknown{{Rule: "column-removed", Subject: "sales_by_region", Reason: "The columns of `sales_by_region` come from a query's result", Place: at("models/sales_by_region.sql", 4)}},
	}
}

// Hostile holds text in every field that a package or its author controls.
func Hostile(text string) *report.Report {
	change := report.Change{
		Rule: "model-removed", Level: report.Breaking, Subject: text, Model: text, FullRefresh: true,
		Message: text, Before: text, After: text, Upgrade: text, Place: at(text, 1),
	}
	accepted, feature := change, change
	accepted.Accepted, feature.Level, feature.Rule = text, report.Feature, "model-added"
	return &report.Report{
		Package: text, Base: text, Head: text, Bump: report.Major, BumpReason: text,
		Changes:  []report.Change{change, accepted, feature},
		Unknown:  []report.Unknown{{Subject: text, Reason: text, Place: at(text, 1)}},
		Findings: []report.Finding{{Rule: "yaml-syntax", Severity: report.SeverityError, Message: text, Place: at(text, 1)}},
		DataChanges: []report.DataChange{{
			Model: text, Place: at(text, 1), Columns: []report.ValueChange{{Column: text, Rows: 1, Before: text, After: text, Key: text}},
		}},
		Runs: []report.Run{{
			Name: text, Verdict: report.Broken, Summary: text, Shims: []string{text}, EmptyModels: []string{text}, DbtVersion: text,
			Failures: []report.Failure{{Node: text, Message: text, Place: at(text, 1)}},
		}},
	}
}

// Markup is text that would do harm if it did not stay text.
const Markup = "::error::a\n::error::b ##[error]c \x1b[2J\u009b\u202e\r\n```\n\n# <img src=x> [d](https://example.com) **e** | @team ` </details>"
