package bot

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/actions"
	"github.com/dbtship/dbtship/internal/cachedir"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/report"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

const orders = "models/orders.sql"

var (
	dropTax  = gittest.Files{orders: "select 1 as id, 3 as total"}
	addNote  = gittest.Files{orders: "select 1 as id, 2 as tax, 3 as total, 4 as note"}
	mendText = gittest.Files{"README.md": "Hello"}
)

// A world is the repository acme/shop, released as v1.2.0, where mia may write.
// Files are really read and compared; dbt and publishing are only recorded.
type world struct {
	*testing.T
	server *githubtest.Server
	repo   *githubtest.Repo
	in     Inputs
	runID  int64
	// unconfined stands for a runner without Landlock.
	unconfined bool

	built     []pipeline.Options
	published []publishing
	// pushed, if set, is run for a push.
	pushed Publisher
	// These are called once, if set, as the next check or notes job ends.
	whileBuilding, afterReading func(*report.Report)
}

type publishing struct {
	job string
	pipeline.ReleaseOptions
}

func newWorld(t *testing.T) *world {
	t.Setenv(cachedir.EnvVar, t.TempDir())
	w := &world{T: t, server: githubtest.New(t)}
	w.server.Setenv()
	w.repo = w.server.NewRepo("acme/shop")
	w.repo.Tag("v1.2.0", w.repo.Commit("main", "Start", gittest.Files{
		"dbt_project.yml":      "name: shop\nversion: 1.2.0\nconfig-version: 2\n",
		orders:                 "select 1 as id, 2 as tax, 3 as total",
		"models/sales.sql":     "select id, total from {{ ref('orders') }}",
		"models/customers.sql": "select 1 as id, 2 as name",
	}))
	w.repo.Grant("mia", "maintain")
	w.in.Dir, w.in.Token = ".", w.repo.ActionsToken(github.WriteContents, github.WritePulls)
	return w
}

func (w *world) open(files gittest.Files) *githubtest.Pull {
	w.repo.Commit("topic", "Work", files)
	return w.repo.OpenPull("mia", "Work", w.repo, "topic", "main")
}

func (w *world) openFromFork(files gittest.Files) *githubtest.Pull {
	fork := w.repo.Fork("sam")
	fork.Commit("topic", "Work", files)
	return w.repo.OpenPull("sam", "Work", fork, "topic", "main")
}

func (w *world) jobs() Jobs {
	build := func(ctx context.Context, opts pipeline.Options) (*report.Report, error) {
		w.built = append(w.built, opts)
		r, err := pipeline.Notes(ctx, opts)
		if err != nil {
			return nil, err
		}
		r.Runs = []report.Run{{Name: "consumer", Verdict: report.Passed, Summary: "It builds.", ModelsBuilt: 1}}
		once(&w.whileBuilding, r)
		return r, nil
	}
	read := func(ctx context.Context, opts pipeline.Options) (*report.Report, error) {
		r, err := pipeline.Notes(ctx, opts)
		once(&w.afterReading, r)
		return r, err
	}
	record := func(job string) Publisher {
		return func(_ context.Context, opts pipeline.ReleaseOptions) (*report.Report, error) {
			w.published = append(w.published, publishing{job, opts})
			return &report.Report{Publication: &report.Publication{Summary: "The " + job + " ran.", Released: job == "release"}}, nil
		}
	}
	jobs := Jobs{
		Judge:    map[string]pipeline.Job{"check": build, "test": build, "diff": pipeline.Diff, "notes": read},
		Publish:  map[string]Publisher{"release": record("release"), "hub": record("hub")},
		Pushed:   record("draft"),
		Confined: !w.unconfined,
	}
	if w.pushed != nil {
		jobs.Pushed = w.pushed
	}
	return jobs
}

func once(hook *func(*report.Report), r *report.Report) {
	if call := *hook; call != nil {
		*hook = nil
		call(r)
	}
}

// A step is what one run left behind.
type step struct {
	report                *report.Report
	err                   error
	log, outputs, summary string
}

// try runs the bot in a fresh checkout of the default branch, or for pull_request of the pull request.
func (w *world) try(name string, event githubtest.Event) step {
	w.Helper()
	checkout, dir := w.repo.Clone(), w.TempDir()
	if name == "pull_request" {
		checkout.Git("fetch", "origin", "refs/pull/1/head")
		checkout.Git("merge", "--no-ff", "--no-edit", "FETCH_HEAD")
	}
	w.runID++
	ref, _ := event["ref"].(string)
	env := map[string]string{
		"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": event.File(w), "GITHUB_REPOSITORY": "acme/shop", "GITHUB_API_URL": w.server.APIURL,
		"GITHUB_REF": ref, "GITHUB_SHA": w.repo.Resolve("main"), "GITHUB_RUN_ID": strconv.FormatInt(w.runID, 10),
		"GITHUB_OUTPUT": filepath.Join(dir, "outputs"), "GITHUB_STEP_SUMMARY": filepath.Join(dir, "summary"),
	}
	w.Chdir(checkout.Dir)
	var log strings.Builder
	runner, in := actions.New(func(name string) string { return env[name] }, &log), w.in
	in.Log = progress.New(runner)
	r, err := Run(w.Context(), runner, in, w.jobs())
	outputs, _ := os.ReadFile(env["GITHUB_OUTPUT"])
	summary, _ := os.ReadFile(env["GITHUB_STEP_SUMMARY"])
	return step{r, err, log.String(), string(outputs), string(summary)}
}

func (w *world) run(name string, event githubtest.Event) step {
	w.Helper()
	s := w.try(name, event)
	if s.err != nil {
		w.Fatalf("%s: %v\n%s", name, s.err, s.log)
	}
	return s
}

func (w *world) check(p *githubtest.Pull) step {
	w.Helper()
	return w.run("pull_request", p.Event("synchronize"))
}

// answer returns the bot's reply to a comment, or "".
func (w *world) answer(p *githubtest.Pull, comment *githubtest.Comment) string {
	w.Helper()
	before := slices.Clone(p.Comments)
	w.run("issue_comment", comment.Event("created"))
	for _, c := range slices.Backward(p.Comments) {
		if m, _ := readMark(c.Body); !slices.Contains(before, c) && m.Kind != reportKind {
			return c.Body
		}
	}
	return ""
}

func (w *world) say(p *githubtest.Pull, login, text string) string {
	w.Helper()
	return w.answer(p, p.Comment(login, text))
}

// reportOf returns the text of the pull request's one report.
func (w *world) reportOf(p *githubtest.Pull) string {
	w.Helper()
	var reports []string
	for _, c := range p.Comments {
		if m, _ := readMark(c.Body); m.Kind == reportKind && c.Author == githubtest.ActionsBot {
			_, text, _ := strings.Cut(c.Body, "\n")
			reports = append(reports, text)
		}
	}
	if len(reports) != 1 {
		w.Fatalf("there are %d reports: %q", len(reports), reports)
	}
	return reports[0]
}

func (w *world) has(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w *world) lacks(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func (w *world) hasLabels(p *githubtest.Pull, want ...string) {
	w.Helper()
	if !slices.Equal(p.Labels, want) {
		w.Errorf("the labels are %q, want %q", p.Labels, want)
	}
}

func (w *world) hasPublished(want ...string) {
	w.Helper()
	var got []string
	for _, p := range w.published {
		got = append(got, p.job)
	}
	if !slices.Equal(got, want) {
		w.Fatalf("the jobs that published are %q, want %q", got, want)
	}
}
