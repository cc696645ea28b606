package dbtenv_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
)

func TestPinnedDbtImports(t *testing.T) {
	install := dbtenvtest.Install(t)
	const script = "import dbt.cli.main, dbt.adapters.duckdb, dbt.version; print(dbt.version.__version__)"
	out, err := exec.CommandContext(t.Context(), install.Python, "-I", "-c", script).CombinedOutput()
	if got := strings.TrimSpace(string(out)); err != nil || got != dbtenv.DbtVersion || install.Version != got {
		t.Errorf("dbt says %q (%v) and Ensure %q, want %s", got, err, install.Version, dbtenv.DbtVersion)
	}
}

func TestPinnedDbtCanBeNamed(t *testing.T) {
	want := dbtenvtest.Install(t)
	got, err := dbtenv.Ensure(t.Context(), dbtenv.Options{Named: filepath.Join(filepath.Dir(want.Python), "dbt"), Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	if got.Version != want.Version || filepath.Dir(got.Python) != filepath.Dir(want.Python) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
