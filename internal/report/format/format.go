// Package format renders a report for people and for programs. Every format
// prints only the parts that the command computed.
package format

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/suggest"
)

// Names lists the formats, the default first.
var Names = []string{"text", "json", "markdown", "sarif", "junit"}

// Options holds what a format needs beyond the report.
type Options struct {
	// Color and Width apply to text. A Width of zero is 80 columns.
	Color bool
	Width int
}

// Check returns a usage error unless name is one of Names.
func Check(name string) error {
	if slices.Contains(Names, name) {
		return nil
	}
	advice := "Use one of: " + strings.Join(Names, ", ") + "."
	if nearest, ok := suggest.Nearest(name, Names); ok {
		advice = fmt.Sprintf("Did you mean %q?", nearest)
	}
	return failure.Usagef("unknown format %.80q. %s", name, advice)
}

// Write renders r in the named format.
func Write(w io.Writer, name string, r *report.Report, opts Options) error {
	var err error
	switch name {
	case "text":
		_, err = io.WriteString(w, renderText(r, opts))
	case "json":
		err = writeJSON(w, withShims(*r))
	case "markdown":
		_, err = io.WriteString(w, renderMarkdown(r))
	case "sarif":
		err = writeJSON(w, sarifLog(r, r.Dir))
	case "junit":
		err = writeJUnit(w, r)
	default:
		return Check(name)
	}
	if err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// withShims lets scripts loop over every run's shims without a test for null.
func withShims(r report.Report) report.Report {
	r.Runs = slices.Clone(r.Runs)
	for i := range r.Runs {
		if r.Runs[i].Shims == nil {
			r.Runs[i].Shims = []string{}
		}
	}
	return r
}
