package infer

import (
	"slices"

	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/world"
)

// maxWorlds bounds the renders of one model. A model that needs more gets a gap, so a change to it is undecided.
const maxWorlds = 512

// An exploration is a model in the worlds that could make a difference to it.
//
// Trying every combination of settings would take exponential time. Instead
// each setting is tried once for each place where the code consults it, on top
// of the first world that reaches that place. So nested branches are all taken,
// at a cost that grows with the code.
type exploration struct {
	outcomes  []*outcome
	truncated bool

	evaluate func(w world.World, parent *outcome) *outcome
	tried    map[string]bool
	offered  map[render.Offer]bool
}

func explore(evaluate func(world.World, *outcome) *outcome) *exploration {
	x := &exploration{evaluate: evaluate, tried: map[string]bool{"": true}, offered: map[render.Offer]bool{}}
	x.outcomes = []*outcome{evaluate(nil, nil)}
	inherited := map[string]bool{}
	for i := 0; i < len(x.outcomes); i++ {
		parent := x.outcomes[i]
		for _, result := range parent.renders {
			for _, offer := range result.Offers {
				if !x.offered[offer] {
					x.offered[offer] = true
					x.try(parent, world.World{offer.Setting})
				}
			}
		}
		if i == 0 {
			x.tryTogether()
		}
		for _, settings := range parent.upstreamWorlds {
			if key := settings.Key(); !inherited[key] {
				inherited[key] = true
				x.try(parent, settings)
			}
		}
	}
	return x
}

func (x *exploration) try(parent *outcome, settings world.World) {
	if x.truncated {
		return
	}
	w, consistent := parent.When.Join(settings)
	key := w.Key()
	if !consistent || x.tried[key] {
		return
	}
	if x.truncated = len(x.outcomes) >= maxWorlds; !x.truncated {
		x.tried[key] = true
		x.outcomes = append(x.outcomes, x.evaluate(w, parent))
	}
}

// tryTogether finds what needs several settings when the model has read them
// into variables first, so that no new place is reached by setting one.
func (x *exploration) tryTogether() {
	first := x.outcomes[0]
	var stored []world.Setting
	for _, result := range first.renders {
		for _, offer := range result.Offers {
			if (offer.Kind == world.Var || offer.Kind == world.Adapter) && first.stores(offer.Site) && !slices.Contains(stored, offer.Setting) {
				stored = append(stored, offer.Setting)
			}
		}
	}
	for _, single := range slices.Clone(x.outcomes[1:]) {
		for _, setting := range stored {
			// Pairs are a second look. They must not use up the budget that single settings need.
			if len(x.outcomes) < maxWorlds/2 {
				x.try(single, world.World{setting})
			}
		}
	}
}
