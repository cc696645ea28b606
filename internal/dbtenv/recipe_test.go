//go:build unix

package dbtenv

import (
	"errors"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
)

func TestRecipes(t *testing.T) {
	for _, c := range []struct {
		version, adapter string
		python           int
		want             []string
	}{
		{"1.5.0", "duckdb", 11, []string{"dbt-core==1.5.0\n", "dbt-duckdb>=1.4,<1.6\n", "\nduckdb==", "\nsqlglot=="}},
		{"1.8", "postgres", 12, []string{"dbt-core==1.8.*\n", "dbt-postgres>=1.7,<1.9\n"}},
		{"2", "snowflake", 13, []string{"--only-binary dbt-core\n", "dbt-core==2.*,>=2.0.0a0\n"}},
	} {
		r, err := recipeFor(c.version, c.adapter)
		must(t, err)
		for _, want := range c.want {
			if !strings.Contains(r.requirements, want) || r.newestMinor != c.python {
				t.Errorf("%s: %+v lacks %q or Python 3.%d", c.version, r, want, c.python)
			}
		}
	}
}

func TestVersionsThatCannotBeHad(t *testing.T) {
	setPath(t, map[string]string{"uv": realUV(t), "python3": realPython(t)})
	t.Setenv("UV_OFFLINE", "1")
	t.Setenv("UV_CACHE_DIR", t.TempDir())
	for want, opts := range map[string]Options{
		"1.5.0 and later":         {Version: "1.3.0"},
		"only for DuckDB and":     {Version: "1.11", Adapter: "snowflake"},
		"--offline forbids":       {Version: "1.8", Offline: true},
		"install dbt 2 with uv: ": {Version: "2"},
	} {
		opts.CacheDir = t.TempDir()
		_, err := Ensure(t.Context(), opts)
		if _, ok := errors.AsType[*Unavailable](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want Unavailable with %q", opts, err, want)
		}
	}
	_, err := Ensure(t.Context(), Options{Version: "1.8\n--index-url x"})
	wantError(t, err, failure.ExitUsage, "is not a dbt version")
	_, err = Ensure(t.Context(), Options{Adapter: "snowflake"})
	wantError(t, err, failure.ExitUsage, "dbt-snowflake", "--dbt")
}
