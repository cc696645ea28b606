package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/report"
)

func TestReleaseWritesVersionTagsAndPublishes(t *testing.T) {
	s := newShop(t)
	s.Commit("topic", "Speed up", gittest.Files{"models/refunds.sql": "select 2 as id"})
	pull := s.OpenPull("contributor", "Thanks @all <b>", s.Repo, "topic", "main")
	pull.Labels = []string{"breaking"}
	tested := pull.Merge()
	checkout := s.Clone()
	checkout.Write(gittest.Files{"models/wip.sql": "select 1"})
	checkout.Freeze()

	r := s.run(Release, s.options(checkout.Dir, ""))
	s.expectReleased(r, "v2.0.0")
	s.expect("commits 5, tags [v1.2.0 v2.0.0], releases [v2.0.0], pulls 1")
	if s.Git("rev-parse", "v2.0.0^") != tested || s.Resolve("main") != s.Resolve("v2.0.0") || s.Latest() != s.Releases[0] {
		t.Error("the tag is not on the child of the tested commit, or is not the latest")
	}
	s.expectText(s.File("v2.0.0", "dbt_project.yml"), "name: shop\r\nversion: '2.0.0' # caf\u00e9\r\nconfig-version: 2")
	s.expectText(s.File("v2.0.0", "README.md"), "\xff\n  - package: acme/shop\n    version: 2.0.0")
	s.expectText(s.File("v2.0.0", "CHANGELOG.md"), "# shop v2.0.0\n", "\n## Features", "`refunds`", "\n# shop v1.2.0\nOld.")
	body := s.Releases[0].Body
	s.expectText(body, "`refunds`", "### Contributors", "### Pull requests", "(#1) by `contributor`", "### Installing", `revision: "v2.0.0"`)
	if strings.Contains(body, " @all") || strings.Contains(body, " <b>") || strings.Contains(body, "wip") {
		t.Errorf("the notes hold markup or uncommitted work:\n%s", body)
	}
	s.expectText(fmt.Sprint(r.Findings), "release-uncommitted warning")
}

func TestReleaseRefusals(t *testing.T) {
	undecided := gittest.Files{"models/orders.sql": "select {{ run_query('select 1').columns[0].values()[0] }} from t"}
	for _, c := range []struct {
		rule, nextStep, bump string
		change               func(*shop)
	}{
		{"bump-too-small", "--bump 1.3.0", "patch", func(*shop) {}},
		{"release-jump", "--bump 1.3.0", "1.5.0", func(*shop) {}},
		{"release-undecided", "--bump major", "", func(s *shop) { s.Commit("main", "Ask", undecided) }},
		{"release-taken", "`1.3.0`", "", func(s *shop) { s.once(func() { s.Tag("1.3.0", "main") }) }},
		{"release-taken", "`v1.3.0`", "", func(s *shop) { s.once(func() { s.Tag("v1.3.0", "v1.2.0") }) }},
		{"release-stale-clone", "git pull --tags", "", func(s *shop) { s.once(func() { s.Tag("v1.2.1", "main") }) }},
		{"release-branch-moved", "newest commit", "", func(s *shop) { s.once(func() { s.Commit("main", "Untested", undecided) }) }},
		{"release-branch-moved", "newest commit", "", func(s *shop) {
			s.once(func() {
				s.Commit("main", "chore: release v1.3.0\n\nDbtship-Release: v1.3.0", gittest.Files{
					"dbt_project.yml": "name: other\nversion: 1.3.0\n", "README.md": "new", "CHANGELOG.md": "new",
				})
			})
		}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			s := newShop(t)
			c.change(s)
			s.expectRefusal(s.release(c.bump), c.rule, c.nextStep)
			for _, write := range s.server.Writes() {
				if !strings.HasSuffix(write, "/git/blobs") {
					t.Errorf("a refused release sent %s", write)
				}
			}
		})
	}
}

func TestReleaseTakesTheMaintainersWord(t *testing.T) {
	s := newShop(t)
	s.Commit("main", "Ask", gittest.Files{"models/orders.sql": "select {{ run_query('select 1').columns[0].values()[0] }} from t"})
	opts := s.options(s.Dir, "1.5.0")
	opts.JumpReason = "In step with the source package."
	s.expectReleased(s.run(Release, opts), "v1.5.0")
	s.expectText(s.Releases[0].Body, opts.JumpReason, "### Undecided")
}

func TestReleaseChecksAccessAndPushBeforeTesting(t *testing.T) {
	s := newShop(t)
	s.duringTest = func(*session) { t.Error("the test ran") }
	opts := s.options(s.Dir, "")
	opts.Token = s.ActionsToken()
	if _, err := Release(t.Context(), opts); failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), "contents: write") {
		t.Errorf("a read-only token gave %v", err)
	}
	checkout := s.Clone()
	checkout.Commit("Local", gittest.Files{"x": "x"})
	s.expectRefusal(s.run(Release, s.options(checkout.Dir, "")), "release-unpushed", "Push it")
	s.expect(untouched)
}

func TestReleaseNeedsAPassingTest(t *testing.T) {
	s := newShop(t)
	for _, verdict := range []report.Verdict{report.Broken, report.CannotJudge} {
		s.duringTest = func(s *session) { s.report.Runs = []report.Run{{Verdict: verdict}} }
		if r := s.release("major"); !r.HasProblem() {
			t.Errorf("%s gave %+v", verdict, r.Publication)
		}
		s.expect(untouched)
	}
}

func TestPrereleaseIsPromotedOnlyByName(t *testing.T) {
	s := shopOf(t, shopHistory(t, "", "1.2.0"))
	s.run(Draft, s.options(s.Dir, ""))
	s.expectReleased(s.release("1.3.0-rc.1"), "1.3.0-rc.1")
	s.expectReleased(s.release(""), "1.3.0-rc.1")
	s.expect("commits 3, tags [1.2.0 1.3.0-rc.1], releases [1.3.0 draft 1.3.0-rc.1], pulls 0")
	if !s.Releases[1].Prerelease || s.Latest() != nil {
		t.Error("the prerelease is not marked as one")
	}
	s.expectReleased(s.release("1.3.0"), "1.3.0")
	s.expectText(s.Latest().Body, "`refunds`")
}

func TestBackportIsNotLatest(t *testing.T) {
	s := newShop(t)
	s.Commit("topic", "Mend", gittest.Files{"models/refunds.sql": "select 3 as id"})
	opts := s.options(s.Dir, "")
	opts.Head, opts.Branch = "topic", "topic"
	s.expectRefusal(s.run(Release, opts), "release-side-branch", "--bump 1.3.0")

	s.expectReleased(s.release("major"), "v2.0.0")
	main := s.Resolve("main")
	s.Git("branch", "1.x", "v1.2.0")
	s.Commit("1.x", "Mend", gittest.Files{"models/orders.sql": "select 1 as id, 3 as tax"})
	opts.Head, opts.Branch = "1.x", "1.x"
	s.expectReleased(s.run(Release, opts), "v1.2.1")
	if s.Latest().Tag != "v2.0.0" || s.Resolve("main") != main || s.Resolve("1.x") != s.Resolve("v1.2.1") {
		t.Error("the backport reached beyond its branch")
	}
}

func TestReleaseOfASubfolderFromAShallowClone(t *testing.T) {
	t.Setenv("DBTSHIP_CACHE_DIR", t.TempDir())
	s := shopOf(t, shopHistory(t, "shop/", "shop/v1.2.0"))
	s.Tag("v1.3.0", "main")
	checkout := s.Clone("--depth=1", "--no-tags")
	for range 2 {
		s.expectReleased(s.run(Release, s.options(checkout.Path("shop"), "")), "shop/v1.3.0")
		s.expect("commits 3, tags [shop/v1.2.0 shop/v1.3.0 v1.3.0], releases [shop/v1.3.0], pulls 0")
	}
}

func TestProtectedBranchPublishesOnMerge(t *testing.T) {
	for _, squash := range []bool{false, true} {
		s := newShop(t)
		s.Protect("main")
		s.release("")
		s.Commit("main", "Mend", gittest.Files{"models/refunds.sql": "select 3 as id"})
		s.release("")
		if s.Git("rev-parse", s.Pulls[0].Branch+"^") != s.Resolve("main") {
			t.Error("the pull request was not brought up to date")
		}
		if r := s.release("major"); r.Publication.Released || r.Publication.PullRequestURL != s.Pulls[1].URL || !s.Pulls[0].Closed {
			t.Fatalf("got %+v", r.Publication)
		}
		unmerged := s.options(s.Dir, "")
		unmerged.Head, unmerged.Branch = s.Pulls[1].Branch, s.Pulls[1].Branch
		s.expectRefusal(s.run(Release, unmerged), "release-side-branch", "Merge it first")
		merge := s.Pulls[1].Merge
		if squash {
			merge = s.Pulls[1].Squash
		}
		merged := merge()
		s.Commit("main", "Later", gittest.Files{"models/later.sql": "select 1 as id"})
		opts := s.options(s.Dir, "patch")
		opts.Head = merged
		s.expectReleased(s.run(Pushed, opts), "v2.0.0")
		if s.Resolve("v2.0.0") != merged {
			t.Error("the tag is not on the merge")
		}
	}
}

func TestOvertakenPullRequestIsJudgedAgain(t *testing.T) {
	for rule, sql := range map[string]string{
		"bump-too-small": "select 1 as id", "release-undecided": "select {{ run_query('select 1').columns[0].values()[0] }} from t",
	} {
		s := newShop(t)
		s.Protect("main")
		s.release("")
		s.Commit("main", "Meanwhile", gittest.Files{"models/orders.sql": sql})
		s.Pulls[0].Merge()
		s.expectRefusal(s.run(Pushed, s.options(s.Dir, "")), rule, "--bump")
	}
}

func TestPullRequestMustHoldTheVersionThatItNames(t *testing.T) {
	s := newShop(t)
	s.Protect("main")
	s.release("")
	own := s.Commit(s.Pulls[0].Branch, "Go further", gittest.Files{"dbt_project.yml": "name: shop\nversion: 2.0.0\n"})
	if s.release(""); s.Resolve(s.Pulls[0].Branch) != own {
		t.Error("a person's commit was replaced")
	}
	s.Pulls[0].Merge()
	s.expectRefusal(s.run(Pushed, s.options(s.Dir, "")), "release-mismatch", "`2.0.0`")
}

func TestForkCannotAskForARelease(t *testing.T) {
	s := newShop(t)
	fork := s.Fork("contributor")
	fork.Commit("dbtship/release-v2.0.0", "Tidy", gittest.Files{"dbt_project.yml": "name: shop\nversion: 2.0.0\n"})
	s.OpenPull("contributor", "Tidy", fork, "dbtship/release-v2.0.0", "main").Merge()
	s.run(Pushed, s.options(s.Dir, ""))
	s.expect("commits 4, tags [v1.2.0], releases [v1.3.0 draft], pulls 1")
}

func TestDraftKeepsEditsIntoTheRelease(t *testing.T) {
	s := newShop(t)
	s.run(Pushed, s.options(s.Dir, ""))
	draft := s.Releases[0]
	draft.Name = "v1.3.0: Refunds"
	draft.Body = strings.NewReplacer("- Add refunds\n", "- Refunds, at last\n```\nx\n```\n", "\n", "\r\n").Replace("Hello!\n\n" + draft.Body + "\nGoodbye!")
	s.Commit("main", "Drop the tax", gittest.Files{"models/orders.sql": "select 1 as id"})
	for range 2 {
		s.run(Pushed, s.options(s.Dir, ""))
	}
	s.expect("commits 3, tags [v1.2.0], releases [v2.0.0 draft], pulls 0")
	s.expectReleased(s.release(""), "v2.0.0")
	s.run(Pushed, s.options(s.Dir, ""))
	s.expect("commits 4, tags [v1.2.0 v2.0.0], releases [v2.0.0], pulls 0")
	s.expectText(draft.Body, "Hello!\n", "### Breaking changes", "- Refunds, at last\n```\nx\n```\n", `revision: "v2.0.0"`, "Goodbye!")
	if draft.Name != "v2.0.0: Refunds" || strings.Count(draft.Body, "Hello!") != 1 || strings.Count(draft.Body, "### Installing") != 1 ||
		strings.Contains(draft.Body, "Add refunds") || strings.Contains(draft.Body, "1.3.0") || strings.Contains(draft.Body, "<!--") {
		t.Errorf("the release is %q:\n%s", draft.Name, draft.Body)
	}
}

func TestLargeReleaseIsCheapAndFits(t *testing.T) {
	local := shopHistory(t, "", "v1.2.0")
	var stream strings.Builder
	for i := range 500 {
		message := fmt.Sprintf("Change %d %s (#%d)", i, strings.Repeat("long ", 60), i+1)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter Dev <dev@example.com> %d +0000\ndata %d\n%s\n", 1_900_000_000+i, len(message), message)
		if i == 0 {
			stream.WriteString("from refs/heads/main^0\n")
		}
	}
	local.GitInput(stream.String(), "fast-import", "--quiet")
	s := shopOf(t, local)
	s.Commit("topic", "Any", gittest.Files{"x": "x"})
	for _, commit := range strings.Fields(s.Git("rev-list", "--reverse", "-500", "main")) {
		pull := s.OpenPull("contributor", "Change", s.Repo, "topic", "main")
		pull.Closed, pull.MergeCommit = true, commit
	}
	s.Pulls[0].Labels = []string{"breaking"}
	s.server.NewRepo("dbt-labs/hubcap").Commit("main", "Start", gittest.Files{"hub.json": `{"acme": ["shop"]}`, "exclusions.json": "{}"})
	opts := s.options(s.Dir, "")
	opts.SkipHub = false
	s.expectReleased(s.run(Release, opts), "v2.0.0")
	if requests, body := s.server.Requests(), s.Releases[0].Body; len(requests) > 40 || len(body) > github.MaxReleaseLength {
		t.Errorf("%d bytes of notes, and these requests: %q", len(body), requests)
	}
	s.expectText(s.Releases[0].Body, "`refunds`", "The rest did not fit", "### Installing")
}
