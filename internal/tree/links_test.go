package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/dbtship/dbtship/internal/gittest"
)

func linkedRepo(t *testing.T) (repo *gittest.Repo, outside string) {
	t.Helper()
	machine := gittest.New(t)
	machine.Write(gittest.Files{"private": "private"})
	repo = gittest.New(t)
	for name, target := range map[string]string{
		"pkg/models/file.sql": "../../shared/s.sql", "pkg/models/chain.sql": "file.sql", "pkg/macros": "../shared",
		"pkg/models/through.sql": "../macros/../shared/s.sql", "pkg/models/folder": "../../shared", "pkg/src/seeds": "../../shared",
		"pkg/self": ".", "shared/back": "../pkg",
		"pkg/absolute": machine.Path("private"), "pkg/climbs": "../../" + filepath.Base(machine.Dir) + "/private",
		"pkg/machine": machine.Dir, "pkg/git": "../.git/config", "pkg/ignored": "../.env",
		"pkg/dangles": "nothing", "pkg/ping": "pong", "pkg/pong": "ping",
	} {
		repo.Symlink(name, target)
	}
	repo.Commit("first", gittest.Files{"shared/s.sql": "s", "pkg/dbt_project.yml": "seed-paths: [src/seeds]", ".gitignore": ".env", ".env": "private"})
	return repo, machine.Dir
}

func TestLinksResolveOnlyInsideTheTree(t *testing.T) {
	repo, _ := linkedRepo(t)
	bothSides(t, repo, func(t *testing.T, s Snapshot) {
		listed := walk(t, s.FS)
		for _, name := range []string{"pkg/models/file.sql", "pkg/models/chain.sql", "pkg/models/through.sql"} {
			if listed[name] != "s" {
				t.Errorf("%s is listed as %q", name, listed[name])
			}
		}
		if listed["pkg/models/folder"] != "-> ../../shared" || listed["pkg/ping"] != "-> pong" {
			t.Errorf("links are listed as %q", listed)
		}
		if text := must(fs.ReadFile(s.FS, "pkg/self/macros/s.sql")); string(text) != "s" {
			t.Errorf("a linked folder gives %q", text)
		}
		for _, name := range []string{"absolute", "climbs", "machine/private", "git", "ignored", "dangles", "ping"} {
			if text, err := fs.ReadFile(s.FS, "pkg/"+name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s gives %q, %v", name, text, err)
			}
		}
	})
}

func TestExportCopiesTheLinksThatDbtFollows(t *testing.T) {
	repo, _ := linkedRepo(t)
	bothSides(t, repo, func(t *testing.T, s Snapshot) {
		wantFiles(t, exported(t, must(s.Sub("pkg"))), gittest.Files{
			"dbt_project.yml": "seed-paths: [src/seeds]", "macros/s.sql": "s", "src/seeds/s.sql": "s",
			"models/file.sql": "s", "models/chain.sql": "s", "models/through.sql": "s",
		})
	})
}

func TestLinksCheckedOutAsText(t *testing.T) {
	origin, _ := linkedRepo(t)
	clone := gittest.Clone(t, origin.URL(), "--config=core.symlinks=false")
	wantFiles(t, must(Folder(clone.Dir)).FS, walk(t, atRef(origin, "HEAD").FS))
}

func TestFromFSDoesNotFollowLinksOut(t *testing.T) {
	repo, _ := linkedRepo(t)
	if _, err := fs.ReadFile(FromFS(os.DirFS(repo.Dir), "archive").FS, "pkg/absolute"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestSub(t *testing.T) {
	repo, outside := linkedRepo(t)
	bothSides(t, repo, func(t *testing.T, root Snapshot) {
		pkg := must(root.Sub("pkg"))
		for rel, want := range map[string]string{
			"..": ".", "./models/": "pkg/models", "macros": "shared", repo.Path("shared"): "shared",
			"../../" + filepath.Base(repo.Dir) + "/shared": "shared",
		} {
			if got := must(pkg.Sub(rel)); got.Dir != want || got.FS != root.FS {
				t.Errorf("%s: got %+v", rel, got)
			}
		}
		sibling := "../../" + filepath.Base(outside)
		if got := must(pkg.Sub(sibling)); got.Disk != outside {
			t.Errorf("left for %+v", got)
		}
		pkg.Disk = ""
		for _, rel := range []string{sibling, outside, "absent", "dbt_project.yml", "machine"} {
			if _, err := pkg.Sub(rel); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: got %v", rel, err)
			}
		}
	})
}
