package infer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/infer/infertest"
	"github.com/dbtship/dbtship/internal/surface"
)

// helpers is a dependency whose macros work from a relation's columns, as the popular ones do.
var helpers = infertest.Files{
	"packages.yml":                         "packages: [{package: acme/helpers, version: 1.0.0}]",
	"dbt_packages/helpers/dbt_project.yml": "name: helpers",
	"dbt_packages/helpers/models/days.sql": "select 1 as day, 2 as week",
	"dbt_packages/helpers/macros/all.sql": `
{% macro all_but(relation, skip=[]) %}{{ return(adapter.dispatch('all_but', 'helpers')(relation, skip)) }}{% endmacro %}
{% macro default__all_but(relation, skip) %}
  {% if not (relation is mapping and relation.get('metadata', {}).get('type', '').endswith('Relation')) %}
    {{ exceptions.raise_compiler_error('not a relation') }}
  {% endif %}
  {% set names = [] %}
  {% for column in adapter.get_columns_in_relation(relation) if column.name | lower not in skip %}
    {% do names.append(adapter.quote(column.name)) %}
  {% endfor %}
  {{ names | join(', ') }}
{% endmacro %}
{% macro or_null(relation, wanted) %}
  {% set present = adapter.get_columns_in_relation(relation) | map(attribute='name') | list %}
  {% for name in wanted %}{{ name if name in present else 'null' }} as {{ name }}{{ ',' if not loop.last }}{% endfor %}
{% endmacro %}`,
	"models/sources.yml": "sources: [{name: raw, tables: [{name: orders}]}]",
	"models/staged.sql":  "select 1 as id, cast(2 as bigint) as total, 3 as tax",
}

func modelOf(t *testing.T, sql string) *surface.Model {
	t.Helper()
	files := infertest.Files{"models/subject.sql": sql}
	for name, content := range helpers {
		files[name] = content
	}
	return infertest.Surface(t, files).Models["subject"]
}

// outputs lists a model's columns in each world that changes them. A gap is "?" or, for a table's star, "*".
func outputs(model *surface.Model) string {
	var lines []string
	for _, variant := range model.Variants {
		var names []string
		for _, column := range variant.Columns {
			names = append(names, strings.TrimSuffix(column.Name+":"+column.Type.String(), ":"))
		}
		for _, gap := range variant.Gaps {
			names = append(names, map[bool]string{true: "?", false: "*"}[gap.Table == ""])
		}
		lines = append(lines, strings.Join(names, " ")+variant.When.Clause())
	}
	return strings.Join(lines, "; ")
}

func TestColumns(t *testing.T) {
	for sql, want := range map[string]string{
		"select {{ helpers.all_but(ref('staged'), ['tax']) }} from {{ ref('staged') }}":                                                "id total:bigint",
		"select {{ helpers.all_but(source('raw', 'orders')) }} from {{ source('raw', 'orders') }}":                                     "*",
		"select {{ helpers.all_but(source('raw', 'orders'), ['tax']) }} from {{ source('raw', 'orders') }}":                            "?",
		"select {{ helpers.or_null(source('raw', 'orders'), ['a', 'b']) }} from {{ source('raw', 'orders') }}":                         "a b",
		"select * from {{ ref('helpers', 'days') }}":                                                                                   "day week",
		"select {{ absent.key(['a']) }} as id {{ absent.more() }} from t":                                                              "id ?",
		"select id {% for v in run_query('select 1').columns[0] %}, 1 as {{ v }}{% endfor %} from t":                                   "id ?; id depending on the result of a query",
		"select {{ dbt.safe_cast('a', api.Column.translate_type('date')) }} as a, {{ dbt.hash('b') }} as b":                            "a:date b",
		"select 1 as a {% if is_incremental() %}, 2 as b{% endif %}":                                                                   "a; a b in an incremental run",
		"select 1 as a {% if target.type in ('redshift') %}, 2 as b{% endif %}":                                                        "a; a b on redshift",
		"select 1 as a {% for c in var('extra', false) or [] %}, {{ c }}{% endfor %}":                                                  "a; a ? when `extra` is on",
		"select 1 as a {% if var('x', false) %}{% if var('y', false) %}, 2 as b{% endif %}{% endif %}":                                 "a; a b when `x` is on and when `y` is on",
		"{% if target.type == 'bigquery' %}select 1 as a{% else %}{{ exceptions.raise_compiler_error('no') }}{% endif %}":              "a",
		"{% if graph.nodes %}{{ exceptions.raise_compiler_error('no') }}{% endif %}select 1 as a":                                      "a",
		"{% call statement('s') %}select 9 as z{% endcall %}{% call set_sql_header(config) %}x{% endcall %}select 1 as a":              "a",
		"{% set r = run_query('q') %}select 1 as a {% if r is not none and r | length > 0 %}, 2 as b{% endif %}":                       "a; a b depending on the result of a query; a depending on the result of a query",
		"{{ config(tags=['a']) }}{% set names = ['a', 'b'] %}select 1 as {{ names | join(', 1 as ') }}":                                "a b",
		"{% set all = adapter.get_columns_in_relation(source('raw', 'orders')) %}select {{ '*' if all | length > 0 else 'x' }} from t": "*",
		"select 1 as a {% if var('depth', 0) > 2 %}, 2 as b{% endif %}":                                                                "a; a b when `depth` is on; a when `depth` is on and depending on the value of `depth`",
		"select * from {{ ref('subject') }}":                                                                                           "*",
	} {
		if got := outputs(modelOf(t, sql)); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", sql, got, want)
		}
	}
}

func TestBranchesCostOneRenderEach(t *testing.T) {
	const switches = 100
	sql := "select 1 as id"
	for i := range switches {
		sql += fmt.Sprintf("\n{%% if var('with_%d', false) %%}, 1 as c%d{%% endif %%}", i, i)
	}
	model := modelOf(t, sql)
	if len(model.Variants) != switches+1 || len(model.Default().Gaps) > 0 {
		t.Fatalf("got %d variants and the gaps %v", len(model.Variants), model.Default().Gaps)
	}
	both, _ := model.Variants[1].When.Join(model.Variants[2].When)
	if got := len(model.At(both).Columns); got != 3 {
		t.Errorf("two switches together give %d columns, want 3", got)
	}
}

func TestEndlessJinjaLeavesTheModelUnreadable(t *testing.T) {
	s := infertest.Surface(t, infertest.Files{
		"macros/again.sql":  "{% macro again() %}{{ again() }}{% endmacro %}",
		"models/orders.sql": "select {{ again() }}",
	})
	if v := s.Models["orders"].Default(); !v.Unreadable || !strings.Contains(v.Gaps[0].Reason, "macros/again.sql:1") {
		t.Errorf("got %+v", v.Gaps)
	}
}

func TestTheEnvironmentIsNeverRead(t *testing.T) {
	t.Setenv("COLUMN", "secret")
	if got := outputs(modelOf(t, "select 1 as {{ env_var('COLUMN', 'plain') }}")); got != "plain" {
		t.Errorf("got %s", got)
	}
}
