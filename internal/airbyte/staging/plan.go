package staging

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/failure"
)

// An Action is what writing a file amounts to.
type Action string

// The actions.
const (
	Create    Action = "create"
	Overwrite Action = "overwrite"
	Keep      Action = "unchanged"
)

// A Step is a file and what writing it would do.
type Step struct {
	File
	Action Action
}

// A Plan is all that a run would write.
type Plan struct {
	Steps []Step
	// Skipped names the streams whose fields the catalog does not list.
	Skipped []string
	// LeftOver names the models in the source's folder that the catalog does not give.
	LeftOver []string
	// Kept is set when the package keeps a catalog of its own.
	Kept bool

	dir string
}

// Prepare works out the files for the package in dir, which need not exist yet, and writes nothing.
// A nil catalog means the one that the package keeps.
func Prepare(dir string, catalog *airbyte.Catalog, opts Options) (*Plan, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	t, err := readTarget(dir)
	if err != nil {
		return nil, err
	}
	plan := &Plan{dir: dir}
	if t.project != nil {
		kept, err := airbyte.Find(t.project)
		if plan.Kept = kept != nil; catalog == nil {
			if catalog = kept; err != nil {
				return nil, err
			}
		}
	}
	if catalog == nil {
		return nil, failure.Usagef("found no dbt package with an Airbyte catalog in %s. Name the catalog with --airbyte-catalog", dir)
	}
	g, err := newGenerator(catalog, t, opts)
	if err != nil {
		return nil, err
	}
	files, err := g.files()
	if err != nil {
		return nil, fmt.Errorf("writing YAML: %w", err)
	}
	if err := g.checkNames(files); err != nil {
		return nil, err
	}
	plan.Skipped, plan.LeftOver = g.skipped, g.leftOver(files)
	for _, file := range files {
		action, err := plan.actionFor(file)
		if err != nil {
			return nil, failure.Usagef("cannot write %s, so nothing was written: %w", filepath.Join(dir, file.Path), err)
		}
		plan.Steps = append(plan.Steps, Step{file, action})
	}
	return plan, nil
}

// actionFor reads through a root, as Write writes, so that a link out of the package is refused before any file is written.
func (p *Plan) actionFor(file File) (Action, error) {
	root, err := os.OpenRoot(p.dir)
	var old []byte
	if err == nil {
		old, err = root.ReadFile(file.Path)
		err = errors.Join(err, root.Close())
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Create, nil
	case strings.ReplaceAll(string(old), "\r\n", "\n") == file.Text:
		return Keep, err
	}
	return Overwrite, err
}

func (p *Plan) refuseToOverwrite() error {
	var paths []string
	for _, step := range p.Steps {
		if step.Action == Overwrite {
			paths = append(paths, "\n  "+filepath.Join(p.dir, step.Path))
		}
	}
	if paths == nil {
		return nil
	}
	return failure.Usagef("nothing was written, because these files exist with other contents. Add --force to overwrite them:%s", strings.Join(paths, ""))
}

// Write writes the files that are new or differ. Unless it may overwrite, it writes none when one differs.
func (p *Plan) Write(overwrite bool) (err error) {
	if err := p.refuseToOverwrite(); err != nil && !overwrite {
		return err
	}
	if err := os.MkdirAll(p.dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for _, step := range p.Steps {
		if step.Action == Keep {
			continue
		}
		if err := root.MkdirAll(filepath.Dir(step.Path), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(step.Path, []byte(step.Text), 0o666); err != nil {
			return err
		}
	}
	return nil
}
