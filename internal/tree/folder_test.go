package tree

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

func TestBothSidesAreWellBehavedFileSystems(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("first", gittest.Files{"a.b": "1", "a/with space.sql": "2", "a/c/d": "", "a-b": "3"})
	bothSides(t, repo, func(t *testing.T, s Snapshot) {
		if err := fstest.TestFS(s.FS, "a.b", "a/with space.sql", "a/c/d", "a-b"); err != nil {
			t.Error(err)
		}
	})
}

func TestWorkingTreeIsTrackedPlusUnignored(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("first", gittest.Files{"pkg/seeds/kept.csv": "old", "pkg/target/kept": "k", "pkg/deleted.sql": "d"})
	repo.Write(gittest.Files{
		".gitignore": "*.csv\ntarget/\n", ".git/info/exclude": "notes.txt", "personal": "*.swp\npersonal",
		"pkg/seeds/kept.csv": "edited", "pkg/seeds/new.csv": "", "pkg/target/run.json": "",
		"pkg/new.sql": "n", "pkg/notes.txt": "", "pkg/.new.sql.swp": "", "pkg/venv/.gitignore": "*", "pkg/venv/lib.py": "",
		"pkg/clone/.git/HEAD": "", "pkg/clone/other.sql": "",
	})
	repo.Git("config", "core.excludesFile", repo.Path("personal"))
	repo.Remove("pkg/deleted.sql")
	repo.Freeze()

	s := must(Folder(repo.Path("pkg")))
	if s.Dir != "pkg" || s.Disk != repo.Dir || s.Label != "working tree" || s.Commit != "" {
		t.Errorf("got %+v", s)
	}
	wantFiles(t, s.FS, gittest.Files{
		".gitignore": "*.csv\ntarget/\n", "pkg/seeds/kept.csv": "edited", "pkg/target/kept": "k", "pkg/new.sql": "n",
	})
}

func TestIgnoringAgreesWithGit(t *testing.T) {
	repo := gittest.New(t)
	for _, dir := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "b/x.log.d/"} {
		repo.Write(gittest.Files{dir + "x.log": "", dir + "y.sql": "", dir + "{c}": "", dir + "#d": "", dir + "e ": ""})
	}
	patterns := []string{
		"*", "*/", "*.log", "/x.log", "a", "a/", "/a", "a/*", "a/**", "a/b", "b/", "**/b", "**/a/*.sql", "a/**/y.sql", "*/y.sql",
		"[xy].*", "[!x].sql", "?.sql", "{c}", "{a,b}", `\#d`, "#d", `e\ `, "y.sql  ", "x.log*/", "a/**/", "**", "x**g", "", "/",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		lists := gittest.Files{".gitignore": "", "a/.gitignore": ""}
		for _, name := range []string{".gitignore", "a/.gitignore"} {
			for range random.IntN(4) {
				lists[name] += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + "\n"
			}
		}
		repo.Write(lists)
		want := strings.Split(repo.Git("ls-files", "--others", "--exclude-standard", "-z"), "\x00")
		want = slices.Sorted(slices.Values(want[:len(want)-1]))
		if got := slices.Sorted(maps.Keys(walk(t, must(Folder(repo.Dir)).FS))); !slices.Equal(got, want) {
			t.Fatalf("with %q\n got %q\nwant %q", lists, got, want)
		}
	}
}

func TestIgnoredFolderStandsAloneWhenNamed(t *testing.T) {
	for _, pattern := range []string{"old/", "old/*", "*", "old/v1/*"} {
		repo := gittest.New(t)
		repo.Write(gittest.Files{".gitignore": pattern, "old/v1/dbt_project.yml": "p", "old/v1/.gitignore": "venv", "old/v1/venv/x": ""})
		s := must(Folder(repo.Path("old/v1")))
		if s.Dir != "." || s.Disk != repo.Path("old/v1") {
			t.Errorf("%s: got %+v", pattern, s)
		}
		wantFiles(t, s.FS, gittest.Files{"dbt_project.yml": "p", ".gitignore": "venv"})
	}
}

func TestFolderRefusesWhatIsNoFolder(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.Files{"file": ""})
	for _, dir := range []string{repo.Path("absent"), repo.Path("file"), t.TempDir() + "/absent"} {
		if _, err := Folder(dir); failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), dir) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}

func TestSparseCheckoutLosesNoFile(t *testing.T) {
	for name, commands := range map[string][]string{
		"cone":         {"sparse-checkout set macros"},
		"sparse index": {"sparse-checkout set --sparse-index macros"},
		"patterns":     {"sparse-checkout set --no-cone /macros/"},
		"split index":  {"sparse-checkout set macros", "update-index --split-index"},
		"version 4":    {"sparse-checkout set macros", "update-index --index-version 4"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			files := gittest.Files{".gitignore": "*.log", "macros/m.sql": "m", "models/a.sql": "a", "models/deep/er/b.sql": "b"}
			repo.Symlink("models/link.sql", "a.sql")
			repo.Commit("first", files)
			for _, command := range commands {
				repo.Git(strings.Fields(command)...)
			}
			if _, err := os.Stat(repo.Path("models")); err == nil {
				t.Fatal("models is still checked out")
			}
			if differ := must(Differ(atRef(repo, "HEAD"), must(Folder(repo.Dir)))); differ {
				t.Error("differs from HEAD")
			}
			repo.Write(gittest.Files{"models/deep/new.sql": "n", "models/x.log": ""})
			files["models/deep/new.sql"], files["models/link.sql"] = "n", "a"
			wantFiles(t, must(Folder(repo.Dir)).FS, files)
		})
	}
}

func TestUndownloadedFileIsNotAMissingFile(t *testing.T) {
	origin := gittest.New(t)
	origin.Commit("first", gittest.Files{"models/a.sql": "a"})
	origin.Git("config", "uploadpack.allowFilter", "true")
	clone := gittest.Clone(t, origin.URL(), "--filter=blob:none", "--sparse")
	clone.Freeze()
	_, err := fs.ReadFile(must(Folder(clone.Dir)).FS, "models/a.sql")
	if !errors.Is(err, gitstore.ErrMissing) || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "sparse-checkout add") {
		t.Errorf("got %v", err)
	}
}

func TestWorkingTreeOfOtherLayouts(t *testing.T) {
	for name, build := range map[string]func(*testing.T) *gittest.Repo{
		"SHA-256": func(t *testing.T) *gittest.Repo { return gittest.New(t, "--object-format=sha256") },
		"linked worktree": func(t *testing.T) *gittest.Repo {
			repo := gittest.New(t)
			repo.Commit("first", nil)
			return repo.Worktree("HEAD")
		},
	} {
		t.Run(name, func(t *testing.T) {
			repo := build(t)
			repo.Commit("add", gittest.Files{"kept.csv": "k"})
			repo.Write(gittest.Files{".gitignore": "*.csv", "new.csv": ""})
			wantFiles(t, must(Folder(repo.Dir)).FS, gittest.Files{".gitignore": "*.csv", "kept.csv": "k"})
		})
	}
}

func TestSubmoduleIsAnEmptyFolder(t *testing.T) {
	library := gittest.New(t)
	library.Commit("first", gittest.Files{"inner.sql": "i"})
	repo := gittest.New(t)
	repo.Git("submodule", "add", library.URL(), "vendor/library")
	repo.Commit("first", nil)
	check := func(t *testing.T, s Snapshot) {
		if entries := must(fs.ReadDir(s.FS, "vendor/library")); len(entries) != 0 {
			t.Errorf("holds %v", entries)
		}
		if must(Differ(s, atRef(repo, "HEAD"))) || must(Differ(s, FromFS(exported(t, s), "copy"))) {
			t.Error("differs")
		}
	}
	bothSides(t, repo, check)
	repo.Remove("vendor")
	bothSides(t, repo, check)

	repo.Git("update-index", "--cacheinfo", "160000,"+library.Commit("second", nil)+",vendor/library")
	if !must(Differ(atRef(repo, "HEAD"), must(Folder(repo.Dir)))) {
		t.Error("another commit of the submodule does not differ")
	}
}
