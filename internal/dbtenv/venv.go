package dbtenv

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A venv is a Python virtual environment in the cache.
type venv struct{ dir string }

// anySize stands in the inventory for a link, whose target need only exist:
// a security update of the system's Python is no damage.
const anySize = -1

func (v venv) python() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(v.dir, "Scripts", "python.exe")
	}
	return filepath.Join(v.dir, "bin", "python")
}

func (v venv) lockFile() string { return v.dir + ".lock" }

func (v venv) inventoryFile() string { return filepath.Join(v.dir, "inventory.json") }

// seal marks the install as finished by recording the size of every file.
// Bytecode is left out, because Python rewrites it at will.
func (v venv) seal() error {
	sizes := map[string]int64{}
	err := fs.WalkDir(os.DirFS(v.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "__pycache__":
			return fs.SkipDir
		case entry.Type().IsRegular():
			info, err := entry.Info()
			if err != nil {
				return err
			}
			sizes[name] = info.Size()
		case !entry.IsDir():
			sizes[name] = anySize
		}
		return nil
	})
	if err != nil {
		return err
	}
	data, err := json.Marshal(sizes)
	if err != nil {
		return err
	}
	return os.WriteFile(v.inventoryFile(), data, 0o644)
}

// intact reports whether the install was finished and has lost nothing since,
// as it does when a cleaner thins the cache or its Python is uninstalled.
func (v venv) intact() bool {
	var sizes map[string]int64
	data, err := os.ReadFile(v.inventoryFile())
	if err != nil || json.Unmarshal(data, &sizes) != nil {
		return false
	}
	for name, size := range sizes {
		info, err := os.Stat(filepath.Join(v.dir, name))
		if err != nil || size != anySize && size != info.Size() {
			return false
		}
	}
	return len(sizes) > 0
}
