package consumer

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/progress"
)

func TestBaselineIsCachedByContent(t *testing.T) {
	t.Parallel()
	dir := unpack(t, txtar.Parse([]byte(`-- dbt_project.yml --
name: shop
-- models/orders.sql --
select {{ var('id', 1) }} as id
-- models/fails.sql --
select nothing
`)))
	var log strings.Builder
	opts := optionsFor(t, dir)
	opts.CacheDir, opts.Log = t.TempDir(), progress.New(&log)
	defer dbtrun.Warm(opts.Dbt)()
	runner := &tester{Options: opts, scratch: t.TempDir()}
	execute := func(when string, wantCached bool) *build {
		t.Helper()
		log.Reset()
		pkg := readProject(t, dir, ".")
		p := must(plansFor(pkg, runner.Options))(t)[1].onBaseline(pkg, buildModels)
		p.keepsValues = true
		b := must(runner.execute(t.Context(), p))(t)
		if strings.Contains(log.String(), "found in the cache") != wantCached {
			t.Errorf("%s: cached should be %v:\n%s", when, wantCached, &log)
		}
		return b
	}

	facts := func(b *build) []any {
		return []any{b.manifest.Nodes, b.results, b.tables, b.contents, b.problems[0].Failure}
	}
	if diff := cmp.Diff(facts(execute("at first", false)), facts(execute("again", true))); diff != "" {
		t.Errorf("(-built +cached):\n%s", diff)
	}

	entry := must(filepath.Glob(filepath.Join(opts.CacheDir, "builds", "*")))(t)[0]
	packed := must(os.ReadFile(entry))(t)
	packed[len(packed)/2]++
	must(0, os.WriteFile(entry, packed, 0o600))(t)
	execute("damaged", false)
	execute("healed", true)

	runner.Vars = map[string]any{"id": 2}
	execute("with other vars", false)
	must(0, os.WriteFile(filepath.Join(dir, "models", "fails.sql"), []byte("select nothinG\n"), 0o600))(t)
	execute("with other files", false)
}

func TestCacheKnowsEveryField(t *testing.T) {
	known := strings.Fields(`plan dbtVersion seconds dir members shims shimming invented manifest missingVars results stops tables
		problems contents second rebuilt earlier sequel left pose used name pkg dbt fixtures catalog vars depth declared claimsDuckDB
		evidenceOnly warehouse samples lowest focus keepsValues twice then reference`)
	for _, kind := range []reflect.Type{reflect.TypeFor[build](), reflect.TypeFor[plan](), reflect.TypeFor[shimState]()} {
		for field := range kind.Fields() {
			if !slices.Contains(known, field.Name) {
				t.Errorf("%v has the new field %s: if it sways a build, add it to cacheFile, if it is an outcome, to keptBuild, and then list it here", kind, field.Name)
			}
		}
	}
}
