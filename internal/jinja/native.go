package jinja

import "strings"

// isConversion tells the filters that do nothing in SQL, and convert only a YAML value's final result.
func isConversion(filter string) bool {
	return filter == "as_bool" || filter == "as_number" || filter == "as_native" || filter == "as_text"
}

// native converts v, the value of x, when the last step of x asks for that.
func (s *State) native(x Expr, v Value) Value {
	filter, isFilter := x.(*Filter)
	switch {
	case !isFilter || !isConversion(filter.Name) || isOpaque(v):
		return v
	case !s.known(v):
		return s.derive(filter.Name, v)
	case filter.Name == "as_text":
		return s.str(v)
	}
	v = s.literal(s.str(v))
	if kind := typeName(v); filter.Name == "as_bool" && kind != "bool" || filter.Name == "as_number" && kind != "int" && kind != "float" {
		panic(s.faultf("`%s` cannot convert %s", filter.Name, Repr(v)))
	}
	return v
}

// literal reads text as a Python literal, and returns text itself when it is none.
func (s *State) literal(text string) Value {
	s.spend(len(text))
	body, err := parseStatements("{{ "+text+" }}", 1)
	if err != nil || len(body) != 1 {
		return text
	}
	x, isLiteral := body[0].(*Print).X, true
	Inspect(x, func(node Node) bool {
		switch n := node.(type) {
		case *ListExpr, *TupleExpr, *DictExpr:
		case *Const:
			// Jinja also reads true, false and none, which Python does not.
			if _, isBool := n.Value.(bool); isBool || n.Value == nil {
				isLiteral = isLiteral && strings.Contains(text, Str(n.Value))
			}
		case *Unary:
			isLiteral = isLiteral && n.Op != "not"
		default:
			isLiteral = false
		}
		return isLiteral
	})
	if !isLiteral {
		return text
	}
	return s.eval(x)
}
