package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
)

func newHubCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "hub", Short: "List the package on the dbt Hub, and see whether a version has arrived", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newHubSubmitCommand(), newHubStatusCommand())
	return command
}

func newHubSubmitCommand() *cobra.Command {
	var opts pipeline.ReleaseOptions
	var index string
	command := &cobra.Command{
		Use: "submit [DIR]", Short: "Open the pull request that lists the repository, unless it is listed",
		Long: "Open the pull request to dbt-labs/hubcap that lists the repository, unless it is listed.\n\n" +
			"That takes a classic personal token with the scope public_repo in " + hub.TokenEnvVar + ".\nWithout one, you get the edit and a link.",
		Example: "  dbtship hub submit --dry-run\n  dbtship hub submit --used-in-production\n  dbtship hub submit --dry-run --index hub.json --repo acme/dbt-shop",
	}
	submit := bindHubJob(command, &opts, pipeline.List)
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("index") {
			return printEditedIndex(command.OutOrStdout(), index, opts)
		}
		return submit(command, args)
	}
	flags := command.Flags()
	flags.BoolVar(&opts.DryRun, "dry-run", false, "show the edit and the checklist, and write nothing")
	flags.BoolVar(&opts.InProduction, "used-in-production", false, "state that you use the package in production and are satisfied with it")
	flags.StringVar(&index, "index", "", "with --dry-run and --repo: print this hub.json `file` as it would be after the edit")
	return command
}

func newHubStatusCommand() *cobra.Command {
	var opts pipeline.ReleaseOptions
	var version string
	var wait time.Duration
	command := &cobra.Command{
		Use: "status [DIR]", Short: "Tell whether a version has reached the Hub, and if not, why",
		Example: "  dbtship hub status\n  dbtship hub status --version 1.4.0 --wait 90m",
	}
	command.RunE = bindHubJob(command, &opts, func(ctx context.Context, opts pipeline.ReleaseOptions) (*report.Report, error) {
		if wait < 0 {
			return nil, failure.Usagef("--wait %s is negative; give a time such as 90m", wait)
		}
		return pipeline.HubStatus(ctx, opts, version, wait)
	})
	command.Flags().StringVar(&version, "version", "", "the `version` to look for (default: the highest tag)")
	command.Flags().DurationVar(&wait, "wait", 0, "how long to wait for it, such as 90m")
	return command
}

// bindHubJob adds what both commands share, and returns the function that runs the job.
func bindHubJob(
	command *cobra.Command, opts *pipeline.ReleaseOptions, run func(context.Context, pipeline.ReleaseOptions) (*report.Report, error),
) func(*cobra.Command, []string) error {
	var formatName string
	command.Args = cobra.MaximumNArgs(1)
	command.Flags().StringVar(&formatName, "format", format.Names[0], "the report's `form`: "+strings.Join(format.Names, ", "))
	command.Flags().StringVar(&opts.Repository, "repo", "", "the repository, as `OWNER/NAME` (default: the checkout's remote)")
	return func(command *cobra.Command, args []string) error {
		if err := format.Check(formatName); err != nil {
			return err
		}
		opts.Dir = append(args, ".")[0]
		opts.Token, opts.HubToken = cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")), os.Getenv(hub.TokenEnvVar)
		opts.Log = progress.New(command.ErrOrStderr())
		r, err := run(command.Context(), *opts)
		if err != nil {
			return err
		}
		if err := (job{}).write(command.OutOrStdout(), formatName, r); err != nil {
			return err
		}
		return statusOf(r)
	}
}

func printEditedIndex(out io.Writer, file string, opts pipeline.ReleaseOptions) error {
	if !opts.DryRun || opts.Repository == "" {
		return failure.Usagef("--index only shows the edit to a file; add --dry-run and --repo OWNER/NAME")
	}
	repo, err := github.ParseRepo(opts.Repository)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return failure.Usagef("--index: %w; give the path of a copy of hubcap's hub.json", err)
	}
	index, err := hub.ParseIndex(data)
	if err != nil {
		return failure.Usagef("%s: %w; give a copy of hubcap's hub.json", file, err)
	}
	_, err = io.WriteString(out, index.With(repo))
	return err
}
