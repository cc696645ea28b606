//go:build unix

package consumer

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/pgtest"
	"github.com/dbtship/dbtship/internal/report"
)

func TestOnPostgres(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	server.SQL(t, "create schema raw; create table raw.orders as select 'theirs' as id")
	const shop = `-- dbt_project.yml --
name: shop
-- models/sources.yml --
sources: [{name: raw, tables: [{name: orders}]}]
-- seeds/orders.csv --
id
1
-- models/totals.sql --
{{ config(materialized='table', schema='marts') }} select id + 1 as next from {{ source('raw', 'orders') }}
`
	opts := optionsFor(t, t.TempDir())
	opts.Warehouse = server.Warehouse(t)
	defer dbtrun.Warm(opts.Dbt)()
	for _, c := range []struct {
		files string
		want  report.Verdict
		place report.Place
	}{
		{"", report.Passed, report.Place{}},
		{"-- models/wrong.sql --\nselect\n  nothing from {{ ref('totals') }}", report.Broken, report.Place{File: "models/wrong.sql", Line: 2}},
		{
			"-- macros/names.sql --\n\n{% macro generate_schema_name(custom, node) %}raw{% endmacro %}",
			report.CannotJudge, report.Place{File: "macros/names.sql", Line: 2},
		},
		{
			"-- snapshots/s.sql --\n{% snapshot s %}{{ config(unique_key='id', strategy='check', check_cols='all',\n" +
				"target_schema='raw') }} select 1 as id {% endsnapshot %}",
			report.CannotJudge, report.Place{File: "snapshots/s.sql", Line: 2},
		},
	} {
		pkg := readProject(t, unpack(t, txtar.Parse([]byte(shop+c.files))), ".")
		runner := &tester{Options: opts, scratch: t.TempDir()}
		onFixtures := must(plansFor(pkg, opts))(t)[1]
		run := judge(&trial{plan: onFixtures, head: must(runner.execute(t.Context(), onFixtures))(t)})
		if run.Verdict != c.want || c.want != report.Passed && run.Failures[0].Place != c.place ||
			c.want == report.CannotJudge && !strings.Contains(run.Summary, "Nothing was run") {
			t.Errorf("%s\ngot %+v, want %s at %v", c.files, run, c.want, c.place)
		}
		const left = `select nspname from pg_namespace where nspname !~ '^(pg_|information|public)'; select * from raw.orders`
		if got := server.SQL(t, left); got != "raw\ntheirs" {
			t.Errorf("%s\nleft %q", c.files, got)
		}
	}
}
