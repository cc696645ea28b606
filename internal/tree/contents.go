package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// An item is a file or a submodule of a package, under the name that it has
// relative to the package's folder.
type item struct {
	name string
	*node
}

// contents lists what an installation of the package holds, in a fixed order.
func (s Snapshot) contents() ([]item, error) {
	dir, err := wrap(s.FS).find("open", s.Dir, true)
	var c collector
	if err == nil {
		err = c.folder(item{".", dir}, item{}, false)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.Label, err)
	}
	return c.items, nil
}

// maxEntries ends the walk of a commit whose few trees repeat each other endlessly.
const maxEntries = 1_000_000

type collector struct {
	items   []item
	entries int
}

// folder collects dir. project is the nearest project file above it. Within a
// linked folder no further one is entered, which rules out cycles.
func (c *collector) folder(dir, project item, linked bool) error {
	children, err := dir.list()
	if err != nil {
		return pathError("readdir", dir.path, err)
	}
	if c.entries += len(children); c.entries > maxEntries {
		return fmt.Errorf("more than %d files and folders; name the package's own folder", maxEntries)
	}
	marker, err := dir.descend(ProjectFile, true, new(int))
	isProject := err == nil && marker.mode.IsRegular()
	if isProject {
		project = item{dir.name, marker}
	}
	for _, child := range children {
		target, err := child.follow(new(int))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return pathError("readlink", child.path, err)
		}
		found := item{path.Join(dir.name, child.name), target}
		switch {
		case target.mode.IsRegular() || target.submodule:
			c.items = append(c.items, found)
		case isProject && writtenByDbt(child.name):
		case !child.isLink():
			err = c.folder(found, project, linked)
		case !linked && !target.encloses(child) && (isProject || project.mentions(found.name)):
			err = c.folder(found, project, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writtenByDbt(name string) bool {
	return name == "dbt_packages" || name == "dbt_modules" || name == "target" || name == "logs"
}

func (n *node) encloses(other *node) bool {
	for other != nil && other != n {
		other = other.parent
	}
	return other == n
}

// mentions reports whether a project file names a linked folder. dbt enters
// one only where it starts a search, as in "model-paths: [src/linked]".
func (project item) mentions(name string) bool {
	if project.node == nil {
		return false
	}
	text, err := project.source.read(project.node)
	return err == nil && bytes.Contains(text, []byte(strings.TrimPrefix(name, project.name+"/")))
}
