// Package tree presents a git commit and a folder as the same kind of fs.FS.
//
// Symbolic links resolve within the tree and never on the machine. ReadDir
// lists a link to a file as that file. It lists every other link as
// fs.ModeSymlink, so a walk does not enter a linked folder, just as dbt's does
// not; a path that names the linked folder does resolve. A link that leaves
// the tree, dangles or loops reads as fs.ErrNotExist. A submodule is an empty
// folder.
package tree

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
)

// ProjectFile marks the root of a dbt project.
const ProjectFile = "dbt_project.yml"

// A Snapshot is one version of a package's files.
type Snapshot struct {
	// FS is rooted at the repository's root, or at the folder itself when it is
	// in no repository. It holds only what a release would, is safe for
	// concurrent use, and implements fs.ReadFileFS, fs.ReadDirFS, fs.StatFS and
	// fs.ReadLinkFS.
	FS fs.FS
	// Dir is the package's folder within FS, "." at the root.
	Dir string
	// Label is the tag, ref or folder, or "working tree".
	Label string
	// Commit is empty for a folder.
	Commit string
	// Disk is the absolute folder that corresponds to FS's root. It is empty
	// for a bare repository.
	Disk string
}

// FromFS returns all of fsys, whatever a .gitignore in it says. It suits tests
// and unpacked archives.
func FromFS(fsys fs.FS, label string) Snapshot {
	return Snapshot{FS: wrap(fsys), Dir: ".", Label: label}
}

// Sub returns another folder, named relative to Dir. It may leave the
// repository when Disk is set. The error for an absent folder is fs.ErrNotExist.
func (s Snapshot) Sub(rel string) (Snapshot, error) {
	name := path.Join(s.Dir, filepath.ToSlash(rel))
	if filepath.IsAbs(rel) || path.IsAbs(rel) || !fs.ValidPath(name) {
		return s.outside(rel)
	}
	found, err := wrap(s.FS).find("open", name, true)
	if err != nil {
		return Snapshot{}, fmt.Errorf("%s: %w", s.Label, err)
	}
	if !found.mode.IsDir() {
		return Snapshot{}, fmt.Errorf("%s: %w", s.Label, &fs.PathError{Op: "open", Path: name, Err: errNotFolder})
	}
	s.Dir = found.path
	return s, nil
}

// outside follows a path that is absolute or climbs above the root.
func (s Snapshot) outside(rel string) (Snapshot, error) {
	if s.Disk == "" {
		return Snapshot{}, fmt.Errorf("%q is outside %s: %w", rel, s.Label, fs.ErrNotExist)
	}
	dir := rel
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(s.Disk, s.Dir, rel)
	}
	// A path that comes back in must show this version, not what is on disk.
	if inside, err := filepath.Rel(s.Disk, dir); err == nil && filepath.IsLocal(inside) {
		s.Dir = "."
		return s.Sub(inside)
	}
	return Folder(dir)
}

// ContentID returns git's hash of a file, named as in FS, when it is known
// without reading the file. Files with one ID are equal but for what git
// converts on checkout, such as line endings.
func (s Snapshot) ContentID(name string) (id [20]byte, ok bool) {
	found, err := wrap(s.FS).find("stat", name, true)
	if err != nil || !found.mode.IsRegular() {
		return id, false
	}
	return found.source.contentID(found)
}
