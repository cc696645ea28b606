package tree

import (
	"bytes"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// Objects is where git's files come from: a *gitstore.Store, or something that
// also fetches what the store lacks. It must be safe for concurrent use.
type Objects interface {
	Tree(gitstore.ID) ([]object.TreeEntry, error)
	Blob(gitstore.ID) ([]byte, error)
}

// GitFS returns the files of a commit's tree, for Snapshot.FS. It reads each
// folder and file when it is first asked for.
func GitFS(objects Objects, root gitstore.ID) fs.FS {
	top := newRoot(committed{objects})
	top.id = root
	return &files{top}
}

// committed is a source over git's objects.
type committed struct{ objects Objects }

func (c committed) list(dir *node) ([]*node, error) {
	entries, err := c.objects.Tree(dir.id)
	children := make([]*node, 0, len(entries))
	var from source = c
	for _, entry := range entries {
		if releasable(entry.Name) {
			children = append(children, dir.newGitChild(from, entry))
		}
	}
	return children, err
}

func (n *node) newGitChild(from source, entry object.TreeEntry) *node {
	child := n.newChild(from, entry.Name, 0)
	child.id = entry.Hash
	child.executable = entry.Mode == filemode.Executable
	child.submodule = entry.Mode == filemode.Submodule
	if entry.Mode == filemode.Symlink {
		child.mode = fs.ModeSymlink
	} else if entry.Mode == filemode.Dir || child.submodule {
		child.mode = fs.ModeDir
	}
	return child
}

func (c committed) read(file *node) ([]byte, error) {
	shared, err := c.objects.Blob(file.id)
	return bytes.Clone(shared), err
}

func (c committed) target(link *node) (string, error) {
	target, err := c.objects.Blob(link.id)
	return string(target), err
}

func (c committed) stat(file *node) (size int64, executable bool, err error) {
	data, err := c.objects.Blob(file.id)
	return int64(len(data)), file.executable, err
}

func (committed) contentID(file *node) ([20]byte, bool) { return file.id, true }
