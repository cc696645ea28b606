package main

import (
	"testing"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/hubtest"
)

func TestHubSubmitPrintsOnlyTheEditedIndex(t *testing.T) {
	folder := gittest.New(t)
	folder.Write(gittest.Files{"hub.json": "{\n  \"Acme\" : [\n    \"a\"\n  ]\n}\n", "bad.json": "{\n\"a\": ]"})
	submit := func(file string, args ...string) result {
		return run(t, append([]string{"hub", "submit", "--index", folder.Path(file)}, args...)...)
	}
	if got, want := submit("hub.json", "--dry-run", "--repo", "acme/b"), (result{stdout: "{\n  \"Acme\" : [\n    \"a\",\n    \"b\"\n  ]\n}\n"}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
	submit("hub.json", "--repo", "acme/b").expect(t, 2, "add --dry-run")
	submit("hub.json", "--dry-run", "--repo", `acme/b"`).expect(t, 2, "OWNER/NAME")
	submit("bad.json", "--dry-run", "--repo", "acme/b").expect(t, 2, "bad.json: line 2")
	submit("none.json", "--dry-run", "--repo", "acme/b").expect(t, 2, "none.json")
}

func TestFromUnlistedToArrived(t *testing.T) {
	s, site := githubtest.New(t), hubtest.New(t)
	s.Setenv()
	for name, value := range map[string]string{hub.URLEnvVar: site.URL, hub.TokenEnvVar: "", "GITHUB_TOKEN": "", "GH_TOKEN": ""} {
		t.Setenv(name, value)
	}
	hubcap, shop := s.NewRepo("dbt-labs/hubcap"), s.NewRepo("acme/dbt-shop")
	hubcap.Commit("main", "Start", gittest.Files{"hub.json": "{\n  \"a\": [\n    \"b\"\n  ]\n}\n"})
	shop.Tag("v1.0.0", shop.Commit("main", "Start", gittest.Files{"dbt_project.yml": "name: shop\n"}))
	dir := shop.Clone().Dir

	run(t, "hub", "status", t.TempDir()).expect(t, 2, "--repo OWNER/NAME")
	run(t, "hub", "status", dir).expect(t, 1, "dbtship hub submit")
	run(t, "hub", "submit", dir, "--dry-run").expect(t, 0, `+ "dbt-shop"`, "This adds the package")
	run(t, "hub", "submit", dir).expect(t, 0, hubcap.URL+"/edit/main/hub.json")
	t.Setenv(hub.TokenEnvVar, s.UserToken("acme", "public_repo"))
	if got := runJSON(t, 0, "hub", "submit", dir, "--used-in-production").Publication.HubPullRequestURL; got != hubcap.URL+"/pull/1" {
		t.Errorf("the pull request is %q", got)
	}
	run(t, "hub", "status", dir).expect(t, 1, "awaits a review")
	hubcap.Pulls[0].Merge()
	run(t, "hub", "submit", dir).expect(t, 0, "no pull request is needed")
	site.Add("acme/shop", "1.0.0", nil)
	run(t, "hub", "status", dir, "--wait", "1h").expect(t, 0, "1.0.0 is on the Hub")
	run(t, "hub", "status", dir, "--version", "v2.0.0").expect(t, 1, "no tag for 2.0.0")
}
