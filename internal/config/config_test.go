package config

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
)

const everyKey = `private: [int_*, "*_Scratch"]
rules:
  data-test-added: breaking
accept:
  - rule: model-removed
    subject: orders_legacy
    base: &last v1.4.0
    reason: >
      It never built.
  - {rule: macro-removed, subject: cents, base: *last, reason: Unused.}
bump:
  before-v1: {breaking: minor, feature: minor, fix: patch}
  from-v1: {fix: minor}
test:
  project: ../tests
  timeout: 1m30s
  vars:
    start: 2024-01-01
    refunds: no
    country: "no"
    limits: {1: 2.5, on: [yes, ~, 3]}
`

func load(name, source string) (Config, error) {
	snapshot := tree.FromFS(fstest.MapFS{"shop/" + name: {Data: []byte(source)}}, "test")
	snapshot.Dir = "shop"
	return Load(snapshot)
}

func mustLoad(t *testing.T, source string) Config {
	t.Helper()
	config, err := load(FileName, source)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestLoadReadsEveryKey(t *testing.T) {
	want := Config{
		Private: []string{"int_*", "*_Scratch"},
		Rules:   map[string]string{"data-test-added": "breaking"},
		Accept: []Acceptance{
			{Rule: "model-removed", Subject: "orders_legacy", Base: "1.4.0", Reason: "It never built."},
			{Rule: "macro-removed", Subject: "cents", Base: "1.4.0", Reason: "Unused."},
		},
		Bump: Mapping{BeforeV1: Bumps{report.Minor, report.Minor, report.Patch}, FromV1: Bumps{Fix: report.Minor}},
		Test: Test{Project: "../tests", Timeout: 90 * time.Second, Vars: map[string]any{
			"start": "2024-01-01", "refunds": false, "country": "no",
			"limits": map[string]any{"1": 2.5, "on": []any{true, nil, 3}},
		}},
	}
	for _, source := range []string{everyKey, "\ufeff" + strings.ReplaceAll(everyKey, "\n", "\r\n"), "---\n" + everyKey + "---\n"} {
		if diff := cmp.Diff(want, mustLoad(t, source), cmpopts.IgnoreUnexported(Config{})); diff != "" {
			t.Errorf("%.12q (-want +got):\n%s", source, diff)
		}
	}
}

func TestNothingSetGivesTheDefaults(t *testing.T) {
	absent, err := load("dbt_project.yml", "name: shop")
	if err != nil {
		t.Fatal(err)
	}
	configs := []Config{absent}
	for _, source := range []string{"", "\ufeff", "# later\n", "---\n", "private:\nrules:\naccept:\nbump:\ntest:\n  vars:\n"} {
		configs = append(configs, mustLoad(t, source))
	}
	for i, config := range configs {
		if diff := cmp.Diff(Config{}, config, cmpopts.IgnoreUnexported(Config{}), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("case %d (-want +got):\n%s", i, diff)
		}
	}
}

func TestMistakesAreUsageErrors(t *testing.T) {
	var transcript strings.Builder
	for _, source := range []string{
		"privat: [a]\nwarehouse: duckdb\ntest:\n  timout: 1m",
		"- a",
		"private: int_*",
		"private:\n  - *_tmp",
		"private:\n  - 'int_['\n  - [a]\n  -",
		"private: []\nprivate: []",
		"test:\n\tproject: a",
		"rules:\n  model-removed: braking\n  macro-removed: major\n  var-added:",
		"accept:\n  - rule: model-removed\n    subject: a",
		"accept:\n  - {rule: a, subject: b, base: 1.4, reson: c}\n  - model-removed",
		"bump:\n  before-v1: {breaking: major}\n  from-v1: {breaking: patch}\n  breaking: major",
		"test:\n  timeout: 600\n  project: /srv/tests\n  vars: [a]",
		"test: {timeout: 0s}",
		"test:\n  vars:\n    a: .inf\n    b: &b [*b]\n    c: {d: 1, d: 2}",
		"private: []\n---\nrules: {}",
		`"\e[2J": 1`,
	} {
		_, err := load(FileName, source)
		if failure.ExitCode(err) != failure.ExitUsage {
			t.Errorf("%q gave %v, want a usage error", source, err)
		}
		fmt.Fprintf(&transcript, "%s\n=>\n%v\n\n", source, err)
	}
	golden.Check(t, "testdata/mistakes.txt", transcript.String())
}

func TestUnreasonableFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{".dbtship.yaml", "private: [a]", "Rename"},
		{FileName + "/x", "", "must be a YAML file"},
		{FileName, strings.Repeat("#", maxFileSize+1), "at most 256 KiB"},
		{FileName, strings.Repeat("[", 50_000), "not valid YAML"},
		{FileName, "test: {vars: {a: " + strings.Repeat("[", 99) + strings.Repeat("]", 99) + "}}", "nested more than"},
		{FileName, "private: [\xff]", "not valid YAML"},
		{FileName, "accept: [" + strings.Repeat("{},", 9000) + "]", `has no "rule"`},
	} {
		_, err := load(c.name, c.source)
		if failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), c.want) || len(err.Error()) > 4000 {
			t.Errorf("%s holding %.20q gave %.200v, want a short usage error with %q", c.name, c.source, err, c.want)
		}
	}
}

func TestIsPrivate(t *testing.T) {
	config := mustLoad(t, everyKey)
	for name, want := range map[string]bool{"int_orders": true, "INT_Orders": true, "a_scratch": true, "print_orders": false, "a_scratch_b": false} {
		if got := config.IsPrivate(name); got != want {
			t.Errorf("IsPrivate(%q) = %v", name, got)
		}
	}
}

func TestAnAcceptanceCoversOneChangeOfOneRelease(t *testing.T) {
	config := mustLoad(t, everyKey)
	for _, c := range []struct{ rule, subject, base, want string }{
		{"model-removed", "orders_legacy", "1.4.0", "It never built."},
		{"model-removed", "orders_legacy", "v1.4.0", "It never built."},
		{"model-removed", "orders_legacy", "1.4.1", ""},
		{"model-removed", "orders_legacy", "", ""},
		{"model-removed", "orders", "1.4.0", ""},
		{"macro-removed", "orders_legacy", "1.4.0", ""},
	} {
		if got, ok := config.Accepted(c.rule, c.subject, c.base); got != c.want || ok != (c.want != "") {
			t.Errorf("%+v gave %q, %v", c, got, ok)
		}
	}
}

func TestCheckRules(t *testing.T) {
	config := mustLoad(t, everyKey)
	if err := config.CheckRules([]string{"data-test-added", "model-removed", "macro-removed"}); err != nil {
		t.Error(err)
	}
	err := config.CheckRules([]string{"data-tests-added", "macro-removed-from-the-package", "model-removed"})
	want := `shop/.dbtship.yml:3: unknown rule "data-test-added". Did you mean "data-tests-added"?
shop/.dbtship.yml:10: unknown rule "macro-removed". `
	if failure.ExitCode(err) != failure.ExitUsage || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestAFaultOfStructureIsPlacedOnItsOwnLine(t *testing.T) {
	_, err := parse(FileName, []byte("private:\n  - a\n b: c\n"))
	if err == nil || !strings.Contains(err.Error(), FileName+":3: not valid YAML") {
		t.Errorf("got %v", err)
	}
}
