//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/tree"
)

// The database has the name of the one in memory, since packages put that name into rows.
const stockProfile = `bench:
  target: duckdb
  outputs:
    duckdb: &duckdb
      type: duckdb
      path: memory.duckdb
      schema: %s
      config_options: {autoinstall_known_extensions: false}
    serial:
      <<: *duckdb
      config_options: {autoinstall_known_extensions: false, threads: 1}
`

// A stockProject is a copy of a package in which dbt's own commands run, as a maintainer would run them.
type stockProject struct {
	dbt dbtenv.Install
	// dir is the copy's test project.
	dir string
}

func snapshotAt(ctx context.Context, dir, ref string) (tree.Snapshot, error) {
	repo, err := history.Open(ctx, history.Options{Dir: dir, Head: ref})
	if err != nil {
		return tree.Snapshot{}, err
	}
	return repo.Head(ctx)
}

func newStockProject(ctx context.Context, dir, ref, testProject, destination string) (stockProject, error) {
	p := stockProject{dir: filepath.Join(destination, testProject)}
	snapshot, err := snapshotAt(ctx, dir, ref)
	if err != nil {
		return p, err
	}
	if err := snapshot.Export(destination); err != nil {
		return p, err
	}
	if p.dbt, err = dbtenv.Ensure(ctx, dbtenv.Options{}); err != nil {
		return p, err
	}
	return p, os.WriteFile(filepath.Join(p.dir, "profiles.yml"), fmt.Appendf(nil, stockProfile, p.schema()), 0o600)
}

// schema is the one that a var tells the sources to look in, where the seeds must then land.
func (p stockProject) schema() string {
	settings, _ := os.ReadFile(filepath.Join(p.dir, tree.ProjectFile))
	if match := regexp.MustCompile(`(?m)^\s+\w+_schema: *["']?(\w+)`).FindSubmatch(settings); match != nil {
		return string(match[1])
	}
	return "main"
}

func (p stockProject) command(args ...string) process {
	return process{
		dir:  p.dir,
		env:  []string{"DBT_SEND_ANONYMOUS_USAGE_STATS=false", "DBT_PROFILE=bench", "DBT_PROFILES_DIR=" + p.dir},
		args: append([]string{p.dbt.Python, "-m", "dbt.cli.main"}, args...),
	}
}

// forget removes what dbt keeps between commands, as a new checkout would not have it.
func (p stockProject) forget() error { return os.RemoveAll(filepath.Join(p.dir, "target")) }
