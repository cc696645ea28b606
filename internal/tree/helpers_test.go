package tree

import (
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func atRef(repo *gittest.Repo, ref string) Snapshot {
	store := gitstore.NewStore(repo.Path(".git"))
	root := plumbing.NewHash(repo.Git("rev-parse", ref+"^{tree}"))
	return Snapshot{FS: GitFS(store, root), Dir: ".", Label: ref, Disk: repo.Dir}
}

// bothSides runs a test on HEAD and on the working tree.
func bothSides(t *testing.T, repo *gittest.Repo, test func(*testing.T, Snapshot)) {
	t.Helper()
	t.Run("commit", func(t *testing.T) { test(t, atRef(repo, "HEAD")) })
	t.Run("folder", func(t *testing.T) { test(t, must(Folder(repo.Dir))) })
}

// walk returns every file's content, and every link's target after an arrow.
func walk(t *testing.T, fsys fs.FS) gittest.Files {
	t.Helper()
	found := gittest.Files{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Type() == fs.ModeSymlink:
			found[name] = fmt.Sprint("-> ", must(fs.ReadLink(fsys, name)))
		default:
			found[name] = string(must(fs.ReadFile(fsys, name)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func wantFiles(t *testing.T, fsys fs.FS, want gittest.Files) {
	t.Helper()
	if diff := cmp.Diff(want, walk(t, fsys)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func exported(t *testing.T, s Snapshot) fs.FS {
	t.Helper()
	dest := t.TempDir()
	if err := s.Export(dest); err != nil {
		t.Fatal(err)
	}
	return os.DirFS(dest)
}
