package dbtrun

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
)

const profiles = `
config: {use_colors: false}
shared: &shared {type: bigquery, dataset: "{{ env_var('DATASET') }}", keyfile_json: {private_key: "{{ env_var('PEM') }}"}}
shop:
  target: "{{ env_var('TARGET', 'dev') }}"
  outputs:
    dev: {<<: *shared, project: "{{ env_var('PROJECT', 'p') }}", token: dbt, retry: yes, id: 007}
    prod: {type: postgres, password: "{{ env_var('PROD_PASSWORD') }}"}
    computed: {type: postgres, host: "{{ env_var('A' ~ 'B') }}"}
    local: {type: duckdb}
    untyped: {host: h}
other: {outputs: {a: {type: postgres}}}
`

func profilesDir(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "profiles.yml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyTheChosenTargetReachesDbt(t *testing.T) {
	t.Setenv("DBT_PROFILES_DIR", profilesDir(t, profiles))
	t.Setenv("PEM", "first line\nsecond line")
	t.Setenv("PROD_PASSWORD", "of another target")
	w, err := OpenWarehouse(ProfileOptions{Profile: "shop"})
	if err != nil || w.Adapter() != "bigquery" || !slices.Equal(w.env, []string{"PEM=first line\nsecond line"}) {
		t.Fatalf("got %+v, %v", w, err)
	}
	if got, want := w.Redact("dbt and dbt_utils saw a second line in p"), "***** and dbt_utils saw a ***** in p"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s := Session{warehouse: w, home: t.TempDir(), schema: "ours"}
	if err := s.writeProfile(); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(filepath.Join(s.home, "profiles.yml"))
	for text, want := range map[string]bool{"schema: ours": true, "retry: yes": true, "id: 007": true, "private_key": true, "dataset": false, "PROD": false} {
		if strings.Contains(string(written), text) != want {
			t.Errorf("%q is wanted: %v, in\n%s", text, want, written)
		}
	}
}

func TestProfileFaults(t *testing.T) {
	dir := profilesDir(t, profiles)
	for want, opts := range map[string]ProfileOptions{
		"cannot read":                  {Dir: t.TempDir()},
		"near line 2":                  {Dir: profilesDir(t, "a:\n  password: hunter2: x")},
		"not a valid YAML mapping":     {Dir: profilesDir(t, "hunter2")},
		"not a valid YAML":             {Dir: profilesDir(t, "a: &a {outputs: {b: {c: *a}}}")},
		"no profile with":              {Dir: profilesDir(t, "")},
		"one of other, shop":           {Dir: dir},
		`no target "b"`:                {Dir: dir, Profile: "other", Target: "b"},
		"variable PROD_PASSWORD":       {Dir: dir, Profile: "shop", Target: "prod"},
		"computes the name":            {Dir: dir, Profile: "shop", Target: "computed"},
		"which dbtship runs in memory": {Dir: dir, Profile: "shop", Target: "local"},
		"names no adapter":             {Dir: dir, Profile: "shop", Target: "untyped"},
	} {
		_, err := OpenWarehouse(opts)
		if failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want a usage error with %q", err, want)
		}
	}
}
