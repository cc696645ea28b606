//go:build unix

package consumer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/pgtest"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sample"
)

func TestMadeUpTablesOnPostgres(t *testing.T) {
	t.Parallel()
	warehouse := pgtest.Start(t).Warehouse(t)
	for _, c := range []struct {
		archive string
		verdict report.Verdict
		built   int
		failure string
	}{
		{"made_up", report.Passed, 4, ""},
		{"catalog", report.Broken, 1, "has no field `discount`"},
	} {
		dir := unpack(t, must(txtar.ParseFile("testdata/runs/"+c.archive+".txtar"))(t))
		opts := optionsFor(t, dir)
		opts.Warehouse = warehouse
		if catalog, found := filesOf(t, dir)["catalog.json"]; found {
			opts.Catalog = must(airbyte.Read("catalog.json", []byte(catalog)))(t)
		}
		result := must(Test(t.Context(), readProject(t, filepath.Join(dir, "head"), "."), nil, opts))(t)
		if run := result.Runs[1]; run.Verdict != c.verdict || run.ModelsBuilt != c.built || run.ModelsEmpty > 0 || !strings.Contains(describe(result), c.failure) {
			t.Errorf("%s:\n%s", c.archive, describe(result))
		}
	}
}

func TestAColumnThatAnIncrementalModelDroppedIsNotOurs(t *testing.T) {
	source := &dbtrun.Node{ID: "source.shop.store.orders", Kind: dbtrun.Source}
	model := &dbtrun.Node{ID: "model.shop.loaded", Kind: dbtrun.Model, Materialized: "incremental", Parents: []string{source.ID}}
	b := &build{manifest: dbtrun.NewManifest([]*dbtrun.Node{source, model}), invented: invention{tables: map[string]sample.Table{source.ID: {}}}}
	for sql, want := range map[string]bool{"select id from orders": false, "select id, note from orders": true} {
		in := incident{node: model, sql: sql, message: `Binder Error: Referenced column "note" not found in FROM clause!`}
		if got := b.inventionMayExplain(in, packageFault); got != want {
			t.Errorf("%s: got %t", sql, got)
		}
	}
}
