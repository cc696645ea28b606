// Package failure gives errors their exit code.
package failure

import (
	"errors"
	"fmt"
)

// The exit codes are a contract with users' scripts.
const (
	ExitOK         = 0
	ExitProblem    = 1
	ExitUsage      = 2
	ExitUnfinished = 3
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usagef returns an error that the user mends by changing the command or the
// configuration. Its text gives the cause, the place and the next step.
func Usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// ExitCode is the code for a command that ended with err. A problem in the
// package is a finding in the report, never an error.
func ExitCode(err error) int {
	switch {
	case err == nil:
		return ExitOK
	case errors.As(err, new(usageError)):
		return ExitUsage
	default:
		return ExitUnfinished
	}
}
