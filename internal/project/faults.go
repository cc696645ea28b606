package project

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/report"
)

// The rules of Project.Faults.
const (
	UnreadableFile    = "unreadable-file"
	YAMLSyntax        = "yaml-syntax"
	JinjaSyntax       = "jinja-syntax"
	InvalidProject    = "invalid-project"
	InvalidDependency = "invalid-dependency"
	InvalidProperties = "invalid-properties"
	DuplicateName     = "duplicate-name"
	RefCycle          = "ref-cycle"
	LegacyMetric      = "legacy-metric"
)

// Faultf returns a fault.
func Faultf(rule string, place report.Place, format string, args ...any) report.Finding {
	return report.Finding{Rule: rule, Severity: report.SeverityError, Message: fmt.Sprintf(format, args...), Place: place}
}

func (r *reader) faultf(rule string, place report.Place, format string, args ...any) {
	r.project.Faults = append(r.project.Faults, Faultf(rule, place, format, args...))
}

// jinjaFault places an error whose lines count from start.
func jinjaFault(start report.Place, err *jinja.SyntaxError) report.Finding {
	start.Line += err.Line - 1
	return Faultf(JinjaSyntax, start, "This is not valid Jinja: %s.", strings.TrimSuffix(err.Message, "."))
}

func parseTemplate(name, source string) (*jinja.Template, *jinja.SyntaxError) {
	template, err := jinja.Parse(name, source)
	if syntaxErr, ok := errors.AsType[*jinja.SyntaxError](err); ok {
		return nil, syntaxErr
	}
	return template, nil
}
