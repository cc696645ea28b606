package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// WorkingTreeLabel is the Label of a repository's files as they are on disk.
const WorkingTreeLabel = "working tree"

// Folder returns the working tree that holds dir: the tracked files, and the
// untracked ones that git does not ignore. A folder that is in no repository,
// or that its repository ignores, stands alone, and only .gitignore files
// within it apply.
func Folder(dir string) (Snapshot, error) {
	repo, within, err := gitstore.Find(dir)
	if err != nil {
		return Snapshot{}, err
	}
	if repo == nil || repo.Root == "" {
		return plainFolder(dir)
	}
	return WorkingTree(dir, repo, within, localOnly{gitstore.NewStore(repo.CommonDir)})
}

// WorkingTree is Folder for a caller that has found dir's repository. objects
// supplies the files that a sparse checkout leaves out.
func WorkingTree(dir string, repo *gitstore.Repository, within string, objects Objects) (Snapshot, error) {
	root, err := newWorkingRoot(repo, objects)
	if err != nil {
		return Snapshot{}, err
	}
	whole := &files{root}
	found, err := whole.find("open", within, true)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Snapshot{}, err
	}
	if err != nil || !found.mode.IsDir() || projectIsIgnored(whole, repo.Root, within) {
		return plainFolder(dir)
	}
	return Snapshot{FS: whole, Dir: found.path, Label: WorkingTreeLabel, Disk: repo.Root}, nil
}

// projectIsIgnored catches patterns such as "old/*", which spare the folder and hide all in it.
func projectIsIgnored(whole *files, root, within string) bool {
	name := path.Join(within, ProjectFile)
	if _, err := whole.find("stat", name, false); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	_, err := os.Lstat(filepath.Join(root, name))
	return err == nil
}

func plainFolder(dir string) (Snapshot, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return Snapshot{}, err
	}
	info, err := os.Stat(abs)
	if err == nil && !info.IsDir() {
		err = errNotFolder
	}
	if err != nil {
		return Snapshot{}, failure.Usagef("%w; name the folder that holds %s", pathError("open", dir, err), ProjectFile)
	}
	root := newRoot(&workingDir{checkout: &checkout{root: abs, disk: foreign{os.DirFS(abs)}}})
	return Snapshot{FS: &files{root}, Dir: ".", Label: dir, Disk: abs}, nil
}

// localOnly gives the next step for what a partial clone has not downloaded.
type localOnly struct{ store *gitstore.Store }

func (l localOnly) Tree(id gitstore.ID) ([]object.TreeEntry, error) {
	entries, err := l.store.Tree(id)
	return entries, explainMissing(err)
}

func (l localOnly) Blob(id gitstore.ID) ([]byte, error) {
	data, err := l.store.Blob(id)
	return data, explainMissing(err)
}

func explainMissing(err error) error {
	if errors.Is(err, gitstore.ErrMissing) {
		return fmt.Errorf("%w; the sparse checkout leaves it out, so add its folder with `git sparse-checkout add`", err)
	}
	return err
}
