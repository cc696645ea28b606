//go:build unix

package dbtrun_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/pgtest"
)

const shopOnPostgres = `-- dbt_project.yml --
name: shop
-- models/sources.yml --
sources:
  - {name: raw, tables: [{name: orders}]}
  - {name: far, database: elsewhere, schema: raw, tables: [{name: orders}]}
-- seeds/rates.csv --
id
1
-- models/totals.sql --
{{ config(schema='marts', materialized='materialized_view') }}
select note, amount, doc, '{{ env_var("UNNAMED", "hidden") }}'::text as unnamed from {{ source('raw', 'orders') }}
-- models/leaks.sql --
{{ config(materialized='table') }}
select '{{ env_var("SHOP_PASSWORD", "") }}'::int
-- models/endless.sql --
{{ config(materialized='table') }}
select pg_sleep(600)::text from {{ ref('rates') }}
`

const strayProject = `-- dbt_project.yml --
name: shop
on-run-start: create schema ran
-- macros/names.sql --
{% macro generate_schema_name(custom, node) %}{{ custom or target.schema }}{% endmacro %}
-- models/stays.sql --
select 1
-- models/inlined.sql --
{{ config(schema='raw', materialized='ephemeral') }} select 1
-- models/orders.sql --
{{ config(schema='raw') }} select 1
-- models/abroad.sql --
{{ config(database='elsewhere') }} select 1
-- snapshots/history.sql --
{% snapshot history %}{{ config(target_schema='raw', unique_key='id', strategy='check', check_cols='all') }} select 1 as id{% endsnapshot %}
-- tests/kept.sql --
{{ config(store_failures=true) }} select 1
-- tests/plain.sql --
select 1
`

func TestPostgres(t *testing.T) {
	install, server := dbtenvtest.Install(t), pgtest.Start(t)
	defer dbtrun.Warm(install)()
	server.SQL(t, "create schema raw; create table raw.orders as select 'theirs' as note; create schema dbtship_of_another_run")
	const everything = `select string_agg(nspname, ' ' order by nspname) from pg_namespace where nspname !~ '^(pg_|information)';
		select * from raw.orders`
	before := server.SQL(t, everything)
	t.Setenv("SHOP_PASSWORD", server.Password)
	t.Setenv("UNNAMED", "seen")

	start := func(ctx context.Context, t *testing.T, settings string) *dbtrun.Session {
		t.Helper()
		warehouse := must(dbtrun.OpenWarehouse(dbtrun.ProfileOptions{Dir: write(t, fmt.Sprintf(
			"-- profiles.yml --\nshop: {outputs: {ci: {type: postgres, host: 127.0.0.1, port: %d, user: %s, dbname: %s, schema: raw, %s}}}",
			server.Port, pgtest.User, pgtest.Database, settings))}))(t)
		session := must(dbtrun.Start(ctx, install, warehouse, filepath.Join(t.TempDir(), "home")))(t)
		t.Cleanup(func() {
			session.Close()
			if err := session.Leftovers(); err != nil {
				t.Error(err)
			}
			if after := server.SQL(t, everything); after != before {
				t.Errorf("the warehouse holds\n%s\nand held\n%s", after, before)
			}
		})
		return session
	}
	const login = `password: "{{ env_var('SHOP_PASSWORD') }}"`

	t.Run("builds in its own schemas", func(t *testing.T) {
		session := start(t.Context(), t, login)
		node := must(session.Parse(writeIn(t, session, shopOnPostgres), nil))(t).Manifest.Node
		source, totals := node("source.shop.raw.orders").Relation, node("model.shop.totals")
		if far := node("source.shop.far.orders").Relation; far == source || far.Database != pgtest.Database {
			t.Errorf("two sources are at %v and %v", source, far)
		}
		fields := []dbtrun.Field{{Name: "note", Type: "text"}, {Name: "amount", Type: "double"}, {Name: "doc", Type: "json"}}
		rows := [][]any{{`it's 100% \ ours`, 1.5, nil}}
		theirs := dbtrun.Relation{Database: pgtest.Database, Schema: "raw", Name: "added"}
		if refusal := must(session.Load(theirs, fields, rows))(t); !strings.Contains(refusal, "outside the schemas") {
			t.Errorf("loading into the user's schema: %q", refusal)
		}
		if refusal := must(session.Load(source, fields, rows))(t); refusal != "" {
			t.Fatal(refusal)
		}

		outcome := must(session.Build([]*dbtrun.Node{totals, node("model.shop.leaks")}))(t)
		if said := fmt.Sprint(outcome); strings.Contains(said, server.Password) || !strings.Contains(said, `integer: "*****"`) {
			t.Errorf("the secret is not hidden in %s", said)
		}
		want := &dbtrun.Table{Rows: 1, Columns: []dbtrun.Column{
			{Name: "note", Type: "text"}, {Name: "amount", Type: "double precision"},
			{Name: "doc", Type: "jsonb", AllNull: true}, {Name: "unnamed", Type: "text"},
		}}
		if diff := cmp.Diff(want, must(session.Inspect([]dbtrun.Relation{totals.Relation}))(t)[totals.Relation.Fold()]); diff != "" {
			t.Errorf("totals (-want +got):\n%s", diff)
		}
		answers := must(session.Query("select nothing", "select * from "+must(session.Names(totals.Relation))(t)[0]))(t)
		if answers[0].Error == "" || !cmp.Equal(answers[1].Rows, [][]string{{`it's 100% \ ours`, "1.5", dbtrun.Null, "hidden"}}) {
			t.Errorf("got %q", answers)
		}
	})

	t.Run("runs nothing when a node would leave them", func(t *testing.T) {
		session := start(t.Context(), t, login)
		parsed := must(session.Parse(writeIn(t, session, strayProject), nil))(t)
		if want := []string{"model.shop.abroad", "model.shop.orders", "snapshot.shop.history", "test.shop.kept"}; !slices.Equal(parsed.Strays, want) {
			t.Errorf("strays: %v, want %v", parsed.Strays, want)
		}
		if outcome := must(session.Build(parsed.Manifest.Of(dbtrun.Model)))(t); outcome.Stop == nil {
			t.Errorf("built: %+v", outcome)
		}
	})

	t.Run("drops them when cancelled in a statement", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		session := start(ctx, t, login)
		endless := must(session.Parse(writeIn(t, session, shopOnPostgres), nil))(t).Manifest.Node("model.shop.endless")
		must(session.Seed())(t)
		ended := make(chan error)
		go func() {
			_, err := session.Build([]*dbtrun.Node{endless})
			ended <- err
		}()
		server.SQL(t, `do $$ begin
			while not exists (select from pg_stat_activity where wait_event = 'PgSleep' and pid <> pg_backend_pid()) loop
				perform pg_sleep(0.02), pg_stat_clear_snapshot();
			end loop; end $$`)
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the cancellation", err)
		}
	})

	for want, settings := range map[string]string{"password authentication failed": "password: not-the-password", "dbt refuses the target ci": "threads: 1"} {
		t.Run(want, func(t *testing.T) {
			_, err := start(t.Context(), t, settings).Parse(os.DevNull, nil)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "not-the-password") {
				t.Errorf("got %v", err)
			}
		})
	}
}
