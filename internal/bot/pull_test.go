package bot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/report"
)

func TestOneCommentAndOneLabelFollowThePullRequest(t *testing.T) {
	w := newWorld(t)
	p := w.open(dropTax)
	for i := range 150 {
		p.Comment("sam", fmt.Sprint("Remark ", i))
	}
	copied := p.Comment("sam", mark{Kind: reportKind, Path: "."}.String()+"Not ours")
	check := func(firstLine string, labels ...string) {
		t.Helper()
		before := len(w.server.Requests())
		w.check(p)
		if cost := w.server.Requests()[before:]; len(cost) > 10 {
			t.Errorf("the check made %d requests: %q", len(cost), cost)
		}
		if got, _, _ := strings.Cut(w.reportOf(p), "\n"); got != firstLine {
			t.Errorf("the first line is %q, want %q", got, firstLine)
		}
		w.hasLabels(p, labels...)
	}
	check("## Passed. Next version: 2.0.0 (major, from 1.2.0)", "dbtship:major")
	w.has(w.reportOf(p), "Column `tax` was removed from `orders`", "**Upgrade:**", `n0["orders<br>(breaking)"]`, "n0 --> n1", "Draft release notes")
	w.lacks(w.reportOf(p), "customers")

	w.repo.Commit("topic", "Keep the tax", addNote)
	check("## Passed. Next version: 1.3.0 (minor, from 1.2.0)", "dbtship:minor")
	p.Labels = append(p.Labels, "breaking")
	check("## Passed. Next version: 2.0.0 (major, from 1.2.0)", "breaking", "dbtship:major")
	w.has(copied.Body, "Not ours")
}

func TestEarlierChangesStandApart(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("main", "Earlier work", gittest.Files{"models/customers.sql": "select 1 as id", "models/refunds.sql": "select 1 as id, 2 as why"})
	p := w.open(gittest.Files{orders: addNote[orders], "models/refunds.sql": "select 1 as id"})
	event := p.Event("opened")
	w.repo.Commit("main", "Later work", gittest.Files{"models/stock.sql": "select 1 as id"})
	for name, want := range map[string]string{"pull_request": "New model `stock`", "pull_request_target": "New model `refunds`"} {
		p.Comments = nil
		w.run(name, event)
		own, rest, _ := strings.Cut(w.reportOf(p), "<summary>Merged earlier")
		earlier, _, _ := strings.Cut(rest, "</details>")
		w.has(own, "Next version: 2.0.0", "By itself it needs a minor release", "New column `note`", "**Unreleased work:** Column `why` was removed")
		w.lacks(own, "What breaks", "`name`", "stock")
		w.has(earlier, "**Breaking:** Column `name` was removed", want)
		w.lacks(earlier, "`note`")
		w.hasLabels(p, "dbtship:minor")
	}
}

func TestOnlyTheMergeOfTheVeryHeadIsJudged(t *testing.T) {
	w := newWorld(t)
	p := w.open(dropTax)
	w.repo.Commit("main", "Later work", gittest.Files{"models/stock.sql": "select 1 as id"})
	clone := w.repo.Clone()
	clone.Git("merge", "--no-ff", "--no-edit", "origin/topic")
	w.repo.Git("fetch", clone.Dir, "HEAD:refs/pull/1/merge")
	judged := func() string {
		event := p.Event("synchronize")
		event["pull_request"].(map[string]any)["merge_commit_sha"] = clone.Git("rev-parse", "HEAD")
		return w.run("pull_request_target", event).report.Head
	}
	if got := judged(); got != clone.Git("rev-parse", "HEAD") {
		t.Errorf("%s was judged in place of the merge", got)
	}
	if head := w.repo.Commit("topic", "More", addNote); judged() != head {
		t.Error("the merge of an earlier head was judged")
	}
}

func TestAnOlderRunThatFinishesLastChangesNothing(t *testing.T) {
	for name, change := range map[string]func(*world, *githubtest.Pull){
		"a new commit": func(w *world, _ *githubtest.Pull) { w.repo.Commit("topic", "More", dropTax) },
		"a new label":  func(_ *world, p *githubtest.Pull) { p.Labels = []string{"breaking"} },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p := w.open(addNote)
			w.whileBuilding = func(*report.Report) { change(w, p); w.check(p) }
			w.has(w.check(p).summary, "1.3.0")
			w.has(w.reportOf(p), "Next version: 2.0.0")
			w.lacks(strings.Join(p.Labels, " "), "minor")
		})
	}
}

func TestOfTwoReportsMadeAtOnceTheFirstStays(t *testing.T) {
	w := newWorld(t)
	p := w.open(dropTax)
	b := &bot{runner: newSilentRunner(), in: w.in, repo: w.repo.Repo, api: w.server.Client(w.in.Token)}
	var runs [2]*thread
	for i := range runs {
		var err error
		if runs[i], err = b.openThread(t.Context(), p.Number); err != nil {
			t.Fatal(err)
		}
	}
	for i, run := range runs {
		if _, err := run.createReport(t.Context(), mark{Kind: reportKind, Commit: p.Head, Run: int64(i)}, fmt.Sprint("Run ", i)); err != nil {
			t.Fatal(err)
		}
	}
	w.has(w.reportOf(p), "Run 1")

	w.whileBuilding = func(*report.Report) { p.Comments = nil }
	w.check(p)
	w.has(w.reportOf(p), "2.0.0")
}

func TestALostReplyMakesNoSecondComment(t *testing.T) {
	w := newWorld(t)
	p := w.open(dropTax)
	w.whileBuilding = func(*report.Report) { w.server.Inject(3, githubtest.LostReply) }
	w.check(p)
	w.server.Heal()
	w.has(w.reportOf(p), "2.0.0")
	w.hasLabels(p, "dbtship:major")
}

func TestAJobThatCannotWriteStillReports(t *testing.T) {
	w := newWorld(t)
	p := w.openFromFork(dropTax)
	for _, token := range []string{w.repo.ActionsToken(), ""} {
		w.in.Token = token
		s := w.check(p)
		w.has(s.summary, "## Passed. Next version: 2.0.0", "`tax`")
		w.has(s.log, "::warning title=Breaking change")
		w.lacks(s.log, "title=dbtship", "::error")
		w.has(s.outputs, "\nbreaking\n", "\nmajor\n", "\n2.0.0\n", "\nfalse\n")
	}
	if len(p.Comments) > 0 || len(w.built) != 2 {
		t.Errorf("%d comments, %d builds", len(p.Comments), len(w.built))
	}
}

func TestAFailedRunReplacesTheVerdict(t *testing.T) {
	w := newWorld(t)
	p := w.open(addNote)
	w.check(p)
	w.repo.Commit("topic", "Configure", gittest.Files{".dbtship.yml": "privat: []"})
	if w.try("pull_request", p.Event("synchronize")).err == nil {
		t.Error("the step did not fail")
	}
	w.has(w.reportOf(p), "could not finish", "privat")
	w.lacks(w.reportOf(p), "Passed")
}

func TestEachPackageHasItsOwnReport(t *testing.T) {
	w := newWorld(t)
	p := w.open(gittest.Files{orders: dropTax[orders], "extra/dbt_project.yml": "name: extra\nconfig-version: 2\n", "extra/models/a.sql": "select 1 as id"})
	for _, dir := range []string{".", "extra/", "./extra"} {
		w.in.Dir = dir
		w.check(p)
	}
	if len(p.Comments) != 2 {
		t.Fatalf("%d comments", len(p.Comments))
	}
	w.has(p.Comments[1].Body, "0.1.0 (first release)", "dbtship for `extra`")
	w.hasLabels(p, "dbtship:major", "dbtship:extra:minor")
}

func TestAPersonsTokenKnowsItsOwnReport(t *testing.T) {
	w := newWorld(t)
	p := w.open(dropTax)
	w.in.Token = w.server.UserToken("mia", "repo")
	w.check(p)
	w.repo.Commit("topic", "Keep the tax", addNote)
	w.check(p)
	if len(p.Comments) != 1 {
		t.Fatalf("%d comments", len(p.Comments))
	}
	w.has(p.Comments[0].Body, "Next version: 1.3.0")
}

func TestAPushThatCannotWriteStillReports(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("main", "Work", dropTax)
	w.pushed = pipeline.Pushed
	for _, w.in.Token = range []string{w.repo.ActionsToken(), ""} {
		w.has(w.run("push", w.repo.PushEvent("main")).summary, "Next version: 2.0.0")
	}
}
