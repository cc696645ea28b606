package config

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/report"
)

// A reader fills a Config from YAML nodes. Decoding into the struct would lose
// the lines of bad values, and its errors speak of Go types.
type reader struct {
	file   string
	config Config
	faults faults
}

func (r *reader) place(node *yaml.Node) report.Place {
	return report.Place{File: r.file, Line: node.Line}
}

func (r *reader) faultf(node *yaml.Node, format string, args ...any) {
	r.faults.addf(r.place(node), format, args...)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// children returns what a list or mapping holds. A key with nothing under it is an empty one.
func (r *reader) children(node *yaml.Node, kind yaml.Kind, where, shape string) []*yaml.Node {
	target := resolve(node)
	if target.Kind == kind {
		return target.Content
	}
	if !isNull(target) {
		r.faultf(node, "%s must be %s.", where, shape)
	}
	return nil
}

func (r *reader) items(node *yaml.Node, where string) []*yaml.Node {
	return r.children(node, yaml.SequenceNode, where, `a list. Start each item's line with "- "`)
}

// pairs yields a mapping's keys and values, each key once.
func (r *reader) pairs(node *yaml.Node, where string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		firstLines := map[string]int{}
		for pair := range slices.Chunk(r.children(node, yaml.MappingNode, where, `lines of the form "key: value"`), 2) {
			key := resolve(pair[0])
			if line, repeated := firstLines[key.Value]; repeated {
				r.faultf(key, "%s is already set on line %d. Keep one of the two.", quote(key.Value), line)
			} else if !yield(key, pair[1]) {
				return
			}
			if r.faults.full() {
				return
			}
			firstLines[key.Value] = key.Line
		}
	}
}

// fields maps the keys that a mapping may have to the functions that read their values.
type fields map[string]func(value *yaml.Node)

func (r *reader) fields(node *yaml.Node, where string, known fields) {
	for key, value := range r.pairs(node, where) {
		if read, ok := known[key.Value]; ok {
			read(value)
		} else {
			r.faultf(key, "unknown key %s in %s. %s", quote(key.Value), where, useOneOf(key.Value, slices.Sorted(maps.Keys(known))))
		}
	}
}

// text returns a scalar as it was written, or "" after a fault.
func (r *reader) text(node *yaml.Node, where string) string {
	target := resolve(node)
	text := strings.TrimSpace(target.Value)
	switch {
	case target.Kind != yaml.ScalarNode:
		r.faultf(node, "%s must be a single value. Quote it if it starts with [ or {.", where)
	case isNull(target) || text == "":
		r.faultf(node, "%s is empty. Give it a value.", where)
	default:
		return text
	}
	return ""
}

// choice returns the one of choices that node holds, or "" after a fault.
func choice[T ~string](r *reader, node *yaml.Node, where string, choices []T) T {
	text := r.text(node, where)
	if text == "" || slices.Contains(choices, T(text)) {
		return T(text)
	}
	names := make([]string, len(choices))
	for i, name := range choices {
		names[i] = string(name)
	}
	r.faultf(node, "%s cannot be %s. %s", where, quote(text), useOneOf(text, names))
	return ""
}
