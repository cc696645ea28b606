package tree

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/gittest"
)

func TestExportLeavesOutWhatDbtWrites(t *testing.T) {
	repo := gittest.New(t)
	kept := gittest.Files{
		"dbt_project.yml": "p", "models/logs/a.sql": "a", "models/target/b.sql": "b", "tests/dbt_project.yml": "t", "run.sh": "r",
	}
	repo.Write(kept)
	if err := os.Chmod(repo.Path("run.sh"), 0o755); err != nil {
		t.Fatal(err)
	}
	repo.Commit("first", gittest.Files{"target/x": "", "logs/x": "", "dbt_modules/x": "", "tests/dbt_packages/x": ""})
	bothSides(t, repo, func(t *testing.T, s Snapshot) {
		copied := exported(t, s)
		wantFiles(t, copied, kept)
		if mode := must(fs.Stat(copied, "run.sh")).Mode(); mode&0o100 == 0 {
			t.Errorf("run.sh has mode %v", mode)
		}
	})
}

func TestDiffer(t *testing.T) {
	for name, test := range map[string]struct {
		write  gittest.Files
		remove string
		want   bool
	}{
		"untouched":       {},
		"line endings":    {write: gittest.Files{"pkg/a.sql": "one\r\ntwo\r\n"}},
		"another package": {write: gittest.Files{"other/a.sql": ""}},
		"dbt's output":    {write: gittest.Files{"pkg/target/manifest.json": ""}},
		"same size":       {write: gittest.Files{"pkg/a.sql": "one\nTWO\n"}, want: true},
		"added":           {write: gittest.Files{"pkg/b.sql": ""}, want: true},
		"removed":         {remove: "pkg/a.sql", want: true},
		"renamed":         {write: gittest.Files{"pkg/b.sql": "one\ntwo\n"}, remove: "pkg/a.sql", want: true},
		"linked file":     {write: gittest.Files{"shared.sql": "new"}, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Symlink("pkg/link.sql", "../shared.sql")
			base := repo.Commit("first", gittest.Files{"pkg/dbt_project.yml": "", "pkg/a.sql": "one\ntwo\n", "shared.sql": "s"})
			repo.Write(test.write)
			if test.remove != "" {
				repo.Remove(test.remove)
			}
			check := func(head Snapshot) {
				t.Helper()
				a, b := must(atRef(repo, base).Sub("pkg")), must(head.Sub("pkg"))
				if must(Differ(a, b)) != test.want || must(Differ(b, a)) != test.want {
					t.Errorf("%s: want %v", head.Label, test.want)
				}
			}
			check(must(Folder(repo.Dir)))
			check(atRef(repo, repo.Commit("second", nil)))
		})
	}
}

func TestContentIDIsKnownOnlyForUntouchedFiles(t *testing.T) {
	repo := gittest.New(t)
	files := gittest.Files{"same.sql": "one", "edited.sql": "two"}
	past := time.Now().Add(-time.Hour)
	setTime := func(name string, to time.Time) {
		if err := os.Chtimes(repo.Path(name), to, to); err != nil {
			t.Fatal(err)
		}
	}
	repo.Write(files)
	setTime("same.sql", past)
	setTime("edited.sql", past)
	repo.Commit("first", nil)
	repo.Write(gittest.Files{"edited.sql": "TWO", "new.sql": "new"})
	want := plumbing.NewHash(repo.Git("rev-parse", "HEAD:same.sql"))

	setTime(".git/index", time.Now().Add(time.Hour))
	working := must(Folder(repo.Dir))
	for _, s := range []Snapshot{working, atRef(repo, "HEAD")} {
		if id, ok := s.ContentID("same.sql"); !ok || id != want {
			t.Errorf("%s: got %x, %v", s.Label, id, ok)
		}
	}
	for _, name := range []string{"edited.sql", "new.sql", "absent.sql", "."} {
		if _, ok := working.ContentID(name); ok {
			t.Errorf("%s has an ID", name)
		}
	}

	setTime(".git/index", past)
	if _, ok := must(Folder(repo.Dir)).ContentID("same.sql"); ok {
		t.Error("a file as new as the index has an ID")
	}
	if _, ok := FromFS(fstest.MapFS{"a": {}}, "test").ContentID("a"); ok {
		t.Error("a file outside git has an ID")
	}
}

func TestOddTreesEndCleanly(t *testing.T) {
	repo := gittest.New(t)
	blob := repo.GitInput("x", "hash-object", "-w", "--stdin")
	leaf := repo.GitInput("100644 blob "+blob+"\tfile\n", "mktree")
	folder := func(id string, names ...string) string {
		var list strings.Builder
		for _, name := range names {
			fmt.Fprintf(&list, "040000 tree %s\t%s\n", id, name)
		}
		return repo.GitInput(list.String(), "mktree")
	}
	wantFiles(t, exported(t, atRef(repo, folder(leaf, "..", ".GIT", "fine"))), gittest.Files{"fine/file": "x"})

	deep := leaf
	for range 22 {
		deep = folder(deep, strings.Repeat("n", 200))
	}
	if err := atRef(repo, deep).Export(t.TempDir()); err == nil || !strings.Contains(err.Error(), "nested too deeply") {
		t.Errorf("got %v", err)
	}
}
