package render

import (
	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// fromYAML converts a value, with scalar deciding what becomes of each scalar.
func fromYAML(node *yamldoc.Node, scalar func(*yamldoc.Node) jinja.Value) jinja.Value {
	switch {
	case node.Empty():
		return nil
	case node.Kind == yamldoc.List:
		list := &jinja.List{Items: make([]jinja.Value, len(node.Items))}
		for i, item := range node.Items {
			list.Items[i] = fromYAML(item, scalar)
		}
		return list
	case node.Kind == yamldoc.Map:
		dict := jinja.NewDict()
		for _, pair := range node.Pairs {
			dict.Set(pair.Key, fromYAML(pair.Value, scalar))
		}
		return dict
	}
	return scalar(node)
}

func asWritten(node *yamldoc.Node) jinja.Value { return node.Value }

// declaredVar renders a var that is a string, and leaves strings inside lists and dicts alone, like dbt.
func (e *evaluation) declaredVar(node *yamldoc.Node) (jinja.Value, error) {
	if template := e.owner.snippets[node]; template != nil {
		return e.renderString(template, e.owner)
	}
	return fromYAML(node, asWritten), nil
}

// evaluateYAML evaluates a config or a property. A value that is one {{ }} keeps its type, as in dbt.
func (e *evaluation) evaluateYAML(owner *library, node *yamldoc.Node) jinja.Value {
	return fromYAML(node, func(scalar *yamldoc.Node) jinja.Value {
		template := owner.snippets[scalar]
		if template == nil {
			return scalar.Value
		}
		var value jinja.Value
		var err error
		if only := loneExpression(template); only != nil {
			value, err = e.state.Eval(only, owner)
		} else {
			value, err = e.renderString(template, owner)
		}
		if err != nil {
			return e.state.Opaque("Jinja that could not be evaluated", jinja.Format(template))
		}
		return value
	})
}

func loneExpression(template *jinja.Template) jinja.Expr {
	if len(template.Body) == 1 {
		if statement, ok := template.Body[0].(*jinja.Print); ok {
			return statement.X
		}
	}
	return nil
}

func (e *evaluation) describe(value jinja.Value, format func(jinja.Value) string, place report.Place) surface.Value {
	described := surface.Value{Text: format(value), Place: place}
	if _, id, _, found := marker.Cut(described.Text); found {
		described.Unknown, _ = e.Why(id)
	}
	return described
}
