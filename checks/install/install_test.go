package install_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dbtship/dbtship/checks/install"
	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/tree"
)

func TestProve(t *testing.T) {
	dbt := dbtenvtest.Install(t)
	defer dbtrun.Warm(dbt)()
	files := tree.FromFS(fstest.MapFS{
		"shop/dbt_project.yml": {Data: []byte("name: shop\nversion: 1.0.0\nconfig-version: 2\n")},
		"shop/packages.yml":    {Data: []byte("packages:\n  - package: acme/utils\n    version: 1.0.0\n")},
	}, "test")
	files.Dir = "shop"
	for objection, replaced := range map[string]map[string]string{
		"":        {"shop/dbt_project.yml": "name: shop\nversion: 2.0.0-rc.1\nconfig-version: 2\n"},
		"name":    {"shop/dbt_project.yml": "version: 1.0.0\n"},
		"sibling": {"shop/packages.yml": "packages:\n  - local: ../sibling\n"},
	} {
		got, err := install.Prove(t.Context(), dbt, install.Version{Tree: files, Tag: "shop/v2.0.0-rc.1", Replaced: replaced})
		if err != nil || !strings.Contains(got, objection) || (got == "") != (objection == "") {
			t.Errorf("got %q, %v; want %q", got, err, objection)
		}
	}
}
