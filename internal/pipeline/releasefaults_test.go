package pipeline

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/report"
)

func TestEveryFaultIsMendedByARerun(t *testing.T) {
	local := shopHistory(t, "", "v1.2.0")
	fresh := func(s *shop) ReleaseOptions { return s.options(s.Dir, "minor") }
	for name, c := range map[string]struct {
		job     func(context.Context, ReleaseOptions) (*report.Report, error)
		state   string
		prepare func(*shop) ReleaseOptions
	}{
		"fresh checkout": {Release, shipped, fresh},
		"same checkout":  {Release, shipped, func(s *shop) ReleaseOptions { return s.options(local.Dir, "") }},
		"draft":          {Draft, "commits 2, tags [v1.2.0], releases [v1.3.0 draft], pulls 0", fresh},
		"from a draft":   {Release, shipped, func(s *shop) ReleaseOptions { s.run(Draft, fresh(s)); return s.options(s.Dir, "") }},
		"protected":      {Release, proposed, func(s *shop) ReleaseOptions { s.Protect("main"); return fresh(s) }},
		"merged": {Pushed, "commits 3, tags [v1.2.0 v1.3.0], releases [v1.3.0], pulls 1", func(s *shop) ReleaseOptions {
			s.Protect("main")
			s.release("")
			s.Pulls[0].Squash()
			return s.options(s.Dir, "")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			githubtest.EachFault(t, func(t *testing.T) githubtest.Trial {
				s := shopOf(t, local)
				opts := c.prepare(s)
				return githubtest.Trial{Server: s.server, Check: func() { s.expect(c.state) }, Run: func(ctx context.Context) error {
					r, err := c.job(ctx, opts)
					if err == nil && r.HasProblem() {
						return fmt.Errorf("refused: %+v", r.Findings)
					}
					return err
				}}
			})
		})
	}
}

func TestRerunAfterTheBranchHasMoved(t *testing.T) {
	s := newShop(t)
	opts := s.options(s.Clone().Dir, "")
	s.expectReleased(s.run(Release, opts), "v1.3.0")
	commit := s.Resolve("main")
	s.Commit("main", "Untested", gittest.Files{"models/later.sql": "select 1 as id"})
	for _, undo := range []func(){func() {}, func() { s.Releases = nil }, func() { s.Releases = nil; s.Git("tag", "-d", "v1.3.0") }} {
		undo()
		s.expectReleased(s.run(Release, opts), "v1.3.0")
		s.expect("commits 4, tags [v1.2.0 v1.3.0], releases [v1.3.0], pulls 0")
		if s.Resolve("v1.3.0") != commit {
			t.Fatal("the tag is not on the version commit")
		}
	}
}

func TestTwoReleasesAtOnceEndWithOne(t *testing.T) {
	for _, c := range []struct {
		second    string
		protected bool
	}{{"minor", false}, {"major", false}, {"minor", true}} {
		s := newShop(t)
		if c.protected {
			s.Protect("main")
		}
		var runs, tests sync.WaitGroup
		tests.Add(2)
		checkout := s.Clone().Dir
		for _, bump := range []string{"minor", c.second} {
			opts, meet := s.options(checkout, bump), sync.OnceFunc(func() { tests.Done(); tests.Wait() })
			opts.insteadOfDbt = func(*session, context.Context) error { meet(); return nil }
			runs.Go(func() {
				defer meet()
				if r, err := Release(t.Context(), opts); err != nil || r.HasProblem() && c.second == "minor" {
					t.Errorf("%v, %+v", err, r)
				}
			})
		}
		runs.Wait()
		switch {
		case c.protected:
			s.expect(proposed)
		case c.second == "major" && s.Resolve("v2.0.0") != "":
			s.expect("commits 3, tags [v1.2.0 v2.0.0], releases [v2.0.0], pulls 0")
		default:
			s.expect(shipped)
		}
	}
}
