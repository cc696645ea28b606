package infer

import (
	"slices"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

func (b *builder) unresolved(kind surface.ReferenceKind, name string, use surface.Use) {
	reference := surface.Reference{Kind: kind, Name: name}
	if first, known := b.Unresolved[reference]; !known || first.Guarded && !use.Guarded {
		b.Unresolved[reference] = use
	}
}

// noteReferences records what a model names and does not find, wherever it is certainly enabled.
func (b *builder) noteReferences(model *surface.Model, outcomes []*outcome) {
	for _, o := range outcomes {
		if !o.Enabled || o.When.Has(world.Branch, world.TablesMissing) {
			continue
		}
		for _, ref := range o.render.Refs {
			if !b.resolves(ref, o) {
				b.unresolved(surface.TableReference, ref.Key, surface.Use{By: model.Key, When: o.When, Place: ref.Place})
			}
		}
		for _, read := range o.missing {
			if upstream := b.units[read.Table]; upstream != nil && len(upstream.shaping) == 0 {
				b.unresolved(surface.ColumnReference, upstream.model.Key+"."+read.Column, surface.Use{By: model.Key, When: o.When, Place: o.placeAt(read.Offset)})
			}
		}
		for _, read := range o.render.Vars {
			if _, known := model.MissingVars[read.Name]; read.Missing && !known {
				if model.MissingVars == nil {
					model.MissingVars = map[string]surface.Use{}
				}
				model.MissingVars[read.Name] = surface.Use{By: model.Key, When: o.When, Place: read.Place}
			}
		}
	}
}

// resolves takes a disabled target as missing only by default. A consumer who sets vars can set them so that they agree.
func (b *builder) resolves(ref render.Ref, o *outcome) bool {
	mustBeEnabled := len(o.When) == 0 && o.Config["enabled"].Unknown == ""
	if ref.Source {
		table := b.sourceOf(ref)
		if table == nil {
			return true
		}
		// A table of a source that the package does not have at all is the consumer's to declare.
		declared := slices.ContainsFunc(b.project.Sources, func(source *project.Source) bool { return table.Foreign && source.Name == table.Source })
		return !declared && (table.Locations[0].Enabled || !mustBeEnabled)
	}
	if !ref.Found || !mustBeEnabled {
		return ref.Found
	}
	target := b.model(b.units[ref.Table])
	return target == nil || slices.ContainsFunc(target.Variants, func(v *surface.Variant) bool { return v.Enabled && !v.When.Has(world.Var) })
}

// noteDuplicates finds two nodes of one name that are enabled together. Where each is meant for
// some adapters, only the adapters that the package names are held to that.
func (b *builder) noteDuplicates(outcomes []*outcome) {
	byAdapter := slices.ContainsFunc(outcomes, func(o *outcome) bool { return o.When.Has(world.Adapter) })
	for _, o := range outcomes {
		if len(o.renders) < 2 || len(o.When.Only(world.Adapter)) < len(o.When) || byAdapter && len(o.When) == 0 {
			continue
		}
		var enabled []*project.Node
		for i, result := range o.renders {
			// A Python model's own config is not read.
			read := result.Err == nil && (o.nodes[i].Template != nil || o.nodes[i].Kind == project.Seed)
			if read && result.Enabled && result.Config["enabled"].Unknown == "" {
				enabled = append(enabled, o.nodes[i])
			}
		}
		if len(enabled) > 1 {
			b.Faults = append(b.Faults, project.Faultf(project.DuplicateName, enabled[1].Place,
				"`%s` is also the name of %s, and both are enabled%s. Rename or disable one.", enabled[1].Name, enabled[0].File, o.When.Clause()))
			return
		}
	}
}

func (b *builder) noteCycles(units []*unit) {
	const onPath, done = 1, 2
	state := map[*unit]int{}
	var visit func(*unit)
	visit = func(u *unit) {
		state[u] = onPath
		for _, ref := range u.refs {
			switch next := b.units[ref.Table]; {
			case next == nil || next == u:
			case state[next] == onPath:
				b.Faults = append(b.Faults, project.Faultf(project.RefCycle, ref.Place,
					"`%s` refers to `%s`, which depends on it in turn. Remove one of the refs.", u.model.Key, ref.Key))
			case state[next] == 0:
				visit(next)
			}
		}
		state[u] = done
	}
	for _, u := range units {
		if state[u] == 0 {
			visit(u)
		}
	}
}
