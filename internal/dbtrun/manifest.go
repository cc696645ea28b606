package dbtrun

import (
	"slices"
	"strings"
)

// A File is a path within a project. Package is that project's name.
type File struct {
	Package string
	Path    string
}

// Kind is dbt's resource type.
type Kind string

// The kinds that callers tell apart.
const (
	Model    Kind = "model"
	Seed     Kind = "seed"
	Snapshot Kind = "snapshot"
	Function Kind = "function"
	Source   Kind = "source"
	DataTest Kind = "test"
	UnitTest Kind = "unit_test"
	Hook     Kind = "operation"
	Macro    Kind = "macro"
)

// A Node is a resource or a macro as dbt parsed it.
type Node struct {
	ID   string
	Kind Kind
	// Name is the table's for a source. Version is set for a versioned model.
	Name, Version string
	File
	Materialized string
	Relation     Relation
	// RelationName is Relation as it stands in compiled SQL.
	RelationName string
	// Columns are those that its YAML declares.
	Columns []DeclaredColumn
	// Parents and Macros are the IDs of what it refers to directly.
	Parents, Macros []string
	// Code is the Jinja as written.
	Code string
	// Test names a generic test, Attached is the ID of the node that it tests, and Column the column.
	Test, Attached, Column string
	// Arguments are a generic test's, with their Jinja as written.
	Arguments map[string]any
}

// A DeclaredColumn is a column in a node's YAML.
type DeclaredColumn struct {
	Name, DataType string
	Quote          bool
}

// Stored reports whether dbt keeps the node as a table or view.
func (n *Node) Stored() bool {
	return (n.Kind == Model || n.Kind == Seed || n.Kind == Snapshot) && n.Materialized != "ephemeral"
}

// A Manifest holds the enabled nodes of a project and of its packages.
type Manifest struct {
	// Nodes are ordered by ID.
	Nodes []*Node
	byID  map[string]*Node
}

// NewManifest indexes nodes.
func NewManifest(nodes []*Node) *Manifest {
	m := &Manifest{Nodes: slices.Clone(nodes), byID: make(map[string]*Node, len(nodes))}
	slices.SortFunc(m.Nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	for _, node := range nodes {
		m.byID[node.ID] = node
	}
	return m
}

// Node returns the node with this ID, or nil.
func (m *Manifest) Node(id string) *Node { return m.byID[id] }

// Of returns the nodes of the given kinds.
func (m *Manifest) Of(kinds ...Kind) []*Node {
	var nodes []*Node
	for _, node := range m.Nodes {
		if slices.Contains(kinds, node.Kind) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// Lineage returns the nodes and all that they read from, nearest first.
func (m *Manifest) Lineage(nodes ...*Node) []*Node {
	return m.reach(nodes, func(n *Node) []string { return n.Parents })
}

// Calls returns the nodes and all the macros that they can call, nearest first.
func (m *Manifest) Calls(nodes ...*Node) []*Node {
	return m.reach(nodes, func(n *Node) []string { return n.Macros })
}

// Downstream returns the IDs of the nodes and of all that read from them.
func (m *Manifest) Downstream(nodes ...*Node) map[string]bool {
	children := map[string][]string{}
	for _, node := range m.Nodes {
		for _, parent := range node.Parents {
			children[parent] = append(children[parent], node.ID)
		}
	}
	ids := map[string]bool{}
	for _, node := range m.reach(nodes, func(n *Node) []string { return children[n.ID] }) {
		ids[node.ID] = true
	}
	return ids
}

func (m *Manifest) reach(start []*Node, next func(*Node) []string) []*Node {
	reached := slices.Clone(start)
	seen := map[string]bool{}
	for _, node := range start {
		seen[node.ID] = true
	}
	for i := 0; i < len(reached); i++ {
		for _, id := range next(reached[i]) {
			if node := m.byID[id]; node != nil && !seen[id] {
				seen[id] = true
				reached = append(reached, node)
			}
		}
	}
	return reached
}
