// Package render evaluates a package's Jinja as dbt would in a consumer's
// project, in one world at a time, without dbt or a warehouse. Each result
// says which other worlds could make a difference to it.
package render

import (
	"errors"
	"slices"
	"strconv"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// A Renderer renders one package and the dependencies that are at hand. It is not safe for concurrent use.
type Renderer struct {
	root     *library
	packages map[string]*library
	// ordered holds the root and then its dependencies, the order in which ref() looks.
	ordered []*library
}

// New returns a Renderer for root.
func New(root *project.Project, dependencies []*project.Project) *Renderer {
	r := &Renderer{packages: map[string]*library{}}
	for _, p := range append([]*project.Project{root}, dependencies...) {
		if r.packages[p.Name] == nil {
			r.packages[p.Name] = newLibrary(p)
			r.ordered = append(r.ordered, r.packages[p.Name])
		}
	}
	r.root = r.ordered[0]
	return r
}

// Columns returns the columns of the model with this table name, or nil.
type Columns func(table string) *sqlcols.Relation

// A Result is one render.
type Result struct {
	// Output is nil when Err is set, and for a node without a template.
	Output  *jinja.Output
	Err     error
	Config  map[string]surface.Value
	Enabled bool

	Refs []Ref
	Vars []VarRead
	// Offers are the settings that could change this result.
	Offers []Offer
	// AbsentCalls are the calls of macros whose code is not at hand.
	AbsentCalls []AbsentCall
	// Macros are the package's own macros that the render looked up.
	Macros []*project.Macro

	consulted     []world.Setting
	configValues  map[string]jinja.Value
	usedUpstreams bool
	stars         []star
	// siftedColumns is set when a branch looked at the name or the type of a column that is not known.
	siftedColumns bool
	state         *jinja.State
}

// A Ref is a call of ref() or source().
type Ref struct {
	// Key is the model's key or "source.table", and Table the name that the call renders to.
	Key, Table    string
	Source, Found bool
	report.Place
}

// A VarRead is a call of var() or env_var().
type VarRead struct {
	Name string
	// Default is the call's own, or nil.
	Default *surface.Value
	// Missing is set when nothing gave the var a value.
	Missing bool
	// Dependency is set when one of its macros made the call.
	Dependency *project.Project
	report.Place
}

// An Offer is a setting that was consulted at Site, a place in the code, and could be otherwise.
type Offer struct {
	world.Setting
	Site Site
}

// A Site is a line of a macro together with the line of the model that led there.
type Site struct {
	report.Place
	outer int
	// condition tells apart the branches on one line.
	condition jinja.Expr
}

// An AbsentCall is a call of a macro whose code is not at hand.
type AbsentCall struct {
	Macro string
	// Strings are the texts and tables among its arguments.
	Strings []string
	report.Place
}

// Depends reports whether adding the settings could change the result.
func (r *Result) Depends(settings world.World) bool {
	return r.usedUpstreams || slices.ContainsFunc(settings, func(s world.Setting) bool {
		return slices.Contains(r.consulted, world.Setting{Kind: s.Kind, Name: s.Name})
	})
}

// UsedUpstreams reports whether the Jinja asked for another model's columns.
func (r *Result) UsedUpstreams() bool { return r.usedUpstreams }

// Why returns the cause of the unknown value with this ID, and whether this render made it.
func (r *Result) Why(id uint64) (string, bool) {
	if opaque := r.state.Lookup(id); opaque != nil {
		return opaque.Why, true
	}
	return "a value that the files do not give", false
}

// maxAttempts bounds the search for a way through a node's unknown branches that raises no error.
const maxAttempts = 8

// Node renders a node of p, which is the root or one of its dependencies.
func (r *Renderer) Node(p *project.Project, node *project.Node, w world.World, columns Columns) *Result {
	var first *Result
	retry := retry{avoided: map[string]bool{}}
	for range maxAttempts {
		e := r.newEvaluation(r.packages[p.Name], w)
		e.node, e.columns, e.retry = node, columns, retry
		e.renderNode()
		if e.Err == nil {
			return &e.Result
		}
		if first == nil {
			first = &e.Result
		}
		switch {
		case errors.Is(e.Err, jinja.ErrBudget):
			e.Offers = nil // Every other world would take as long to fail.
			return &e.Result
		case e.flippedBoolean && !retry.anyValue:
			retry.anyValue = true
		case e.raised && e.lastBranch != "":
			retry.avoided[e.lastBranch] = true
		default:
			return first
		}
	}
	return first
}

// Call runs one call in the root package under default settings, for what it reads. place is where it stands.
func (r *Renderer) Call(call *jinja.Call, place report.Place) *Result {
	e := r.newEvaluation(r.root, nil)
	_, e.Err = e.state.Eval(call, r.root)
	for i := range e.Vars {
		e.Vars[i].Place = place
	}
	return &e.Result
}

// A retry is what earlier attempts at one render have taught.
type retry struct {
	// avoided holds the unknowns whose first way ended in an error. Packages
	// check their input with such branches, and a consumer's build gets past them.
	avoided map[string]bool
	// anyValue is set when true was no use for a var whose default is false: it stands for "no list".
	anyValue bool
}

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

func (e *evaluation) renderNode() {
	e.configureNode()
	if template := e.node.Template; template != nil && e.Err == nil {
		e.Output, e.Err = e.state.Render(template, e.owner)
	}
	e.finish()
}

func (e *evaluation) finish() {
	e.Enabled = e.isEnabled()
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
