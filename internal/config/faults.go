package config

import (
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/suggest"
)

const maxFaults = 20

// faults collects a file's mistakes, so that one run names them all.
type faults []string

func (f *faults) addf(place report.Place, format string, args ...any) {
	if !f.full() {
		*f = append(*f, fmt.Sprintf("%s:%d: ", place.File, place.Line)+fmt.Sprintf(format, args...))
	}
}

func (f *faults) full() bool { return len(*f) == maxFaults }

func (f *faults) err() error {
	if len(*f) == 0 {
		return nil
	}
	return failure.Usagef("%s", strings.Join(*f, "\n"))
}

// quote keeps a user's text short and free of control characters.
func quote(text string) string { return fmt.Sprintf("%.80q", text) }

// advice names the choice that word is a typo of, if there is one.
func advice(word string, choices []string, otherwise string) string {
	if nearest, ok := suggest.Nearest(word, choices); ok {
		return fmt.Sprintf("Did you mean %q?", nearest)
	}
	return otherwise
}

func useOneOf(word string, choices []string) string {
	return advice(word, choices, "Use one of: "+strings.Join(choices, ", ")+".")
}
