package main

import (
	"os"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/hubtest"
)

func TestTheReadmeShowsWhatTheExampleGives(t *testing.T) {
	dbtenvtest.Install(t)
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, shown, _ := strings.Cut(string(readme), "```text\n")
	shown, _, _ = strings.Cut(shown, "```")
	var lines []string
	for line := range strings.Lines(shown) {
		// What follows "..." is left out, such as a time.
		if line, _, _ = strings.Cut(line, "..."); strings.TrimSpace(line) != "" {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	if len(lines) < 10 {
		t.Fatalf("the README shows only %q", lines)
	}
	t.Chdir("../..")
	run(t, "check", "examples/shop/v2", "--base", "examples/shop/v1").expect(t, 0, lines...)
}

func TestBuildsSettleColumnsThatComeFromAQuery(t *testing.T) {
	dbtenvtest.Install(t)
	model := func(names string) gittest.Files {
		return gittest.Files{"models/wide.sql": `select 1 as id {% if execute %}
{% for name in run_query("select unnest([` + names + `])").columns[0] %}, 1 as {{ name }}{% endfor %}{% endif %}`}
	}
	repo := released(t, "")
	repo.Commit("Add a pivot", model("'north', 'south'"))
	repo.Tag("v2.0.0")
	repo.Write(model("'north'"))
	repo.Freeze()
	if got := summarize(runJSON(t, 0, "diff", repo.Dir)); !strings.HasSuffix(got, "?wide") {
		t.Errorf("diff gave %s", got)
	}
	r := runJSON(t, 0, "check", repo.Dir)
	if got := summarize(r); got != "breaking major 2.0.0->3.0.0 column-removed@models/wide.sql:1" || r.Changes[0].Subject != "wide.south" {
		t.Errorf("check gave %s", got)
	}
}

func TestAnUpgradeThatFailsRaisesTheBumpUntilItIsAccepted(t *testing.T) {
	dbtenvtest.Install(t)
	model := func(value string) gittest.Files {
		return gittest.Files{"models/codes.sql": "{{ config(materialized='incremental') }}\n" +
			`select {{ run_query("select ` + value + `").columns[0][0] if execute }} as code`}
	}
	repo := released(t, "")
	repo.Commit("Add codes", model("'null::int'"))
	repo.Tag("v2.0.0")
	repo.Write(model("'chr(65)'"))
	r := runJSON(t, 0, "check", repo.Dir)
	if got := summarize(r); !strings.HasPrefix(got, "breaking major 2.0.0->3.0.0 upgrade-failed@models/codes.sql") {
		t.Errorf("check gave %s", got)
	}
	for _, want := range []string{"`--full-refresh` is needed for 1 model", "other rows or values in `codes`"} {
		if !strings.Contains(r.Notes, want) {
			t.Errorf("the notes lack %q:\n%s", want, r.Notes)
		}
	}
	repo.Write(gittest.Files{".dbtship.yml": "accept: [{rule: upgrade-failed, subject: codes, base: 2.0.0, reason: It held no value}]"})
	if r := runJSON(t, 0, "check", repo.Dir); r.NextVersion != "2.0.1" {
		t.Errorf("once accepted, check gave %s", summarize(r))
	}
}

func TestWrongScenariosAreRefusedBeforeDbtRuns(t *testing.T) {
	run(t, "test", example("v2"), "--scenarios", "moved-source").expect(t, 2, "moved-sources")
	run(t, "test", example("v1"), "--dbt-versions", "1.8,./dbt").expect(t, 2, "./dbt", "not a dbt version")
	run(t, "test", example("v1"), "--profiles-dir", t.TempDir()).expect(t, 2, "profiles.yml")
}

func TestAnUnknownRefFailsAtItsLine(t *testing.T) {
	dbtenvtest.Install(t)
	repo := released(t, "")
	repo.Write(gittest.Files{"models/daily.sql": "select *\nfrom {{ ref('order') }}"})
	run(t, "check", repo.Dir).expect(t, 1, "models/daily.sql:2", "reference-unresolved")
}

func TestWhatStopsTheTestIsNotThePackagesFault(t *testing.T) {
	dbtenvtest.Install(t)
	repo := released(t, "")
	repo.Write(gittest.Files{"packages.yml": "packages: [{package: acme/helpers, version: 1.0.0}]"})
	hub := hubtest.New(t)
	hub.Close()
	t.Setenv("DBT_PACKAGE_HUB_URL", hub.URL)
	run(t, "check", repo.Dir).expect(t, 3, hub.URL)
	run(t, "test", repo.Dir, "--dbt", repo.Path("no-dbt")).expect(t, 2, "no-dbt")

	t.Setenv("DBTSHIP_CACHE_DIR", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	run(t, "test", example("v1")).expect(t, 3, "Python")
}
