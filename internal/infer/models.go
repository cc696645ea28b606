package infer

import (
	"context"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// A unit is all the nodes that one ref() can mean: usually one, or one for each adapter.
type unit struct {
	owner *project.Project
	nodes []*project.Node
	// model is nil until the unit is inferred; started tells a cycle of refs from that.
	model   *surface.Model
	started bool
	// refs are those of a default build, if the model is enabled there.
	refs []render.Ref
	// shaping holds the worlds that change the model's output, which its readers must try too.
	shaping []world.World
	// queries saves parsing while the unit is explored, since most worlds leave its SQL as it is.
	queries map[[2]string]*sqlcols.Query
}

func (u *unit) query(sql, dialect string) (*sqlcols.Query, error) {
	key := [2]string{sql, dialect}
	if query := u.queries[key]; query != nil {
		return query, nil
	}
	query, err := sqlcols.Parse(sql, dialect)
	u.queries[key] = query
	return query, err
}

func (b *builder) addModels(ctx context.Context) error {
	var own []*unit
	for _, owner := range append([]*project.Project{b.project}, b.dependencies...) {
		for _, node := range owner.Nodes {
			if !node.Referable() {
				continue
			}
			table := render.ModelTable(node.Key())
			u := b.units[table]
			if u == nil {
				u = &unit{owner: owner}
				b.units[table] = u
				if owner == b.project {
					own = append(own, u)
				}
			}
			if u.owner == owner {
				u.nodes = append(u.nodes, node)
			}
		}
	}
	for _, u := range own {
		if err := ctx.Err(); err != nil {
			return err
		}
		model := b.model(u)
		b.Models[model.Key] = model
	}
	b.noteCycles(own)
	return nil
}

// model infers a unit, and first whatever it reads. It returns nil within a cycle.
func (b *builder) model(u *unit) *surface.Model {
	if u.started {
		return u.model
	}
	u.started, u.queries = true, map[[2]string]*sqlcols.Query{}
	x, refusals := b.exploreUnit(u)
	first := x.outcomes[0]
	if x.truncated {
		first.Gaps = append(slices.Clip(first.Gaps), unreadable(first, "it has too many branches to try them all"))
	}
	node := first.node
	model := &surface.Model{
		Kind: node.Kind, Key: node.Key(), Name: node.Name, Current: node.Version == "" || node.Latest,
		Table: render.ModelTable(node.Key()), Place: node.Place, Domain: node.Path[0],
		Hidden: hidden(u.owner, first.Variant), Code: nodeCode(u.nodes...), Variants: distinctVariants(x.outcomes), Refusals: refusals, SQL: first.sql,
	}
	if len(node.Properties) > 0 {
		model.Description = description(node.Properties[0])
	}
	for _, variant := range model.Variants[1:] {
		if reshapes(variant.Parent, variant) && !variant.When.Has(world.Incremental) && !variant.Unreadable {
			u.shaping = append(u.shaping, variant.When)
		}
	}
	if u.owner == b.project {
		b.noteUses(model, x.outcomes)
	}
	if first.Enabled {
		u.refs = first.render.Refs
	}
	u.model, u.queries = model, nil
	return model
}

// exploreUnit tries a unit's worlds. A model that works only on the adapters it names, or on one
// side of an unknown branch, is taken on the first of them by default, so that its readers get its columns.
func (b *builder) exploreUnit(u *unit) (*exploration, []surface.Refusal) {
	x := explore(func(w world.World, parent *outcome) *outcome { return b.evaluate(u, w, parent) })
	var refusals []surface.Refusal
	var working world.World
	for _, o := range x.outcomes {
		oneStep := len(o.When) == 1 && o.When.Has(world.Adapter, world.Branch)
		switch {
		case o.render.Err != nil && o.Enabled && !o.When.Has(world.Branch, world.TablesMissing):
			refusals = append(refusals, surface.Refusal{When: o.When, Reason: o.Gaps[0].Reason})
		case oneStep && working == nil && x.outcomes[0].Unreadable && !o.Unreadable:
			working = o.When
		}
	}
	if working == nil {
		return x, refusals
	}
	for _, o := range x.outcomes {
		if w, consistent := o.When.Join(working); consistent && o.Unreadable {
			o.standIn(b.evaluate(u, w, nil))
		}
	}
	return x, refusals
}

func hidden(owner *project.Project, v *surface.Variant) bool {
	access := v.Config["access"].Text
	return access == "private" || access != "public" && owner.Settings.Get("restrict-access").True()
}

// description returns the first line of an entry's description, unless Jinja supplies it.
func description(entry project.Entry) string {
	text := entry.Get("description").Text()
	if strings.Contains(text, "{{") {
		return ""
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
