package jinja

import (
	"strings"

	"github.com/dbtship/dbtship/internal/yamldoc"
)

func fromYAML(s *State, v Value, args Args) Value {
	if text, isString := v.(string); isString {
		s.spend(len(text))
		if document, err := yamldoc.Parse([]byte(text)); err == nil {
			return s.decodeYAML(document)
		}
	}
	return args.or(1, "default", nil)
}

func (s *State) decodeYAML(node *yamldoc.Node) Value {
	s.spend(4)
	switch {
	case node.Empty():
		return nil
	case node.Is(yamldoc.List):
		items := make([]Value, len(node.Items))
		for i, item := range node.Items {
			items[i] = s.decodeYAML(item)
		}
		return s.newList(plainList, items, nil)
	case node.Is(yamldoc.Map):
		d := s.newDict(len(node.Pairs))
		for _, pair := range node.Pairs {
			d.Set(pair.Key, s.decodeYAML(pair.Value))
		}
		return d
	}
	return node.Value
}

// toYAML writes as PyYAML does, and is undecided where that would quote, fold or use anchors in ways not followed here.
func toYAML(s *State, v Value, args Args) Value {
	w := yamlWriter{State: s, sortKeys: Truthy(args.or(2, "sort_keys", false)), seen: map[Value]bool{}}
	if !w.block(v, "", "") || w.unsure {
		return undecided{}
	}
	return w.written.String()
}

type yamlWriter struct {
	*State
	written          strings.Builder
	sortKeys, unsure bool
	seen             map[Value]bool
}

// block writes a list or a dictionary with items, its first line after lead. For other values it returns false.
func (w *yamlWriter) block(v Value, lead, indent string) bool {
	if kind := typeName(v); kind != "list" && kind != "dict" || !Truthy(v) {
		return false
	}
	w.unsure, w.seen[v] = w.unsure || w.seen[v], true
	items, _ := w.items(v)
	d, isDict := v.(*Dict)
	if isDict && w.sortKeys {
		items, _ = w.sorted(items, false, func(key Value) Value { return key })
	}
	for _, item := range items {
		start, inner, innerLead := lead+"- ", indent+"  ", lead+"- "
		if isDict {
			key := lead + w.scalar(item, lead) + ":"
			if item, _ = d.Get(item); typeName(item) == "list" {
				inner = indent
			}
			start, innerLead = key+" ", key+"\n"+inner
		}
		if w.chargeText(len(innerLead)); !w.unsure && !w.block(item, innerLead, inner) {
			w.written.WriteString(start + w.scalar(item, start) + "\n")
		}
		lead = indent
	}
	return true
}

func (w *yamlWriter) scalar(v Value, before string) string {
	const lineWidth = 80
	text := w.str(v)
	switch typeName(v) {
	case "None":
		return "null"
	case "bool":
		return strings.ToLower(text)
	case "int", "list", "dict":
		return text
	case "float":
		w.unsure = w.unsure || strings.ContainsAny(text, "en")
		return text
	case "str":
		unusual := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == ':' || r == '#' })
		width := len(before) - strings.LastIndexByte(before, '\n') + len(text)
		if unusual || width > lineWidth || text != "" && (nameEnd(text, 0) == 0 || strings.HasSuffix(text, " ")) {
			break
		}
		if _, staysText := fromYAML(w.State, text, Args{}).(string); !staysText {
			return "'" + text + "'"
		}
		// What starts with a digit may be a date to PyYAML.
		if !isDigit(text[0]) {
			return text
		}
	}
	w.unsure = true
	return ""
}
