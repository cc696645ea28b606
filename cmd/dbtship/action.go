package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/internal/actions"
	"github.com/dbtship/dbtship/internal/bot"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/report"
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
	in := bot.Inputs{Command: runner.Input("command"), Login: runner.Input("app-login"), ReleaseOptions: pipeline.ReleaseOptions{
		Options: opts, HubToken: runner.Input("hub-token"), JumpReason: runner.Input("jump-reason"),
	}}
	for name, value := range map[string]*bool{
		"dry-run": &in.DryRun, "skip-comment": &in.Quiet, "skip-hub": &in.SkipHub, "hub-used-in-production": &in.InProduction,
	} {
		var err error
		if *value, err = runner.BoolInput(name); err != nil {
			return nil, err
		}
	}
	work := bot.Jobs{
		Judge:    map[string]pipeline.Job{},
		Publish:  map[string]bot.Publisher{"release": pipeline.Release, "draft": pipeline.Draft, "hub": pipeline.List},
		Pushed:   pipeline.Pushed,
		Confined: dbtrun.Confined(),
	}
	for _, j := range jobs() {
		work.Judge[j.name] = j.run
	}
	return bot.Run(ctx, runner, in, work)
}

// items splits an input that is a list, with commas or on several lines.
func items(input string) []string { return strings.Fields(strings.ReplaceAll(input, ",", " ")) }
