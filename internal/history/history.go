// Package history finds what a package is compared with: its releases, the
// baseline among them, and the commits since.
//
// It never writes to the user's repository. What a shallow, tagless or partial
// clone lacks is fetched into a repository in the cache.
package history

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// Options say which package to read, and how far to go for its history.
type Options struct {
	// Dir is the package's folder.
	Dir string
	// Base is a ref or a folder; empty means the latest release of this line.
	Base string
	// Head is a ref; empty means the working tree, or HEAD in a bare repository.
	Head    string
	Offline bool
	// CacheDir receives what is fetched; empty means the default cache.
	CacheDir string
	// Token is offered to the GitHub server only, when the checkout's own settings fail.
	Token string
	Log   *progress.Log
}

// A Release is a version of the package, or whatever --base names.
type Release struct {
	// TagPrefix is what precedes the version in Tag, such as "v" or "pkg/v".
	Tag, TagPrefix string
	// Version is nil, and Tag empty, when --base is a folder or a ref with no version.
	Version *semver.Version
	Tree    tree.Snapshot
}

// A Repo is one package's history. It is safe for concurrent use. The context
// given to a method also governs later fetches by the snapshots that it returns.
type Repo struct {
	opts Options

	// git is nil when there is no history to read; then working is set.
	git     *gitstore.Repository
	dir     string // the package's folder within the repository
	refs    gitstore.Refs
	store   *gitstore.Store
	origin  *origin
	shallow bool

	mu       sync.Mutex
	working  *tree.Snapshot
	graph    graph
	released []*release // nil until known
}

// Open finds the repository that holds opts.Dir, if any. It uses no network.
func Open(ctx context.Context, opts Options) (*Repo, error) {
	git, dir, err := gitstore.Find(opts.Dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{opts: opts, git: git, dir: dir}
	if git == nil {
		return r.withoutHistory()
	}
	if err := git.CheckFormat(); err != nil {
		if opts.Head == "" && isProject(opts.Base) {
			return r.withoutHistory()
		}
		return nil, err
	}
	if r.refs, err = git.Refs(); err != nil {
		return nil, err
	}
	r.store, r.shallow = gitstore.NewStore(git.CommonDir), len(git.ShallowCommits()) > 0
	r.graph = graph{store: r.store, known: map[gitstore.ID]*commit{}}
	r.origin = newOrigin(git, r.refs, r.store, opts)
	if git.Root == "" || opts.Head != "" {
		return r, nil
	}
	working, err := tree.WorkingTree(opts.Dir, git, dir, r.objectsOf(ctx, r.refs.IDs["HEAD"]))
	if err != nil {
		return nil, err
	}
	r.working = &working
	if working.Label != tree.WorkingTreeLabel {
		r.git = nil // The repository ignores the folder, so its tags say nothing of it.
	}
	return r, nil
}

func (r *Repo) withoutHistory() (*Repo, error) {
	working, err := tree.Folder(r.opts.Dir)
	if err != nil {
		return nil, err
	}
	if r.opts.Head != "" {
		return nil, failure.Usagef("--head %q needs a git repository, and %s is in none; leave the flag out to judge the folder", r.opts.Head, r.opts.Dir)
	}
	r.git, r.working = nil, &working
	return r, nil
}

func isProject(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, tree.ProjectFile))
	return dir != "" && err == nil
}

// Head returns the files to judge.
func (r *Repo) Head(ctx context.Context) (tree.Snapshot, error) {
	if r.working != nil {
		return *r.working, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	head, err := r.head(ctx)
	if err != nil {
		return tree.Snapshot{}, err
	}
	return r.completeSnapshot(ctx, head.commit, head.name)
}

// head resolves --head. Its commit is nil in a working tree that has none yet.
func (r *Repo) head(ctx context.Context) (revision, error) {
	if r.opts.Head != "" {
		return r.resolve(ctx, "--head", r.opts.Head)
	}
	id, born := r.refs.IDs["HEAD"]
	if !born && r.working == nil {
		return revision{}, failure.Usagef("HEAD names no commit in the bare repository %s; name a branch or a tag with --head", r.git.GitDir)
	}
	if !born {
		return revision{}, nil
	}
	found, err := r.graph.commit(id)
	return revision{name: "HEAD", commit: found}, err
}
