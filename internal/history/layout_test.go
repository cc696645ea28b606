package history

import (
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/gittest"
)

func TestRepositoryLayouts(t *testing.T) {
	origin := build(t, "add a; tag -a -m note v1.0.0; edit a; gc")
	for name, clone := range map[string]func(*testing.T) *gittest.Repo{
		"clone":      func(t *testing.T) *gittest.Repo { return gittest.Clone(t, origin.URL()) },
		"alternates": func(t *testing.T) *gittest.Repo { return gittest.Clone(t, origin.Dir, "--shared") },
		"sparse":     func(t *testing.T) *gittest.Repo { return gittest.Clone(t, origin.URL(), "--sparse") },
		"bare without settings": func(t *testing.T) *gittest.Repo {
			bare := gittest.Clone(t, origin.URL(), "--bare")
			bare.Remove("config")
			return bare
		},
		"linked worktree": func(t *testing.T) *gittest.Repo {
			main := gittest.Clone(t, origin.URL())
			linked := main.Worktree("HEAD")
			run(main, "add elsewhere; tag v2.0.0")
			return linked
		},
		"worktree of a bare clone": func(t *testing.T) *gittest.Repo {
			return gittest.Clone(t, origin.URL(), "--bare").Worktree("HEAD")
		},
	} {
		t.Run(name, func(t *testing.T) {
			repo := clone(t)
			repo.Freeze()
			history := open(t, Options{Dir: repo.Dir, Offline: true})
			head, err := history.Head(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			wantFile(t, head, "models/a.sql", "edit a")
			base := wantBaseline(t, history, "v1.0.0")
			wantFile(t, base.Tree, "models/a.sql", "add a")
			wantCommits(t, history, base, "edit a")
			if bare := name == "bare without settings"; bare != (head.Disk == "") || bare != (head.Commit != "") {
				t.Errorf("the head is %+v", head)
			}
		})
	}
}

func TestWithoutCommitsOrRepository(t *testing.T) {
	unborn, plain := gittest.New(t), gittest.New(t)
	plain.Remove(".git")
	for _, repo := range []*gittest.Repo{unborn, plain} {
		repo.Write(gittest.Files{"dbt_project.yml": "name: shop"})
		history := open(t, Options{Dir: repo.Dir})
		head, err := history.Head(t.Context())
		if err != nil || history.Remote() != (Remote{}) {
			t.Fatal(err, history.Remote())
		}
		wantFile(t, head, "dbt_project.yml", "name: shop")
		wantBaseline(t, history, "")
		wantReleases(t, history, "")
		wantCommits(t, history, nil, "")
		wantError(t, baselineError(t, Options{Dir: repo.Dir, Base: "v1.0.0"}), failure.ExitUsage, "v1.0.0")
	}
	_, err := Open(t.Context(), Options{Dir: plain.Dir, Head: "main"})
	wantError(t, err, failure.ExitUsage, "needs a git repository")
	_, err = open(t, Options{Dir: gittest.New(t, "--bare").Dir}).Head(t.Context())
	wantError(t, err, failure.ExitUsage, "--head")
}

func TestUnreadableFormats(t *testing.T) {
	reftable := gittest.New(t)
	reftable.Git("config", "extensions.refStorage", "reftable")
	for format, repo := range map[string]*gittest.Repo{"SHA-256": gittest.New(t, "--object-format=sha256"), "reftable": reftable} {
		_, err := Open(t.Context(), Options{Dir: repo.Dir})
		wantError(t, err, failure.ExitUsage, format, "--base FOLDER")
		folder := build(t, "").Dir
		wantBaseline(t, open(t, Options{Dir: repo.Dir, Base: folder}), folder)
	}
}

func TestRemote(t *testing.T) {
	github := Remote{"https://github.com/acme/shop", "acme", "shop"}
	for address, want := range map[string]Remote{
		"https://github.com/acme/shop.git":              github,
		"https://user:secret@github.com/acme/shop/?x=y": github,
		"git@github.com:acme/shop.git":                  github,
		"ssh://git@github.com:22/acme/shop":             github,
		"https://git.example:8443/a/b/shop.git":         {"https://git.example:8443/a/b/shop", "a/b", "shop"},
		"file:///srv/shop.git":                          {},
		"../shop":                                       {},
	} {
		repo := gittest.New(t)
		repo.Git("remote", "add", "upstream", address)
		if got := open(t, Options{Dir: repo.Dir, Offline: true}).Remote(); got != want {
			t.Errorf("%s: got %+v", address, got)
		}
	}
}
