package changes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

var stateRules = []Rule{
	{
		ID: "model-became-incremental", Level: report.Breaking, evenPrivate: true,
		Summary: "A model became incremental.",
		Why:     "dbt merges into the table that the old release built, which may lack the key or the partitioning.",
		check: func(c *comparison, f *findings) {
			eachMaterialization(func(f *findings, change report.Change) {
				if becomesIncremental(change) {
					f.change(withFullRefresh(change))
				}
			})(c, f)
			for _, m := range c.publicModels() {
				for v := range c.liveViews(m) {
					if before, after := materialized(v.base), materialized(v.head); cmp.Or(before.Unknown, after.Unknown) != "" {
						f.value(before, after, fmt.Sprintf("The materialization of `%s`", m.head.Key), report.Change{Subject: m.head.Key})
					}
				}
			}
		},
	},
	{
		ID: "incremental-config-changed", Level: report.Breaking, evenPrivate: true,
		Summary: "The `unique_key`, strategy or partitioning of an incremental model changed.",
		Why:     "The rows that consumers have stored follow the old setting, so the next run fails or duplicates them.",
		check: storedConfig(isIncremental, withFullRefresh,
			"unique_key", "incremental_strategy", "partition_by", "partitioned_by", "file_format", "table_type"),
	},
	{
		ID: "snapshot-config-changed", Level: report.Breaking, evenPrivate: true,
		Summary: "The `unique_key`, strategy, partitioning or own columns of a snapshot changed, or a model became a snapshot or stopped being one.",
		Why:     "The history that consumers have stored follows the old setting, and dbt cannot rebuild a snapshot.",
		check: func(c *comparison, f *findings) {
			advise := func(change report.Change) report.Change {
				change.Upgrade = fmt.Sprintf("Back up the table of `%s`, then migrate or drop it.", change.Model)
				return change
			}
			storedConfig(func(materialization string) bool { return materialization == "snapshot" }, advise,
				"unique_key", "strategy", "updated_at", "partition_by", "hard_deletes", "snapshot_meta_column_names", "dbt_valid_to_current")(c, f)
			eachMaterialization(func(f *findings, change report.Change) {
				if changesSnapshot(change) {
					f.change(advise(change))
				}
			})(c, f)
		},
	},
	{
		ID: "stored-column-added", Level: report.Breaking, evenPrivate: true,
		Summary: "A column was added to a seed, or to an incremental model whose `on_schema_change` is `ignore` (the default) or `fail`. Under `fail`, a wider type counts too.",
		Why:     "The column never reaches the table that consumers have, or their next run fails, until they rebuild it.",
		check: func(c *comparison, f *findings) {
			c.eachColumn(added, func(change report.Change, column columnChange) {
				if needsRebuild(column) {
					change = withFullRefresh(withNewColumn(change, column))
					change.Message += " The existing table does not get it by itself."
					f.change(change)
				}
			})
			c.eachColumn(widened, func(change report.Change, column columnChange) {
				if needsRebuild(column) {
					f.change(withFullRefresh(withTypes(change, column)))
				}
			})
			for _, d := range c.columns {
				for _, v := range d.opened {
					if keepsOldColumns(v) && len(d.doubts) == 0 {
						f.undecided(d.model.head.Key, d.model.head.Place,
							"`%s` is incremental and may have gained columns%s: a new part of its output cannot be listed.", d.model.head.Key, v.when.Clause())
					}
				}
			}
		},
	},
}

// isIncremental also accepts the materializations that packages derive from dbt's and name after it.
func isIncremental(materialization string) bool {
	return strings.Contains(materialization, "incremental")
}

func withFullRefresh(change report.Change) report.Change {
	change.FullRefresh = true
	change.Upgrade = fmt.Sprintf("Rebuild `%s` once with `--full-refresh`.", change.Model)
	return change
}

// keepsOldColumns reports whether a consumer's table keeps its columns when the model's change.
func keepsOldColumns(v view) bool {
	stored := func(variant *surface.Variant) bool {
		return isIncremental(materialized(variant).Text) || materialized(variant).Text == "seed"
	}
	follows := v.head.Config["on_schema_change"].Text
	return stored(v.base) && stored(v.head) && follows != "append_new_columns" && follows != "sync_all_columns"
}

func needsRebuild(column columnChange) bool {
	refused := column.fate == widened && column.view.head.Config["on_schema_change"].Text == "fail"
	return (column.fate == added || refused) && column.view.shared && keepsOldColumns(column.view)
}

// becomesIncremental is false for a model that was ephemeral, which left no table behind.
func becomesIncremental(change report.Change) bool {
	return isIncremental(change.After) && !isIncremental(change.Before) && change.Before != "ephemeral" && !changesSnapshot(change)
}

func changesSnapshot(change report.Change) bool {
	return change.Before == "snapshot" || change.After == "snapshot"
}

func storedConfig(applies func(materialization string) bool, advise func(report.Change) report.Change, keys ...string) func(*comparison, *findings) {
	return func(c *comparison, f *findings) {
		// A hidden model's table is in the consumer's warehouse too.
		for _, m := range c.models.both() {
			for v := range c.liveViews(m) {
				if !applies(materialized(v.base).Text) || !applies(materialized(v.head).Text) {
					continue
				}
				for _, key := range keys {
					f.value(storedSetting(v.base, v.when, key), storedSetting(v.head, v.when, key), fmt.Sprintf("The `%s` of `%s`%s", key, m.head.Key, v.when.Clause()),
						advise(report.Change{Subject: m.head.Key + "." + key, Model: m.head.Key, Place: m.head.Place}))
				}
			}
		}
	}
}

// storedSetting returns a config value, with an adapter's own default strategy in place of none.
func storedSetting(v *surface.Variant, w world.World, key string) surface.Value {
	value := v.Config[key]
	if key != "incremental_strategy" || value.Text != "" {
		return value
	}
	switch adapter, _ := w.Get(world.Adapter, ""); adapter {
	case "snowflake", "bigquery", "databricks":
		value.Text = "merge"
	case "postgres", "redshift":
		if value.Text = "append"; v.Config["unique_key"].Text != "" {
			value.Text = "delete+insert"
		}
	}
	return value
}
