package consumer

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/hubtest"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// unpack writes an archive's files into a new folder.
func unpack(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// readProject reads the package in the folder dir of the repository root.
func readProject(t *testing.T, root, dir string) *project.Project {
	t.Helper()
	snapshot := tree.FromFS(os.DirFS(root), filepath.Base(root))
	return must(project.Read(must(snapshot.Sub(dir))(t)))(t)
}

// optionsFor serves the packages under dir/hub/OWNER/NAME/VERSION.
func optionsFor(t *testing.T, dir string) Options {
	t.Helper()
	registry := hubtest.New(t)
	for _, release := range must(fs.Glob(os.DirFS(dir), "hub/*/*/*"))(t) {
		parts := strings.Split(release, "/")
		registry.Add(parts[1]+"/"+parts[2], parts[3], filesOf(t, filepath.Join(dir, release)))
	}
	return Options{Dbt: dbtenvtest.Install(t), Deps: &deps.Resolver{Hub: hub.NewClient(registry.URL), CacheDir: t.TempDir()}}
}

func filesOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name)))(t))
		}
		return err
	})
	return must(files, err)(t)
}

func TestMain(m *testing.M) {
	if err := os.Setenv("SHOP_SECRET", "leaked"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// TestRuns tests each archive's head/, against its base/ if it has one.
func TestRuns(t *testing.T) {
	t.Parallel()
	for _, file := range must(filepath.Glob("testdata/runs/*.txtar"))(t) {
		name := strings.TrimSuffix(file, ".txtar")
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			dir := unpack(t, must(txtar.ParseFile(file))(t))
			before := filesOf(t, dir)
			settings := struct {
				Dir  string
				Vars map[string]any
			}{Dir: "."}
			if err := yaml.Unmarshal([]byte(before["options"]), &settings); err != nil {
				t.Fatal(err)
			}
			opts := optionsFor(t, dir)
			opts.Vars = settings.Vars
			if catalog, found := before["catalog.json"]; found {
				opts.Catalog = must(airbyte.Read("catalog.json", []byte(catalog)))(t)
			}
			var base *project.Project
			if _, err := os.Stat(filepath.Join(dir, "base")); err == nil {
				base = readProject(t, filepath.Join(dir, "base"), settings.Dir)
			}

			result := must(Test(t.Context(), readProject(t, filepath.Join(dir, "head"), settings.Dir), base, opts))(t)

			golden.Check(t, name+".want", strings.ReplaceAll(describe(result), opts.Dbt.Version, "VERSION"))
			if diff := cmp.Diff(before, filesOf(t, dir)); diff != "" {
				t.Errorf("the checkout changed:\n%s", diff)
			}
		})
	}
}

func describe(result Result) string {
	var out strings.Builder
	for _, run := range result.Runs {
		fmt.Fprintf(&out, "%s: %s\n  %s\n", run.Name, run.Verdict, run.Summary)
		labels := []string{"compiled", "built", "empty", "failed", "skipped", "seeds loaded", "seeds failed", "tests passed", "tests warned", "tests failed"}
		for i, n := range []int{
			run.ModelsCompiled, run.ModelsBuilt, run.ModelsEmpty, run.ModelsFailed, run.ModelsSkipped,
			run.SeedsLoaded, run.SeedsFailed, run.TestsPassed, run.TestsWarned, run.TestsFailed,
		} {
			if n != 0 {
				fmt.Fprintf(&out, "  %s: %d\n", labels[i], n)
			}
		}
		for _, model := range run.EmptyModels {
			fmt.Fprintf(&out, "  no rows: %s\n", model)
		}
		for _, shim := range run.Shims {
			fmt.Fprintf(&out, "  shim: %s\n", shim)
		}
		for _, f := range run.Failures {
			fmt.Fprintf(&out, "  %s:%d [%s] %s\n", f.File, f.Line, f.Node, f.Message)
		}
	}
	for _, c := range result.Built {
		fmt.Fprintf(&out, "compared %s%s\n  base: %v\n  head: %v\n", c.Model, c.Version, c.Base, c.Head)
	}
	return out.String()
}
