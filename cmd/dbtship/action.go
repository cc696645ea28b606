package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/internal/actions"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
)

func newActionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "action", Short: "Run as a GitHub Action, on the event and the inputs", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			runner := actions.New(os.Getenv, command.OutOrStdout())
			r, err := runAction(ctx, runner)
			if err != nil {
				// Errors can quote the package, so they too go through the runner's guard.
				_ = errors.Join(runner.Error(explain(ctx, err)), runner.Close()) // The exit code still tells.
				return exitStatus(failure.ExitCode(err))
			}
			return cmp.Or(runner.Close(), statusOf(r))
		},
	}
}

func runAction(ctx context.Context, runner *actions.Runner) (*report.Report, error) {
	opts := pipeline.Options{
		Dir: cmp.Or(runner.Input("path"), "."), Base: runner.Input("base"), Bump: runner.Input("bump"),
		Token: runner.Input("github-token"), Dbt: os.Getenv(dbtEnvVar), Log: progress.NewGrouped(runner),
		AirbyteCatalog: runner.Input("airbyte-catalog"),
		Scenarios:      items(runner.Input("scenarios")), DbtVersions: items(runner.Input("dbt-versions")),
		Profile: dbtrun.ProfileOptions{Dir: runner.Input("profiles-dir"), Profile: runner.Input("profile"), Target: runner.Input("target")},
	}
	if err := runner.Mask(opts.Token); err != nil {
		return nil, err
	}
	event, err := runner.Event()
	if err != nil {
		return nil, err
	}
	if event.PullRequest != nil {
		opts.Labels = event.PullRequest.Labels
	}
	j, err := chooseJob(runner.Input("command"), event.Name)
	if err != nil {
		return nil, err
	}
	r, err := j.run(ctx, opts)
	if err != nil {
		return nil, err
	}
	return r, errors.Join(j.write(runner, "text", r), publish(runner, r))
}

// items splits an input that is a list, with commas or on several lines.
func items(input string) []string { return strings.Fields(strings.ReplaceAll(input, ",", " ")) }

func chooseJob(command, event string) (job, error) {
	if command == "" && slices.Contains([]string{"pull_request", "merge_group"}, event) {
		command = "check"
	}
	var names []string
	for _, j := range jobs() {
		if j.name == command {
			return j, nil
		}
		names = append(names, j.name)
	}
	if command == "" {
		return job{}, failure.Usagef("the event %q has no default command: set the input `command` to one of %s", event, strings.Join(names, ", "))
	}
	return job{}, failure.Usagef("the input `command` is %q: choose one of %s", command, strings.Join(names, ", "))
}

// publish writes the report where a workflow and its reader look for it.
func publish(runner *actions.Runner, r *report.Report) error {
	var summary strings.Builder
	if err := format.Write(&summary, "markdown", r, format.Options{}); err != nil {
		return err
	}
	return errors.Join(
		runner.SetOutput("level", string(r.Level)),
		runner.SetOutput("bump", string(r.Bump)),
		runner.SetOutput("next-version", r.NextVersion),
		runner.SetTextOutput("notes", r.Notes),
		runner.AddSummary(summary.String()),
		runner.Annotate(r),
	)
}
