package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/report"
)

// A shop is a package on GitHub that was released as v1.2.0 and has since gained a model.
type shop struct {
	*githubtest.Repo
	t      *testing.T
	server *githubtest.Server
	token  string
	// duringTest runs in the place of dbt.
	duringTest func(*session)
}

func shopHistory(t *testing.T, dir, tag string) *gittest.Repo {
	local := gittest.New(t)
	local.Commit("Start", gittest.Files{
		dir + "dbt_project.yml":   "name: shop\r\nversion: '1.2.0' # caf\u00e9\r\nconfig-version: 2\r\n",
		dir + "README.md":         "\xff\n  - package: acme/shop\n    version: 1.2.0\n",
		dir + "CHANGELOG.md":      "# shop v1.2.0\nOld.\n",
		dir + "models/orders.sql": "select 1 as id, 2 as tax",
	})
	local.Tag(tag)
	local.Commit("Add refunds", gittest.Files{dir + "models/refunds.sql": "select 1 as id"})
	return local
}

func newShop(t *testing.T) *shop { return shopOf(t, shopHistory(t, "", "v1.2.0")) }

func shopOf(t *testing.T, local *gittest.Repo) *shop {
	server := githubtest.New(t)
	server.Setenv()
	s := &shop{Repo: server.NewRepo("acme/shop"), t: t, server: server, duringTest: func(*session) {}}
	s.Import(local)
	s.token = s.ActionsToken(github.WriteContents, github.WritePulls)
	return s
}

// options work in dir. The server's own repository, s.Dir, serves as a checkout that is always fresh.
func (s *shop) options(dir, bump string) ReleaseOptions {
	return ReleaseOptions{
		Options: Options{Dir: dir, Bump: bump, Token: s.token}, Repository: "acme/shop", SkipHub: true,
		insteadOfDbt: func(session *session, _ context.Context) error { s.duringTest(session); return nil },
	}
}

func (s *shop) run(job func(context.Context, ReleaseOptions) (*report.Report, error), opts ReleaseOptions) *report.Report {
	s.t.Helper()
	r, err := job(s.t.Context(), opts)
	if err != nil {
		s.t.Fatal(err)
	}
	return r
}

func (s *shop) release(bump string) *report.Report {
	s.t.Helper()
	return s.run(Release, s.options(s.Dir, bump))
}

// once changes the repository while the first step that runs dbt is under way.
func (s *shop) once(change func()) {
	do := sync.OnceFunc(change)
	s.duringTest = func(*session) { do() }
}

// state sums up what a release can leave behind.
func (s *shop) state() string {
	var releases []string
	for _, release := range s.Releases {
		releases = append(releases, release.Tag+map[bool]string{true: " draft"}[release.Draft])
	}
	return fmt.Sprintf("commits %s, tags %v, releases %v, pulls %d",
		s.Git("rev-list", "--count", "main"), strings.Fields(s.Git("tag")), releases, len(s.Pulls))
}

const (
	untouched = "commits 2, tags [v1.2.0], releases [], pulls 0"
	shipped   = "commits 3, tags [v1.2.0 v1.3.0], releases [v1.3.0], pulls 0"
	proposed  = "commits 2, tags [v1.2.0], releases [], pulls 1"
)

func (s *shop) expect(state string) {
	s.t.Helper()
	if got := s.state(); got != state {
		s.t.Fatalf("GitHub has %s; want %s", got, state)
	}
}

func (s *shop) expectReleased(r *report.Report, tag string) {
	s.t.Helper()
	if p := r.Publication; r.HasProblem() || !p.Released || p.Tag != tag || p.Commit != s.Resolve(tag) || p.ReleaseURL == "" {
		s.t.Fatalf("want %s released, got %+v with %+v", tag, p, r.Findings)
	}
}

func (s *shop) expectRefusal(r *report.Report, rule, nextStep string) {
	s.t.Helper()
	if r.Publication.Released || !r.HasProblem() ||
		!slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Rule == rule && strings.Contains(f.Message, nextStep) }) {
		s.t.Fatalf("want %s with %q, got %+v with %+v", rule, nextStep, r.Publication, r.Findings)
	}
}

func (s *shop) expectText(text string, parts ...string) {
	s.t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			s.t.Fatalf("%q is missing or out of order in:\n%.3000s", part, text)
		}
	}
}
