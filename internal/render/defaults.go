package render

import (
	"cmp"
	"slices"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// DeclaredDefault describes a var's default in dbt_project.yml. It is nil when that only passes on another var that has none.
func (r *Renderer) DeclaredDefault(entry project.Entry) *surface.Default {
	var code jinja.Node
	if template := r.root.snippets[entry.Node]; template != nil {
		code = cmp.Or[jinja.Node](loneExpression(template), template)
	}
	return r.describeDefault(code, entry.Place(), func(e *evaluation) (jinja.Value, error) { return e.declaredVar(entry.Node) })
}

// WrittenDefault is DeclaredDefault for the second argument of var().
func (r *Renderer) WrittenDefault(x jinja.Expr, place report.Place) *surface.Default {
	if constant, ok := x.(*jinja.Const); ok {
		return &surface.Default{Value: surface.Value{Text: defaultText(constant.Value), Place: place}}
	}
	var local string
	jinja.Inspect(x, func(node jinja.Node) bool {
		if name, ok := node.(*jinja.Name); ok && !Provides(name.Name) && r.packages[name.Name] == nil && r.root.macros[name.Name] == nil {
			local = name.Name
		}
		return true
	})
	if local != "" {
		return &surface.Default{Value: surface.Value{Text: jinja.Format(x), Unknown: "`" + local + "`", Place: place}}
	}
	return r.describeDefault(x, place, func(e *evaluation) (jinja.Value, error) { return e.state.Eval(x, r.root) })
}

// describeDefault gives the value, so that another way of writing it is no change. Tables and what cannot be evaluated stand as code.
func (r *Renderer) describeDefault(code jinja.Node, place report.Place, evaluate func(*evaluation) (jinja.Value, error)) *surface.Default {
	in := func(w world.World) (surface.Value, *evaluation) {
		e := r.newEvaluation(r.root, w)
		value, err := evaluate(e)
		e.finish()
		described := e.describe(value, defaultText, place)
		switch {
		case err != nil:
			described.Text, described.Unknown = jinja.Format(code), "Jinja that could not be evaluated"
		case len(e.Refs) > 0:
			described.Text = jinja.Format(code)
		case e.lastBranch != "":
			described.Text, described.Unknown = jinja.Format(code), e.branchWhy
		}
		return described, e
	}
	value, e := in(nil)
	if value.Unknown != "" && slices.ContainsFunc(e.Vars, func(read VarRead) bool { return read.Missing }) {
		return nil
	}
	result := &surface.Default{Value: value, ByAdapter: map[string]surface.Value{}}
	for _, offer := range e.Offers {
		if offer.Kind == world.Adapter {
			result.ByAdapter[offer.Value], _ = in(world.World{offer.Setting})
		}
	}
	return result
}

// defaultText prints a scalar as SQL would get it, because a value that passes through YAML's Jinja becomes text.
func defaultText(value jinja.Value) string {
	if value == "" {
		return "''"
	}
	return jinja.Str(value)
}
