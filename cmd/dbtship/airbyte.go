package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/airbyte/staging"
	"github.com/dbtship/dbtship/internal/markdown"
)

type airbyteOptions struct {
	staging.Options
	dir, catalog  string
	dryRun, force bool
}

func newAirbyteCommand() *cobra.Command {
	opts := airbyteOptions{dir: "."}
	command := &cobra.Command{
		Use: "airbyte [DIR]", Short: "Write sources.yml and typed staging models from an Airbyte catalog",
		Example: "  dbtship airbyte --airbyte-catalog catalog.json\n" +
			"  dbtship airbyte packages/shop --airbyte-catalog catalog.json --layout raw --dry-run",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 {
				opts.dir = args[0]
			}
			return runAirbyte(command.OutOrStdout(), opts)
		},
	}
	flags := command.Flags()
	flags.StringVar(&opts.catalog, "airbyte-catalog", "", "the catalog's `file` (default: the one kept in the package)")
	flags.StringVar((*string)(&opts.Layout), "layout", staging.Layouts()[0], "the `kind` of tables to read: "+strings.Join(staging.Layouts(), ", "))
	flags.StringVar(&opts.Warehouse, "warehouse", airbyte.Warehouses()[0], "the `adapter` whose names the tables have: "+strings.Join(airbyte.Warehouses(), ", "))
	flags.StringVar(&opts.Source, "source", "", "the dbt source's `name` (default: the package's)")
	flags.StringVar(&opts.Schema, "schema", "", "the `schema` that Airbyte writes to (default: each stream's namespace, or the source's name)")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "list the files and write nothing")
	flags.BoolVar(&opts.force, "force", false, "overwrite files that exist with other contents")
	return command
}

func runAirbyte(out io.Writer, opts airbyteOptions) (err error) {
	var catalog *airbyte.Catalog
	if opts.catalog != "" {
		if catalog, err = airbyte.ReadFile(opts.catalog); err != nil {
			return err
		}
	}
	plan, err := staging.Prepare(opts.dir, catalog, opts.Options)
	if err != nil {
		return err
	}
	if !opts.dryRun {
		if err := plan.Write(opts.force); err != nil {
			return err
		}
	}
	for _, line := range opts.describe(plan) {
		if _, err := fmt.Fprintln(out, markdown.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}

func (opts airbyteOptions) describe(plan *staging.Plan) []string {
	var lines []string
	overwrites := false
	for _, step := range plan.Steps {
		lines = append(lines, fmt.Sprintf("%-9s  %s", step.Action, filepath.Join(opts.dir, step.Path)))
		overwrites = overwrites || step.Action == staging.Overwrite
	}
	for _, stream := range plan.Skipped {
		lines = append(lines, fmt.Sprintf("Stream %q was left out: the catalog lists none of its fields.", stream))
	}
	for _, file := range plan.LeftOver {
		lines = append(lines, fmt.Sprintf("%s is not from this catalog. Delete it if its stream is gone.", filepath.Join(opts.dir, file)))
	}
	switch {
	case opts.dryRun && overwrites && !opts.force:
		lines = append(lines, "Nothing was written. Overwriting will need --force.")
	case opts.dryRun:
		lines = append(lines, "Nothing was written.")
	case !plan.Kept:
		lines = append(lines, "Keep the catalog in the package as airbyte_catalog.json, and `dbtship check` will use it.")
	}
	return lines
}
