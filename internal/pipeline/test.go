package pipeline

import (
	"cmp"
	"context"
	"strings"

	"github.com/dbtship/dbtship/checks/consumer"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// test fills in the runs, and keeps what was built for compare.
func (s *session) test(ctx context.Context) error {
	defer s.opts.Log.Group("Consumer test")()
	warehouse, err := dbtrun.OpenWarehouse(s.opts.Profile)
	if err != nil {
		return err
	}
	dbt, err := consumer.ChooseDbt(ctx, s.head.Project, dbtenv.Options{Named: s.opts.Dbt, Adapter: warehouse.Adapter(), Offline: s.opts.Offline, Log: s.opts.Log})
	if err != nil {
		return err
	}
	var base *project.Project
	if s.base != nil {
		base = s.base.Project
	}
	settings := s.config.Test
	s.tested, err = consumer.Test(ctx, s.head.Project, base, consumer.Options{
		Dbt: dbt, Deps: s.resolver, Warehouse: warehouse, Catalog: s.catalog, Project: settings.Project, Vars: settings.Vars,
		Rehearse: true, VarSets: settings.VarSets, CIVarSets: !settings.SkipCIVarSets, Scenarios: settings.Scenarios, DbtVersions: settings.DbtVersions,
		Timeout: cmp.Or(s.opts.Timeout, settings.Timeout), Log: s.opts.Log,
	})
	s.report.Runs, s.report.DataChanges = s.tested.Runs, s.tested.Data
	return err
}

// refine adds what only dbt could show: what broke, and the columns with which both versions were built.
func refine(before, after *surface.Surface, tested consumer.Result) {
	after.Breaks = tested.Breaks
	for _, comparison := range tested.Built {
		key := (&project.Node{Name: comparison.Model, Version: comparison.Version}).Key()
		if base, head := before.Models[key], after.Models[key]; base != nil && head != nil {
			base.Built, head.Built = builtColumns(comparison.Base), builtColumns(comparison.Head)
		}
	}
}

func builtColumns(columns []consumer.Column) []sqlcols.Column {
	built := make([]sqlcols.Column, len(columns))
	for i, column := range columns {
		built[i].Name = strings.ToLower(column.Name)
		// DuckDB guesses the type of a column that holds no value.
		if !column.AllNull && !column.Guessed {
			built[i].Type = sqltype.ParseFor(world.DefaultAdapter, column.Type)
		}
	}
	return built
}
