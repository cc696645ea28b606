package dbtrun_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
)

const files = `-- dbt_project.yml --
name: shop
-- models/setting.sql --
select current_setting('autoinstall_known_extensions') as autoinstall where autoinstall
-- models/surroundings.sql --
{{ print('{"this": "is no reply"}') }}
select nullif('{{ env_var("HOME") }}', '{{ var("home") }}') as other_home,
    nullif('{{ env_var("TMPDIR") }}', '{{ var("home") }}') as other_tmpdir,
    nullif('{{ env_var("SHOP_TOKEN", "") }}', '') as token,
    nullif('{{ flags.SEND_ANONYMOUS_USAGE_STATS }}', 'False') as telemetry,
    'here' as present
-- models/exits.py --
import os, sys
def model(dbt, session):
    print("last words", file=sys.stderr, flush=True)
    os._exit(7)
    return session.sql("select 1")
`

func TestSession(t *testing.T) {
	t.Run("as here", func(t *testing.T) { testSession(t, dbtrun.Start) })
	t.Run("without fork", func(t *testing.T) { testSession(t, dbtrun.StartUnforked) })
}

func testSession(t *testing.T, start func(context.Context, dbtenv.Install, dbtrun.Warehouse, string) (*dbtrun.Session, error)) {
	install := dbtenvtest.Install(t)
	t.Setenv("SHOP_TOKEN", "secret")
	home := filepath.Join(t.TempDir(), "home")
	session, err := start(t.Context(), install, dbtrun.Warehouse{}, home)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	parsed, err := session.Parse(writeIn(t, session, files), map[string]any{"home": home})
	if err != nil || parsed.Stop != nil {
		t.Fatalf("parse: %+v, %v", parsed.Stop, err)
	}
	setting, surroundings := parsed.Manifest.Node("model.shop.setting"), parsed.Manifest.Node("model.shop.surroundings")

	outcome, err := session.Build([]*dbtrun.Node{setting, surroundings})
	if err != nil || len(outcome.Results) != 2 {
		t.Fatalf("build: %+v, %v", outcome, err)
	}
	tables, err := session.Inspect([]dbtrun.Relation{setting.Relation, surroundings.Relation, {Name: "absent"}})
	if err != nil {
		t.Fatal(err)
	}
	null := func(name string) dbtrun.Column { return dbtrun.Column{Name: name, Type: "VARCHAR", AllNull: true} }
	want := map[dbtrun.Relation]*dbtrun.Table{
		setting.Relation.Fold(): {Columns: []dbtrun.Column{{Name: "autoinstall", Type: "BOOLEAN", AllNull: true}}},
		surroundings.Relation.Fold(): {Rows: 1, Columns: []dbtrun.Column{
			null("other_home"), null("other_tmpdir"), null("token"), null("telemetry"), {Name: "present", Type: "VARCHAR"},
		}},
	}
	if diff := cmp.Diff(want, tables); diff != "" {
		t.Errorf("tables (-want +got):\n%s", diff)
	}

	_, err = session.Build([]*dbtrun.Node{parsed.Manifest.Node("model.shop.exits")})
	if err == nil || !strings.Contains(err.Error(), "exit status 7") || !strings.Contains(err.Error(), "last words") {
		t.Errorf("after dbt's death: %v, want its status and its last words", err)
	}
}
