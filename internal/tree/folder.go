package tree

import (
	"os"
	"path/filepath"
)

// Folder returns the working tree, or a plain folder.
func Folder(dir string) (Snapshot, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return Snapshot{}, err
	}
	if _, err := os.Stat(abs); err != nil {
		return Snapshot{}, err
	}
	return Snapshot{FS: wrap(os.DirFS(abs)), Dir: ".", Label: dir, Disk: abs}, nil
}
