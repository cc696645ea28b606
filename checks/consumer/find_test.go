package consumer

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
)

func packageAmong(t *testing.T, dir string, others map[string]string) *project.Project {
	t.Helper()
	files := fstest.MapFS{dir + "/dbt_project.yml": {Data: []byte("name: shop")}}
	for folder, entries := range others {
		files[folder+"dbt_project.yml"] = &fstest.MapFile{Data: []byte("name: other")}
		files[folder+"packages.yml"] = &fstest.MapFile{Data: []byte("packages: [" + entries + "]")}
	}
	return must(project.Read(must(tree.FromFS(files, "head").Sub(dir))(t)))(t)
}

func TestFindingTestProjects(t *testing.T) {
	t.Parallel()
	pkg := packageAmong(t, "pkg/shop", map[string]string{
		"":                              "{local: pkg/shop}",
		"pkg/shop/ci/":                  "{local: ../}, {local: ../../support}",
		"pkg/shop/ci/nested/":           "{local: ../../}",
		"pkg/shop/example/":             "{package: acme/shop, version: 1.0.0}",
		"pkg/support/":                  "{local: ../shop}",
		"pkg/unrelated/":                "{local: ../support}",
		"pkg/unrelated/dbt_packages/x/": "{package: acme/shop, version: 1.0.0}",
	})
	var names []string
	for _, plan := range must(plansFor(pkg, Options{}))(t) {
		names = append(names, plan.name)
	}
	if want := []string{"bare", "fixtures (.)", "fixtures (pkg/shop/ci)", "fixtures (pkg/shop/example)"}; !slices.Equal(names, want) {
		t.Errorf("runs are %q, want %q", names, want)
	}
}

func TestConfiguredTestProject(t *testing.T) {
	t.Parallel()
	pkg := packageAmong(t, "shop", map[string]string{"shop/a/": "{local: ..}", "shop/b/": "{local: ..}"})
	plans := must(plansFor(pkg, Options{Project: "b"}))(t)
	if len(plans) != 2 || plans[1].fixtures.Tree.Dir != "shop/b" {
		t.Errorf("plans are %+v, want the bare one and shop/b", plans)
	}
	for _, wrong := range []string{"absent", ".", ".."} {
		if _, err := plansFor(pkg, Options{Project: wrong}); failure.ExitCode(err) != failure.ExitUsage {
			t.Errorf("test project %q: %v, want a usage error", wrong, err)
		}
	}
}
