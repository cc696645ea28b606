package deps_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/hubtest"
	"github.com/dbtship/dbtship/internal/tree"
)

func (f *fixture) shopOnHub() tree.Snapshot {
	f.publish("acme/utils", "1.0.0")
	f.publish("acme/dates", "1.0.0", hubEntry("acme/utils", ">=1.0.0"))
	return f.project("shop", hubEntry("acme/dates", "1.0.0"))
}

func (f *fixture) cached(pattern string) []string {
	names, err := filepath.Glob(filepath.Join(f.cache, "deps", "*", pattern))
	f.must(err)
	return names
}

func (f *fixture) ageCache() {
	for _, record := range f.cached("*.json") {
		f.must(os.Chtimes(record, time.Time{}, time.Now().Add(-2*time.Hour)))
	}
}

func (f *fixture) offline() *deps.Resolver {
	r := f.resolver()
	r.Offline = true
	return r
}

func (f *fixture) requestsDuring(work func()) []string {
	before := len(f.hub.Requests())
	work()
	return f.hub.Requests()[before:]
}

func TestEachRunRefreshesListingsOnceAndKeepsReleases(t *testing.T) {
	f := newFixture(t)
	shop, first := f.shopOnHub(), f.resolver()
	f.resolve(first, shop)
	f.publish("acme/utils", "1.1.0")
	got := f.requestsDuring(func() {
		f.want(f.resolve(first, shop), "dates 1.0.0", "utils 1.0.0")
		f.want(f.resolve(f.offline(), shop), "dates 1.0.0", "utils 1.0.0")
		f.want(f.resolve(f.resolver(), shop), "dates 1.0.0", "utils 1.1.0")
	})
	if want := []string{"/api/v1/acme/dates.json", "/api/v1/acme/utils.json", "/archive/acme/utils/1.1.0.tar.gz"}; !slices.Equal(got, want) {
		t.Errorf("requested %q, want %q", got, want)
	}
}

func TestOfflineWithoutACache(t *testing.T) {
	f := newFixture(t)
	_, err := f.offline().Resolve(t.Context(), dbtenv.DbtVersion, f.shopOnHub())
	if err == nil || isConflict(err) || !strings.Contains(err.Error(), "without --offline") || len(f.hub.Requests()) > 0 {
		t.Errorf("got %v after %q", err, f.hub.Requests())
	}
}

func TestUnreachableHub(t *testing.T) {
	f := newFixture(t)
	shop := f.shopOnHub()
	f.resolve(f.resolver(), shop)
	f.hub.Close()
	f.want(f.resolve(f.resolver(), shop), "dates 1.0.0", "utils 1.0.0")
	if !strings.Contains(f.log.String(), "using the cached copy of the Hub's listing of acme/utils") {
		t.Errorf("log:\n%s", &f.log)
	}
	f.cache = t.TempDir()
	if err := f.failure(shop, f.hub.URL, "DBT_PACKAGE_HUB_URL"); isConflict(err) || failure.ExitCode(err) != failure.ExitUnfinished {
		t.Errorf("got %T, want a plain error", err)
	}
}

func TestTwoHubsShareNothing(t *testing.T) {
	f := newFixture(t)
	shop := f.shopOnHub()
	f.resolve(f.resolver(), shop)
	f.hub = hubtest.New(t)
	f.publish("acme/dates", "1.0.0")
	f.want(f.resolver().AtHand(t.Context(), shop), "dates 1.0.0")
}

func TestBranchesAndTarballsAreRefreshedAndTagsAreNot(t *testing.T) {
	f := newFixture(t)
	first := f.commit("tools", projectFiles("tools"))
	f.git("tools", "tag", "v1")
	url := f.hub.AddArchive("packed", hubtest.Tarball(t, "packed", projectFiles("before")))
	moving := f.project("moving", f.gitEntry("tools", "main"), `name: packed, tarball: "`+url+`"`)
	tagged := f.project("tagged", f.gitEntry("tools", "v1"))
	f.want(f.resolve(f.resolver(), moving), "tools "+first, "before")
	f.want(f.resolve(f.resolver(), tagged), "tools "+first)

	second := f.commit("tools", files{"README.md": "new"})
	f.hub.AddArchive("packed", hubtest.Tarball(t, "packed", projectFiles("after")))
	f.want(f.resolve(f.offline(), moving), "tools "+first, "before")
	f.want(f.resolve(f.resolver(), moving), "tools "+second, "after")

	f.must(os.RemoveAll(filepath.Join(f.dir, "tools")))
	f.hub.Close()
	f.log.Reset()
	f.want(f.resolve(f.resolver(), tagged), "tools "+first)
	f.want(f.resolve(f.resolver(), f.project("exact", f.gitEntry("tools", first))), "tools "+first)
	if f.log.Len() > 0 {
		t.Errorf("a tag or a commit was looked up again:\n%s", &f.log)
	}
	f.want(f.resolve(f.resolver(), moving), "tools "+second, "after")
	if err := f.failure(f.project("uncached", f.gitEntry("tools", "v2")), "git ls-remote"); isConflict(err) {
		t.Error("an unreachable repository was taken for the package's fault")
	}
}

func TestDamageLeavesNoLastingMark(t *testing.T) {
	f := newFixture(t)
	shop := f.shopOnHub()
	whole := hubtest.Tarball(t, "utils", projectFiles("utils"))
	f.hub.AddArchive("acme/utils/1.0.0", whole[:len(whole)-4])
	if err := f.failure(shop, "unexpected EOF"); isConflict(err) {
		t.Error("a download that was cut short was taken for the package's fault")
	}
	for _, record := range f.cached("*.json") {
		f.must(os.Truncate(record, 20))
	}
	f.hub.AddArchive("acme/utils/1.0.0", whole)
	f.want(f.resolver().AtHand(t.Context(), shop), "dates 1.0.0", "utils 1.0.0")
	if left := f.cached("partial-*"); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestConcurrentRunsShareACache(t *testing.T) {
	f := newFixture(t)
	shop := f.shopOnHub()
	results := make([][]deps.Package, 8)
	var runs errgroup.Group
	for i := range results {
		r := f.resolver()
		r.Log = nil
		runs.Go(func() (err error) {
			results[i], err = r.Resolve(t.Context(), dbtenv.DbtVersion, shop)
			return err
		})
	}
	f.must(runs.Wait())
	for _, packages := range results {
		f.want(packages, "dates 1.0.0", "utils 1.0.0")
	}
	if entries := f.cached("*"); len(entries) != 4 {
		t.Errorf("want two listings and two releases, got %q", entries)
	}
}

func TestCancellingIsNoOutage(t *testing.T) {
	f := newFixture(t)
	shop := f.shopOnHub()
	f.resolve(f.resolver(), shop)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.resolver().Resolve(ctx, dbtenv.DbtVersion, shop); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAtHandTrustsTheCacheForAnHour(t *testing.T) {
	f := newFixture(t)
	shop := f.shopOnHub()
	f.want(f.offline().AtHand(t.Context(), shop))
	f.want(f.resolver().AtHand(t.Context(), shop), "dates 1.0.0", "utils 1.0.0")
	f.publishFor(`">=9.0.0"`, "acme/utils", "1.1.0")
	if got := f.requestsDuring(func() { f.want(f.resolver().AtHand(t.Context(), shop), "dates 1.0.0", "utils 1.0.0") }); len(got) > 0 {
		t.Errorf("requested %q", got)
	}
	f.ageCache()
	f.want(f.resolver().AtHand(t.Context(), shop), "dates 1.0.0", "utils 1.1.0")
}

func TestAtHandLeavesOutWhatItCannotGet(t *testing.T) {
	f := newFixture(t)
	f.shopOnHub()
	f.project("sibling")
	root := f.project("shop", hubEntry("acme/absent", "1.0.0"), "private: acme/secret", "package: acme/utils",
		hubEntry("acme/dates", "1.0.0"), "local: ../absent", "local: ../sibling")
	f.want(f.resolver().AtHand(t.Context(), root), "dates 1.0.0", "sibling", "utils 1.0.0")

	f.hub.Close()
	f.ageCache()
	f.log.Reset()
	r := f.resolver()
	for range 2 {
		f.want(r.AtHand(t.Context(), root), "dates 1.0.0", "sibling", "utils 1.0.0")
	}
	if log := f.log.String(); strings.Count(log, "\n") != 1 || !strings.Contains(log, f.hub.URL) {
		t.Errorf("want one line that names the Hub, got:\n%s", log)
	}
}

func BenchmarkAtHand(b *testing.B) {
	f := newFixture(b)
	for minor := range 80 {
		version := fmt.Sprintf("1.%d.0", minor)
		f.publishFor(`[">=1.0.0", "<3.0.0"]`, "acme/utils", version)
		f.publishFor(`[">=1.0.0", "<3.0.0"]`, "acme/dates", version, hubEntry("acme/utils", ">=1.0.0", "<2.0.0"))
	}
	shop := f.project("shop", hubEntry("acme/dates", ">=1.0.0"), hubEntry("acme/utils", ">=1.0.0"))
	f.want(f.resolver().AtHand(b.Context(), shop), "dates 1.79.0", "utils 1.79.0")
	for b.Loop() {
		f.resolver().AtHand(b.Context(), shop)
	}
}
