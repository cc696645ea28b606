package consumer

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
)

// testProjectsOf returns the configured test project, or else all that it finds.
func testProjectsOf(pkg *project.Project, configured string) ([]*project.Project, error) {
	if configured != "" {
		testProject, err := configuredProject(pkg, configured)
		return []*project.Project{testProject}, err
	}
	consumers, err := findConsumers(pkg)
	if err != nil {
		return nil, fmt.Errorf("look for test projects: %w", err)
	}
	var testProjects []*project.Project
	for _, candidate := range consumers {
		if slices.ContainsFunc(consumers, func(other tree.Snapshot) bool { return isHelperOf(candidate, other, pkg) }) {
			continue
		}
		testProject, err := project.Read(candidate)
		if err != nil {
			return nil, fmt.Errorf("read the test project %s: %w", candidate.Dir, err)
		}
		testProjects = append(testProjects, testProject)
	}
	return testProjects, nil
}

func configuredProject(pkg *project.Project, folder string) (*project.Project, error) {
	const next = "Set test.project in .dbtship.yml to a folder that holds a " + tree.ProjectFile +
		", relative to the package, or remove the setting"
	snapshot, err := pkg.Tree.Sub(folder)
	if err != nil {
		return nil, failure.Usagef("the test project %q does not exist. %s", folder, next)
	}
	testProject, err := project.Read(snapshot)
	if err != nil || testProject.Name == pkg.Name {
		return nil, failure.Usagef("%q is not a dbt project that can install the package. %s", folder, next)
	}
	return testProject, nil
}

// findConsumers returns every project in the repository that installs the package.
func findConsumers(pkg *project.Project) ([]tree.Snapshot, error) {
	generated := []string{"dbt_packages", "dbt_modules", "target", "node_modules", "site-packages"}
	var consumers []tree.Snapshot
	err := fs.WalkDir(pkg.Tree.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(generated, entry.Name()) && !within(pkg.Tree.Dir, name):
			return fs.SkipDir
		case entry.Name() == tree.ProjectFile && path.Dir(name) != pkg.Tree.Dir:
			candidate := pkg.Tree
			candidate.Dir = path.Dir(name)
			if installs(candidate, pkg.Tree.Dir, pkg.Name) {
				consumers = append(consumers, candidate)
			}
		}
		return nil
	})
	return consumers, err
}

// installs reports whether a project asks for the one in dir, by its path or by its name on the Hub.
func installs(consumer tree.Snapshot, dir, name string) bool {
	dependencies, _ := project.ReadDependencies(consumer)
	return slices.ContainsFunc(dependencies, func(d project.Dependency) bool {
		return d.Local != "" && path.Join(consumer.Dir, filepath.ToSlash(d.Local)) == dir ||
			d.Hub != "" && path.Base(d.Hub) == name
	})
}

// isHelperOf reports whether candidate is a part of the test project owner.
// An owner that holds the package itself holds its test projects too.
func isHelperOf(candidate, owner tree.Snapshot, pkg *project.Project) bool {
	nested := within(candidate.Dir, owner.Dir) && !within(pkg.Tree.Dir, owner.Dir)
	return candidate.Dir != owner.Dir && (nested || installs(owner, candidate.Dir, ""))
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// readText returns a project's file, or nothing when it has none.
func readText(s tree.Snapshot, name string) string {
	data, _ := fs.ReadFile(s.FS, path.Join(s.Dir, name))
	return string(data)
}
