package dbtenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/proc"
)

// complaintLines is how much of a failed program's standard error is quoted.
const complaintLines = 12

// run returns what a command prints, or an error that quotes its last words.
func run(ctx context.Context, dir string, command ...string) (string, error) {
	cmd := proc.Command(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		lines := strings.Split(strings.TrimSpace(string(exit.Stderr)), "\n")
		return "", fmt.Errorf("%w:\n  %s", err, strings.Join(lines[max(0, len(lines)-complaintLines):], "\n  "))
	}
	return strings.TrimSpace(string(out)), err
}

// ask runs a script that prints JSON. Under -I, no file in dir can pose as a module.
func ask(ctx context.Context, dir string, python []string, script string, answer any) error {
	out, err := run(ctx, dir, slices.Concat(python, []string{"-I", "-c", script})...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(out), answer)
}
