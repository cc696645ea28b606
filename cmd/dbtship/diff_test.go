package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/hubtest"
	"github.com/dbtship/dbtship/internal/report"
)

func summarize(r report.Report) string {
	summary := fmt.Sprint(r.Level, " ", r.Bump, " ", r.BaseVersion, "->", r.NextVersion)
	for _, change := range r.Changes {
		summary += fmt.Sprintf(" %s@%s:%d", change.Rule, change.File, change.Line)
	}
	for _, unknown := range r.Unknown {
		summary += " ?" + unknown.Subject
	}
	return summary
}

func TestEveryKindOfCheckoutGivesTheSameDiff(t *testing.T) {
	t.Setenv("DBTSHIP_CACHE_DIR", t.TempDir())
	origin := released(t, "packages/shop/")
	sparse := gittest.Clone(t, origin.URL())
	sparse.Git("sparse-checkout", "set", "--no-cone", "/packages/shop/*.yml")
	for name, repo := range map[string]*gittest.Repo{
		"full":     gittest.Clone(t, origin.URL()),
		"shallow":  gittest.Clone(t, origin.URL(), "--depth=1", "--no-tags"),
		"worktree": gittest.Clone(t, origin.URL()).Worktree("HEAD"),
		"sparse":   sparse,
	} {
		repo.Freeze()
		got := summarize(runJSON(t, 0, "diff", repo.Path("packages/shop")))
		if want := "breaking major 1.2.0->2.0.0 column-removed@packages/shop/models/orders.sql:3"; got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestLevelsWithoutAChangeOfSurface(t *testing.T) {
	repo := released(t, "")
	repo.Tag("v2.0.0")
	if got := summarize(runJSON(t, 0, "diff", repo.Dir)); got != "none none 2.0.0->2.0.0" {
		t.Errorf("at the release: %s", got)
	}
	repo.Write(gittest.Files{"README.md": "Hello"})
	if got := summarize(runJSON(t, 0, "diff", repo.Dir)); got != "fix patch 2.0.0->2.0.1" {
		t.Errorf("with a new README: %s", got)
	}
	repo.Commit("feat: explain it", nil)
	if got := summarize(runJSON(t, 0, "diff", repo.Dir)); got != "fix minor 2.0.0->2.1.0" {
		t.Errorf("with a commit that calls it a feature: %s", got)
	}
}

func TestTheMaintainersChoice(t *testing.T) {
	repo := released(t, "")
	run(t, "diff", repo.Dir, "--bump", "patch").expect(t, 1, "bump-too-small")
	run(t, "diff", repo.Dir, "--bump", "3.0.0").expect(t, 0, "Next version: 3.0.0")
	repo.Write(gittest.Files{".dbtship.yml": "accept: [{rule: column-removed, subject: orders.tax, base: 1.2.0, reason: It was always 2}]"})
	run(t, "diff", repo.Dir, "--bump", "patch").expect(t, 0, "It was always 2", "Next version: 1.2.1")
	run(t, "notes", repo.Dir).expect(t, 0, "It was always 2", "drop the tax", `revision: "v1.2.1"`)
}

func TestAFirstRelease(t *testing.T) {
	repo := released(t, "")
	repo.Git("tag", "-d", "v1.2.0")
	r := runJSON(t, 0, "notes", repo.Dir)
	if r.NextVersion != "0.1.0" || !r.FirstRelease || !strings.Contains(r.Notes, "`orders`") {
		t.Errorf("got %s with the notes\n%s", summarize(r), r.Notes)
	}
}

func TestDependenciesAreReadWhenAtHandAndUnknownOtherwise(t *testing.T) {
	hub := hubtest.New(t)
	hub.Add("acme/helpers", "1.0.0", map[string]string{"macros/ones.sql": "{% macro ones(names) %}1 as {{ names | join(', 1 as ') }}{% endmacro %}"})
	t.Setenv("DBT_PACKAGE_HUB_URL", hub.URL)
	t.Setenv("DBTSHIP_CACHE_DIR", t.TempDir())
	repo := released(t, "")
	repo.Commit("Use helpers", gittest.Files{
		"packages.yml": "packages: [{package: acme/helpers, version: 1.0.0}]", "models/orders.sql": "select {{ helpers.ones(['a', 'b']) }}",
	})
	repo.Tag("v2.0.0")
	repo.Write(gittest.Files{"models/orders.sql": "select {{ helpers.ones(['a']) }}"})

	const decided = "breaking major 2.0.0->3.0.0 column-removed@models/orders.sql:1"
	for _, step := range []struct{ flag, want string }{
		{"--offline", "fix patch 2.0.0->2.0.1 model-changed@models/orders.sql:1 ?orders"}, {"--offline=false", decided}, {"--offline", decided},
	} {
		if got := summarize(runJSON(t, 0, "diff", repo.Dir, step.flag)); got != step.want {
			t.Errorf("%s: got %s", step.flag, got)
		}
	}
}

func TestAudit(t *testing.T) {
	repo := released(t, "")
	repo.Tag("v1.2.1")
	repo.Commit("Add refunds", gittest.Files{"models/refunds.sql": "select 1 as id"})
	repo.Tag("v1.3.0-rc1", "v1.3.0", "nightly")
	var got []string
	for _, release := range runJSON(t, 1, "audit", repo.Dir).Releases {
		got = append(got, fmt.Sprint(release.BaseTag, "..", release.Tag, " ", release.Shipped, "/", release.Needed))
	}
	if want := "v1.2.0..v1.2.1 patch/major, v1.2.1..v1.3.0-rc1 minor/minor, v1.2.1..v1.3.0 minor/minor"; strings.Join(got, ", ") != want {
		t.Errorf("got %v", got)
	}
	run(t, "audit", repo.Dir).expect(t, 1, "`v1.2.1` shipped as a patch release and needed a major one. Column `tax` was removed")
}

func TestBadInput(t *testing.T) {
	repo := released(t, "")
	run(t, "diff", t.TempDir()).expect(t, 2, "not a dbt project")
	run(t, "diff", repo.Path("absent")).expect(t, 2, "absent")
	run(t, "diff", repo.Dir, "--base", "v1.2").expect(t, 2, "v1.2.0")
	run(t, "diff", repo.Dir, "--format", "jsno").expect(t, 2, `"json"`)
	run(t, "diff", repo.Dir, "--bump", "huge").expect(t, 2, "huge")
	run(t, "diff", "--nothing").expect(t, 2, "dbtship diff --help")
	run(t, "dif").expect(t, 2, "diff")
	run(t, "rules", "colum-removed").expect(t, 2, `"column-removed"`)

	repo.Write(gittest.Files{"models/orders.sql": "select\n{{ ref( }}", "models/schema.yml": "models:\n  - name: a: b"})
	run(t, "diff", repo.Dir).expect(t, 1, "models/orders.sql:2", "models/schema.yml:2")
	repo.Write(gittest.Files{".dbtship.yml": "rules:\n  colum-removed: fix"})
	run(t, "diff", repo.Dir).expect(t, 2, ".dbtship.yml:2", "column-removed")
}

func TestRules(t *testing.T) {
	run(t, "rules").expect(t, 0, "Output columns column-removed breaking")
	run(t, "rules", "var-added").expect(t, 0, "var-added (feature)")
}
