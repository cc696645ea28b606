package project

import (
	"iter"
	"slices"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/usage"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// Code is one piece of a project's Jinja: a macro, a node or a YAML value.
type Code struct {
	Root jinja.Node
	// One of Macro, Node and Value is set.
	Value *yamldoc.Node
	Macro *Macro
	Node  *Node
	// start is where the code's lines count from.
	start report.Place
}

// Place returns the place of a line of the code.
func (c Code) Place(line int) report.Place {
	return report.Place{File: c.start.File, Line: c.start.Line + line - 1}
}

// Code yields all the Jinja of the project that could be parsed.
func (p *Project) Code() iter.Seq[Code] {
	return func(yield func(Code) bool) {
		for _, node := range p.Nodes {
			if node.Template != nil && !yield(Code{Root: node.Template, Node: node, start: report.Place{File: node.File, Line: 1}}) {
				return
			}
		}
		for _, macro := range p.Macros {
			if !yield(Code{Root: macro.Definition, Macro: macro, start: report.Place{File: macro.File, Line: 1}}) {
				return
			}
		}
		for _, snippet := range p.Snippets {
			if !yield(Code{Root: snippet.Template, Value: snippet.Value, start: snippet.Place}) {
				return
			}
		}
	}
}

func (p *Project) readsVar(name string) bool {
	for code := range p.Code() {
		if slices.ContainsFunc(usage.Scan(code.Root).Vars, func(read usage.VarRead) bool { return read.Name == name }) {
			return true
		}
	}
	return false
}
