// Package yamldoc reads YAML the way dbt does, as YAML 1.1 with merge keys and
// with the last of two equal keys winning, and keeps the line of every value.
package yamldoc

import (
	"strconv"
	"strings"
)

// Kind is the shape of a Node.
type Kind uint8

// The shapes of YAML values.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// A Node is an immutable YAML value. Every method accepts a nil Node, which
// stands for an absent key, so lookups can be chained.
type Node struct {
	Kind Kind
	Line int
	// Value is a Scalar's bool, int, float64 or string.
	Value any
	Items []*Node
	Pairs []Pair

	text string
	// size counts the values below this one with aliases expanded.
	size int
}

// A Pair is one entry of a Map. Line is the key's.
type Pair struct {
	Key   string
	Line  int
	Value *Node
}

// Is reports whether n is present and has this shape.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Empty reports whether n is absent or null.
func (n *Node) Empty() bool { return n == nil || n.Kind == Null }

// Find returns a Map's entry. Its Value is nil when the key is absent.
func (n *Node) Find(key string) Pair {
	for _, pair := range n.Entries() {
		if pair.Key == key {
			return pair
		}
	}
	return Pair{}
}

// Get returns the value of a Map's key, or nil.
func (n *Node) Get(key string) *Node { return n.Find(key).Value }

// Entries returns a Map's pairs in the file's order.
func (n *Node) Entries() []Pair {
	if n == nil {
		return nil
	}
	return n.Pairs
}

// Elements returns a List's items.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Text returns a Scalar as it was written, without quotes.
func (n *Node) Text() string {
	if !n.Is(Scalar) {
		return ""
	}
	return n.text
}

// Texts returns a List's scalars, or a lone Scalar as a list of one.
func (n *Node) Texts() []string {
	if n.Is(Scalar) {
		return []string{n.text}
	}
	var texts []string
	for _, item := range n.Elements() {
		texts = append(texts, item.Text())
	}
	return texts
}

// True reports whether n is the boolean true.
func (n *Node) True() bool { return n.Is(Scalar) && n.Value == true }

// String returns the value on one line, the same however it was laid out.
func (n *Node) String() string {
	var parts []string
	switch {
	case n.Empty():
		return "null"
	case n.Kind == List:
		for _, item := range n.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Kind == Map:
		for _, pair := range n.Pairs {
			parts = append(parts, pair.Key+": "+pair.Value.String())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if value, ok := n.Value.(bool); ok {
		return strconv.FormatBool(value)
	}
	return n.text
}
