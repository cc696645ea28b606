package githubtest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func shop(t testing.TB) (*githubtest.Server, *githubtest.Repo, *github.Client) {
	s := githubtest.New(t)
	r := s.NewRepo("acme/shop")
	r.Commit("main", "Start", gittest.Files{"a.txt": "a", "models/b.sql": "b"})
	return s, r, s.Client(r.ActionsToken(github.WriteContents, github.WritePulls))
}

// ok and status take the results of a client's call.
func ok[T any](value T, _ *gh.Response, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func status[T any](_ T, response *gh.Response, _ error) int { return response.StatusCode }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

func TestWhatTheAPIWritesIsRealGit(t *testing.T) {
	_, r, c := shop(t)
	ctx := t.Context()
	start := ok(c.Git.GetCommit(ctx, "acme", "shop", r.Resolve("main")))
	blob := ok(c.Git.CreateBlob(ctx, "acme", "shop", &gh.Blob{Content: new("Yw=="), Encoding: new("base64")}))
	tree := ok(c.Git.CreateTree(ctx, "acme", "shop", start.Tree.GetSHA(), []*gh.TreeEntry{
		{Path: new("models/c.sql"), Mode: new("100644"), SHA: blob.SHA}, {Path: new("models.md"), Mode: new("100644"), Content: new("d")},
		{Path: new("a.txt"), Mode: new("100644")},
	}))
	commit := ok(c.Git.CreateCommit(ctx, "acme", "shop", &gh.Commit{Message: new("Next"), Tree: tree, Parents: []*gh.Commit{start}}, nil))
	move := func(sha *string) int {
		return status(c.Git.UpdateRef(ctx, "acme", "shop", &gh.Reference{Ref: new("refs/heads/main"), Object: &gh.GitObject{SHA: sha}}, false))
	}
	equal(t, "forwards", move(commit.SHA), http.StatusOK)
	equal(t, "backwards", move(start.SHA), http.StatusUnprocessableEntity)
	tag := ok(c.Git.CreateTag(ctx, "acme", "shop", &gh.Tag{Tag: new("v1.0.0"), Message: new("One\n"), Object: &gh.GitObject{SHA: commit.SHA, Type: new("commit")}}))
	ref := &gh.Reference{Ref: new("refs/tags/v1.0.0"), Object: &gh.GitObject{SHA: tag.SHA}}
	equal(t, "the ref's type", ok(c.Git.CreateRef(ctx, "acme", "shop", ref)).Object.GetType(), "tag")
	equal(t, "the same ref again", status(c.Git.CreateRef(ctx, "acme", "shop", ref)), http.StatusUnprocessableEntity)
	equal(t, "tag", ok(c.Git.GetTag(ctx, "acme", "shop", tag.GetSHA())).Object.GetSHA(), commit.GetSHA())
	equal(t, "tags", ok(c.Repositories.ListTags(ctx, "acme", "shop", nil))[0].Commit.GetSHA(), commit.GetSHA())
	equal(t, "comparison", ok(c.Repositories.CompareCommits(ctx, "acme", "shop", start.GetSHA(), "main", nil)).GetStatus(), "ahead")
	equal(t, "author", ok(c.Repositories.GetCommit(ctx, "acme", "shop", "v1.0.0", nil)).Author.GetLogin(), githubtest.ActionsBot)
	r.Git("fsck", "--strict")
	equal(t, "files", r.Clone().Git("ls-tree", "-r", "--name-only", "v1.0.0"), "models.md\nmodels/b.sql\nmodels/c.sql")
}

func TestWritesNeedPermissionAndAnUnprotectedBranch(t *testing.T) {
	s, r, c := shop(t)
	clone := r.Clone()
	sha := clone.Commit("Next", nil)
	push := func(token, branch string) string {
		out, _ := exec.Command("git", "-C", clone.Dir, "push", strings.Replace(r.URL, "://", "://x:"+token+"@", 1), "HEAD:refs/heads/"+branch).CombinedOutput()
		return string(out)
	}
	r.Protect("main")
	writer := r.ActionsToken(github.WriteContents)
	equal(t, "a reader's push is refused", strings.Contains(push(r.ActionsToken(), "topic"), "403"), true)
	equal(t, "a protected push is refused", strings.Contains(push(writer, "main"), "GH006"), true)
	push(writer, "topic")
	equal(t, "topic", r.Resolve("topic"), sha)
	ref := &gh.Reference{Ref: new("refs/heads/main"), Object: &gh.GitObject{SHA: &sha}}
	equal(t, "protected", status(c.Git.UpdateRef(t.Context(), "acme", "shop", ref, false)), http.StatusUnprocessableEntity)
	equal(t, "shown as protected", ok(c.Repositories.GetBranch(t.Context(), "acme", "shop", "main", 0)).GetProtected(), true)
	for token, want := range map[string]int{
		r.ActionsToken(): 403, s.NewRepo("acme/other").ActionsToken(github.WriteContents): 403, s.UserToken("stranger", "repo"): 404, "": 401, "wrong": 401,
	} {
		equal(t, "token "+token, status(s.Client(token).Git.CreateRef(t.Context(), "acme", "shop", ref)), want)
	}
	r.Grant("keeper", "maintain")
	for login, want := range map[string]string{"acme": "admin", "keeper": "write", "stranger": "read"} {
		equal(t, login, ok(c.Repositories.GetPermissionLevel(t.Context(), "acme", "shop", login)).GetPermission(), want)
	}
	r.Private = true
	equal(t, "private", status(s.Client("").Repositories.Get(t.Context(), "acme", "shop")), http.StatusNotFound)
}

func TestAPullRequestFromAFork(t *testing.T) {
	s, r, c := shop(t)
	ctx, guest := t.Context(), s.Client(s.UserToken("guest", "public_repo"))
	s.NewRepo("guest/shop")
	fork, _, err := guest.Repositories.CreateFork(ctx, "acme", "shop", nil)
	equal(t, "accepted", errors.As(err, new(*gh.AcceptedError)), true)
	equal(t, "a new fork", status(guest.Git.GetRef(ctx, "guest", fork.GetName(), "heads/main")), http.StatusConflict)
	equal(t, "later", status(guest.Git.GetRef(ctx, "guest", fork.GetName(), "heads/main")), http.StatusOK)
	open := func(head string) int {
		return status(guest.PullRequests.Create(ctx, "acme", "shop", &gh.NewPullRequest{Title: new("Add"), Head: &head, Base: new("main")}))
	}
	head := s.Repo("guest/shop-1").Commit("topic", "Add", gittest.Files{"c.txt": "c"})
	equal(t, "statuses", [4]int{open("topic"), open("guest:main"), open("guest:topic"), open("guest:topic")}, [4]int{422, 422, 201, 422})
	p := r.Pulls[0]
	equal(t, "pull ref", r.Resolve("refs/pull/1/head"), head)
	equal(t, "commits", ok(c.PullRequests.ListCommits(ctx, "acme", "shop", 1, nil))[0].GetSHA(), head)

	comment := func(c *github.Client, body string) int {
		return status(c.Issues.CreateComment(ctx, "acme", "shop", 1, &gh.IssueComment{Body: &body}))
	}
	longest := strings.Repeat("é", github.MaxCommentLength)
	equal(t, "comments", [3]int{comment(s.Client(r.ActionsToken()), "x"), comment(c, longest+"x"), comment(c, longest)}, [3]int{403, 422, 201})
	id := p.Comments[0].ID
	ok(c.Issues.EditComment(ctx, "acme", "shop", id, &gh.IssueComment{Body: new("short")}))
	ok(c.Reactions.CreateIssueCommentReaction(ctx, "acme", "shop", id, "eyes"))
	ok(c.Issues.AddLabelsToIssue(ctx, "acme", "shop", 1, []string{"bump: minor", "x"}))
	_, err = c.Issues.RemoveLabelForIssue(ctx, "acme", "shop", 1, "x")
	equal(t, "state", fmt.Sprint(p.Comments[0].Body, p.Comments[0].Reactions, p.Labels, err), "short[eyes] [bump: minor] <nil>")
	for range 130 {
		p.Comment("guest", "more")
	}
	equal(t, "one page", len(ok(c.Issues.ListComments(ctx, "acme", "shop", 1, nil))), 30)
	all, err := github.All(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.Issues.ListComments(ctx, "acme", "shop", 1, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	equal(t, "all pages", fmt.Sprint(len(all), err), "131 <nil>")

	merge := p.Merge()
	equal(t, "merged file", r.File("main", "c.txt"), "c")
	listed := ok(c.PullRequests.ListPullRequestsWithCommit(ctx, "acme", "shop", merge, nil))[0]
	equal(t, "only the single view says merged", listed.Merged == nil && ok(c.PullRequests.Get(ctx, "acme", "shop", 1)).GetMerged(), true)
	closed := p.Event("closed")["pull_request"].(map[string]any)
	equal(t, "event", fmt.Sprint(closed["merge_commit_sha"], closed["locked"]), fmt.Sprint(merge, false))
	equal(t, "comment event", p.Comments[0].Event("created")["comment"].(map[string]any)["body"], "short")
	equal(t, "push event", r.PushEvent("main")["after"], any(merge))
	equal(t, "dispatch event", r.DispatchEvent(nil)["ref"], "refs/heads/main")
}

func TestADraftIsHiddenAndHasNoTag(t *testing.T) {
	s, r, c := shop(t)
	ctx := t.Context()
	create := func(e gh.RepositoryRelease) int { return status(c.Repositories.CreateRelease(ctx, "acme", "shop", &e)) }
	create(gh.RepositoryRelease{TagName: new("v2.0.0"), Draft: new(true)})
	equal(t, "tag", r.Resolve("v2.0.0"), "")
	equal(t, "by tag", status(c.Repositories.GetReleaseByTag(ctx, "acme", "shop", "v2.0.0")), http.StatusNotFound)
	equal(t, "a reader's list", len(ok(s.Client(r.ActionsToken()).Repositories.ListReleases(ctx, "acme", "shop", nil))), 0)
	draft := ok(c.Repositories.ListReleases(ctx, "acme", "shop", nil))[0]
	ok(c.Repositories.EditRelease(ctx, "acme", "shop", draft.GetID(), &gh.RepositoryRelease{Draft: new(false)}))
	equal(t, "tag", r.Resolve("v2.0.0"), r.Resolve("main"))
	equal(t, "again", create(gh.RepositoryRelease{TagName: new("v2.0.0")}), http.StatusUnprocessableEntity)
	equal(t, "long", create(gh.RepositoryRelease{TagName: new("v3.0.0"), Body: new(strings.Repeat("x", github.MaxReleaseLength+1))}), http.StatusUnprocessableEntity)
	create(gh.RepositoryRelease{TagName: new("v1.0.1"), MakeLatest: new("false")})
	equal(t, "latest", ok(c.Repositories.GetLatestRelease(ctx, "acme", "shop")).GetTagName(), "v2.0.0")
	r.Commit("ci", "CI", gittest.Files{".github/workflows/ci.yml": "on: push"})
	equal(t, "other workflows", create(gh.RepositoryRelease{TagName: new("v1.0.2"), TargetCommitish: new("ci")}), http.StatusForbidden)
	r.OpenPull("guest", "Add CI", r, "ci", "main").Squash()
	notes := ok(c.Repositories.GenerateReleaseNotes(ctx, "acme", "shop", &gh.GenerateNotesOptions{TagName: "v2.1.0"}))
	equal(t, "notes", strings.Contains(notes.Body, "* Add CI by @guest"), true)
}

// complaints collects what would fail a test.
type complaints struct {
	testing.TB
	texts []string
}

func (c *complaints) Errorf(format string, args ...any) {
	c.texts = append(c.texts, fmt.Sprintf(format, args...))
}

func TestARequestOutsideTheDescriptionFailsTheTest(t *testing.T) {
	for _, test := range []struct {
		method, path, want string
		body               any
	}{
		{"GET", "stargazers", "unexpected request", nil},
		{"GET", "pulls?state=merged", "allowed values", nil},
		{"GET", "pulls?author=x", `no parameter "author"`, nil},
		{"POST", "git/refs", `"sha" is missing`, map[string]any{"ref": "refs/heads/x"}},
		{"POST", "releases", "allowed values", map[string]any{"tag_name": "v1", "make_latest": true}},
		{"POST", "releases", `no member "title"`, map[string]any{"tag_name": "v1", "title": "x"}},
	} {
		heard := &complaints{TB: t}
		s, _, c := shop(heard)
		request, _ := c.NewRequest(test.method, "repos/acme/shop/"+test.path, test.body)
		_, err := c.Do(t.Context(), request, nil)
		if len(s.Requests()) != 1 || err == nil || len(heard.texts) != 1 || !strings.Contains(heard.texts[0], test.want) {
			t.Errorf("%s: error %v and complaints %q, want %q", test.path, err, heard.texts, test.want)
		}
	}
}

func TestEachFaultShowsAWriteThatDoesNotLookFirst(t *testing.T) {
	var drafts []int
	githubtest.EachFault(t, func(t *testing.T) githubtest.Trial {
		s, r, c := shop(t)
		return githubtest.Trial{Server: s, Check: func() { drafts = append(drafts, len(r.Releases)) }, Run: func(ctx context.Context) error {
			_, _, err := c.Repositories.CreateRelease(ctx, "acme", "shop", &gh.RepositoryRelease{TagName: new("v1"), Draft: new(true)})
			return err
		}}
	})
	if want := []int{1, 1, 2, 2, 2}; !slices.Equal(drafts, want) {
		t.Errorf("drafts without a fault and after each: %v, want %v", drafts, want)
	}
}
