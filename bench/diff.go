//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
)

func diffCommand() *cobra.Command {
	var testProject string
	var rounds int
	command := &cobra.Command{
		Use:   "diff DIR BASE HEAD",
		Short: "Time dbtship diff beside dbt parse at both refs and dbt ls -s state:modified",
		Args:  cobra.ExactArgs(3),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, dir, base, head := command.Context(), args[0], args[1], args[2]
			return withBinary(ctx, func(binary, scratch string) error {
				theirs, err := timeStateModified(ctx, dir, base, head, testProject, scratch, rounds)
				if err != nil {
					return err
				}
				diff := process{args: []string{binary, "diff", dir, "--base", base, "--head", head, "--format", "json"}}
				// The first run fetches the dependencies, which is not timed for dbt either.
				if _, err := diff.run(ctx); err != nil {
					return err
				}
				ours, err := median(5*rounds, func() (cost, error) { return diff.run(ctx) })
				if err == nil {
					fmt.Printf("dbt:     %v\ndbtship: %v\n%.0f times faster\n", theirs, ours, float64(theirs.wall)/float64(ours.wall))
				}
				return err
			})
		},
	}
	command.Flags().StringVar(&testProject, "project", "integration_tests", "the folder in which dbt runs")
	command.Flags().IntVar(&rounds, "rounds", 3, "how often dbt is timed; dbtship is timed five times as often")
	return command
}

func timeStateModified(ctx context.Context, dir, baseRef, headRef, testProject, scratch string, rounds int) (cost, error) {
	base, baseErr := newStockProject(ctx, dir, baseRef, testProject, filepath.Join(scratch, "base"))
	head, headErr := newStockProject(ctx, dir, headRef, testProject, filepath.Join(scratch, "head"))
	if err := errors.Join(baseErr, headErr); err != nil {
		return cost{}, err
	}
	if _, err := sequence(ctx, base.command("deps"), head.command("deps")); err != nil {
		return cost{}, err
	}
	return median(rounds, func() (cost, error) {
		if err := errors.Join(base.forget(), head.forget()); err != nil {
			return cost{}, err
		}
		return sequence(ctx, base.command("parse"), head.command("parse"),
			head.command("ls", "-s", "state:modified", "--state", filepath.Join(base.dir, "target")))
	})
}
