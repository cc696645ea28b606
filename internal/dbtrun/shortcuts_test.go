package dbtrun_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
)

// One name has a macro in every layer of dbt's namespace, and the same Jinja is rendered in several contexts.
const layered = `-- dbt_project.yml --
{name: root, profile: p, dispatch: [{macro_namespace: pack, search_order: [root, pack]}]}
-- profiles.yml --
p: {target: duckdb, outputs: {duckdb: {type: duckdb, path: ":memory:"}}}
-- macros/root.sql --
{% macro who() %}root{% endmacro %}
{% macro default__greet() %}root greets {{ this.name }}{% endmacro %}
{% macro type_int() %}root_int{% endmacro %}
{% macro pack() %}hides the package{% endmacro %}
-- models/mine.sql --
{{ who() }} {{ pack() }} {{ type_int() }} {{ dbt.type_int() }} {{ type_string() }} {{ {}.absent }} {{ this.name }} {{ ref('inner') }}
-- models/inner.sql --
{{ config(materialized='ephemeral') }} select {{ execute }} from {{ ref('theirs') }}
-- dbt_packages/pack/dbt_project.yml --
name: pack
-- dbt_packages/pack/macros/pack.sql --
{% macro who() %}pack{% endmacro %}
{% macro greet() %}{{ adapter.dispatch('greet', 'pack')() }} {{ who() }}{% endmacro %}
{% macro default__greet() %}pack greets{% endmacro %}
-- dbt_packages/pack/models/theirs.sql --
{{ who() }} {{ root.who() }} {{ greet() }} {{ type_int() }} {{ this.name }}
-- dbt_packages/pack/models/twin.sql --
{{ who() }} {{ root.who() }} {{ greet() }} {{ type_int() }} {{ this.name }}
`

func TestShortcutsChangeNothing(t *testing.T) {
	install, dir := dbtenvtest.Install(t), write(t, layered)
	stock := exec.CommandContext(t.Context(), install.Python, "-m", "dbt.cli.main", "--no-send-anonymous-usage-stats", "compile")
	stock.Dir, stock.Env = dir, []string{"HOME=" + t.TempDir(), "DO_NOT_TRACK=1", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	if output, err := stock.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	type node struct {
		SQL       string                    `json:"compiled_code"`
		DependsOn struct{ Macros []string } `json:"depends_on"`
	}
	var want struct{ Nodes, Macros map[string]node }
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "target", "manifest.json")))(t), &want))(t)

	session := must(dbtrun.Start(t.Context(), install, dbtrun.Warehouse{}, dir))(t)
	defer session.Close()
	manifest := must(session.Parse(dir, nil))(t).Manifest
	for id, macro := range want.Macros {
		if got := manifest.Node(id); got == nil || !slices.Equal(got.Macros, macro.DependsOn.Macros) {
			t.Errorf("%s is %+v, want calls of %v", id, got, macro.DependsOn.Macros)
		}
	}
	// The second time shows that rendering left the manifest as it was.
	for range 2 {
		rendered := must(session.Render(manifest.Of(dbtrun.Model)))(t)
		for id, model := range want.Nodes {
			if rendered[id] != model.SQL {
				t.Errorf("%s is %q, want %q", id, rendered[id], model.SQL)
			}
		}
	}
}
