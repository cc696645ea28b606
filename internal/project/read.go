package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// Read reads a project. What is wrong inside it becomes Faults, all of them in
// one pass; the error is for a folder that is no dbt project or cannot be read.
func Read(snapshot tree.Snapshot) (*Project, error) { return new(Cache).Read(snapshot) }

// Read is the package's Read, sharing parsed files with earlier calls.
func (c *Cache) Read(snapshot tree.Snapshot) (*Project, error) {
	r := newReader(snapshot, c)
	if err := r.readSettings(); err != nil {
		return nil, err
	}
	r.readDependencies()
	r.readVars()
	r.readResources()
	r.checkVars()
	if r.err != nil {
		return nil, r.err
	}
	slices.SortStableFunc(r.project.Faults, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	r.project.Faults = slices.Compact(r.project.Faults)
	return r.project, nil
}

// ReadName returns a project's name without reading the rest of it.
func ReadName(snapshot tree.Snapshot) (string, error) {
	r := newReader(snapshot, new(Cache))
	if err := r.readSettings(); err != nil {
		return "", err
	}
	if r.project.Name == "" {
		fault := r.project.Faults[0]
		return "", fmt.Errorf("%s:%d: %s", fault.File, fault.Line, fault.Message)
	}
	return r.project.Name, nil
}

type reader struct {
	project   *Project
	cache     *Cache
	varFaults map[*yamldoc.Node]report.Finding
	// err is the first failure to read a file. Going on without the file would make its contents look removed.
	err error
}

func newReader(snapshot tree.Snapshot, cache *Cache) *reader {
	return &reader{project: &Project{Tree: snapshot}, cache: cache, varFaults: map[*yamldoc.Node]report.Finding{}}
}

// inRepository turns a path in the project into one from the repository's root.
func (r *reader) inRepository(name string) string { return path.Join(r.project.Tree.Dir, name) }

func (r *reader) exists(name string) bool {
	_, err := fs.Stat(r.project.Tree.FS, r.inRepository(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.fail(err)
	}
	return err == nil
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = fmt.Errorf("read %s: %w", r.project.Tree.Label, err)
	}
}

// adopt takes a file's faults and snippets into the project.
func (r *reader) adopt(file *parsedFile, err error) *parsedFile {
	if err != nil {
		r.fail(err)
		return new(parsedFile)
	}
	r.project.Faults = append(r.project.Faults, file.faults...)
	r.project.Snippets = append(r.project.Snippets, file.snippets...)
	maps.Copy(r.varFaults, file.varFaults)
	return file
}

func (r *reader) optionalYAML(name string) Entry {
	entry := Entry{File: r.inRepository(name)}
	if r.exists(name) {
		entry.Node = r.adopt(r.cache.parse(r.project.Tree, entry.File, asYAML)).document
	}
	return entry
}

func (r *reader) notAProject() error {
	snapshot := r.project.Tree
	next := "Give the folder of a dbt package."
	if r.exists("dbt_project.yaml") {
		next = "dbt does not read dbt_project.yaml: rename it."
	} else if below, _ := fs.Glob(snapshot.FS, r.inRepository("*/"+tree.ProjectFile)); len(below) > 0 {
		next = fmt.Sprintf("There is one in %q: give that folder.", path.Base(path.Dir(below[0])))
	}
	return failure.Usagef("not a dbt project: no %s in %s. %s", r.inRepository(tree.ProjectFile), snapshot.Label, next)
}
