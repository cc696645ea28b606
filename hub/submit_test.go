package hub_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/hubtest"
	"github.com/dbtship/dbtship/internal/tree"
)

const template = `# About
_Say what it does._
Address of the repository:
# Checks
- [ ] 1 (Required) We are using it in production.
- [ ] 2 (Required) GitHub detects a license.
- [ ] 3 (Required) Tags fit the regex.
- [ ] 4 A require-dbt-version range is given.
- [ ] 5 Dependencies are from the Hub, with no git installation.
- [ ] 6 Dependencies are not pinned to one patch.
- [ ] 7 Variables set the location of sources.
- [ ] 8 It is fit for production.
`

type world struct {
	*githubtest.Server
	t            *testing.T
	hubcap, shop *githubtest.Repo
	opts         hub.Options
}

func newWorld(t *testing.T) *world {
	s := githubtest.New(t)
	w := &world{Server: s, t: t, hubcap: s.NewRepo("dbt-labs/hubcap"), shop: s.NewRepo("acme/shop")}
	w.hubcap.Commit("main", "Start", gittest.Files{"hub.json": index, ".github/pull_request_template.md": template})
	w.shop.Tag("v1.0.0", w.shop.Commit("main", "Start", gittest.Files{"dbt_project.yml": "name: shop\n"}))
	w.shop.License = "MIT"
	w.opts = hub.Options{
		Repo: w.shop.Repo, APIURL: s.APIURL, Token: s.UserToken("keeper", "public_repo"), ReadToken: w.shop.ActionsToken(),
		UsedInProduction: true, Sleep: func(context.Context, time.Duration) error { return nil },
	}
	return w
}

func (w *world) write(file, text string) { w.hubcap.Commit("main", "Edit", gittest.Files{file: text}) }

func (w *world) submit(state hub.State, text string) hub.Submission {
	w.t.Helper()
	got, err := hub.Submit(w.t.Context(), w.opts)
	if err != nil || got.State != state || !strings.Contains(got.Message, text) {
		w.t.Fatalf("%+v, %v; want %s and %q", got, err, state, text)
	}
	return got
}

func (w *world) checkOneCommitAndPull() {
	if len(w.hubcap.Pulls) != 1 {
		w.t.Fatalf("%d pull requests", len(w.hubcap.Pulls))
	}
	p := w.hubcap.Pulls[0]
	if log := p.From.Git("log", "--format=%s", "--numstat", w.hubcap.Resolve("main")+".."+p.Branch); log != "Add acme/shop\n\n3\t0\thub.json" {
		w.t.Errorf("the branch holds %q", log)
	}
}

func ticks(description string) (numbers string) {
	for _, match := range regexp.MustCompile(`\[x\] (\d)`).FindAllStringSubmatch(description, -1) {
		numbers += match[1]
	}
	return numbers
}

func TestARerunEndsWithOneCommitAndOnePullRequest(t *testing.T) {
	githubtest.EachFault(t, func(t *testing.T) githubtest.Trial {
		w := newWorld(t)
		return githubtest.Trial{Server: w.Server, Check: w.checkOneCommitAndPull, Run: func(ctx context.Context) error {
			_, err := hub.Submit(ctx, w.opts)
			return err
		}}
	})
}

func TestAStaleForkUnderAnotherName(t *testing.T) {
	w := newWorld(t)
	w.NewRepo("keeper/hubcap")
	stale := w.hubcap.Fork("keeper").Resolve("main")
	w.write(".github/workflows/ci.yml", "on: push")
	if _, err := hub.Submit(t.Context(), w.opts); err == nil || !strings.Contains(err.Error(), "Sync fork") {
		t.Errorf("without the workflow scope: %v", err)
	}
	w.opts.Token = w.UserToken("keeper", "repo", "workflow")
	w.submit(hub.Opened, "")
	if w.checkOneCommitAndPull(); w.Repo("keeper/hubcap-1").Resolve("main") != stale {
		t.Error("the fork's own branch was moved")
	}
}

func TestProductionUseTakesTheMaintainersWord(t *testing.T) {
	w := newWorld(t)
	w.opts.UsedInProduction, w.shop.Description = false, "Ask @everyone\n- [x] 9"
	w.submit(hub.Opened, "--used-in-production")
	p := w.hubcap.Pulls[0]
	if !p.Draft || ticks(p.Body) != "23" || strings.Contains(p.Body, " @everyone") || !strings.Contains(p.Body, "repository: "+w.shop.URL) {
		t.Errorf("draft %v:\n%s", p.Draft, p.Body)
	}
	p.Body, w.opts.UsedInProduction = strings.Replace(p.Body, "[ ] 8", "[x] 8", 1), true
	if w.submit(hub.Pending, "ready for review"); ticks(p.Body) != "1238" {
		t.Error(p.Body)
	}
	p.Closed = true
	w.submit(hub.Manual, "is closed")
	w.checkOneCommitAndPull()
}

func TestOnlyWhatIsVerifiedIsTicked(t *testing.T) {
	const ranged, movable = "name: shop\nrequire-dbt-version: ['>=1.5.0']", "{{ var('s', 'raw') }}"
	for _, test := range []struct{ settings, dependency, schema, licence, tag, want string }{
		{ranged, "{package: a/b, version: ['>=1.0.0', '<2.0.0']}", movable, "MIT", "2.0.0-rc.1", "1234567"},
		{"name: shop", "{package: a/b, version: ['>=1.0.0', '<1.0.1']}", "raw", "NOASSERTION", "V2.0.0", "15"},
		{ranged, "{git: 'https://example.com/b.git', revision: v1}", "raw", "", "2.0", "14"},
		{"name: other", "{package: a/b, version: '>=1.0.0'}", movable, "MIT", "v2.0.0", "123"},
	} {
		w := newWorld(t)
		w.shop.Tag(test.tag, "main")
		w.shop.License, w.opts.DryRun = test.licence, true
		w.opts.Package = tree.FromFS(fstest.MapFS{
			"dbt_project.yml": {Data: []byte(test.settings)}, "packages.yml": {Data: []byte("packages: [" + test.dependency + "]")},
			"models/s.yml": {Data: []byte(`sources: [{name: s, schema: "` + test.schema + `", tables: [{name: t}]}]`)},
		}, "test")
		if got := ticks(w.submit(hub.Planned, "").Description); got != test.want || len(w.Writes()) > 0 {
			t.Errorf("%+v: ticked %s, wrote %q", test, got, w.Writes())
		}
	}
}

func TestSubmissionsThatWriteNothing(t *testing.T) {
	for _, test := range []struct {
		state hub.State
		text  string
		set   func(*world)
	}{
		{hub.Listed, "`ACME/Shop`", func(w *world) { w.write("hub.json", `{"ACME": ["Shop"]}`) }},
		{hub.Listed, "`acme/shop`", func(w *world) {
			w.write("hub.json", `{"acme": ["gone", "shop"]}`)
			w.shop.Rename("store")
			w.opts.Repo = w.shop.Repo
		}},
		{hub.Pending, "open already", func(w *world) {
			w.hubcap.Commit("hand", "Add", gittest.Files{"hub.json": `{"acme": ["shop"]}`})
			w.hubcap.OpenPull("other", "List shop", w.hubcap, "hand", "main")
		}},
		{hub.Manual, "no token", func(w *world) {
			w.hubcap.Commit("near", "Add", gittest.Files{"hub.json": `{"acme": ["shop2"]}`})
			w.hubcap.OpenPull("other", "List acme/shop2", w.hubcap, "near", "main")
			w.opts.Token = ""
		}},
		{hub.Manual, "fine-grained", func(w *world) { w.opts.Token = "github_pat_x" }},
		{hub.Manual, "of a workflow", func(w *world) { w.opts.Token = w.shop.ActionsToken(github.WriteContents) }},
		{hub.Manual, "may not write", func(w *world) { w.opts.Token = w.UserToken("keeper", "gist") }},
		{hub.Blocked, "exclusions.json", func(w *world) { w.write("exclusions.json", `{"acme": ["shop"]}`) }},
		{hub.Blocked, "private", func(w *world) { w.shop.Private = true }},
		{hub.Blocked, "subdirectory", func(w *world) { w.opts.Package.Dir = "pkg" }},
		{hub.Blocked, "`name:`", func(w *world) { w.shop.Commit("main", "Break", gittest.Files{"dbt_project.yml": "["}) }},
	} {
		w := newWorld(t)
		test.set(w)
		if got := w.submit(test.state, test.text); len(w.Writes()) > 0 || test.state == hub.Manual && !strings.Contains(got.Edit, `+    "acme": [`) {
			t.Errorf("%s: wrote %q, edit %q", test.text, w.Writes(), got.Edit)
		}
	}
}

func TestStatusNamesTheCauseAndWaitsOnlyWhenThatHelps(t *testing.T) {
	w, site := newWorld(t), hubtest.New(t)
	w.write("hub.json", `{"Acme": ["shop"]}`)
	w.shop.Tag("V1.1", "main")
	w.shop.Tag("v0.9.0", w.shop.Commit("old", "Break", gittest.Files{"dbt_project.yml": ""}))
	site.Add("other/package", "1.0.0", nil)
	var waited time.Duration
	w.opts.Sleep = func(_ context.Context, pause time.Duration) error {
		if waited += pause; waited > 90*time.Second {
			site.Add("Acme/shop", "1.0.0", nil)
		}
		return nil
	}
	status := func(version, want string) bool {
		got, err := hub.NewClient(site.URL).Status(t.Context(), w.opts, version, time.Minute)
		if err != nil || !strings.Contains(got.Message, want) {
			t.Errorf("%q: %+v, %v; want %q", version, got, err, want)
		}
		return got.Arrived
	}
	if status("1.1.0", "`V1.1` is ignored") || status("v3.0.0", "no tag for 3.0.0") || status("0.9.0", "holds no valid") || waited > 0 {
		t.Errorf("arrived, or waited %s", waited)
	}
	if status("", "no package `Acme/shop` yet") || waited != time.Minute || !status("", "1.0.0 is on the Hub") {
		t.Errorf("waited %s", waited)
	}
}
