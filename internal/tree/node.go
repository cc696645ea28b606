package tree

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

// A source is where a node's content comes from: git's objects or a folder.
type source interface {
	list(dir *node) ([]*node, error)
	read(file *node) ([]byte, error)
	target(link *node) (string, error)
	// stat returns the size, and whether the file is executable.
	stat(file *node) (size int64, executable bool, err error)
	contentID(file *node) ([20]byte, bool)
}

// A node is a file, a link or a folder. A folder is listed on first use.
type node struct {
	source     source
	parent     *node
	name, path string
	mode       fs.FileMode // the type bits
	id         [20]byte    // git's hash, when the source is git or the node is a submodule
	executable bool        // as git records it
	submodule  bool

	listing  sync.Once
	children []*node
	listErr  error
}

func newRoot(from source) *node {
	return &node{source: from, name: ".", path: ".", mode: fs.ModeDir}
}

func (n *node) newChild(from source, name string, mode fs.FileMode) *node {
	child := &node{source: from, parent: n, name: name, path: name, mode: mode}
	if n.parent != nil {
		child.path = n.path + "/" + name
	}
	return child
}

// maxPath is the longest path that Linux can check out.
const maxPath = 4096

var errTooDeep = errors.New("folders are nested too deeply")

func (n *node) list() ([]*node, error) {
	n.listing.Do(func() {
		if n.submodule {
			return
		}
		if len(n.path) > maxPath {
			n.listErr = errTooDeep
			return
		}
		n.children, n.listErr = n.source.list(n)
		slices.SortFunc(n.children, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	})
	return n.children, n.listErr
}

func (n *node) child(name string) (*node, error) {
	children, err := n.list()
	if err != nil {
		return nil, err
	}
	i, found := slices.BinarySearchFunc(children, name, func(c *node, name string) int { return strings.Compare(c.name, name) })
	if !found {
		return nil, fs.ErrNotExist
	}
	return children[i], nil
}

func (n *node) isLink() bool { return n.mode&fs.ModeSymlink != 0 }

// absent explains why a path leads nowhere. It is an fs.ErrNotExist.
type absent string

func (a absent) Error() string { return string(a) }
func (absent) Unwrap() error   { return fs.ErrNotExist }

const (
	errLinkLeaves absent = "a symbolic link points outside the repository, so it is not followed"
	errLinkLoops  absent = "symbolic links form a loop"
	errNotFolder  absent = "not a folder"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// descend walks a relative path as the kernel would, within the tree.
func (n *node) descend(name string, followLast bool, links *int) (*node, error) {
	for more := true; more; {
		var step string
		step, name, more = strings.Cut(name, "/")
		var err error
		switch {
		case !n.mode.IsDir():
			err = errNotFolder
		case step == "" || step == ".":
		case step == ".." && n.parent == nil:
			err = errLinkLeaves
		case step == "..":
			n = n.parent
		default:
			if n, err = n.child(step); err == nil && (more || followLast) {
				n, err = n.follow(links)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return n, nil
}

// follow returns what a link points at, and any other node as it is.
func (n *node) follow(links *int) (*node, error) {
	if !n.isLink() {
		return n, nil
	}
	if *links++; *links > maxLinks {
		return nil, errLinkLoops
	}
	target, err := n.source.target(n)
	if err != nil {
		return nil, err
	}
	if path.IsAbs(target) {
		return nil, errLinkLeaves
	}
	return n.parent.descend(target, true, links)
}
