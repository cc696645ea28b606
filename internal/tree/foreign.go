package tree

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// foreign is a source over any fs.FS. It is asked only for paths without a
// link in them, so the fs.FS never follows one.
type foreign struct{ fsys fs.FS }

func (f foreign) list(dir *node) ([]*node, error) {
	entries, err := fs.ReadDir(f.fsys, dir.path)
	children := make([]*node, 0, len(entries))
	for _, entry := range entries {
		// Git holds no pipe, socket or device, and reading one could block.
		special := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
		if !special && releasable(entry.Name()) {
			children = append(children, dir.newChild(f, entry.Name(), entry.Type()))
		}
	}
	return children, err
}

// releasable rejects git's own folder, and names that would lead an export out
// of its destination.
func releasable(name string) bool {
	return name != "." && !strings.EqualFold(name, ".git") &&
		!strings.ContainsAny(name, "/"+string(filepath.Separator)) && filepath.IsLocal(name)
}

func (f foreign) read(file *node) ([]byte, error) { return fs.ReadFile(f.fsys, file.path) }

func (f foreign) target(link *node) (string, error) {
	target, err := fs.ReadLink(f.fsys, link.path)
	return filepath.ToSlash(target), err
}

func (f foreign) stat(file *node) (size int64, executable bool, err error) {
	info, err := fs.Stat(f.fsys, file.path)
	if err != nil {
		return 0, false, err
	}
	return info.Size(), info.Mode()&0o100 != 0, nil
}

func (foreign) contentID(*node) (id [20]byte, ok bool) { return id, false }
