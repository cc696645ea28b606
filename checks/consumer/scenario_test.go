package consumer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/infer/infertest"
	"github.com/dbtship/dbtship/internal/pgtest"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/versions"
)

// TestScenarios tests each archive's head/ as its .dbtship.yml says. Files under both/ are in base/ and head/ alike.
func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, file := range must(filepath.Glob("testdata/scenarios/*.txtar"))(t) {
		name := strings.TrimSuffix(file, ".txtar")
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive := must(txtar.ParseFile(file))(t)
			for _, file := range archive.Files {
				if name, shared := strings.CutPrefix(file.Name, "both/"); shared {
					archive.Files = append(archive.Files, txtar.File{Name: "base/" + name, Data: file.Data}, txtar.File{Name: "head/" + name, Data: file.Data})
				}
			}
			dir := unpack(t, archive)
			head := readProject(t, filepath.Join(dir, "head"), ".")
			var base *project.Project
			if _, err := os.Stat(filepath.Join(dir, "base")); err == nil {
				base = readProject(t, filepath.Join(dir, "base"), ".")
			}
			settings, opts := must(config.Load(head.Tree))(t).Test, optionsFor(t, dir)
			opts.Rehearse, opts.CIVarSets, opts.CacheDir = true, true, t.TempDir()
			if filepath.Base(name) == "postgres" {
				opts.Warehouse = pgtest.Start(t).Warehouse(t)
			}
			opts.Vars, opts.VarSets, opts.Scenarios, opts.DbtVersions = settings.Vars, settings.VarSets, settings.Scenarios, settings.DbtVersions

			result := must(Test(t.Context(), head, base, opts))(t)

			var got strings.Builder
			for _, run := range result.Runs {
				fmt.Fprintf(&got, "%s: %s\n  %s\n", run.Name, run.Verdict, run.Summary)
				for _, f := range run.Failures {
					fmt.Fprintf(&got, "  %s:%d [%s] %s\n", f.File, f.Line, f.Node, f.Message)
				}
			}
			for _, b := range result.Breaks {
				fmt.Fprintf(&got, "%s %s %s at %s:%d base=%t uses=%v upstream=%v doubt=%q\n", b.Kind, b.Node, b.Column, b.File, b.Line, b.InBase, b.Uses, b.Upstream, b.Doubt)
			}
			for _, change := range result.Data {
				fmt.Fprintf(&got, "data %+v\n", change)
			}
			golden.Check(t, name+".want", strings.ReplaceAll(got.String(), opts.Dbt.Version, "VERSION"))
		})
	}
}

func TestChangedValues(t *testing.T) {
	table := func(text string) *contents {
		var rows [][]string
		for row := range strings.SplitSeq(strings.ReplaceAll(text, "null", dbtrun.Null), ";") {
			rows = append(rows, strings.Fields(row))
		}
		return contentsOf([]dbtrun.Column{{Name: "A", Type: "VARCHAR"}, {Name: "n", Type: "DOUBLE"}}, rows)
	}
	for _, c := range []struct {
		name, before, after string
		want                []report.ValueChange
	}{
		{"order of rows", "x 1; y 2", "y 2; x 1", nil},
		{"spelling and rounding of numbers", "x 2.50; y 0.30000000000000004; z -0.0", "x 2.5; y 0.3; z 0", nil},
		{"text is not a number", "1.0 1", "1 1", []report.ValueChange{{Column: "a", Rows: 1, Before: "1.0", After: "1", Key: "n = 1"}}},
		{"large whole numbers", "x 9007199254740993", "x 9007199254740992",
			[]report.ValueChange{{Column: "n", Rows: 1, Before: "9007199254740993", After: "9007199254740992", Key: "a = x"}}},
		{"swapped between rows", "x 1; y 2", "x 2; y 1", []report.ValueChange{{Column: "n", Rows: 2, Before: "1", After: "2", Key: "a = x"}}},
		{"one row fewer", "x 1; y 2; z 3", "x 1; y null", []report.ValueChange{{Column: "n", Rows: 1, Before: "2", After: "null", Key: "a = y"}}},
		{"no key", "x 1; x 1", "x 1; x 5", []report.ValueChange{{Column: "n", Rows: 1, Before: "1", After: "5"}}},
		{"no key and more rows", "x 1; x 1", "x 1; x 1; x 1", nil},
	} {
		if got := changedValues(table(c.before), table(c.after), nil); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestDbtVersionsFollowTheDeclaredRange(t *testing.T) {
	for bounds, want := range map[string]string{
		">=1.3.0,<1.9.0":  "[1.8] [1.5.0]",
		">=1.6.2,<=1.7.4": "[1.7.4 1.7.0] [1.6.2]",
		"=1.7.4":          "[1.7.4] [1.7.4]",
		">=1.12.0":        "[1.12] [1.12.0 2]",
		">=0.20.0,<1.0.0": "[] []",
		">=2.0.0":         "[] [2]",
	} {
		got := fmt.Sprint(nearestAllowed(must(versions.ParseRange(bounds))(t)), rangeEnds(&project.Project{RequireDbt: []string{bounds}}))
		if got != want {
			t.Errorf("%s: got %s, want %s", bounds, got, want)
		}
	}
	if ends := rangeEnds(new(project.Project)); ends != nil {
		t.Errorf("a package that promises no range is tried with %v", ends)
	}
}

func TestCIVarSets(t *testing.T) {
	got := must(ciVarSets(`test_scenarios:
  - {name: Default, vars: {}}
  - {name: elsewhere, vars: {a: 1}, warehouses: [bigquery]}
  - {name: here, vars: {a: no, b: '[{"name": "x"}]', c: [1], d: "[not yaml"}, warehouses: [duckdb]}
  - vars: {a: ~}
  - just text`, "duckdb"))(t)
	want := []varSet{
		{"here", map[string]any{"a": false, "b": []any{map[string]any{"name": "x"}}, "c": []any{1}, "d": "[not yaml"}},
		{"4", map[string]any{"a": nil}},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(varSet{})); diff != "" {
		t.Error(diff)
	}
	if _, err := ciVarSets("a: [", "duckdb"); err == nil {
		t.Error("broken YAML was read")
	}
}

func TestOnlyWhatATestProjectDroppedIsTriedAgain(t *testing.T) {
	read := func(changed infertest.Files) *project.Project {
		files := infertest.Files{"dbt_project.yml": "name: it\nversion: 1.0.0\nvars: {shop_schema: a}", "models/a.sql": "select 1", "seeds/s.csv": "id\n1"}
		for name, text := range changed {
			files[name] = text
		}
		return infertest.Project(t, files)
	}
	for _, c := range []struct {
		changed infertest.Files
		want    []dbtrun.File
	}{
		{infertest.Files{"dbt_project.yml": "name: it\nversion: 2.0.0\nvars: {shop_schema: a}", "ci/profiles.yml": "a: 1", "README.md": "Hi", "tests/new.sql": "select 1"}, []dbtrun.File{}},
		{infertest.Files{"dbt_project.yml": "name: it\nversion: 1.0.0\nvars: {shop_schema: b}"}, []dbtrun.File{}},
		{infertest.Files{"models/a.sql": "select 2"}, []dbtrun.File{{Package: "it", Path: "models/a.sql"}}},
		{infertest.Files{"seeds/s.csv": "id,tax\n1,2"}, nil},
		{infertest.Files{"macros/m.sql": "{% macro m() %}{% endmacro %}"}, nil},
		{infertest.Files{"dbt_project.yml": "name: it\nversion: 1.0.0\nvars: {shop_schema: a, a: 1}"}, nil},
	} {
		if diff := cmp.Diff(c.want, dropped(read(nil), read(c.changed))); diff != "" {
			t.Errorf("%v: %s", c.changed, diff)
		}
	}
}
