package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

const pullRequest = "refs/pull/1/merge"

// withPullRequest has two releases, and a merge commit that is on no branch.
func withPullRequest(t *testing.T) *gittest.Repo {
	t.Helper()
	return build(t, `add old; tag v1.0.0; rm models/old.sql; add a; tag -a -m note v1.1.0; checkout -b pr; edit a; checkout main; add b
		checkout --detach; merge --no-ff pr -m merge; update-ref `+pullRequest+` HEAD; checkout main`)
}

func wantPullRequest(t *testing.T, opts Options) *Repo {
	t.Helper()
	history := open(t, opts)
	base := wantBaseline(t, history, "v1.1.0")
	wantFile(t, base.Tree, "models/a.sql", "add a")
	wantCommits(t, history, base, "merge; add b; edit a")
	return history
}

func TestShallowCheckout(t *testing.T) {
	for name, serve := range map[string]func(*gittest.Repo) string{
		"file": (*gittest.Repo).URL,
		"http": func(origin *gittest.Repo) string { return origin.Serve("").URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin := withPullRequest(t)
			clone := actionsCheckout(t, serve(origin), pullRequest)
			clone.Freeze()
			opts := Options{Dir: clone.Dir, CacheDir: t.TempDir()}
			history := wantPullRequest(t, opts)
			old := wantReleases(t, history, "v1.0.0 v1.1.0")[0].Tree
			if id, _ := old.ContentID("models/old.sql"); name == "http" && history.store.Has(id) {
				t.Error("a file that nobody asked for was fetched")
			}
			wantFile(t, old, "models/old.sql", "add old")
			if tag, err := history.Taken(t.Context(), semver.MustParse("1.0.0")); tag != "v1.0.0" || err != nil {
				t.Errorf("1.0.0 is taken by %q, %v", tag, err)
			}

			run(origin, "tag -d v1.1.0")
			wantBaseline(t, open(t, opts), "v1.0.0")
			run(origin, "tag v1.2.0")
			wantBaseline(t, open(t, opts), "v1.2.0")
		})
	}
}

func TestServerThatGivesOnlyWhatRefsName(t *testing.T) {
	clone := actionsCheckout(t, build(t, "tag v1.0.0; add a; add b").URL(), "main")
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "protocol.version")
	t.Setenv("GIT_CONFIG_VALUE_0", "0")
	history := open(t, Options{Dir: clone.Dir})
	wantCommits(t, history, wantBaseline(t, history, "v1.0.0"), "add b; add a")
}

func TestRefsThatAShallowCloneLacks(t *testing.T) {
	t.Parallel()
	origin := withPullRequest(t)
	clone := actionsCheckout(t, origin.Serve("").URL, pullRequest)
	clone.Freeze()
	hash := origin.Git("rev-parse", "v1.1.0^{}")
	for name, tag := range map[string]string{"v1.1.0": "v1.1.0", hash: "v1.1.0", hash[:8]: "v1.1.0", "origin/main": "", "HEAD~2": "v1.1.0"} {
		base := wantBaseline(t, open(t, Options{Dir: clone.Dir, Base: name}), name)
		wantFile(t, base.Tree, "models/a.sql", "add a")
		if base.Tag != tag {
			t.Errorf("%s has the tag %q", name, base.Tag)
		}
	}
	wantError(t, baselineError(t, Options{Dir: clone.Dir, Base: "1.1.0"}), failure.ExitUsage, "nearest are v1.1.0")
	wantError(t, baselineError(t, Options{Dir: clone.Dir, Base: "v1.1.0", Offline: true}), failure.ExitUsage, "--offline", "git fetch --tags")
}

func TestIncompleteCloneIsNeverTakenAtItsWord(t *testing.T) {
	t.Parallel()
	origin := build(t, "tag v1.0.0; add a; add b")
	server := origin.Serve("")
	full, stale := gittest.Clone(t, server.URL), gittest.Clone(t, server.URL, "--depth=1")
	run(stale, "fetch --depth=1 origin tag v1.0.0")
	run(origin, "tag v1.1.0 HEAD~1")
	clones := []*gittest.Repo{stale, gittest.Clone(t, server.URL, "--no-tags"), actionsCheckout(t, server.URL, "main")}
	cache := t.TempDir()
	wantFailures := func(offline bool, cause string) {
		t.Helper()
		for _, clone := range clones {
			err := baselineError(t, Options{Dir: clone.Dir, CacheDir: cache, Offline: offline})
			wantError(t, err, failure.ExitUnfinished, cause, "fetch-depth: 0", "git fetch --tags", "--base")
		}
	}
	for _, clone := range clones {
		wantBaseline(t, open(t, Options{Dir: clone.Dir, CacheDir: cache}), "v1.1.0")
	}
	requests := len(server.Passwords())
	wantBaseline(t, open(t, Options{Dir: full.Dir}), "v1.0.0")
	wantFailures(true, "--offline")
	if len(server.Passwords()) != requests {
		t.Error("the remote was asked needlessly")
	}
	server.Close()
	wantFailures(false, "cannot fetch")

	history := open(t, Options{Dir: stale.Dir, Base: "v1.0.0"})
	wantCommits(t, history, wantBaseline(t, history, "v1.0.0"), "add b")
	run(stale, "remote remove origin")
	wantError(t, baselineError(t, Options{Dir: stale.Dir}), failure.ExitUnfinished, "no remote")
}

func TestShallowCloneOfAnUnreleasedPackage(t *testing.T) {
	t.Parallel()
	history := open(t, Options{Dir: actionsCheckout(t, build(t, "add a").URL(), "main").Dir})
	wantCommits(t, history, wantBaseline(t, history, ""), "add a; start")
}

func TestPartialClones(t *testing.T) {
	for _, filter := range []string{"blob:none", "tree:0"} {
		t.Run(filter, func(t *testing.T) {
			t.Parallel()
			server := build(t, "add a; tag v1.0.0; edit a").Serve("")
			clone := gittest.Clone(t, server.URL, "--filter="+filter, "--sparse")
			clone.Freeze()
			offline := Options{Dir: clone.Dir, CacheDir: t.TempDir(), Offline: true}
			err := baselineError(t, offline)
			wantError(t, err, failure.ExitUnfinished, "--offline", "full clone")
			if errors.Is(err, fs.ErrNotExist) {
				t.Error("it looks like a missing file")
			}

			history := open(t, Options{Dir: clone.Dir, CacheDir: offline.CacheDir})
			wantFile(t, wantBaseline(t, history, "v1.0.0").Tree, "models/a.sql", "add a")
			head, _ := history.Head(t.Context())
			wantFile(t, head, "models/a.sql", "edit a")
			wantFile(t, wantBaseline(t, open(t, offline), "v1.0.0").Tree, "models/a.sql", "add a")
		})
	}
}

func TestRunsShareOneCache(t *testing.T) {
	t.Parallel()
	clone := actionsCheckout(t, withPullRequest(t).Serve("").URL, pullRequest)
	opts := Options{Dir: clone.Dir, CacheDir: t.TempDir()}
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { t.Run("run", func(t *testing.T) { wantPullRequest(t, opts) }) })
	}
	runs.Wait()
	repositories, _ := filepath.Glob(filepath.Join(opts.CacheDir, "history", "*.git"))
	if len(repositories) != 1 {
		t.Fatalf("the cache holds %q", repositories)
	}
	if out, err := gitstore.Command(t.Context(), repositories[0], "fsck").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestHookEnvironmentDoesNotRedirectTheFetch(t *testing.T) {
	clone := actionsCheckout(t, withPullRequest(t).URL(), pullRequest)
	clone.Freeze()
	for _, variable := range strings.Fields("GIT_DIR=.git GIT_OBJECT_DIRECTORY=.git/objects GIT_COMMON_DIR=.git GIT_WORK_TREE=.") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, clone.Dir+string(os.PathSeparator)+value)
	}
	wantPullRequest(t, Options{Dir: clone.Dir})
}
