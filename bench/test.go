//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/internal/cachedir"
)

func testCommand() *cobra.Command {
	var testProject string
	var rounds int
	command := &cobra.Command{
		Use:   "test DIR REF",
		Short: "Time dbtship test and check beside dbt deps, seed, run, test and docs generate, and compare the tables",
		Args:  cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return withBinary(command.Context(), func(binary, scratch string) error {
				r := race{binary: binary, scratch: scratch, dir: args[0], ref: args[1], testProject: testProject}
				return r.run(command.Context(), max(rounds, 1))
			})
		},
	}
	command.Flags().StringVar(&testProject, "project", "integration_tests", "the folder in which dbt runs")
	command.Flags().IntVar(&rounds, "rounds", 3, "how often each is timed; the middle time counts")
	return command
}

// A race is dbt's commands against dbtship's. Both start with dbt installed and with nothing else kept.
type race struct{ binary, scratch, dir, ref, testProject string }

type entrant struct {
	name string
	// prepare returns the processes to run in turn, in a new folder.
	prepare func(folder string) ([]process, error)
	costs   []cost
}

func (r race) run(ctx context.Context, rounds int) error {
	if err := r.compareTables(ctx); err != nil {
		return err
	}
	ours := func(command string) *entrant {
		return &entrant{name: "dbtship " + command, prepare: func(folder string) ([]process, error) {
			p, err := r.dbtship(folder, command, r.dir, "--head", r.ref)
			return []process{p}, err
		}}
	}
	entrants := []*entrant{{name: "five dbt commands", prepare: func(folder string) ([]process, error) {
		p, err := newStockProject(ctx, r.dir, r.ref, r.testProject, folder)
		return []process{p.command("deps"), p.command("seed"), p.command("run"), p.command("test"), p.command("docs", "generate")}, err
	}}, ours("test"), ours("check")}

	// They take turns, so that a change in the machine's load meets all alike.
	for range rounds {
		for _, e := range entrants {
			measured, err := r.enter(e, func(processes []process) (cost, error) { return sequence(ctx, processes...) })
			if err != nil {
				return err
			}
			e.costs = append(e.costs, measured)
		}
	}
	theirs := middle(entrants[0].costs)
	for i, e := range entrants {
		c := middle(e.costs)
		if i == 0 {
			fmt.Printf("%-18s %6.2f s, %.0f MB in the largest\n", e.name, c.wall.Seconds(), c.megabytes)
			continue
		}
		// Watching memory takes processor time, so it has a run of its own.
		tree, err := r.enter(e, func(processes []process) (cost, error) { return processes[0].watch(ctx) })
		if err != nil {
			return err
		}
		fmt.Printf("%-18s %6.2f s, %.1f times faster, %.0f MB in all its processes\n",
			e.name, c.wall.Seconds(), theirs.wall.Seconds()/c.wall.Seconds(), tree.megabytes)
	}
	return nil
}

func (r race) enter(e *entrant, measure func([]process) (cost, error)) (cost, error) {
	folder, err := os.MkdirTemp(r.scratch, "round-")
	if err != nil {
		return cost{}, err
	}
	processes, err := e.prepare(folder)
	if err != nil {
		return cost{}, err
	}
	measured, err := measure(processes)
	return measured, errors.Join(err, os.RemoveAll(folder))
}

// dbtship gets a cache that holds only dbt, so that it too downloads the dependencies.
func (r race) dbtship(cache string, args ...string) (process, error) {
	usual, err := cachedir.Default()
	if err == nil {
		err = os.Symlink(filepath.Join(usual, "dbt"), filepath.Join(cache, "dbt"))
	}
	return process{env: []string{cachedir.EnvVar + "=" + cache}, args: append([]string{r.binary}, args...)}, err
}
