// Package project reads a dbt project's files the way dbt does. It evaluates
// no Jinja: values stay as they were written, each with its file and line.
package project

import (
	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// A Project is one version of a dbt package. It is not changed after Read.
type Project struct {
	Tree tree.Snapshot
	// Settings is dbt_project.yml. Its Node is nil when the file cannot be parsed.
	Settings      Entry
	Name, Version string
	RequireDbt    []string

	Dependencies []Dependency
	// Vars are the defaults that the package declares for itself.
	Vars        map[string]Entry
	Nodes       []*Node
	Macros      []*Macro
	Sources     []*Source
	DataTests   []DataTest
	Definitions []Definition
	// Docs names the docs blocks.
	Docs []string
	// Snippets are the Jinja inside YAML values, such as hooks and configs.
	Snippets []Snippet

	// Faults are what stops dbt from parsing the package.
	Faults []report.Finding
}

// An Entry is a YAML value and the file that holds it.
type Entry struct {
	*yamldoc.Node
	File string
}

// Key returns the value of a key in the same file.
func (e Entry) Key(name string) Entry { return Entry{e.Get(name), e.File} }

// Each returns a list's items.
func (e Entry) Each() []Entry {
	items := make([]Entry, len(e.Elements()))
	for i, item := range e.Elements() {
		items[i] = Entry{item, e.File}
	}
	return items
}

// Name returns the value of the key "name".
func (e Entry) Name() string { return e.Get("name").Text() }

// Place is where the value starts, or the top of the file when it is absent.
func (e Entry) Place() report.Place {
	if e.Node == nil {
		return report.Place{File: e.File, Line: 1}
	}
	return report.Place{File: e.File, Line: e.Line}
}

// KeyPlace is where a key stands, or Place when the key is absent.
func (e Entry) KeyPlace(name string) report.Place {
	if pair := e.Find(name); pair.Value != nil {
		return report.Place{File: e.File, Line: pair.Line}
	}
	return e.Place()
}

// Kind is the kind of a Node or a Definition, in the words that reports use.
type Kind string

// The kinds of Node.
const (
	Model        Kind = "model"
	Seed         Kind = "seed"
	Snapshot     Kind = "snapshot"
	SingularTest Kind = "test"
	Analysis     Kind = "analysis"
)

// The kinds of Definition.
const (
	Metric        Kind = "metric"
	SemanticModel Kind = "semantic model"
	SavedQuery    Kind = "saved query"
	Function      Kind = "function"
)

// A Node is a file, or a block of one, that dbt builds or runs.
type Node struct {
	Kind Kind
	// Name is what ref() takes. Several nodes may share one, if each adapter enables only one of them.
	Name string
	// Version is set for a versioned model; Latest marks the one that a plain ref() gets.
	Version string
	Latest  bool
	// Path is the folders below the resource path and then the name: the keys
	// under which dbt_project.yml configures the node.
	Path []string
	report.Place

	// Template is nil for a seed, a Python model, and a file with a syntax error.
	Template *jinja.Template
	// Content identifies the file's bytes.
	Content ContentID
	// Properties are the node's entries in property files, weakest first.
	Properties []Entry
}

// Key is the name, followed by ".vN" for a versioned model.
func (n *Node) Key() string {
	if n.Version == "" {
		return n.Name
	}
	return n.Name + ".v" + n.Version
}

// Referable reports whether ref() can name the node.
func (n *Node) Referable() bool { return n.Kind == Model || n.Kind == Seed || n.Kind == Snapshot }

// A Macro is a macro, generic test or materialization.
type Macro struct {
	Name string
	report.Place
	Template   *jinja.Template
	Definition *jinja.Macro
	Content    ContentID
}

// A Source is one table of a declared source.
type Source struct {
	Name, Table string
	// Group is the source's entry and Properties the table's.
	Group, Properties Entry
	// Path is the keys under which dbt_project.yml configures the table.
	Path []string
}

// Key is "source.table".
func (s *Source) Key() string { return s.Name + "." + s.Table }

// A DataTest is one use of a generic test in a property file.
type DataTest struct {
	// Target is a node's name or "source.table". Column is empty for a test of the whole table.
	Target, Column string
	Test           string
	Arguments      *yamldoc.Node
	report.Place
}

// A Definition is a resource that consumers depend on by name alone.
type Definition struct {
	Kind Kind
	Name string
	// Body is the same for two definitions that differ only in name.
	Body string
	report.Place
}

// A Snippet is a YAML value that holds Jinja. Its template's lines count from Place.
type Snippet struct {
	Template *jinja.Template
	Value    *yamldoc.Node
	report.Place
}
