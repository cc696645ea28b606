package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
)

func TestFromPullRequestToSecondRelease(t *testing.T) {
	dbtenvtest.Install(t)
	server := githubtest.New(t)
	hubcap := server.NewRepo("dbt-labs/hubcap")
	hubcap.Commit("main", "Start", gittest.Files{"hub.json": "{\n    \"other\": [\n        \"thing\"\n    ]\n}\n", "exclusions.json": "{}\n"})
	repo := server.NewRepo("acme/shop")
	repo.License = "MIT"
	repo.Grant("mia", "write")
	repo.Commit("main", "Start", gittest.Files{"dbt_project.yml": "name: shop\nversion: 0.1.0\nconfig-version: 2\n"})
	token, hubToken := repo.ActionsToken(github.WriteContents, github.WritePulls), server.UserToken("mia", "public_repo")
	t.Setenv("INPUT_GITHUB-TOKEN", token)
	t.Setenv("INPUT_HUB-TOKEN", hubToken)
	t.Setenv("INPUT_HUB-USED-IN-PRODUCTION", "true")

	// Each job starts from actions/checkout's default: one commit and no tags.
	job := func(name string, event githubtest.Event, branch string) map[string]string {
		t.Helper()
		s := newStep(t, repo.Clone("--depth=1", "--no-tags", "--branch", branch).Dir, name, "")
		server.Setenv()
		t.Setenv("GITHUB_EVENT_PATH", event.File(t))
		t.Setenv("GITHUB_REF", "refs/heads/"+branch)
		t.Setenv("GITHUB_SHA", repo.Resolve(branch))
		got := run(t, "action")
		if got.code != 0 {
			t.Fatalf("%s ended with %d:\n%s%s", name, got.code, got.stdout, got.stderr)
		}
		if all := got.stdout + got.stderr + read(t, s.summary) + read(t, s.outputs); strings.Count(all, token)+strings.Count(all, hubToken) != 2 {
			t.Errorf("a token appears elsewhere than in its mask:\n%s", all)
		}
		return s.written(t)
	}
	holds := func(text string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Fatalf("%q is missing from:\n%s", part, text)
			}
		}
	}

	repo.Commit("orders", "feat: add orders", gittest.Files{"models/orders.sql": "select 1 as id, 2 as tax"})
	pull := repo.OpenPull("mia", "Add orders", repo, "orders", "main")
	job("pull_request", pull.Event("opened"), "orders")
	holds(pull.Comments[0].Body, "\n## Passed. Next version: 0.1.0 (first release)")
	if requests := server.Requests(); len(requests) > 10 || !slices.Equal(pull.Labels, []string{"dbtship:minor"}) {
		t.Errorf("the check set the labels %q with the requests %q", pull.Labels, requests)
	}

	job("issue_comment", pull.Comment("mia", "/dbtship release").Event("created"), "main")
	holds(pull.Comments[0].Body, "Merging this releases it")
	if tags := repo.Git("tag"); tags != "" {
		t.Fatalf("%s was tagged before the merge", tags)
	}

	pull.Merge()
	outputs := job("push", repo.PushEvent("main"), "main")
	if outputs["released"] != "true" || outputs["tag"] != "v0.1.0" || outputs["release-url"] != repo.Latest().URL() ||
		len(hubcap.Pulls) != 1 || outputs["hub-pr-url"] != hubcap.Pulls[0].URL {
		t.Fatalf("the first release gave %q", outputs)
	}
	holds(pull.Comments[len(pull.Comments)-1].Body, "`v0.1.0`", outputs["release-url"], outputs["hub-pr-url"])
	hubcap.Pulls[0].Merge()
	holds(hubcap.File("main", "hub.json"), `"acme"`, `"shop"`)

	repo.Commit("tax", "Drop the tax", gittest.Files{"models/orders.sql": "select 1 as id"})
	second := repo.OpenPull("mia", "Drop the tax", repo, "tax", "main")
	second.Squash()
	if outputs = job("push", repo.PushEvent("main"), "main"); outputs["released"] != "false" || !repo.Releases[1].Draft || repo.Git("tag") != "v0.1.0" {
		t.Fatalf("a push that asked for nothing gave %q", outputs)
	}

	outputs = job("workflow_dispatch", repo.DispatchEvent(nil), "main")
	if outputs["tag"] != "v0.2.0" || outputs["level"] != "breaking" || outputs["hub-pr-url"] != "" || len(hubcap.Pulls) != 1 || len(repo.Releases) != 2 {
		t.Fatalf("the second release gave %q", outputs)
	}
	holds(repo.Latest().Body, "`tax`")
	holds(repo.File("v0.2.0", "dbt_project.yml"), "version: 0.2.0")

	job("issue_comment", second.Comment("mia", "/dbtship hub").Event("created"), "main")
	holds(second.Comments[1].Body, "already")
}
