// Package infertest builds surfaces from files held in a test.
package infertest

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/dbtship/dbtship/internal/infer"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/tree"
)

// Files maps paths to their content.
type Files = map[string]string

// Project reads a package, which is named shop unless the files hold a dbt_project.yml.
func Project(t testing.TB, files Files) *project.Project {
	t.Helper()
	fsys := fstest.MapFS{tree.ProjectFile: {Data: []byte("name: shop\n")}}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return read(t, tree.FromFS(fsys, "test"))
}

// Surface infers a package's surface. The projects under dbt_packages/ are its dependencies at hand.
func Surface(t testing.TB, files Files) *surface.Surface {
	t.Helper()
	p := Project(t, files)
	folders, err := fs.Glob(p.Tree.FS, "dbt_packages/*")
	if err != nil {
		t.Fatal(err)
	}
	var dependencies []*project.Project
	for _, folder := range folders {
		snapshot := p.Tree
		snapshot.Dir = folder
		dependencies = append(dependencies, read(t, snapshot))
	}
	s, err := infer.Surface(t.Context(), p, dependencies)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func read(t testing.TB, snapshot tree.Snapshot) *project.Project {
	t.Helper()
	p, err := project.Read(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
