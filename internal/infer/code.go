package infer

import (
	"fmt"
	"strings"
	"sync"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/surface"
)

func nodeCode(nodes ...*project.Node) surface.Code {
	code := surface.Code{Canonical: sync.OnceValue(func() string {
		var parts []string
		for _, node := range nodes {
			if node.Template == nil {
				parts = append(parts, fmt.Sprintf("%x", node.Content))
			} else {
				parts = append(parts, withoutLayout(jinja.Format(node.Template)))
			}
		}
		return strings.Join(parts, "\n")
	})}
	for _, node := range nodes {
		for i, b := range node.Content {
			code.Content[i] += b
		}
	}
	return code
}

func macroCode(macro *project.Macro) surface.Code {
	return surface.Code{Content: macro.Content, Canonical: sync.OnceValue(func() string {
		// A dispatching macro names itself in its body too.
		return strings.ReplaceAll(withoutLayout(jinja.Format(macro.Definition)), strings.TrimPrefix(macro.Name, "test_"), "")
	})}
}

// withoutLayout drops the lines that are only a SQL comment, and makes all spacing alike.
func withoutLayout(code string) string {
	var words []string
	for line := range strings.Lines(code) {
		if !strings.HasPrefix(strings.TrimSpace(line), "--") || strings.Contains(line, "{") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}
