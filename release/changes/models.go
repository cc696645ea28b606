package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

var modelRules = []Rule{
	{
		ID: "model-removed", Level: report.Breaking,
		Summary: "A model, seed or snapshot, or one version of a model, was removed.",
		Why:     "Consumers' `ref()` calls for it stop parsing, and its table goes stale.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.removedModels() {
				f.change(report.Change{
					Subject: m.Key, Model: m.Key, Before: m.Key, Place: m.Place, InBase: true,
					Message: fmt.Sprintf("%s `%s` was removed.", title(m.Kind), m.Key),
					Upgrade: fmt.Sprintf("Stop using `%s`, and drop its table.", m.Key),
				})
			}
		},
	},
	{
		ID: "model-renamed", Level: report.Breaking,
		Summary: "A model, seed or snapshot was renamed.",
		Why:     "Consumers' `ref()` calls for the old name stop parsing, and the old table goes stale.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.models.renamed {
				if before, after := m.base.Key, m.head.Key; !c.private(m.base) && !c.private(m.head) {
					f.change(report.Change{
						Subject: before, Model: after, Before: before, After: after, Place: m.head.Place,
						Message: fmt.Sprintf("%s `%s` was renamed to `%s`.", title(m.base.Kind), before, after),
						Upgrade: fmt.Sprintf("Replace `%s` with `%s` in refs and queries.", before, after),
					})
				}
			}
		},
	},
	{
		ID: "model-disabled", Level: report.Breaking,
		Summary: "A model, seed or snapshot is disabled where it was enabled: by default, on an adapter, or under the var that switched it on.",
		Why:     "To a consumer it is as good as removed.",
		check:   checkDisabled,
	},
	{
		ID: "model-access-narrowed", Level: report.Breaking,
		Summary: "A model's `access` was narrowed, or `restrict-access` now hides it.",
		Why:     "dbt refuses consumers' `ref()` calls for it.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.models.both() {
				if before, after := access(m.base), access(m.head); before != after && (before == "public" || after == "private") {
					f.change(report.Change{
						Subject: m.head.Key, Model: m.head.Key, Before: before, After: after, Place: placeOf(m.head, "access"),
						Message: fmt.Sprintf("The access of `%s` narrowed from `%s` to `%s`.", m.head.Key, before, after),
						Upgrade: fmt.Sprintf("Stop referring to `%s`.", m.head.Key),
					})
				}
			}
		},
	},
	{
		ID: "model-moved", Level: report.Breaking,
		Summary: "The `alias`, `schema` or `database` of a model, seed or snapshot changed.",
		Why:     "Dashboards and queries go on reading the old table, which dbt no longer updates.",
		check:   checkMoved,
	},
	{
		ID: "model-ephemeral", Level: report.Breaking,
		Summary: "A model became ephemeral.",
		Why:     "It no longer has a table or view that consumers can query.",
		check: eachMaterialization(func(f *findings, change report.Change) {
			if change.After == "ephemeral" {
				change.Upgrade = fmt.Sprintf("If you query `%s`, set its `materialized` to `%s` in your dbt_project.yml.", change.Model, change.Before)
				f.change(change)
			}
		}),
	},
	addedRule("model-added", project.Model),
	addedRule("seed-added", project.Seed),
	addedRule("snapshot-added", project.Snapshot),
	{
		ID: "model-enabled", Level: report.Feature,
		Summary: "A model, seed or snapshot that was disabled by default or hidden is now available.",
		Why:     "Consumers can use it without setting anything.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.models.kept {
				available := func(m *surface.Model) bool { return m.Default().Enabled && !m.Hidden }
				if !available(m.base) && available(m.head) && !m.base.Default().Unreadable {
					f.change(report.Change{
						Subject: m.head.Key, Model: m.head.Key, Place: m.head.Place,
						Message: fmt.Sprintf("%s `%s` is now available by default.", title(m.head.Kind), m.head.Key),
					})
				}
			}
		},
	},
	{
		ID: "materialization-changed", Level: report.Fix,
		Summary: "A model's materialization changed in a way that dbt handles by itself.",
		Why:     "Consumers keep the same relation with the same columns.",
		check: eachMaterialization(func(f *findings, change report.Change) {
			if change.After != "ephemeral" && !becomesIncremental(change) && !changesSnapshot(change) {
				f.change(change)
			}
		}),
	},
}

func (c *comparison) private(m *surface.Model) bool { return m.Hidden || c.settings.IsPrivate(m.Name) }

func addedRule(id string, kind project.Kind) Rule {
	return Rule{
		ID: id, Level: report.Feature,
		Summary: fmt.Sprintf("A %s was added.", kind),
		Why:     "Consumers can use it. It counts even when a var must switch it on.",
		check: func(c *comparison, f *findings) {
			for _, m := range without(c.addedModels(), func(m *surface.Model) bool { return m.Kind != kind }) {
				off := ""
				if !m.Default().Enabled {
					off = ", off by default"
				}
				f.change(report.Change{
					Subject: m.Key, Model: m.Key, After: m.Description, Place: m.Place,
					Message: fmt.Sprintf("New %s `%s`%s.", kind, m.Key, off),
				})
			}
		},
	}
}

func matchModels(base, head *surface.Surface) matching[*surface.Model] {
	// A model that gains or loses versions is still what a plain ref() gets.
	key := func(m *surface.Model) string {
		if m.Current && (base.Models[m.Name] != nil || head.Models[m.Name] != nil) {
			return m.Name
		}
		return m.Key
	}
	unversioned := func(signature func(*surface.Model) string) func(*surface.Model) string {
		return func(m *surface.Model) string {
			if m.Key != m.Name {
				return ""
			}
			return signature(m)
		}
	}
	return match(inOrder(base.Models), inOrder(head.Models), key,
		unversioned(func(m *surface.Model) string { return m.Code.Canonical() }),
		unversioned(func(m *surface.Model) string { return columnSignature(columnNames(m.Default().Columns)) }))
}

// removedModels returns what consumers could refer to and no longer can. That includes the last version of a model that gave up versions.
func (c *comparison) removedModels() []*surface.Model {
	models := slices.Clone(c.models.removed)
	for _, m := range c.models.both() {
		if m.base.Key != m.base.Name && m.head.Key == m.head.Name || m.base.Name != m.head.Name && c.private(m.head) {
			models = append(models, m.base)
		}
	}
	return without(models, c.private)
}

func (c *comparison) addedModels() []*surface.Model {
	models := slices.Clone(c.models.added)
	for _, m := range c.models.renamed {
		if c.private(m.base) {
			models = append(models, m.head)
		}
	}
	return without(models, c.private)
}

// publicModels returns the models that consumers can use in both versions.
func (c *comparison) publicModels() []pair[*surface.Model] {
	return without(c.models.both(), func(m pair[*surface.Model]) bool { return c.private(m.base) || c.private(m.head) })
}

// placeOf returns where a model's config key is set, or else the model's file.
func placeOf(m *surface.Model, key string) report.Place {
	if value, found := m.Default().Config[key]; found {
		return value.Place
	}
	return m.Place
}

func access(m *surface.Model) string {
	if m.Hidden {
		return "private"
	}
	if m.Default().Config["access"].Text == "public" {
		return "public"
	}
	return "protected"
}

const unnamedAdapters = " on the adapters that it does not name"

func checkDisabled(c *comparison, f *findings) {
	for _, m := range c.publicModels() {
		name, place := m.head.Key, placeOf(m.head, "enabled")
		for _, refusal := range m.head.Refusals {
			old := slices.ContainsFunc(m.base.Refusals, func(old surface.Refusal) bool { return refusal.When.Includes(old.When) })
			// A model that is unreadable by default is reported for its columns.
			if !old && c.shared(m, refusal.When) && m.base.At(refusal.When).Enabled && !m.head.Default().Unreadable {
				f.undecided(name, m.head.Place, "`%s` may no longer build%s: %s.", name, clauseOr(refusal.When, unnamedAdapters), refusal.Reason)
			}
		}
		everywhere := " by default"
		if slices.ContainsFunc(m.head.Variants, func(v *surface.Variant) bool { return v.Enabled && len(v.When) == 1 && v.When.Has(world.Adapter) }) {
			everywhere = unnamedAdapters
		}
		for _, v := range c.views(m) {
			// A var that a consumer sets may switch a model off. It must not stop switching it on.
			switchedOn := !m.base.At(v.when.Only(world.Adapter)).Enabled
			switch {
			case !v.base.Enabled || v.head.Enabled:
			case v.when.Has(world.Branch):
				if !v.shared && !v.when.Has(world.Var) && v.head.Parent != nil && v.head.Parent.Enabled {
					f.undecided(name, place, "`%s` may now be disabled,%s.", name, v.when.Only(world.Branch).Clause())
				}
			case v.shared && (switchedOn || !v.when.Has(world.Var)):
				f.change(report.Change{
					Subject: name, Model: name, Before: "enabled", After: "disabled", Place: place,
					Message: fmt.Sprintf("%s `%s` is now disabled%s.", title(m.head.Kind), name, clauseOr(v.when, everywhere)),
					Upgrade: fmt.Sprintf("If you use `%s`, enable it.", name),
				})
			}
		}
	}
}

func clauseOr(w world.World, fallback string) string {
	if len(w) == 0 {
		return fallback
	}
	return w.Clause()
}

func checkMoved(c *comparison, f *findings) {
	for _, m := range c.publicModels() {
		for v := range c.liveViews(m) {
			if materialized(v.base).Text == "ephemeral" || materialized(v.head).Text == "ephemeral" {
				continue
			}
			for _, key := range []string{"database", "schema", "alias", "target_database", "target_schema", surface.UnknownConfig} {
				before, after := v.base.Config[key], v.head.Config[key]
				if key == "alias" {
					if m.base.Name != m.head.Name {
						continue // The rename says it.
					}
					before, after = alias(m.base, before), alias(m.head, after)
				}
				if before.Text == after.Text {
					continue
				}
				f.value(before, after, fmt.Sprintf("The %s of `%s`%s", key, m.head.Key, v.when.Clause()), report.Change{
					Subject: m.head.Key + "." + key, Model: m.head.Key, Place: m.head.Place,
					Upgrade: fmt.Sprintf("Point queries and dashboards at the new %s, and drop the old tables.", key),
				})
			}
		}
	}
}

func alias(m *surface.Model, configured surface.Value) surface.Value {
	if configured.Text == "" {
		return surface.Value{Text: strings.ReplaceAll(m.Key, ".", "_")}
	}
	return configured
}

func materialized(v *surface.Variant) surface.Value { return v.Config["materialized"] }

// eachMaterialization calls check with every change of materialization that is known for certain.
func eachMaterialization(check func(*findings, report.Change)) func(*comparison, *findings) {
	return func(c *comparison, f *findings) {
		for _, m := range c.publicModels() {
			for v := range c.liveViews(m) {
				before, after := materialized(v.base), materialized(v.head)
				if before.Text == after.Text || before.Unknown != "" || after.Unknown != "" || v.base.Unreadable != v.head.Unreadable {
					continue
				}
				check(f, report.Change{
					Subject: m.head.Key, Model: m.head.Key, Before: before.Text, After: after.Text, Place: after.Place,
					Message: fmt.Sprintf("`%s` changed from `%s` to `%s`%s.", m.head.Key, before.Text, after.Text, v.when.Clause()),
				})
			}
		}
	}
}
