package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/markdown"
)

// An exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// execute runs the command line and returns the exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	started := false
	root := &cobra.Command{
		Use:   "dbtship",
		Short: "Test a dbt package as its consumers would, and decide its next version",
		Long: `dbtship tests a dbt package as its consumers would, finds what a change would
break for them, decides the next version and drafts the release notes.

Start with "dbtship check" in the package's folder.

Exit codes: 0 all is well, 1 the package has a problem, 2 wrong usage or
configuration, 3 dbtship could not finish.`,
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { started = true },
	}
	for _, job := range jobs() {
		root.AddCommand(newJobCommand(job))
	}
	root.AddCommand(newReleaseCommand(), newHubCommand(), newAirbyteCommand(), newRulesCommand(), newActionCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	if status, done := errors.AsType[exitStatus](err); done || err == nil {
		return int(status)
	}
	if !started {
		err = failure.Usagef("%s\nRun %q for the usage", strings.TrimSpace(err.Error()), command.CommandPath()+" --help")
	}
	_, _ = fmt.Fprintln(stderr, "dbtship:", explain(ctx, err)) // There is nowhere left to report a failure to.
	return failure.ExitCode(err)
}

// explain words an error for the user, with no character that could drive a terminal.
func explain(ctx context.Context, err error) string {
	if ctx.Err() != nil {
		return "interrupted"
	}
	lines := strings.Split(err.Error(), "\n")
	for i, line := range lines {
		lines[i] = markdown.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
