package bot

import (
	"slices"
	"testing"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/report"
)

func TestEachCommandIsAnswered(t *testing.T) {
	w := newWorld(t)
	p := w.open(addNote)
	w.check(p)
	asked := p.Comment("sam", "/dbtship help")
	w.has(w.answer(p, asked), "`/dbtship bump VERSION [COMMIT]`")
	if !slices.Equal(asked.Reactions, []string{"eyes"}) {
		t.Errorf("the reactions are %q", asked.Reactions)
	}
	w.has(w.say(p, "mia", "/dbtship dif"), "Did you mean `/dbtship diff`?")
	w.has(w.say(p, "mia", "/dbtship diff"), "Next version: 1.3.0", "New column `note`", "on commit "+p.Head[:7])
	w.has(w.say(p, "mia", "/dbtship notes"), "## Draft release notes for 1.3.0", "`note`")
	w.has(w.say(p, "mia", "/dbtship test"), "## Passed", "It builds.")
	w.has(w.say(p, "mia", "/dbtship hub"), "The hub ran.")
	if len(w.built) != 2 || w.built[1].Head != p.Head || w.published[0].Head != w.repo.Resolve("main") {
		t.Errorf("built %+v, published %+v", w.built, w.published)
	}

	w.has(w.say(p, "mia", "/dbtship bump patch"), "`/dbtship bump patch` is too small")
	w.has(w.reportOf(p), "Next version: 1.3.0")
	w.has(w.say(p, "mia", "/dbtship bump major"), "The version for this pull request is 2.0.0.")
	w.check(p)
	w.has(w.reportOf(p), "Next version: 2.0.0")
	w.hasLabels(p, "dbtship:major")
	w.repo.Commit("topic", "More", mendText)
	w.check(p)
	w.has(w.reportOf(p), "Next version: 1.3.0", "`/dbtship bump major` from `mia` was for commit")
}

func TestOnlyTheRealPermissionCounts(t *testing.T) {
	w := newWorld(t)
	p := w.open(addNote)
	w.repo.Grant("tia", "triage")
	for login, text := range map[string]string{"sam": "/dbtship hub", "tia": "/dbtship release " + p.Head} {
		event := p.Comment(login, text).Event("created")
		event["comment"].(map[string]any)["author_association"] = "OWNER"
		w.run("issue_comment", event)
		w.has(p.Comments[len(p.Comments)-1].Body, "needs write access")
	}
	p.Merge()
	w.run("push", w.repo.PushEvent("main"))
	w.hasPublished("draft")
}

func TestBotsEditsAndOtherCommentsAreIgnored(t *testing.T) {
	w := newWorld(t)
	p := w.open(addNote)
	onIssue := p.Comment("mia", "/dbtship help").Event("created")
	delete(onIssue["issue"].(map[string]any), "pull_request")
	for _, event := range []githubtest.Event{
		p.Comment("mia", "/dbtship help").Event("edited"),
		p.Comment("helper[bot]", "/dbtship help").Event("created"),
		p.Comment("mia", "> /dbtship help").Event("created"),
		p.Comment("mia", mark{Kind: "reply"}.String()+"\n/dbtship help").Event("created"),
		onIssue,
	} {
		w.has(w.run("issue_comment", event).log, "nothing to do")
	}
	if requests := w.server.Requests(); len(requests) > 0 {
		t.Errorf("requests: %q", requests)
	}
	withdrawn := p.Comment("mia", "/dbtship hub").Event("created")
	p.Comments = nil
	w.run("issue_comment", withdrawn)
	w.hasPublished()
}

func TestACommandNeverActsOnALaterCommit(t *testing.T) {
	w := newWorld(t)
	p := w.open(addNote)
	w.has(w.say(p, "mia", "/dbtship test"), "No report showed", "`/dbtship test "+p.Head+"`")
	w.check(p)
	seen, plain, named := p.Head, p.Comment("mia", "/dbtship test"), p.Comment("mia", "/dbtship test "+p.Head)
	w.repo.Commit("topic", "More", dropTax)
	w.has(w.answer(p, plain), "No report showed")
	w.check(p)
	w.has(w.answer(p, plain), "No report showed")
	w.has(w.answer(p, named), "last commit is not `"+seen)
	if len(w.built) != 2 {
		t.Errorf("%d builds, want only the two checks", len(w.built))
	}

	// A report that is merely renewed still counts from when it first showed the commit.
	plain = p.Comment("mia", "/dbtship test")
	w.check(p)
	w.check(p)
	w.has(w.answer(p, plain), "## Passed")
}

func TestAReleaseHoldsOnlyAsItWasAskedFor(t *testing.T) {
	edit := func(w *world, c *githubtest.Comment) {
		if _, _, err := w.server.Client(w.in.Token).Issues.EditComment(w.Context(), "acme", "shop", c.ID, &gh.IssueComment{Body: &c.Body}); err != nil {
			w.Fatal(err)
		}
	}
	const command, grant = 0, 1
	for name, c := range map[string]struct {
		then        func(*world, *githubtest.Pull)
		job, answer string
	}{
		"unchanged":        {func(*world, *githubtest.Pull) {}, "release", "The release ran."},
		"a new commit":     {func(w *world, _ *githubtest.Pull) { w.repo.Commit("topic", "More", mendText) }, "draft", "has changed since"},
		"lost permission":  {func(w *world, _ *githubtest.Pull) { w.repo.Grant("mia", "read") }, "draft", "no longer has write access"},
		"deleted":          {func(_ *world, p *githubtest.Pull) { p.Comments = p.Comments[grant:] }, "draft", ""},
		"edited":           {func(w *world, p *githubtest.Pull) { edit(w, p.Comments[command]) }, "draft", ""},
		"an edited reply":  {func(w *world, p *githubtest.Pull) { edit(w, p.Comments[grant]) }, "draft", ""},
		"a person's reply": {func(_ *world, p *githubtest.Pull) { p.Comments[grant].Author = "sam" }, "draft", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p := w.open(addNote)
			w.has(w.say(p, "mia", "/dbtship release major "+p.Head[:7]), "released once it is merged", "2.0.0")
			w.has(w.reportOf(p), "**Merging this releases it**")
			w.hasPublished()
			c.then(w, p)
			merged := p.Squash()
			w.run("push", w.repo.PushEvent("main"))
			w.hasPublished(c.job)
			w.has(p.Comments[len(p.Comments)-1].Body, c.answer)
			if got := w.published[0]; got.Head != merged || got.Branch != "main" || (got.Bump == "major") != (c.job == "release") {
				t.Errorf("published %+v", got)
			}
		})
	}
}

func TestAMergedPullRequestIsReleasedAtOnce(t *testing.T) {
	w := newWorld(t)
	p := w.openFromFork(addNote)
	merged := p.Merge()
	w.repo.Commit("main", "Later", dropTax)
	w.has(w.say(p, "mia", "/dbtship release"), "The release ran.")
	if w.hasPublished("release"); w.published[0].Head != merged {
		t.Errorf("released %s, want %s", w.published[0].Head, merged)
	}
}

func TestAMergeThatOvertakesTheCommandStillReleases(t *testing.T) {
	w := newWorld(t)
	p := w.open(addNote)
	w.afterReading = func(*report.Report) { p.Merge() }
	w.has(w.say(p, "mia", "/dbtship release "+p.Head), "The release ran.")
	w.hasPublished("release")
}

func TestADryRunKeepsNoWish(t *testing.T) {
	w := newWorld(t)
	p := w.open(addNote)
	w.in.DryRun = true
	w.has(w.say(p, "mia", "/dbtship release "+p.Head), "dry run")
	w.in.DryRun = false
	p.Merge()
	w.run("push", w.repo.PushEvent("main"))
	w.hasPublished("draft")
}

func TestADispatchReleasesItsOwnCommit(t *testing.T) {
	w := newWorld(t)
	w.has(w.run("workflow_dispatch", w.repo.DispatchEvent(map[string]string{"bump": "minor", "dry-run": "true"})).summary, "The release ran.")
	if got := w.published[0]; got.Head != w.repo.Resolve("main") || got.Bump != "minor" || got.Branch != "main" || !got.DryRun {
		t.Errorf("published %+v", got)
	}
	onTag := w.repo.DispatchEvent(nil)
	onTag["ref"] = "refs/tags/v1.2.0"
	if w.try("workflow_dispatch", onTag).err == nil || w.try("push", onTag).err != nil {
		t.Error("on a tag, a dispatch must fail and a push do nothing")
	}
	w.hasPublished("release")
}
