package deps

import (
	"errors"
	"fmt"

	"github.com/dbtship/dbtship/internal/report"
)

// A Conflict is an error for which the projects' declarations are at fault:
// `dbt deps` fails in the same way. Its Place is the root's entry that led there.
type Conflict struct {
	Message string
	report.Place
}

func (e *Conflict) Error() string { return at(e.Place, e.Message) }

// Unsupported is the error for an entry that may be sound but needs something
// that only its user has, such as an environment variable.
type Unsupported struct {
	Message string
	report.Place
}

func (e *Unsupported) Error() string { return at(e.Place, e.Message) }

func at(place report.Place, message string) string {
	return fmt.Sprintf("%s:%d: %s", place.File, place.Line, message)
}

func isFault(err error) bool { return errors.As(err, new(*Conflict)) }

func firstError(findings []report.Finding) (report.Finding, bool) {
	for _, finding := range findings {
		if finding.Severity == report.SeverityError {
			return finding, true
		}
	}
	return report.Finding{}, false
}

// faultf returns a Conflict whose place is filled in by fail.
func faultf(format string, args ...any) error {
	return &Conflict{Message: fmt.Sprintf(format, args...)}
}

// fail places err at the root's entry that led to req. It returns nil when the
// resolution goes on without the package.
func (s *resolution) fail(req request, err error) error {
	if err == nil || s.bestEffort {
		return nil
	}
	through := ""
	if req.by.indirect {
		through = fmt.Sprintf("in the dependencies of %s: ", req.by)
	}
	if conflict, ok := errors.AsType[*Conflict](err); ok {
		return &Conflict{Message: through + conflict.Message, Place: req.Place}
	}
	if unsupported, ok := errors.AsType[*Unsupported](err); ok {
		return &Unsupported{Message: through + unsupported.Message, Place: req.Place}
	}
	return err
}
