package pipeline

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/infer"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/tree"
)

// A version is the package at one commit or folder, with what has been worked out about it.
type version struct {
	*project.Project

	// catalog returns the Airbyte catalog kept in the package, or nil.
	catalog func() (*airbyte.Catalog, error)

	loadDependencies sync.Once
	dependencies     []*project.Project
	// surfaces holds a function for each set of dependencies that was left out.
	surfaces sync.Map
}

func (s *session) read(snapshot tree.Snapshot) (*version, error) {
	p, err := s.files.Read(snapshot)
	if err != nil {
		return nil, err
	}
	return &version{Project: p, catalog: sync.OnceValues(func() (*airbyte.Catalog, error) { return s.catalogs.Find(p) })}, nil
}

// withCatalogs adds the columns of each version's own catalog to its sources.
// One that cannot be read counts as absent, since a past release cannot be mended.
func withCatalogs(base, head *version, before, after *surface.Surface) (_, _ *surface.Surface) {
	if base == nil {
		return before, after
	}
	baseCatalog, _ := base.catalog()
	headCatalog, _ := head.catalog()
	return airbyte.Apply(baseCatalog, before, headCatalog, after)
}

// atHand returns the dependencies that can be read. One that cannot is absent, like one that is not there.
func (s *session) atHand(ctx context.Context, v *version) []*project.Project {
	v.loadDependencies.Do(func() {
		if len(v.Dependencies) == 0 {
			return
		}
		for _, dependency := range s.resolver.AtHand(ctx, v.Tree) {
			if p, err := s.files.Read(dependency.Tree); err == nil {
				v.dependencies = append(v.dependencies, p)
			}
		}
	})
	return v.dependencies
}

// surfaces infers both versions. A dependency that is at hand for only one of
// them is left out of both, or what its macros reveal would look like a change.
func (s *session) surfaces(ctx context.Context, base, head *version) (before, after *surface.Surface, err error) {
	if base == nil {
		after, err = s.surface(ctx, head, nil)
		return new(surface.Surface), after, err
	}
	var wait sync.WaitGroup
	wait.Go(func() { s.atHand(ctx, base) })
	absent := infer.Absent(head.Project, s.atHand(ctx, head))
	wait.Wait()
	absent = append(absent, infer.Absent(base.Project, s.atHand(ctx, base))...)

	var group errgroup.Group
	group.Go(func() (err error) { before, err = s.surface(ctx, base, absent); return err })
	group.Go(func() (err error) { after, err = s.surface(ctx, head, absent); return err })
	err = group.Wait()
	return before, after, err
}

func (s *session) surface(ctx context.Context, v *version, absent []string) (*surface.Surface, error) {
	var used []*project.Project
	var names []string
	for _, dependency := range s.atHand(ctx, v) {
		if !slices.ContainsFunc(absent, dependency.GoesBy) {
			used, names = append(used, dependency), append(names, dependency.Name)
		}
	}
	result, _ := v.surfaces.LoadOrStore(strings.Join(names, " "), sync.OnceValues(func() (*surface.Surface, error) {
		return infer.Surface(ctx, v.Project, used)
	}))
	return result.(func() (*surface.Surface, error))()
}
