// Package actions speaks the GitHub Actions runner's protocol. Nothing else in
// dbtship does, so a library can replace this package.
package actions

import (
	"io"
	"strings"
	"sync"

	"github.com/dbtship/dbtship/internal/failure"
)

// A Runner is one step's connection to the runner. It is safe for concurrent use.
type Runner struct {
	getenv func(string) string

	mu  sync.Mutex
	log io.Writer
	// resumeToken is set while the runner ignores commands.
	resumeToken string
	midLine     bool
	outputUnits int
	secrets     []string
}

// New returns a Runner that reads the step's environment through getenv and
// writes to log, normally standard output. Send all other text through the
// Runner too: standard error reaches the runner unguarded and out of order.
func New(getenv func(string) string, log io.Writer) *Runner {
	return &Runner{getenv: getenv, log: log}
}

// Input returns an input of action.yml, or "" when it is not set.
func (r *Runner) Input(name string) string {
	return strings.TrimSpace(r.getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, " ", "_"))))
}

// BoolInput returns an input that is true or false; one that is not set is false.
func (r *Runner) BoolInput(name string) (bool, error) {
	switch value := r.Input(name); strings.ToLower(value) {
	case "true":
		return true, nil
	case "false", "":
		return false, nil
	default:
		return false, failure.Usagef("the input %s is %q; write true or false in the step's `with:`", name, value)
	}
}

// required returns a variable that the runner sets in every step.
func (r *Runner) required(variable string) (string, error) {
	value := r.getenv(variable)
	if value == "" {
		return "", failure.Usagef("%s is not set, so this is not a step of GitHub Actions; elsewhere, run `dbtship check`", variable)
	}
	return value, nil
}
