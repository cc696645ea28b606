package project

import (
	"bytes"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

func (f *parsedFile) parseYAML(name string, data []byte) {
	document, err := yamldoc.Parse(data)
	if err != nil {
		f.faults = append(f.faults, Faultf(YAMLSyntax, report.Place{File: name, Line: err.Line},
			"This is not valid YAML: %s. Check the indentation and quotes from this line on.", err.Message))
		return
	}
	f.document = document
	if bytes.Contains(data, []byte("{")) {
		f.varFaults = map[*yamldoc.Node]report.Finding{}
		collector := snippetCollector{f, name, map[*yamldoc.Node]bool{}}
		collector.collect(document, false)
	}
}

// A snippetCollector parses the Jinja in a document's values, each once however many aliases it has.
type snippetCollector struct {
	file *parsedFile
	name string
	seen map[*yamldoc.Node]bool
}

func (c snippetCollector) collect(node *yamldoc.Node, inVars bool) {
	for _, item := range node.Elements() {
		c.collect(item, inVars)
	}
	for _, pair := range node.Entries() {
		c.collect(pair.Value, inVars || pair.Key == "vars")
	}
	text := node.Text()
	if !strings.Contains(text, "{{") && !strings.Contains(text, "{%") || c.seen[node] {
		return
	}
	c.seen[node] = true
	place := report.Place{File: c.name, Line: node.Line}
	switch template, err := parseTemplate(c.name, text); {
	case err == nil:
		c.file.snippets = append(c.file.snippets, Snippet{template, node, place})
	case inVars:
		c.file.varFaults[node] = jinjaFault(place, err)
	default:
		c.file.faults = append(c.file.faults, jinjaFault(place, err))
	}
}

// checkVars reports the broken Jinja of the vars that the code reads.
func (r *reader) checkVars() {
	for name, entry := range r.project.Vars {
		if fault, broken := r.varFaults[entry.Node]; broken && r.project.readsVar(name) {
			r.project.Faults = append(r.project.Faults, fault)
		}
	}
}
