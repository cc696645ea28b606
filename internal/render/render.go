// Package render evaluates a package's Jinja as dbt would in a consumer's
// project, in one world at a time, without dbt or a warehouse. Each result
// says which other worlds could make a difference to it.
package render

import (
	"slices"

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
	// parts holds each node's template, divided.
	parts map[*project.Node]parts
}

// New returns a Renderer for root.
func New(root *project.Project, dependencies []*project.Project) *Renderer {
	r := &Renderer{packages: map[string]*library{}, parts: map[*project.Node]parts{}}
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

// Answers remembers what Columns gave for each table.
type Answers map[string]*sqlcols.Relation

// Differ reports whether columns gives another answer. It may say so of two relations that are equal and were worked out apart.
func (a Answers) Differ(columns Columns) bool {
	for table, old := range a {
		if now := columns(table); now != old && (now == nil || old == nil || !shared(now.Columns, old.Columns) || !shared(now.Gaps, old.Gaps)) {
			return true
		}
	}
	return false
}

func shared[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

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
	// Queries are those that the Jinja itself runs.
	Queries []string
	// Macros are the package's own macros that the render looked up.
	Macros []*project.Macro

	consulted    []world.Setting
	configValues map[string]jinja.Value
	upstreams    Answers
	// body is the render of the node's SQL, when this result adds the config to one.
	body *Result
	// usedConfig is set when the code read or set config.
	usedConfig bool
	stars      []star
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

// Depends reports whether the result could differ in a world with more settings, where columns gives the upstream models.
func (r *Result) Depends(added world.World, columns Columns) bool {
	return r.body != nil && r.body.Depends(added, columns) || r.upstreams.Differ(columns) || slices.ContainsFunc(added, func(s world.Setting) bool {
		return slices.Contains(r.consulted, world.Setting{Kind: s.Kind, Name: s.Name})
	})
}

// UsedUpstreams reports whether the Jinja asked for another model's columns.
func (r *Result) UsedUpstreams() bool {
	return len(r.upstreams) > 0 || r.body != nil && r.body.UsedUpstreams()
}

// Why returns the cause of the unknown value with this ID, and whether this render made it.
func (r *Result) Why(id uint64) (string, bool) {
	if opaque := r.state.Lookup(id); opaque != nil {
		return opaque.Why, true
	}
	if r.body != nil {
		return r.body.Why(id)
	}
	return "a value that the files do not give", false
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
