package project_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/infer/infertest"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
)

func TestEveryItemHasItsFileAndLine(t *testing.T) {
	p := infertest.Project(t, infertest.Files{
		"dbt_project.yml":                "name: shop\nsource-paths: [models, more models]\ndata-paths: [data]\nvars:\n  days: 7\n  shop:\n    region: eu\n",
		".dbtignore":                     "# drafts\ndrafts/\n",
		"packages.yml":                   "packages:\n  - package: acme/helpers\n    version: 1.0.0\n",
		"models/marts/orders.sql":        "select 1",
		"models/drafts/idea.sql":         "{% broken",
		"models/~orders.sql":             "{% broken",
		"more models/daily sales.SQL":    "select 1",
		"models/people_v1.sql":           "select 1",
		"models/people.sql":              "select 1",
		"models/forecast.py":             "",
		"data/rates.csv":                 "code\n",
		"snapshots/history.sql":          "\n{% snapshot order_history %}select 1{% endsnapshot %}",
		"macros/empty.sql":               "",
		"macros/money.sql":               "{% endmacro %}\n{% macro money() %}{% endmacro %}\n{% materialization lake, adapter='spark' %}{% endmaterialization %}",
		"tests/generic/positive.sql":     "{% test positive(model) %}{% endtest %}",
		"tests/no_refunds.sql":           "select 1",
		"integration_tests/models/x.sql": "select 1",
		"models/schema.yaml": `models:
  - name: people
    versions: [{v: 1}, {v: 10}]
    columns:
      - name: id
        data_tests:
          - unique
sources:
  - name: raw
    tables:
      - name: orders
metrics:
  - {name: revenue, type_params: {}}
`,
	})
	var got []string
	add := func(what, name string, place any) { got = append(got, fmt.Sprint(what, " ", name, " ", place)) }
	for _, node := range p.Nodes {
		add(string(node.Kind), node.Key()+" "+strings.Join(node.Path, "/"), node.Place)
	}
	for _, macro := range p.Macros {
		add("macro", macro.Name, macro.Place)
	}
	add("source", p.Sources[0].Key(), p.Sources[0].Properties.Place())
	add("data test", p.DataTests[0].Test, p.DataTests[0].Place)
	add("metric", p.Definitions[0].Name, p.Definitions[0].Place)
	add("dependency", p.Dependencies[0].Hub, p.Dependencies[0].Place)
	add("var", "days", p.Vars["days"].Place())
	add("var", "region", p.Vars["region"].Place())
	want := []string{
		"model forecast forecast {models/forecast.py 1}",
		"model orders marts/orders {models/marts/orders.sql 1}",
		"model people.v10 people/v10 {models/people.sql 1}",
		"model people.v1 people/v1 {models/people_v1.sql 1}",
		"model daily sales daily sales {more models/daily sales.SQL 1}",
		"seed rates rates {data/rates.csv 1}",
		"snapshot order_history history/order_history {snapshots/history.sql 2}",
		"test no_refunds no_refunds {tests/no_refunds.sql 1}",
		"macro money {macros/money.sql 2}",
		"macro materialization_lake_spark {macros/money.sql 3}",
		"macro test_positive {tests/generic/positive.sql 1}",
		"source raw.orders {models/schema.yaml 11}",
		"data test unique {models/schema.yaml 7}",
		"metric revenue {models/schema.yaml 13}",
		"dependency acme/helpers {packages.yml 2}",
		"var days {dbt_project.yml 5}",
		"var region {dbt_project.yml 7}",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(p.Faults) > 0 || len(p.Vars) != 2 {
		t.Errorf("faults %v, vars %v, items (-want +got):\n%s", p.Faults, p.Vars, diff)
	}
}

func TestAllFaultsAreFoundInOnePass(t *testing.T) {
	p := infertest.Project(t, infertest.Files{
		"dbt_project.yml":   "name: my-shop\nrequire-dbt-version: '>= 1.0'\nmodel-paths: [models]\nsource-paths: [models]\nvars:\n  used: '{{ ref( }}'\n  unused: '{{ ref( }}'\n",
		"packages.yml":      "packages:\n  - package: acme/helpers\n  - {git: a, local: b}\n",
		"dependencies.yml":  "packages: []\n",
		"macros/a.sql":      "{% macro a() %}\n{{ ( }}{% endmacro %}\n{% macro b() %}{% endmacro %}\n{% macro c() %}{% if %}{% endmacro %}",
		"macros/b.sql":      "{% macro b() %}{% endmacro %}",
		"models/broken.yml": "models:\n  - name: a: b\n",
		"models/latin.sql":  "select 1\n-- caf\xe9",
		"models/orders.sql": "select {{ var('used') }}",
		"models/open.sql":   "select 1\n{% endif %}",
		"models/schema.yml": `models:
  - name: orders
    description: |
      Fine.
      {{ doc('orders' }}
    columns:
      - name: id
        tests:
      - description: nameless
      - name: total
        tests:
          - accepted_values:
            values: [1]
  - name: orders
sources:
metrics:
  - {name: revenue, sql: total}
`,
	})
	var got []string
	for _, fault := range p.Faults {
		got = append(got, fmt.Sprintf("%s:%d %s", fault.File, fault.Line, fault.Rule))
	}
	want := []string{
		"dbt_project.yml:1 invalid-project", "dbt_project.yml:2 invalid-project", "dbt_project.yml:4 invalid-project", "dbt_project.yml:6 jinja-syntax",
		"dependencies.yml:1 invalid-dependency",
		"macros/a.sql:2 jinja-syntax", "macros/a.sql:4 jinja-syntax", "macros/b.sql:1 duplicate-name",
		"models/broken.yml:2 yaml-syntax", "models/latin.sql:2 unreadable-file", "models/open.sql:2 jinja-syntax",
		"models/schema.yml:5 jinja-syntax", "models/schema.yml:8 invalid-properties", "models/schema.yml:9 invalid-properties",
		"models/schema.yml:12 invalid-properties", "models/schema.yml:14 duplicate-name", "models/schema.yml:15 invalid-properties",
		"models/schema.yml:17 legacy-metric",
		"packages.yml:2 invalid-dependency", "packages.yml:3 invalid-dependency",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFolderWithoutAProjectIsAUsageErrorWithTheNextStep(t *testing.T) {
	for file, advice := range map[string]string{
		"README.md": "Give the folder", "dbt_project.yaml": "rename it", "shop/dbt_project.yml": `one in "shop"`,
	} {
		_, err := project.Read(tree.FromFS(fstest.MapFS{file: {}}, "here"))
		if failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), advice) {
			t.Errorf("with %s: %v", file, err)
		}
	}
}

func TestAnEmptyPathListReadsNothing(t *testing.T) {
	p := infertest.Project(t, infertest.Files{"dbt_project.yml": "name: shop\nmodel-paths: []\n", "models/orders.sql": "", "packages.yml": ""})
	if len(p.Nodes)+len(p.Faults)+len(p.Dependencies) > 0 {
		t.Errorf("got %v, %v, %v", p.Nodes, p.Faults, p.Dependencies)
	}
}
