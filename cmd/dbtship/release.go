package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/report"
)

func newReleaseCommand() *cobra.Command {
	var wishes pipeline.ReleaseOptions
	command := newJobCommand(job{
		name: "release", short: "Test a commit, write its version, tag it and publish it on GitHub and the Hub",
		example: "  dbtship release --dry-run\n  GITHUB_TOKEN=$(gh auth token) dbtship release\n  dbtship release --bump 2.0.0-rc.1",
		flags:   []string{"bump", "airbyte-catalog", "dbt", "timeout", "scenarios", "warehouse"},
		run: func(ctx context.Context, opts pipeline.Options) (*report.Report, error) {
			opts.Head, opts.Token = wishes.Head, cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
			wishes.Options, wishes.HubToken = opts, os.Getenv("DBTSHIP_HUB_TOKEN")
			return pipeline.Release(ctx, wishes)
		},
	})
	flags := command.Flags()
	flags.BoolVar(&wishes.DryRun, "dry-run", false, "print the plan with its exact edits; needs no token, and runs no dbt")
	flags.StringVar(&wishes.Head, "head", "", "the `ref` to release (default: the commit that is checked out)")
	flags.StringVar(&wishes.Branch, "branch", "", "the `branch` to release from (default: the one that is checked out)")
	flags.StringVar(&wishes.Repository, "repo", "", "the repository, as `OWNER/NAME` (default: the checkout's remote)")
	flags.StringVar(&wishes.JumpReason, "jump-reason", "", "`why` the version skips numbers; it opens the notes")
	flags.BoolVar(&wishes.SkipHub, "skip-hub", false, "do not ask the Hub to list the repository")
	flags.BoolVar(&wishes.InProduction, "used-in-production", false, "tell the Hub that you use the package in production")
	return command
}
