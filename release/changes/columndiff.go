package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

type columnFate uint8

const (
	removed columnFate = iota
	renamed
	retyped
	widened
	added
)

// A columnChange is what became of one output column, in the first world that shows it.
type columnChange struct {
	fate       columnFate
	base, head sqlcols.Column
	view       view
	place      report.Place
}

// name is the column's name as consumers knew it, or its new name when it is added.
func (c columnChange) name() string {
	if c.fate == added {
		return c.head.Name
	}
	return c.base.Name
}

// A doubt is a possible loss of columns that the SQL does not settle.
type doubt struct {
	subject, reason string
	place           report.Place
}

// A columnDiff is how one model's output changed.
type columnDiff struct {
	model pair[*surface.Model]
	// private is set when only what the model stores matters to consumers.
	private bool
	changes []columnChange
	doubts  []doubt
	// opened holds the views in which the model has a new gap, and so perhaps new columns.
	opened []view

	seen map[string]bool
}

func (c *comparison) diffAllColumns() []*columnDiff {
	models := c.models.both()
	// When the latest version moves on, a plain ref() gets other columns.
	current := map[string]*surface.Model{}
	for _, m := range c.head.Models {
		if m.Current && m.Key != m.Name {
			current[m.Name] = m
		}
	}
	for _, m := range models {
		if next := current[m.base.Name]; m.base.Current && next != nil && next != m.head {
			models = append(models, pair[*surface.Model]{m.base, next})
		}
	}
	diffs := make([]*columnDiff, len(models))
	for i, m := range models {
		diffs[i] = c.diffColumns(m)
	}
	return diffs
}

func (c *comparison) diffColumns(m pair[*surface.Model]) *columnDiff {
	d := &columnDiff{model: m, private: c.private(m.base) || c.private(m.head), seen: map[string]bool{}}
	if unparsable(c.base, m.base.File) || unparsable(c.head, m.head.File) {
		return d
	}
	for _, v := range c.views(m) {
		if v.live {
			d.compare(v)
		}
	}
	if d.built() {
		d.compare(view{base: asBuilt(m.base), head: asBuilt(m.head), shared: true})
	}
	return d
}

func (d *columnDiff) built() bool { return d.model.base.Built != nil && d.model.head.Built != nil }

// asBuilt returns the model with its built columns, placed where the SQL defines them.
func asBuilt(m *surface.Model) *surface.Variant {
	variant := *m.Default()
	read := columnsByName(variant.Columns)
	variant.Relation = sqlcols.Relation{Columns: slices.Clone(m.Built)}
	for i, column := range variant.Columns {
		same, found := read[column.Name]
		if !found {
			same.Offset = -1
		}
		variant.Columns[i].Offset, variant.Columns[i].From = same.Offset, same.From
	}
	return &variant
}

func (d *columnDiff) compare(v view) {
	if v.base.SameOutput(v.head) {
		return
	}
	name := func(c sqlcols.Column) string { return c.Name }
	columns := match(v.base.Columns, v.head.Columns, name,
		func(c sqlcols.Column) string { return strings.TrimPrefix(fmt.Sprintf("%x", c.Expr), "0") },
		func(c sqlcols.Column) string { return strings.ReplaceAll(c.Name, "_", "") })
	columns.pairByPosition(v.base.Columns, v.head.Columns, name)
	gaps := match(v.base.Gaps, v.head.Gaps, func(g sqlcols.Gap) string { return g.Key })
	if !v.shared {
		d.compareUnshared(v, columns, gaps)
		return
	}
	for _, column := range columns.kept {
		d.compareTypes(v, column)
	}
	for _, column := range columns.renamed {
		d.lost(v, gaps, columnChange{fate: renamed, base: column.base, head: column.head})
	}
	for _, column := range columns.removed {
		d.lost(v, gaps, columnChange{fate: removed, base: column})
	}
	for _, column := range columns.added {
		if !mayHaveHad(gaps, column.Name) {
			d.record(v, columnChange{fate: added, head: column})
		}
	}
	d.compareGaps(v, gaps)
}

// compareUnshared handles a world that only one version knows, such as that of
// a new var. There a column counts only when no world of the other version has it.
func (d *columnDiff) compareUnshared(v view, columns matching[sqlcols.Column], gaps matching[sqlcols.Gap]) {
	for _, column := range columns.renamed {
		columns.removed, columns.added = append(columns.removed, column.base), append(columns.added, column.head)
	}
	for _, column := range columns.removed {
		if !slices.ContainsFunc(d.model.head.Variants, holds(column.Name)) {
			d.lost(v, gaps, columnChange{fate: removed, base: column})
		} else if branches := v.when.Only(world.Branch); len(branches) == len(v.when) && always(d.model.base, holds(column.Name)) {
			d.doubt(v, column.Name, d.model.head.Place, "Column `%s` of `%s` may now be missing,%s.", column.Name, d.model.head.Key, branches.Clause())
		}
	}
	for _, column := range columns.added {
		if !slices.ContainsFunc(d.model.base.Variants, holds(column.Name)) && !mayHaveHad(gaps, column.Name) {
			d.record(v, columnChange{fate: added, head: column})
		}
	}
}

// lost records a column that the head does not list, unless one of its gaps may hold it.
func (d *columnDiff) lost(v view, gaps matching[sqlcols.Gap], change columnChange) {
	column := change.base
	if slices.ContainsFunc(gaps.kept, func(gap pair[sqlcols.Gap]) bool { return onlyExcepts(gap.base, gap.head, column.Name) }) {
		return
	}
	for _, gap := range gaps.added {
		if change.fate == removed && !slices.Contains(gap.Except, column.Name) {
			d.doubt(v, gap.Key, v.head.PlaceAt(gap.Offset), "`%s` may have lost columns such as `%s`%s: %s.",
				d.model.head.Key, column.Name, v.when.Clause(), gap.Reason)
			return
		}
	}
	switch inOutput := holds(column.Name); {
	case !underBranch(d.model.head, v.when, inOutput):
		d.record(v, change)
	case !onlyMoved(d.model, v, inOutput):
		d.doubt(v, column.Name, d.model.head.Place, "Column `%s` of `%s` may now be missing%s: it hangs on something that the files do not show.",
			column.Name, d.model.head.Key, v.when.Clause())
	}
}

func (d *columnDiff) compareTypes(v view, column pair[sqlcols.Column]) {
	switch sqltype.Compare(column.base.Type, column.head.Type) {
	case sqltype.Narrowed, sqltype.OtherFamily:
		d.record(v, columnChange{fate: retyped, base: column.base, head: column.head})
	case sqltype.Widened:
		d.record(v, columnChange{fate: widened, base: column.base, head: column.head})
	}
}

func (d *columnDiff) compareGaps(v view, gaps matching[sqlcols.Gap]) {
	for _, gap := range gaps.removed {
		inGap := func(variant *surface.Variant) bool {
			return slices.ContainsFunc(variant.Gaps, func(other sqlcols.Gap) bool { return other.Key == gap.Key })
		}
		if onlyMoved(d.model, v, inGap) {
			continue
		}
		place := d.model.head.Place
		if len(gaps.added) > 0 {
			place = v.head.PlaceAt(gaps.added[0].Offset)
		}
		d.doubt(v, gap.Key, place, "`%s` may have lost columns%s. A part of its old output changed and cannot be listed: %s.",
			d.model.head.Key, v.when.Clause(), gap.Reason)
	}
	if len(gaps.added) > 0 && !d.settled(v) {
		d.opened = append(d.opened, v)
	}
	for _, gap := range gaps.kept {
		lacks := func(g sqlcols.Gap) func(string) bool {
			return func(name string) bool { _, found := slices.BinarySearch(g.Given, name); return !found }
		}
		if slices.ContainsFunc(gap.base.Given, lacks(gap.head)) {
			d.doubt(v, gap.head.Key, v.head.PlaceAt(gap.head.Offset), "`%s` may have lost columns%s: %s, and which is given fewer or other columns.",
				d.model.head.Key, v.when.Clause(), gap.head.Reason)
		} else if slices.ContainsFunc(gap.head.Given, lacks(gap.base)) && !d.settled(v) {
			d.opened = append(d.opened, v)
		}
		for _, name := range gap.head.Except {
			if onlyExcepts(gap.head, gap.base, name) && !has(v.head, name) && !has(v.base, name) {
				d.record(v, columnChange{fate: removed, base: sqlcols.Column{Name: name, Offset: gap.base.Offset}})
			}
		}
		for _, name := range gap.base.Except {
			if onlyExcepts(gap.base, gap.head, name) && !has(v.head, name) && !has(v.base, name) {
				d.record(v, columnChange{fate: added, head: sqlcols.Column{Name: name, Offset: gap.head.Offset}})
			}
		}
	}
}

func (d *columnDiff) record(v view, change columnChange) {
	change.view, change.place = v, v.head.PlaceAt(change.head.Offset)
	if change.fate == removed {
		change.place = v.base.PlaceAt(change.base.Offset)
	}
	if !d.seen[change.name()] && (!d.private || needsRebuild(change)) {
		d.changes = append(d.changes, change)
	}
	d.seen[change.name()] = true
	if change.fate == renamed {
		d.seen[change.head.Name] = true
	}
}

// settled reports whether the builds answer what the SQL leaves open in this view.
func (d *columnDiff) settled(v view) bool {
	return d.built() && !v.when.Has(world.Var, world.Adapter, world.Incremental)
}

func (d *columnDiff) doubt(v view, about string, place report.Place, format string, args ...any) {
	if d.private || d.unreachable(v) {
		return
	}
	if !d.seen["?"+about] && !d.settled(v) {
		d.doubts = append(d.doubts, doubt{d.model.head.Key, fmt.Sprintf(format, args...), place})
	}
	d.seen["?"+about] = true
}

// unreachable reports whether no consumer builds the model in this view, because it is off or
// fails there until more is set. Its SQL need not make sense then, and those settings are views too.
func (d *columnDiff) unreachable(v view) bool {
	return slices.ContainsFunc(d.model.head.Variants, func(other *surface.Variant) bool {
		needsVar := v.base.Unreadable && v.head.Unreadable && !other.Unreadable && other.When.Has(world.Var) && other.When.Includes(v.when)
		return other.Enabled && (!v.head.Enabled || needsVar)
	})
}
