package main

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
)

// dbtEnvVar names the user's own dbt, as --dbt does.
const dbtEnvVar = "DBTSHIP_DBT"

// A job is a command that turns a package into a report.
type job struct {
	name, short, example string
	run                  pipeline.Job
	// flags are those that it takes besides --format and --offline.
	flags []string
}

func jobs() []job {
	building := []string{"base", "head", "airbyte-catalog", "dbt", "timeout", "scenarios", "warehouse"}
	return []job{
		{
			"check", "Test the package, find what changed, decide the version and draft the notes",
			"  dbtship check\n  dbtship check packages/shop --base v1.4.0",
			pipeline.Check, append([]string{"bump"}, building...),
		},
		{
			"diff", "Find what changed and decide the version, from the files alone",
			"  dbtship diff\n  dbtship diff --base v1.0.0 --head v1.1.0 --format json",
			pipeline.Diff, []string{"base", "head", "bump", "airbyte-catalog"},
		},
		{
			"test", "Build the package in generated consumer projects with real dbt",
			"  dbtship test\n  dbtship test --base v1.4.0 --scenarios all\n  dbtship test --profile ci --target postgres",
			pipeline.Test, building,
		},
		{
			"notes", "Draft the release notes, from the files alone",
			"  dbtship notes > NOTES.md",
			pipeline.Notes, []string{"base", "head", "bump"},
		},
		{
			"audit", "Show the bump that each past release had, beside the one that it needed",
			"  dbtship audit",
			pipeline.Audit, nil,
		},
	}
}

func newJobCommand(j job) *cobra.Command {
	opts := pipeline.Options{Dir: "."}
	var formatName string
	command := &cobra.Command{
		Use: j.name + " [DIR]", Short: j.short, Example: j.example, Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := format.Check(formatName); err != nil {
				return err
			}
			if len(args) == 1 {
				opts.Dir = args[0]
			}
			opts.Log = progress.New(command.ErrOrStderr())
			r, err := j.run(command.Context(), opts)
			if err != nil {
				return err
			}
			if err := j.write(command.OutOrStdout(), formatName, r); err != nil {
				return err
			}
			return statusOf(r)
		},
	}
	flags := command.Flags()
	flags.StringVar(&formatName, "format", format.Names[0], "the report's `form`: "+strings.Join(format.Names, ", "))
	flags.BoolVar(&opts.Offline, "offline", false, "use no network, only what is local or cached")
	for _, name := range j.flags {
		switch name {
		case "base":
			flags.StringVar(&opts.Base, name, "", "the `ref or folder` to compare with (default: the last release)")
		case "head":
			flags.StringVar(&opts.Head, name, "", "the `ref` to judge (default: the working tree)")
		case "bump":
			flags.StringVar(&opts.Bump, name, "", "your `choice`: major, minor, patch or a version")
		case "dbt":
			flags.StringVar(&opts.Dbt, name, os.Getenv(dbtEnvVar), "your own dbt `program`, in place of the pinned one")
		case "timeout":
			flags.DurationVar(&opts.Timeout, name, 0, "the consumer test's time limit (default 30m)")
		case "airbyte-catalog":
			flags.StringVar(&opts.AirbyteCatalog, name, "", "the Airbyte catalog `file` that describes the source tables")
		case "scenarios":
			flags.StringSliceVar(&opts.Scenarios, name, nil, "further `runs`: flipped-vars, moved-sources, lowest-dependencies, dbt-range, all or none")
			flags.StringSliceVar(&opts.DbtVersions, "dbt-versions", nil, "further dbt `versions` to test with, such as 1.8,1.10")
		case "warehouse":
			flags.StringVar(&opts.Profile.Profile, "profile", "", "build on this `profile`'s warehouse, in place of DuckDB")
			flags.StringVar(&opts.Profile.Target, "target", "", "the profile's `target` (default: its own)")
			flags.StringVar(&opts.Profile.Dir, "profiles-dir", "", "the `folder` that holds profiles.yml")
		}
	}
	return command
}

func (j job) write(out io.Writer, formatName string, r *report.Report) error {
	// The notes alone can be piped into a file. A report with a problem is shown whole, because its notes may be wrong.
	if j.name == "notes" && slices.Contains([]string{"text", "markdown"}, formatName) && !r.HasProblem() {
		_, err := io.WriteString(out, r.Notes)
		return err
	}
	var opts format.Options
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		opts.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		opts.Width, _, _ = term.GetSize(int(file.Fd())) // Zero means the usual width.
	}
	return format.Write(out, formatName, r, opts)
}

func statusOf(r *report.Report) error {
	if r.HasProblem() {
		return exitStatus(failure.ExitProblem)
	}
	return nil
}
