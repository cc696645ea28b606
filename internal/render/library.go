package render

import (
	"strings"
	"sync"
	"unicode"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/usage"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// A library is one package, indexed for rendering. It is the scope of that package's code.
type library struct {
	*project.Project
	macros   map[string]*project.Macro
	nodes    map[string]*project.Node
	sources  map[string]*project.Source
	snippets map[*yamldoc.Node]*jinja.Template
	scanned  func() scanned
	// implementers holds, for a macro x, the adapters that have a macro adapter__x.
	implementers func() map[string][]string
}

type scanned struct {
	// called holds the names that the code calls without defining them. When
	// nothing at hand provides one, it is an absent macro or package, not an unset variable.
	called map[string]bool
	// tested holds the vars that an {% if %} reads.
	tested map[string]bool
}

func newLibrary(p *project.Project) *library {
	l := &library{
		Project: p, macros: map[string]*project.Macro{}, nodes: map[string]*project.Node{},
		sources: map[string]*project.Source{}, snippets: map[*yamldoc.Node]*jinja.Template{},
	}
	for _, macro := range p.Macros {
		l.macros[macro.Name] = macro
	}
	for _, node := range p.Nodes {
		if node.Referable() {
			l.nodes[node.Key()] = node
		}
		if node.Latest {
			l.nodes[node.Name] = node
		}
	}
	for _, source := range p.Sources {
		l.sources[source.Key()] = source
	}
	for _, snippet := range p.Snippets {
		l.snippets[snippet.Value] = snippet.Template
	}
	l.scanned = sync.OnceValue(func() scanned {
		result := scanned{map[string]bool{}, map[string]bool{}}
		for code := range p.Code() {
			facts := usage.Scan(code.Root)
			for _, call := range facts.Calls {
				result.called[call.Name] = true
			}
			for _, read := range facts.Vars {
				result.tested[read.Name] = result.tested[read.Name] || read.Tested
			}
		}
		return result
	})
	l.implementers = sync.OnceValue(func() map[string][]string {
		adapters := map[string][]string{}
		for _, macro := range p.Macros {
			if prefix, name, found := strings.Cut(macro.Name, "__"); found && prefix != "default" {
				adapters[name] = append(adapters[name], prefix)
			}
		}
		return adapters
	})
	return l
}

// ModelTable is the table name that a ref() of the model renders to.
func ModelTable(key string) string { return tableName("ref__" + key) }

// SourceTable is the table name that a source() of "source.table" renders to.
func SourceTable(key string) string { return tableName("source__" + key) }

// tableName gives a name that needs no quotes in any dialect, and has one part.
func tableName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, strings.ReplaceAll(name, ".", "___"))
}
