package project

import (
	"fmt"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/report"
)

// readResources turns the files into nodes and macros, then applies the property files to them.
func (r *reader) readResources() {
	files := r.listFiles()
	nodeKinds := map[role]Kind{modelFile: Model, pythonFile: Model, seedFile: Seed, testFile: SingularTest, analysisFile: Analysis}
	for _, file := range files {
		file.parsed = r.adopt(file.parsed, file.err)
		top := report.Place{File: file.name, Line: 1}
		switch file.role {
		case macroFile, snapshotFile, docsFile:
			r.readBlocks(file)
		case functionFile:
			r.project.Definitions = append(r.project.Definitions,
				Definition{Function, file.stem(), fmt.Sprintf("%x", file.parsed.content), top})
		case propertyFile:
		default:
			r.addNode(nodeKinds[file.role], file.stem(), file, top, file.parsed.template)
		}
	}
	r.checkMacroNames()

	properties := newPropertyReader(r)
	for _, file := range files {
		if file.role == propertyFile {
			properties.read(file)
		}
	}
}

func (r *reader) addNode(kind Kind, name string, file *resourceFile, place report.Place, template *jinja.Template) *Node {
	node := &Node{
		Kind: kind, Name: name, Path: append(file.folders, file.stem()), Place: place,
		Template: template, Content: file.parsed.content,
	}
	if kind == Snapshot {
		node.Path = append(node.Path, name)
	}
	r.project.Nodes = append(r.project.Nodes, node)
	return node
}

func (r *reader) readBlocks(file *resourceFile) {
	template := file.parsed.template
	if template == nil {
		return
	}
	for _, statement := range template.Body {
		place := report.Place{File: file.name, Line: statement.Line()}
		switch block := statement.(type) {
		case *jinja.Macro:
			r.project.Macros = append(r.project.Macros, &Macro{block.Name, place, template, block, file.parsed.content})
		case *jinja.Block:
			if file.role == docsFile {
				r.project.Docs = append(r.project.Docs, block.Name)
			} else {
				r.addNode(Snapshot, block.Name, file, place, block.Template)
			}
		}
	}
}

func (r *reader) checkMacroNames() {
	first := map[string]*Macro{}
	for _, macro := range r.project.Macros {
		if earlier := first[macro.Name]; earlier != nil {
			r.faultf(DuplicateName, macro.Place, "The macro `%s` is also defined in %s. Rename or remove one.", macro.Name, earlier.File)
		} else {
			first[macro.Name] = macro
		}
	}
}
