// Package deps resolves, downloads and caches a dbt project's dependencies.
//
// It chooses what `dbt deps` would: it intersects every range that asks for a
// package, drops the versions that exclude the running dbt, takes the highest
// and never backtracks. It ignores package-lock.yml, as dbt does for an
// installed package. The one difference is that a local entry is relative to
// the project that declares it, where dbt starts from the consumer's folder.
package deps

import (
	"context"
	"fmt"
	"sync"

	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/versions"
)

// A Resolver is safe for concurrent use. It refreshes each listing, branch and
// tarball at most once, so that all the projects of one command see the same.
type Resolver struct {
	Hub Registry
	// CacheDir is dbtship's cache, which concurrent runs may share; empty means the default one.
	CacheDir string
	// Offline uses only what is local or cached.
	Offline bool
	Log     *progress.Log
	// OnlyFrom, unless it is nil, holds the only git and tarball Sources that may be fetched.
	OnlyFrom map[string]bool

	// refreshed holds the cache records that this Resolver has asked about.
	refreshed sync.Map
	// outages holds the error of each attempt that failed, so that nobody waits twice.
	outages sync.Map
	// said holds the lines that were logged.
	said sync.Map
}

// A Kind is the sort of place that a package comes from.
type Kind string

// The kinds of entry that dbt 1.x installs.
const (
	KindHub     Kind = "hub"
	KindGit     Kind = "git"
	KindLocal   Kind = "local"
	KindTarball Kind = "tarball"
)

// A Package is one resolved dependency.
type Package struct {
	// Name is the project's name.
	Name string
	Kind Kind
	// Source is the Hub's "owner/name", the URL without credentials, or the local path as written.
	Source string
	// Version is the Hub's version or git's commit, and otherwise empty.
	Version string
	// MovedTo is the Hub name under which the package continues, if any.
	MovedTo string
	// DeclaredBy lists the projects that ask for it. A KindLocal package that
	// anything but a test project declares is missing for real consumers.
	DeclaredBy []Declaration
	// Tree is shared with other runs and must not be written to.
	Tree tree.Snapshot
}

// A Declaration is one project's entry for a package.
type Declaration struct {
	// Project is the declaring project's name.
	Project string
	// Place is the entry itself when Project is a root, and otherwise the root's entry that led to it.
	report.Place
}

// Resolve returns the transitive dependencies of the roots together, for the
// given version of dbt, in the order in which dbt meets them. An entry for
// another root's project, whatever its kind, is satisfied by that root.
//
// The error is a *Conflict, an *Unsupported, or a failure to fetch.
func (r *Resolver) Resolve(ctx context.Context, dbtVersion string, roots ...tree.Snapshot) ([]Package, error) {
	return (&resolution{Resolver: r}).forDbt(ctx, dbtVersion, roots)
}

// ResolveLowest is Resolve with the lowest allowed version of each Hub package.
func (r *Resolver) ResolveLowest(ctx context.Context, dbtVersion string, roots ...tree.Snapshot) ([]Package, error) {
	return (&resolution{Resolver: r, lowest: true}).forDbt(ctx, dbtVersion, roots)
}

func (s *resolution) forDbt(ctx context.Context, dbtVersion string, roots []tree.Snapshot) ([]Package, error) {
	dbt, err := versions.Parse(dbtVersion)
	if err != nil {
		return nil, fmt.Errorf("read dbt's version: %w", err)
	}
	s.dbt, s.dbtText = &dbt, dbtVersion
	return s.run(ctx, roots)
}

// AtHand returns those of root's dependencies that are local, cached or quickly
// fetched, whichever dbt they require. It trusts what was cached in the last
// hour, waits only briefly for a server, and leaves out what it cannot get.
func (r *Resolver) AtHand(ctx context.Context, root tree.Snapshot) []Package {
	packages, _ := (&resolution{Resolver: r, bestEffort: true}).run(ctx, []tree.Snapshot{root})
	return packages
}

// sayOnce logs a line that would otherwise repeat for each project of a command.
func (r *Resolver) sayOnce(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if _, said := r.said.LoadOrStore(line, true); !said {
		r.Log.Stepf("%s", line)
	}
}
