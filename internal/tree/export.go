package tree

import (
	"fmt"
	"os"
	"path/filepath"
)

// Export copies Dir's files into dest, creating it if need be. It leaves out
// dbt_packages, dbt_modules, target and logs at the root of any dbt project.
// The copy holds no links: those that dbt would follow become files and folders.
func (s Snapshot) Export(dest string) error {
	items, err := s.contents()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dest, 0o755); err != nil {
		return fmt.Errorf("export %s: %w", s.Label, err)
	}
	for _, file := range items {
		if err := file.copyTo(filepath.Join(dest, filepath.FromSlash(file.name))); err != nil {
			return fmt.Errorf("export %s from %s: %w", file.path, s.Label, err)
		}
	}
	return nil
}

func (n *node) copyTo(dest string) error {
	if n.submodule {
		return os.MkdirAll(dest, 0o755)
	}
	data, err := n.source.read(n)
	if err != nil {
		return err
	}
	info, err := dirEntry{n.name, n}.Info()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
		return err
	}
	return os.WriteFile(dest, data, info.Mode())
}
