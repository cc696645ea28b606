package deps

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/internal/cachedir"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/versions"
)

const (
	// maxRequests ends a graph that never does. Real ones have a few dozen entries.
	maxRequests   = 2000
	parallelFetch = 8
)

// A resolution is one call of Resolve or AtHand.
type resolution struct {
	*Resolver
	// dbt is nil when any version of dbt will do.
	dbt     *versions.Version
	dbtText string
	lowest  bool
	// bestEffort leaves out what fails, instead of stopping.
	bestEffort bool

	cacheDir  string
	rootNames []string
	nodes     []*node
	byKey     map[string]*node
	requests  int
}

// A node is one source of a package, with every request for it so far.
type node struct {
	kind     Kind
	key      string
	requests []request
	// pin is nil until the requests have been met.
	pin *pin
	// followed holds the versions whose dependencies were requested. dbt keeps
	// those of a version that it later gives up, and so do we.
	followed []string
}

// A pin is the version of a node that meets its requests.
type pin struct {
	Package
	// folder is where dbt would install it, normally the project's name.
	folder string
	// release is set for a Hub package, whose files are fetched only when the choice is final.
	release *Release
}

// run walks the graph level by level, as dbt does; the order decides which
// versions are tried on the way, and so which of their dependencies stay.
func (s *resolution) run(ctx context.Context, roots []tree.Snapshot) ([]Package, error) {
	s.byKey, s.cacheDir = map[string]*node{}, s.CacheDir
	if s.cacheDir == "" {
		var err error
		if s.cacheDir, err = cachedir.Default(); err != nil {
			return nil, err
		}
	}
	pending, err := s.rootRequests(roots)
	for err == nil && len(pending) > 0 {
		pending, err = s.step(ctx, pending)
	}
	if err != nil {
		return nil, err
	}
	s.nodes = slices.DeleteFunc(s.nodes, func(n *node) bool { return n.pin == nil })
	if err := s.forEach(ctx, s.nodes, s.fetchRelease); err != nil {
		return nil, err
	}
	return s.packages()
}

func (s *resolution) rootRequests(roots []tree.Snapshot) ([]request, error) {
	var all []request
	for _, root := range roots {
		name, err := project.ReadName(root)
		if err != nil && !s.bestEffort {
			return nil, err
		}
		s.rootNames = append(s.rootNames, name)
		entries, findings := project.ReadDependencies(root)
		if broken, ok := firstError(findings); ok && !s.bestEffort {
			return nil, &Conflict{Message: broken.Message, Place: broken.Place}
		}
		for _, entry := range entries {
			all = append(all, request{Dependency: entry, by: declarer{name: name, root: name, tree: root}})
		}
	}
	return all, nil
}

// step meets one level of requests and returns the next.
func (s *resolution) step(ctx context.Context, pending []request) ([]request, error) {
	var level []*node
	for _, req := range pending {
		if s.requests++; s.requests > maxRequests {
			return nil, s.fail(req, faultf("there are more than %d dependency entries in all; remove some", maxRequests))
		}
		n, err := s.file(req)
		if err := s.fail(req, err); err != nil {
			return nil, err
		}
		if n != nil && !slices.Contains(level, n) {
			level = append(level, n)
		}
	}
	if err := s.forEach(ctx, level, s.choose); err != nil {
		return nil, err
	}
	var next []request
	for _, n := range level {
		requests, err := s.follow(n)
		if err := s.fail(n.latest(), err); err != nil {
			return nil, err
		}
		next = append(next, requests...)
	}
	return next, nil
}

// file adds a request to its node, which is nil when a root satisfies it.
func (s *resolution) file(req request) (*node, error) {
	kind, key, err := req.prepare()
	if err != nil {
		return nil, err
	}
	if s.OnlyFrom != nil && (kind == KindGit || kind == KindTarball) && !s.OnlyFrom[req.source()] {
		return nil, faultf("%s is not fetched for a fork until a maintainer names the commit", req.source())
	}
	if kind == KindHub {
		// Deciding by the name alone serves a root that is not on the Hub yet.
		if isRoot, err := s.isRoot(req, hubProjectName(req.Hub)); isRoot {
			return nil, err
		}
	}
	key = string(kind) + " " + key
	n := s.byKey[key]
	if n == nil {
		n = &node{kind: kind, key: key}
		s.byKey[key] = n
		s.nodes = append(s.nodes, n)
	}
	n.requests = append(n.requests, req)
	return n, nil
}

// isRoot reports whether req asks for a root's project, with an error when that
// root is the one that asks.
func (s *resolution) isRoot(req request, name string) (bool, error) {
	if name == req.by.root {
		return true, faultf("%s is the project %q itself, which dbt refuses to install; remove the entry", req.source(), name)
	}
	return slices.Contains(s.rootNames, name), nil
}

func (s *resolution) choose(ctx context.Context, n *node) error {
	chosen, err := s.pin(ctx, n)
	if err != nil {
		return err
	}
	if isRoot, err := s.isRoot(n.latest(), chosen.Name); isRoot {
		n.pin = nil
		return err
	}
	chosen.Kind, chosen.Source = n.kind, n.requests[0].source()
	n.pin = chosen
	return nil
}

func (s *resolution) pin(ctx context.Context, n *node) (*pin, error) {
	switch first := n.requests[0]; n.kind {
	case KindHub:
		return s.pinHub(ctx, n.requests)
	case KindGit:
		return s.pinGit(ctx, n.requests)
	case KindTarball:
		return s.pinTarball(ctx, first)
	default:
		return pinTree(first, first.local, "")
	}
}

// pinTree pins a package whose files are already here.
func pinTree(req request, files tree.Snapshot, version string) (*pin, error) {
	name, err := project.ReadName(files)
	if err != nil {
		return nil, faultf("%s holds no dbt project that can be read: %v", req.source(), err)
	}
	return &pin{Package: Package{Name: name, Version: version, Tree: files}, folder: name}, nil
}

// follow returns the requests that n's version makes, the first time that it is chosen.
func (s *resolution) follow(n *node) ([]request, error) {
	if n.pin == nil || slices.Contains(n.followed, n.pin.Version) {
		return nil, nil
	}
	n.followed = append(n.followed, n.pin.Version)
	cause := n.latest()
	by := declarer{name: n.pin.Name, root: cause.by.root, tree: n.pin.Tree, archive: n.key, indirect: true}
	if n.kind == KindLocal {
		by.archive = cause.by.archive
	}
	var entries []project.Dependency
	var err error
	if n.pin.release != nil {
		entries, by.version = n.pin.release.Dependencies, n.pin.Version
	} else {
		var findings []report.Finding
		entries, findings = project.ReadDependencies(n.pin.Tree)
		if broken, ok := firstError(findings); ok {
			err = faultf("the dependencies of %s cannot be read: %s", n.pin.Source, at(broken.Place, broken.Message))
		}
	}
	requests := make([]request, len(entries))
	for i, entry := range entries {
		entry.Place = cause.Place
		requests[i] = request{Dependency: entry, by: by}
	}
	return requests, err
}

// packages lists the final choices and refuses two of one name.
func (s *resolution) packages() ([]Package, error) {
	var all []Package
	taken := map[string]*node{}
	for _, n := range s.nodes {
		if n.pin.Tree.FS == nil {
			continue
		}
		if err := claimNames(taken, n); err != nil {
			if err := s.fail(n.latest(), err); err != nil {
				return nil, err
			}
			continue
		}
		for _, req := range n.requests {
			n.pin.DeclaredBy = append(n.pin.DeclaredBy, Declaration{Project: req.by.name, Place: req.Place})
		}
		all = append(all, n.pin.Package)
	}
	return all, nil
}

func claimNames(taken map[string]*node, n *node) error {
	for _, name := range []string{n.pin.folder, n.pin.Name} {
		if other := taken[name]; other != nil && other != n {
			return faultf("two dependencies are named %q: %s from %s, and %s from %s; use the same source for both",
				name, other.pin.Source, other.latest().by, n.pin.Source, n.latest().by)
		}
		taken[name] = n
	}
	return nil
}

// forEach works on the nodes in parallel. It lets all finish and reports the
// first error in their order, so that the message does not depend on timing.
func (s *resolution) forEach(ctx context.Context, nodes []*node, work func(context.Context, *node) error) error {
	errs := make([]error, len(nodes))
	var group errgroup.Group
	group.SetLimit(parallelFetch)
	for i, n := range nodes {
		group.Go(func() error {
			errs[i] = work(ctx, n)
			return nil
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	for i, n := range nodes {
		if err := s.fail(n.latest(), errs[i]); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) latest() request { return n.requests[len(n.requests)-1] }
