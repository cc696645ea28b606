package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

var sourceRules = slices.Concat(sourceTableRules, sourceColumnRules)

var sourceTableRules = []Rule{
	{
		ID: "source-renamed", Level: report.Breaking,
		Summary: "A source was renamed.",
		Why:     "Consumers name it in `source()` calls and in their own config.",
		check: func(c *comparison, f *findings) {
			for _, t := range c.sources.renamed {
				if before, after := t.base.Source, t.head.Source; c.sourceRenamed(t) {
					f.change(report.Change{
						Subject: before, Before: before, After: after, Place: t.head.Place,
						Message: fmt.Sprintf("Source `%s` was renamed to `%s`.", before, after),
						Upgrade: fmt.Sprintf("Replace `%s` with `%s` in your source() calls and under `sources:`.", before, after),
					})
				}
			}
		},
	},
	{
		ID: "source-table-renamed", Level: report.Breaking,
		Summary: "A source table was renamed, or moved to another source.",
		Why:     "Consumers' `source()` calls for the old name stop parsing.",
		check: func(c *comparison, f *findings) {
			for _, t := range c.sources.renamed {
				if before, after := t.base.Key(), t.head.Key(); !c.sourceRenamed(t) {
					f.change(report.Change{
						Subject: before, Before: before, After: after, Place: t.head.Place,
						Message: fmt.Sprintf("Source table `%s` was renamed to `%s`.", before, after),
						Upgrade: fmt.Sprintf("Replace `%s` with `%s` in your source() calls.", before, after),
					})
				}
			}
		},
	},
	{
		ID: "source-table-removed", Level: report.Breaking,
		Summary: "A source table was removed, alone or with its source, or is now disabled by default.",
		Why:     "Consumers' `source()` calls for it stop parsing.",
		check: func(c *comparison, f *findings) {
			const upgrade = "If you use `%s`, declare it in your own project."
			for _, t := range c.sources.removed {
				f.change(report.Change{
					Subject: t.Key(), Before: t.Key(), Place: t.Place, InBase: true,
					Message: fmt.Sprintf("Source table `%s` was removed.", t.Key()), Upgrade: fmt.Sprintf(upgrade, t.Key()),
				})
			}
			adapters := c.adapterWorlds()
			for _, t := range c.sources.kept {
				for _, w := range adapters {
					if t.base.LocationAt(w).Enabled && !t.head.LocationAt(w).Enabled {
						f.change(report.Change{
							Subject: t.head.Key(), Before: "enabled", After: "disabled", Place: t.head.Place,
							Message: fmt.Sprintf("Source table `%s` is now disabled%s.", t.head.Key(), clauseOr(w, " by default")),
							Upgrade: fmt.Sprintf("If you use `%s`, enable it.", t.head.Key()),
						})
					}
				}
			}
		},
	},
	{
		ID: "source-location-changed", Level: report.Breaking,
		Summary: "A source table's default database, schema or identifier changed.",
		Why:     "A consumer who relies on the default has its data in the old place.",
		check:   checkSourceLocations,
	},
	{
		ID: "source-table-required", Level: report.Breaking,
		Summary: "A build with default settings reads a source table that it did not need before.",
		Why:     "The build fails for a consumer who does not load that table. A table that is only declared, that a var must switch on, or that the package replaces when it is missing, is not required.",
		check:   checkRequiredTables,
	},
	{
		ID: "source-table-added", Level: report.Feature,
		Summary: "An optional source table was added.",
		Why:     "Consumers who do not load it are not affected.",
		check: func(c *comparison, f *findings) {
			for _, t := range c.sources.added {
				if t.Required == nil || c.first {
					f.change(report.Change{
						Subject: t.Key(), After: t.Description, Place: t.Place,
						Message: fmt.Sprintf("New source table `%s`.", t.Key()),
					})
				}
			}
		},
	},
}

func matchSources(base, head *surface.Surface) matching[*surface.SourceTable] {
	declared := func(s *surface.Surface) []*surface.SourceTable {
		return without(inOrder(s.Sources), func(t *surface.SourceTable) bool { return t.Foreign })
	}
	return match(declared(base), declared(head), (*surface.SourceTable).Key,
		func(t *surface.SourceTable) string { return t.Table },
		func(t *surface.SourceTable) string { return t.Source + "." + t.Locations[0].Identifier.Text },
		func(t *surface.SourceTable) string {
			var names []string
			for _, column := range t.Columns {
				names = append(names, column.Name)
			}
			return columnSignature(names)
		})
}

// columnSignature identifies a table by its columns, when it has enough of them to tell.
func columnSignature(names []string) string {
	if len(names) < 3 {
		return ""
	}
	return strings.Join(slices.Sorted(slices.Values(names)), ",")
}

// sourceRenamed reports whether a table's new name comes only from a new name for its whole source.
func (c *comparison) sourceRenamed(t pair[*surface.SourceTable]) bool {
	for _, other := range c.head.Sources {
		if other.Source == t.base.Source && !other.Foreign {
			return false
		}
	}
	return t.base.Table == t.head.Table
}

func checkSourceLocations(c *comparison, f *findings) {
	adapters := c.adapterWorlds()
	for _, t := range c.sources.both() {
		for _, w := range adapters {
			before, after := t.base.LocationAt(w), t.head.LocationAt(w)
			compare := func(part, subject string, before, after surface.Value) {
				// Only BigQuery tells unquoted names apart by their case.
				if adapter, _ := w.Get(world.Adapter, ""); before.Text == after.Text || adapter != "bigquery" && strings.EqualFold(before.Text, after.Text) {
					return
				}
				f.value(before, after, fmt.Sprintf("The default %s of source `%s`%s", part, subject, w.Clause()), report.Change{
					Subject: subject + "." + part, Place: t.head.Place,
					Upgrade: fmt.Sprintf("If your data is in the old place, set the %s of source `%s` to it.", part, subject),
				})
			}
			compare("database", t.head.Source, before.Database, after.Database)
			compare("schema", t.head.Source, before.Schema, after.Schema)
			compare("identifier", t.head.Key(), before.Identifier, after.Identifier)
		}
	}
}

// neededTables pairs every table that the head may read, declared or not, with what the baseline knew of it.
func (c *comparison) neededTables() []pair[*surface.SourceTable] {
	former := map[*surface.SourceTable]*surface.SourceTable{}
	for _, t := range c.sources.renamed {
		former[t.head] = t.base
	}
	var tables []pair[*surface.SourceTable]
	for _, t := range inOrder(c.head.Sources) {
		if !unparsable(c.base, t.File) {
			tables = append(tables, pair[*surface.SourceTable]{cmp.Or(former[t], c.base.Sources[t.Key()], new(surface.SourceTable)), t})
		}
	}
	return tables
}

func checkRequiredTables(c *comparison, f *findings) {
	if c.first {
		return
	}
	for _, t := range c.neededTables() {
		name := t.head.Key()
		switch use := t.head.Required; {
		case t.base.Required != nil:
		case use != nil && t.base.Possibly != nil:
			f.undecided(name, use.Place, "`%s` needs source table `%s`. Whether the last release did depends on %s.", use.By, name, t.base.Reason)
		case use != nil:
			f.change(report.Change{
				Subject: name, Before: "not needed", After: "required", Place: use.Place,
				Message: fmt.Sprintf("Source table `%s` is now required: `%s` reads it by default.", name, use.By),
				Upgrade: fmt.Sprintf("Load the table `%s`, or disable `%s`.", name, use.By),
			})
		case t.head.Possibly != nil && t.base.Possibly == nil:
			use = t.head.Possibly
			f.undecided(name, use.Place, "`%s` may now need source table `%s`: that depends on %s.", use.By, name, t.head.Reason)
		}
	}
}
