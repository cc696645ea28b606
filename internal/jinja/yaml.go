package jinja

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

func fromYAML(s *State, v Value, args Args) Value {
	text, isString := v.(string)
	s.spend(len(text))
	var document yaml.Node
	if !isString || yaml.Unmarshal([]byte(text), &document) != nil {
		return args.or(1, "default", nil)
	}
	if len(document.Content) == 0 {
		return nil
	}
	return s.decodeYAML(document.Content[0])
}

func (s *State) decodeYAML(node *yaml.Node) Value {
	if !s.enter(len(node.Content)) {
		s.outOfSteps()
	}
	defer s.leave()
	switch node.Kind {
	case yaml.AliasNode:
		return s.decodeYAML(node.Alias)
	case yaml.SequenceNode:
		items := make([]Value, len(node.Content))
		for i, item := range node.Content {
			items[i] = s.decodeYAML(item)
		}
		return s.newList(plainList, items, nil)
	case yaml.MappingNode:
		return s.decodeMapping(node.Content)
	}
	if node.Style != 0 && node.ShortTag() == "!!str" {
		return node.Value
	}
	return s.plainScalar(node.Value)
}

func (s *State) decodeMapping(content []*yaml.Node) Value {
	merged, own := s.newDict(0), s.newDict(len(content)/2)
	for pair := range slices.Chunk(content, 2) {
		value := s.decodeYAML(pair[1])
		if pair[0].ShortTag() != "!!merge" {
			own.Set(s.hashable(s.decodeYAML(pair[0])), value)
			continue
		}
		sources, several := sequence(value)
		if !several {
			sources = []Value{value}
		}
		for _, source := range slices.Backward(sources) {
			s.merge(merged, source)
		}
	}
	s.merge(merged, own)
	return merged
}

// plainScalar reads an unquoted scalar as YAML 1.1 does. Dates, times and unusual numbers are opaque.
func (s *State) plainScalar(text string) Value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return false
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if whole != "" && strings.Trim(whole+fraction, decimalDigits) == "" && (whole == "0" || whole[0] != '0') {
		return s.parseNumber(text)
	}
	if strings.Trim(text, "0123456789+-_:. eETZ") == "" && strings.ContainsAny(text, decimalDigits) && strings.Count(text, ".") < 2 ||
		strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0b") {
		return s.Opaque("a date or an unusual number in fromyaml", text)
	}
	return text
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
		reread := w.plainScalar(text)
		unusual := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(":#", r) })
		width := len(before) - strings.LastIndexByte(before, '\n') + len(text)
		if unusual || isOpaque(reread) || width > lineWidth {
			break
		}
		if reread != v {
			return "'" + text + "'"
		}
		if nameEnd(text, 0) > 0 && !strings.HasSuffix(text, " ") {
			return text
		}
	}
	w.unsure = true
	return ""
}
