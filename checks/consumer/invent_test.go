//go:build unix

package consumer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/pgtest"
	"github.com/dbtship/dbtship/internal/report"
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
