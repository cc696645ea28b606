package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/report"
)

// asProgram makes the test binary behave as dbtship, for tests that need a process of its own.
const asProgram = "DBTSHIP_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	gittest.Isolate()
	os.Exit(m.Run())
}

type result struct {
	code           int
	stdout, stderr string
}

func run(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	code := execute(t.Context(), args, &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

func (r result) expect(t *testing.T, code int, texts ...string) {
	t.Helper()
	// Lines are wrapped for the terminal, so spacing does not count.
	output := strings.Join(strings.Fields(r.stdout+r.stderr), " ")
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("the output lacks %q:\n%s%s", text, r.stdout, r.stderr)
		}
	}
	if r.code != code {
		t.Errorf("exit code %d, want %d:\n%s%s", r.code, code, r.stdout, r.stderr)
	}
}

func runJSON(t *testing.T, code int, args ...string) report.Report {
	t.Helper()
	got := run(t, append(args, "--format", "json")...)
	got.expect(t, code)
	var r report.Report
	if err := json.Unmarshal([]byte(got.stdout), &r); err != nil {
		t.Fatalf("%v\n%s", err, got.stdout)
	}
	return r
}

func example(version string) string { return filepath.Join("..", "..", "examples", "shop", version) }

// released returns a repository whose package, in dir, was released as v1.2.0 and has since lost a column.
func released(t *testing.T, dir string) *gittest.Repo {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		dir + "dbt_project.yml":   "name: shop\nversion: 1.0.0\nconfig-version: 2\n",
		dir + "models/orders.sql": "select\n  1 as id,\n  2 as tax\n",
	})
	repo.Tag("v1.2.0")
	repo.Commit("fix: drop the tax (#7)", gittest.Files{dir + "models/orders.sql": "select\n  1 as id\n"})
	return repo
}
