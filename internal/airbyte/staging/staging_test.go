package staging

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/golden"
)

func sampleCatalog(t *testing.T) *airbyte.Catalog {
	t.Helper()
	catalog, err := airbyte.ReadFile("testdata/catalog.json")
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func write(t *testing.T, dir string, catalog *airbyte.Catalog, opts Options) *Plan {
	t.Helper()
	plan, err := Prepare(dir, catalog, opts)
	if err == nil {
		err = plan.Write(false)
	}
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestFiles(t *testing.T) {
	for name, opts := range map[string]Options{
		"v2-postgres":      {Layout: airbyte.V2, Warehouse: "postgres"},
		"raw-v2-snowflake": {Layout: airbyte.RawV2, Warehouse: "snowflake", Source: "crm", Schema: "landing"},
	} {
		var archive txtar.Archive
		for _, step := range write(t, filepath.Join(t.TempDir(), "My Shop"), sampleCatalog(t), opts).Steps {
			if step.Path != "macros/airbyte.sql" {
				archive.Files = append(archive.Files, txtar.File{Name: step.Path, Data: []byte(step.Text)})
			}
		}
		golden.Check(t, filepath.Join("testdata", name+".txtar"), string(txtar.Format(&archive)))
	}
}

func TestEachNamespaceIsASource(t *testing.T) {
	const long = "a_name_that_is_far_too_long_for_a_model_on_postgres"
	var streams []string
	for _, name := range [][2]string{{"eu", "users"}, {"us", "users"}, {"us", "Users"}, {"", "../顧客"}, {"", long}} {
		streams = append(streams, fmt.Sprintf(`{"namespace": %q, "name": %q, "json_schema": {"properties": {"id": {}}}}`, name[0], name[1]))
	}
	catalog, err := airbyte.Read("it.json", []byte(`{"streams": [{"name": "blank", "json_schema": {}}, `+strings.Join(streams, ",")+"]}"))
	if err != nil {
		t.Fatal(err)
	}
	plan := write(t, t.TempDir(), catalog, Options{Layout: airbyte.V2, Warehouse: "postgres", Source: "s"})
	got := plan.Skipped
	for _, step := range plan.Steps[4:] {
		got = append(got, strings.TrimPrefix(step.Path, "models/staging/s/"))
	}
	want := []string{
		"blank", "stg_s_eu__users.sql", "stg_s_us__users.sql", "stg_s_us__users_2.sql", "stg_s__stream.sql",
		"stg_s__a_name_that_is_far_g_for_a_model_on_postgres.sql",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestColumnNames(t *testing.T) {
	for field, want := range map[string]string{
		"HTTPStatusCode": "http_status_code", "utm.source": "utm_source", "Owner__c": "owner__c", "(Prénom) 2": "prenom_2",
		"Pre\u0301nom": "prenom", "_id": "_id", "line2Total": "line2_total", "": "field", "Имя": "имя",
	} {
		if got := columnName(field); got != want {
			t.Errorf("%q became %q, want %q", field, got, want)
		}
	}
}
