package infer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// noteUses records the vars, sources and other models that a model relies on.
func (b *builder) noteUses(model *surface.Model, outcomes []*outcome) {
	for _, o := range outcomes {
		for _, result := range o.renders {
			if o.parent != nil && slices.Contains(o.parent.renders, result) {
				continue
			}
			b.noteRender(result, model.Key)
			for _, ref := range result.Refs {
				if !ref.Source && !slices.Contains(model.Refs, ref.Key) {
					model.Refs = append(model.Refs, ref.Key)
				}
			}
			for _, call := range result.AbsentCalls {
				if model.AbsentMacros == nil {
					model.AbsentMacros = map[string][]string{}
				}
				known := model.AbsentMacros[call.Macro]
				model.AbsentMacros[call.Macro] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, call.Strings))))
			}
		}
	}
	for _, o := range outcomes {
		if o.Enabled && !o.When.Has(world.Var, world.Branch, world.TablesMissing) {
			b.noteNeeds(model, o, outcomes)
		}
	}
	b.noteReferences(model, outcomes)
	b.noteDuplicates(outcomes)
}

// noteNeeds records what a build under default settings cannot do without.
func (b *builder) noteNeeds(model *surface.Model, o *outcome, all []*outcome) {
	// doubt returns the unknown, if any, on which a need hangs: in its other branch the model builds without it.
	doubt := func(needs func(*outcome) bool) (world.Setting, bool) {
		for _, other := range all {
			unknowns := other.When.Only(world.TablesMissing, world.Branch)
			if len(unknowns) > 0 && o.When.Includes(other.When.Without(unknowns)) && other.Enabled && !other.Unreadable && !needs(other) {
				return unknowns[0], true
			}
		}
		return world.Setting{}, false
	}

	for _, other := range all {
		if other.Enabled && o.When.Includes(other.When.Without(other.When.Only(world.Branch))) {
			b.noteMissingVars(model, other, doubt)
		}
	}
	for _, ref := range o.render.Refs {
		table := b.sourceOf(ref)
		if table == nil || table.Required != nil || !o.selectsFrom(ref.Table) {
			continue
		}
		use := &surface.Use{By: model.Key, Place: ref.Place}
		unknown, doubtful := doubt(func(other *outcome) bool { return other.selectsFrom(ref.Table) })
		switch {
		case doubtful && unknown.Kind == world.TablesMissing:
		case doubtful:
			table.Possibly, table.Reason = use, unknown.Value
		case b.mayBeSwitchedOff(o) != "":
			table.Possibly, table.Reason = use, b.mayBeSwitchedOff(o)
		default:
			table.Required = use
		}
	}
	for _, call := range o.render.AbsentCalls {
		sameCall := func(other render.AbsentCall) bool { return other.Macro == call.Macro }
		unknown, doubtful := doubt(func(other *outcome) bool { return slices.ContainsFunc(other.render.AbsentCalls, sameCall) })
		if !doubtful || unknown.Kind != world.TablesMissing {
			b.notePassedSources(model, call)
		}
	}
	for _, read := range o.sharedReads {
		if b.sourcesByTable[read.Table] != nil {
			if model.SharedReads == nil {
				model.SharedReads = map[string]report.Place{}
			}
			model.SharedReads[read.Column] = o.placeAt(read.Offset)
		}
	}
	for _, read := range o.reads {
		table := b.sourcesByTable[read.Table]
		if table == nil || table.NeededColumns[read.Column].By != "" {
			continue
		}
		_, doubtful := doubt(func(other *outcome) bool {
			return other.When.Has(world.TablesMissing) || other.readsColumn(read.Table, read.Column)
		})
		if !doubtful {
			table.NeededColumns[read.Column] = surface.Use{By: model.Key, Place: o.placeAt(read.Offset)}
		}
	}
}

func (b *builder) noteMissingVars(model *surface.Model, o *outcome, doubt func(func(*outcome) bool) (world.Setting, bool)) {
	for _, read := range o.render.Vars {
		v := b.Vars[read.Name]
		if !read.Missing || v == nil || v.Required != nil {
			continue
		}
		sameRead := func(other render.VarRead) bool { return other.Missing && other.Name == read.Name }
		unknown, doubtful := doubt(func(other *outcome) bool { return slices.ContainsFunc(other.render.Vars, sameRead) })
		if branches := o.When.Only(world.Branch); len(branches) > 0 {
			unknown, doubtful = branches[0], true
		}
		// A target's name and the like are the consumer's to choose, so some consumer takes each branch.
		use := &surface.Use{By: model.Key, Place: read.Place}
		if !doubtful || render.IsAboutTarget(unknown.Value) {
			v.Required = use
		} else if unknown.Kind == world.Branch {
			v.Possibly, v.Reason = use, unknown.Value
		}
	}
}

// mayBeSwitchedOff returns why a model may be off by default though nothing shows it: an
// absent macro decides, and is given a var that the package sets to false. Without such
// a sign a model counts as on, which is dbt's default and the side on which to err.
func (b *builder) mayBeSwitchedOff(o *outcome) string {
	why := o.Config["enabled"].Unknown
	for _, call := range o.render.AbsentCalls {
		for _, name := range call.Strings {
			if declared := b.project.Vars[name]; declared.Text() != "" && declared.Value == false {
				return why
			}
		}
	}
	return ""
}

// notePassedSources records the source tables that a model hands to an absent macro, as a relation or by name.
func (b *builder) notePassedSources(model *surface.Model, call render.AbsentCall) {
	for _, text := range call.Strings {
		for _, table := range b.sourcesNamed[text] {
			if table.Possibly == nil {
				table.Possibly, table.Reason = &surface.Use{By: model.Key, Place: call.Place}, render.AbsentWhy(call.Macro)
			}
		}
	}
}

func (o *outcome) selectsFrom(table string) bool {
	if o.Unreadable {
		return strings.Contains(o.sql, table) || o.sql == ""
	}
	_, selected := o.tables[table]
	return selected || slices.ContainsFunc(o.render.Queries, func(sql string) bool { return slices.Contains(strings.Fields(sql), table) })
}

func (o *outcome) readsColumn(table, column string) bool {
	for _, read := range o.reads {
		if read.Table == table && read.Column == column {
			return true
		}
	}
	return false
}
