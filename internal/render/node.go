package render

import (
	"errors"
	"maps"
	"slices"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/world"
)

// A Request is a node to render in one world.
type Request struct {
	// Owner is the root or one of its dependencies.
	Owner   *project.Project
	Node    *project.Node
	World   world.World
	Columns Columns
	// Earlier is the node's result in the world that lacks the settings Added, or nil.
	Earlier *Result
	Added   world.World
}

// Node renders a node. Most settings change only a node's config, so the SQL is rendered apart and reused.
func (r *Renderer) Node(request Request) *Result {
	earlier := request.Earlier
	if earlier != nil && !earlier.Depends(request.Added, request.Columns) {
		return earlier
	}
	parts := r.partsOf(request.Node)
	head := r.attempt(request, func(e *evaluation) {
		e.usedConfig = true
		e.configureNode()
		if parts.config != nil {
			_, e.Err = e.state.Eval(parts.config, e.owner)
		}
	})
	if request.Node.Template != nil && head.Err == nil {
		if earlier != nil && earlier.body != nil && !earlier.body.usedConfig && !earlier.body.Depends(request.Added, request.Columns) {
			head.adopt(earlier.body)
		} else {
			head.adopt(&r.attempt(request, func(e *evaluation) {
				e.Config, e.configValues = head.Config, head.configValues
				e.Output, e.Err = e.state.RenderPart(request.Node.Template, parts.sql, e.owner)
				e.Enabled = e.usedConfig && e.isEnabled()
			}).Result)
		}
	}
	if head.body == nil || !head.body.usedConfig {
		head.Enabled = head.isEnabled()
	}
	return &head.Result
}

// useConfig gives the evaluation a config of its own before the code reads or changes it.
func (e *evaluation) useConfig() {
	if !e.usedConfig {
		e.usedConfig, e.Config, e.configValues = true, maps.Clone(e.Config), maps.Clone(e.configValues)
	}
}

func (r *Result) adopt(body *Result) {
	r.body, r.Output, r.Err = body, body.Output, body.Err
	r.Refs, r.Vars, r.Offers = append(r.Refs, body.Refs...), append(r.Vars, body.Vars...), append(r.Offers, body.Offers...)
	r.AbsentCalls, r.Macros = append(r.AbsentCalls, body.AbsentCalls...), append(r.Macros, body.Macros...)
	r.Queries = append(r.Queries, body.Queries...)
	r.stars, r.siftedColumns = body.stars, body.siftedColumns
	if body.usedConfig {
		r.Config, r.configValues, r.Enabled = body.Config, body.configValues, body.Enabled
	}
}

// parts is a template divided into the config() call that it opens with, if any, and the rest.
type parts struct {
	config jinja.Expr
	sql    []jinja.Stmt
}

func (r *Renderer) partsOf(node *project.Node) parts {
	divided, known := r.parts[node]
	if known || node.Template == nil {
		return divided
	}
	body := node.Template.Body
	divided.sql = body
	i := slices.IndexFunc(body, func(statement jinja.Stmt) bool {
		_, isText := statement.(*jinja.Text)
		return !isText
	})
	if i >= 0 && configCall(body[i]) != nil {
		divided = parts{configCall(body[i]), slices.Delete(slices.Clone(body), i, i+1)}
	}
	r.parts[node] = divided
	return divided
}

func configCall(statement jinja.Stmt) jinja.Expr {
	if printed, ok := statement.(*jinja.Print); ok {
		if call, ok := printed.X.(*jinja.Call); ok {
			if name, ok := call.Func.(*jinja.Name); ok && name.Name == "config" {
				return call
			}
		}
	}
	return nil
}

// maxAttempts bounds the search for a way through unknown branches that raises no error.
const maxAttempts = 8

// A retry is what earlier attempts at one render have taught.
type retry struct {
	// avoided holds the unknowns whose first way ended in an error. Packages
	// check their input with such branches, and a consumer's build gets past them.
	avoided map[string]bool
	// anyValue is set when true was no use for a var whose default is false: it stands for "no list".
	anyValue bool
}

// attempt runs work until it ends without an error, and otherwise returns the first try.
func (r *Renderer) attempt(request Request, work func(*evaluation)) *evaluation {
	var first *evaluation
	var retry retry
	for range maxAttempts {
		e := r.newEvaluation(r.packages[request.Owner.Name], request.World)
		e.node, e.columns, e.retry = request.Node, request.Columns, retry
		work(e)
		e.finish()
		if e.Err == nil {
			return e
		}
		if first == nil {
			first = e
		}
		switch {
		case errors.Is(e.Err, jinja.ErrBudget):
			e.Offers = nil // Every other world would take as long to fail.
			return e
		case e.flippedBoolean && !retry.anyValue:
			retry.anyValue = true
		case e.raised && e.lastBranch != "":
			if retry.avoided == nil {
				retry.avoided = map[string]bool{}
			}
			retry.avoided[e.lastBranch] = true
		default:
			return first
		}
	}
	return first
}
