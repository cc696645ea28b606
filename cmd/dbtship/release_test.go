package main

import (
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
)

func TestReleaseDryRunNeedsNothingAndWritesNothing(t *testing.T) {
	repo := released(t, "")
	repo.Write(gittest.Files{"models/wip.sql": "select 1"})
	repo.Freeze()
	run(t, "release", repo.Dir, "--dry-run", "--offline").expect(t, 0, "v2.0.0", "-version: 1.0.0 +version: 2.0.0", "uncommitted changes")
	run(t, "release", repo.Dir, "--dry-run", "--bump", "minor").expect(t, 1, "too small")
	run(t, "release", repo.Dir).expect(t, 2, "--repo OWNER/NAME")
	run(t, "release", t.TempDir(), "--dry-run").expect(t, 2, "no git repository")
}

func TestReleaseWithRealDbt(t *testing.T) {
	server := githubtest.New(t)
	server.Setenv()
	server.NewRepo("dbt-labs/hubcap").Commit("main", "Start", gittest.Files{"hub.json": "{\n    \"other\": [\n        \"thing\"\n    ]\n}\n", "exclusions.json": "{}\n"})
	repo := server.NewRepo("acme/shop")
	repo.License = "MIT"
	repo.Commit("main", "Start", gittest.Files{
		"dbt_project.yml":   "name: shop\nversion: 1.0.0\nconfig-version: 2\n",
		"models/orders.sql": "select 1 as id",
	})
	t.Setenv("GITHUB_TOKEN", repo.ActionsToken(github.WriteContents))
	t.Setenv("DBTSHIP_HUB_TOKEN", server.UserToken("maintainer", "public_repo"))

	r := runJSON(t, 0, "release", repo.Clone().Dir, "--used-in-production")
	if p := r.Publication; len(r.Runs) == 0 || !p.Released || repo.Resolve("v0.1.0") != p.Commit || p.HubPullRequestURL == "" ||
		!strings.Contains(repo.File("v0.1.0", "dbt_project.yml"), "version: 0.1.0") {
		t.Errorf("got %+v with %+v", p, r.Findings)
	}
}
