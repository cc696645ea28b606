package airbyte

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
)

// unreadable fails to open the files whose names hold "unread".
type unreadable struct{ files fstest.MapFS }

func (u unreadable) Open(name string) (fs.File, error) {
	if strings.Contains(name, "unread") {
		return nil, fs.ErrPermission
	}
	return u.files.Open(name)
}

func find(t *testing.T, files map[string]string) (*Catalog, error) {
	t.Helper()
	fsys := fstest.MapFS{
		"dbt_project.yml":        {Data: []byte("name: shop")},
		"models/raw/sources.yml": {Data: []byte("sources: [{name: shop, tables: [{name: users}]}]")},
	}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p, err := project.Read(tree.FromFS(unreadable{fsys}, "test"))
	if err != nil {
		t.Fatal(err)
	}
	return Find(p)
}

func TestFindLooksInFewPlaces(t *testing.T) {
	users := discovered("users", `"id": {}`)
	for _, name := range []string{
		"catalog.json", "Airbyte-Catalog.JSON", "airbyte/shop.json", "catalogs/shop.yml", "models/raw/shop_catalog.json", "integration_tests/configured_catalog.json",
	} {
		catalog, err := find(t, map[string]string{name: users})
		if err != nil || catalog == nil || catalog.File != name {
			t.Errorf("%s: got %v, %v", name, catalog, err)
		}
	}
	catalog, err := find(t, map[string]string{
		"catalog.json":             `{"metadata": {}, "nodes": {"streams": {"columns": {"json_schema": {}}}}}`,
		"catalogs.yml":             "catalogs: [{name: lake}]",
		"airbyte":                  "a file",
		"catalog/broken.json":      "{",
		"unread.json":              users,
		"docs/unread_catalog.json": users,
	})
	if catalog != nil || err != nil {
		t.Errorf("among other files: got %v, %v", catalog, err)
	}
}

func TestFindRefusesABrokenCatalog(t *testing.T) {
	for name, text := range map[string]string{"airbyte_catalog.json": "", "catalog.json": discovered("users", `"id"`)} {
		if _, err := find(t, map[string]string{name: text}); err == nil || !strings.HasPrefix(err.Error(), name+":1: ") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFindJoinsCatalogs(t *testing.T) {
	catalog, err := find(t, map[string]string{
		"airbyte/all.json": discovered("users", `"id": {}, "pin": {}`, "carts", `"id": {}`),
		"airbyte/chosen.json": `{"streams": [
			{"destination_sync_mode": "append", "stream": {"name": "users", "json_schema": {"properties": {"id": {}}}}},
			{"destination_sync_mode": "append", "stream": {"name": "carts", "json_schema": {}}}]}`,
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "tables", outline(catalog, "duckdb", V2), []string{"carts: id json", "users: id json"})
	expect(t, "file", catalog.Match("duckdb", "users", nil).File, "airbyte/chosen.json")
}
