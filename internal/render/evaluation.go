package render

import (
	"slices"
	"strconv"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/world"
)

// An evaluation is the Jinja host for one render.
type evaluation struct {
	Result
	retry
	*Renderer
	owner   *library
	world   world.World
	node    *project.Node
	columns Columns

	// siteChoices sends all branches at one site the same way, so that a loop over many columns costs one more render.
	siteChoices           map[Site]bool
	lastBranch, branchWhy string
	flippedBoolean        bool
	// raised is set when the code itself ended the render with an error.
	raised bool
	// stringVars holds the vars read so far by their text, to learn their other values from comparisons.
	stringVars map[string][]string
	// uncompared holds where the package's own code read target.type and did not then compare it with a name.
	uncompared                    []Site
	readsAdapter, justReadAdapter bool
	// statements holds the SQL of each {% call statement %} by name.
	statements map[string]string
	// located are the relations whose location the code asked for.
	located []*relation
	// inProjectFile hides the package's own vars, as dbt does while it reads dbt_project.yml.
	inProjectFile bool
	// quiet holds back offers while a value that cannot change the columns is evaluated.
	quiet bool
}

func (r *Renderer) newEvaluation(owner *library, w world.World) *evaluation {
	e := &evaluation{Renderer: r, owner: owner, world: w}
	e.state = jinja.NewState(e)
	return e
}

// finish offers every common adapter where the code used target.type in a way that shows none.
func (e *evaluation) finish() {
	for _, site := range e.uncompared {
		for _, adapter := range world.CommonAdapters() {
			e.offerAt(site, world.Adapter, "", adapter)
		}
	}
}

// setting returns the world's value for an input, and notes that the result depends on it.
func (e *evaluation) setting(kind world.Kind, name string) (string, bool) {
	if input := (world.Setting{Kind: kind, Name: name}); !slices.Contains(e.consulted, input) {
		e.consulted = append(e.consulted, input)
	}
	return e.world.Get(kind, name)
}

func (e *evaluation) site() Site {
	file, line := e.state.Place()
	return Site{report.Place{File: file, Line: line}, e.state.Line(), e.state.Asking()}
}

// place is the line of the node's own file that is being rendered.
func (e *evaluation) place() report.Place {
	if e.node == nil {
		return e.site().Place
	}
	return report.Place{File: e.node.File, Line: max(e.state.Line(), 1)}
}

func (e *evaluation) offer(kind world.Kind, name, value string) {
	e.offerAt(e.site(), kind, name, value)
}

func (e *evaluation) offerAt(site Site, kind world.Kind, name, value string) {
	offer := Offer{world.Setting{Kind: kind, Name: name, Value: value}, site}
	if _, set := e.world.Get(kind, name); !set && !e.quiet && !slices.Contains(e.Offers, offer) {
		e.Offers = append(e.Offers, offer)
	}
}

// Choose takes the first way unless the world says otherwise, and offers the second.
func (e *evaluation) Choose(_ *jinja.State, condition *jinja.Opaque) bool {
	e.siftedColumns = e.siftedColumns || condition.Why == whyColumnNames || condition.Why == whyColumnDetails
	site := e.site()
	if choice, made := e.siteChoices[site]; made {
		return choice
	}
	id := strconv.FormatUint(condition.ID, 10)
	_, second := e.setting(world.Branch, id)
	if !second && !e.avoided[id] {
		e.lastBranch, e.branchWhy = id, condition.Why
		e.offerAt(site, world.Branch, id, condition.Why)
	}
	if e.siteChoices == nil {
		e.siteChoices = map[Site]bool{}
	}
	e.siteChoices[site] = !second && !e.avoided[id]
	return e.siteChoices[site]
}

// Compared learns which adapters and which values of a var the code tells apart.
func (e *evaluation) Compared(_ *jinja.State, a, b string) {
	for _, sides := range [][2]string{{a, b}, {b, a}} {
		e.comparedAdapter(sides[0], sides[1])
		e.comparedVar(sides[0], sides[1])
	}
}
