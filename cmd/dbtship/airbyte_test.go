package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/report"
)

const usersCatalog = `{"streams": [{"name": "users", "source_defined_primary_key": [["id"]], "json_schema": {"properties": {
"id": {"type": "integer"},
"age": {"type": "integer"},
"Joined At": {"type": "string", "format": "date-time"},
"home": {"type": "object", "properties": {
"zip": {"type": "string"},
"city": {"type": "string"}}}}}},
{"name": "carts", "json_schema": {"properties": {"id": {"type": "string"}}}}]}
`

// generated returns a repository with a package that was written from the catalog that it keeps.
func generated(t *testing.T, layouts ...string) *gittest.Repo {
	t.Helper()
	repo := gittest.New(t)
	repo.Write(gittest.Files{"dbt_project.yml": "name: shop\n", "catalog.json": usersCatalog})
	for _, layout := range layouts {
		run(t, "airbyte", repo.Dir, "--layout", layout, "--source", layout).expect(t, 0)
	}
	repo.Commit("Start", nil)
	repo.Tag("v1.0.0")
	return repo
}

func TestAirbyteOverwritesNothingUnasked(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.Files{"in.json": usersCatalog})
	dir, model := repo.Path("shop"), "shop/models/staging/shop/stg_shop__users.sql"
	airbyte := func(args ...string) result {
		return run(t, append([]string{"airbyte", dir, "--airbyte-catalog", repo.Path("in.json")}, args...)...)
	}
	exists := func(name string) bool {
		_, err := os.Stat(repo.Path(name))
		return err == nil
	}
	if airbyte("--dry-run").expect(t, 0, "create "+repo.Path(model), "Nothing was written."); exists("shop") {
		t.Error("a dry run made the folder")
	}
	airbyte().expect(t, 0, "create "+repo.Path("shop/dbt_project.yml"), "Keep the catalog")
	airbyte().expect(t, 0, "unchanged "+repo.Path(model))

	repo.Write(gittest.Files{model: "select 1 as mine", "shop/models/staging/shop/stg_shop__gone.sql": "select 1"})
	repo.Remove("shop/macros/airbyte.sql")
	airbyte("--dry-run").expect(t, 0, "overwrite "+repo.Path(model), "will need --force")
	if airbyte().expect(t, 2, "Add --force", repo.Path(model)); exists("shop/macros/airbyte.sql") {
		t.Error("a refused run wrote a file")
	}
	airbyte("--force").expect(t, 0, "overwrite "+repo.Path(model), "stg_shop__gone.sql is not from this catalog")
	airbyte().expect(t, 0, "unchanged "+repo.Path(model))
}

func TestAirbyteRefusals(t *testing.T) {
	for _, c := range []struct {
		files      gittest.Files
		args, want string
	}{
		{nil, "--layout v3", `no layout "v3". Choose one of v2, legacy`},
		{nil, "--warehouse oracle", "Choose one of postgres"},
		{nil, "--source ../up", "letters, digits and underscores"},
		{nil, "--airbyte-catalog absent.json", "cannot read the Airbyte catalog: open absent.json"},
		{gittest.Files{"catalog.json": "{}"}, "", "Name the catalog with --airbyte-catalog"},
		{gittest.Files{"catalog.json": `{"streams": [{"name": "a", "json_schema": {}}]}`}, "", "lists no stream's fields"},
		{gittest.Files{"models/s.yml": "sources:\n- name: shop\n  tables: [{name: users}]"}, "", "models/s.yml:3 already has the source table shop.users"},
		{gittest.Files{"models/stg_shop__carts.sql": "select 1"}, "", "already has the model stg_shop__carts"},
		{gittest.Files{"macros/m.sql": "{% macro airbyte_type() %}{% endmacro %}"}, "", "already has the macro airbyte_type"},
		{gittest.Files{"dbt_project.yml": "name: shop\nmodel-paths: [../up]"}, "", "dbt_project.yml:2: `model-paths` must start with a folder inside"},
		{gittest.Files{"models": "a file"}, "", "so nothing was written"},
	} {
		repo := gittest.New(t)
		repo.Write(gittest.Files{"dbt_project.yml": "name: shop\n", "catalog.json": usersCatalog})
		repo.Write(c.files)
		run(t, append([]string{"airbyte", repo.Dir}, strings.Fields(c.args)...)...).expect(t, 2, c.want)
	}
}

func TestAKeptCatalogIsPartOfTheDiff(t *testing.T) {
	repos := map[string]*gittest.Repo{"v2": generated(t, "v2"), "legacy": generated(t, "legacy"), "raw": generated(t, "raw")}
	const age, zip = `"age": {"type": "integer"},`, `"zip": {"type": "string"},`
	for _, c := range []struct{ layout, old, new, want string }{
		{"v2", age, "", "breaking source-column-removed v2.users.age@3"},
		{"v2", age, `"age": {"type": "string"},`, "breaking source-column-type-changed v2.users.age@3"},
		{"v2", zip, "", "breaking source-column-removed v2.users.home.zip@6"},
		{"v2", `"type": "object"`, `"type": "array"`, "breaking source-column-type-changed v2.users.home@5"},
		{"v2", `"name": "carts"`, `"name": "baskets"`, "breaking source-column-removed v2.carts.id@8"},
		{"v2", age, age + `"size": {},`, "feature source-column-added v2.users.size@3"},
		{"v2", age, "\n" + `"age": {"type": ["null", "number"], "airbyte_type": "integer", "description": "In years"},`, "fix"},
		{"v2", `{"properties": {"id": {"type": "string"}}}`, "{}", "fix"},
		{"legacy", zip, `"zip": {"type": "integer"},`,
			"breaking source-column-type-changed legacy.users.home.zip@6 source-column-type-changed legacy.users_home.zip@6"},
		{"raw", age, "", "breaking source-column-removed raw.users._airbyte_data.age@3"},
	} {
		repo := repos[c.layout]
		repo.Write(gittest.Files{"catalog.json": strings.Replace(usersCatalog, c.old, c.new, 1)})
		code := 0
		if c.layout == "v2" && c.old == age && c.new == "" {
			code = 1 // The staging model still reads the column.
		}
		r := runJSON(t, code, "diff", repo.Dir)
		got := string(r.Level)
		for _, change := range r.Changes {
			got += fmt.Sprintf(" %s %s@%d", change.Rule, change.Subject, change.Line)
			if change.File != "catalog.json" {
				t.Errorf("%s points into %s", change.Subject, change.File)
			}
		}
		if got != c.want || len(r.Unknown) > 0 {
			t.Errorf("%s with %q for %q: got %q, %v", c.layout, c.new, c.old, got, r.Unknown)
		}
	}
}

func TestStartingOrStoppingToKeepACatalogBreaksNothing(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"dbt_project.yml":  "name: shop\n",
		"models/users.sql": "select id from {{ source('app', 'users') }}",
		"models/s.yml":     "sources: [{name: app, tables: [{name: users, columns: [{name: id, data_type: int}, {name: stale}]}]}]",
	})
	repo.Tag("v1.0.0")
	repo.Commit("Keep the catalog", gittest.Files{"airbyte/app.json": usersCatalog})
	if got := summarize(runJSON(t, 0, "diff", repo.Dir)); got != "fix patch 1.0.0->1.0.1" {
		t.Errorf("with a new catalog: %s", got)
	}
	repo.Tag("v1.0.1")
	repo.Remove("airbyte/app.json")
	if got := summarize(runJSON(t, 0, "diff", repo.Dir)); got != "fix patch 1.0.1->1.0.2" {
		t.Errorf("without it again: %s", got)
	}
}

func TestDiffFindsAColumnThatTheCatalogLacks(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"dbt_project.yml":  "name: shop\n",
		"models/s.yml":     "sources: [{name: app, tables: [{name: users}, {name: carts}]}, {name: crm, tables: [{name: users}, {name: deals}]}]",
		"models/users.sql": "select id,\n  agee\nfrom {{ source('app', 'users') }}",
		"models/leads.sql": "select id, score from {{ source('crm', 'users') }}",
	})
	file := filepath.Join(t.TempDir(), "app.json")
	if err := os.WriteFile(file, []byte(usersCatalog), 0o644); err != nil {
		t.Fatal(err)
	}
	findings := runJSON(t, 1, "diff", repo.Dir, "--airbyte-catalog", file).Findings
	if len(findings) != 1 || findings[0].Place != (report.Place{File: "models/users.sql", Line: 2}) ||
		findings[0].Rule != "column-not-in-catalog" || !strings.HasSuffix(findings[0].Message, "app.json:1). Did you mean `age`?") {
		t.Errorf("got %+v", findings)
	}
}

func TestAGeneratedPackagePassesUntilItReadsWhatTheCatalogLacks(t *testing.T) {
	dbtenvtest.Install(t)
	repo := generated(t, "v2", "legacy", "raw")
	lastRun := func(code int) report.Run {
		runs := runJSON(t, code, "test", repo.Dir).Runs
		return runs[len(runs)-1]
	}
	if got := lastRun(0); got.Verdict != report.Passed || len(got.EmptyModels) > 0 {
		t.Errorf("as generated: %+v", got)
	}
	repo.Write(gittest.Files{"models/nicknames.sql": "select id,\n  nickname\nfrom {{ source('v2', 'users') }}"})
	got := lastRun(1)
	if got.Verdict != report.Broken || len(got.Failures) != 1 || got.Failures[0].Place != (report.Place{File: "models/nicknames.sql", Line: 2}) {
		t.Errorf("with a column that the catalog lacks: %+v", got)
	}
}
