//go:build unix

package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dbtship/dbtship/checks/consumer"
	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/infer"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

func columnsCommand() *cobra.Command {
	var ref, testProject string
	command := &cobra.Command{
		Use:   "columns DIR",
		Short: "Hold the columns read from the files to those of the tables that dbt builds",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return compareColumns(command.Context(), args[0], ref, testProject)
		},
	}
	command.Flags().StringVar(&ref, "head", "", "the ref to read")
	command.Flags().StringVar(&testProject, "project", "integration_tests", "the test project; empty for a package that builds on its own seeds")
	return command
}

func compareColumns(ctx context.Context, dir, ref, testProject string) error {
	snapshot, err := snapshotAt(ctx, dir, ref)
	if err != nil {
		return err
	}
	pkg, err := project.Read(snapshot)
	if err != nil {
		return err
	}
	fixtures := pkg
	if testProject != "" {
		if snapshot, err = snapshot.Sub(testProject); err != nil {
			return err
		}
		if fixtures, err = project.Read(snapshot); err != nil {
			return err
		}
	}
	dbt, err := dbtenv.Ensure(ctx, dbtenv.Options{})
	if err != nil {
		return err
	}
	resolver := &deps.Resolver{Hub: hub.NewClient(hub.BaseURL())}
	built, err := consumer.Test(ctx, pkg, pkg, consumer.Options{Dbt: dbt, Deps: resolver, Project: testProject})
	if err != nil {
		return err
	}
	// The test project's seeds and models are there for the package to refer to, as a consumer's are.
	atHand := []*project.Project{fixtures}
	for _, dependency := range resolver.AtHand(ctx, pkg.Tree) {
		p, err := project.Read(dependency.Tree)
		if err != nil {
			return err
		}
		atHand = append(atHand, p)
	}
	inferred, err := infer.Surface(ctx, withVarsOf(fixtures, pkg), atHand)
	if err != nil {
		return err
	}
	return tally(inferred, built.Built, sourceColumns(inferred, fixtures, built.Runs))
}

// withVarsOf returns the package as the test project configures it.
func withVarsOf(fixtures, pkg *project.Project) *project.Project {
	configured := *pkg
	configured.Vars = maps.Clone(pkg.Vars)
	configured.Snippets = slices.Concat(pkg.Snippets, fixtures.Snippets)
	vars := fixtures.Settings.Key("vars")
	for _, scope := range []project.Entry{vars, vars.Key(pkg.Name)} {
		for _, pair := range scope.Entries() {
			configured.Vars[pair.Key] = scope.Key(pair.Key)
		}
	}
	return &configured
}

// sourceColumns returns the header of the seed that feeds each source table, by the table's rendered name.
func sourceColumns(s *surface.Surface, fixtures *project.Project, runs []report.Run) map[string][]string {
	// A seed that did not load feeds nothing, and the package may have built a stub in its place.
	failed := map[string]bool{}
	for _, run := range runs {
		for _, failure := range run.Failures {
			failed[failure.Node] = true
		}
	}
	columns := map[string][]string{}
	for key, table := range s.Sources {
		for _, node := range fixtures.Nodes {
			if node.Kind == project.Seed && !failed[node.Name] && strings.EqualFold(node.Name, table.Locations[0].Identifier.Text) {
				columns[render.SourceTable(key)], _ = fixtures.SeedColumns(node, ',') // Without a header the model counts as open.
			}
		}
	}
	return columns
}

func tally(s *surface.Surface, built []consumer.Comparison, sources map[string][]string) error {
	var listed, starred, open, wrong int
	for _, table := range built {
		model := s.Models[(&project.Node{Name: table.Model, Version: table.Version}).Key()]
		claimed, reason := claim(model, sources)
		var actual []string
		for _, column := range table.Head {
			actual = append(actual, strings.ToLower(column.Name))
		}
		switch {
		case reason != "":
			open++
			fmt.Printf("open  %s: %s\n", model.Key, reason)
		case !slices.Equal(slices.Sorted(slices.Values(claimed)), slices.Sorted(slices.Values(actual))):
			wrong++
			fmt.Printf("WRONG %s:\n  read  %v\n  built %v\n", model.Key, claimed, actual)
		case len(model.Default().Gaps) > 0:
			starred++
		default:
			listed++
		}
	}
	fmt.Printf("%s: %d built, %d listed in full, %d exact as a source's star, %d open, %d wrong\n", s.Name.Text, len(built), listed, starred, open, wrong)
	if wrong > 0 {
		return fmt.Errorf("%d models differ", wrong)
	}
	return nil
}

// claim returns the columns that dbtship says a model has, or else why it does not say.
func claim(model *surface.Model, sources map[string][]string) (columns []string, reason string) {
	usual := model.Default()
	for _, variant := range model.Variants[1:] {
		if len(variant.When.Only(world.Branch)) == len(variant.When) && !variant.SameOutput(usual) {
			return nil, "it varies" + variant.When.Clause()
		}
	}
	for _, column := range usual.Columns {
		columns = append(columns, column.Name)
	}
	for _, gap := range usual.Gaps {
		if sources[gap.Table] == nil {
			return nil, gap.Reason
		}
		for _, name := range sources[gap.Table] {
			if name = strings.ToLower(name); !slices.Contains(gap.Except, name) {
				columns = append(columns, name)
			}
		}
	}
	return columns, ""
}
