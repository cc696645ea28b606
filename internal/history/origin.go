package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/gofrs/flock"

	"github.com/dbtship/dbtship/internal/cachedir"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// An origin is the remote, and the repository in the cache that receives what
// is fetched from it. That one is a blobless clone: every commit in it has its
// whole history and its trees, and files come on demand. Refs are always asked
// of the remote, so nothing in the cache can go stale.
type origin struct {
	name, url string // url is empty when there is no remote
	checkout  *gitstore.Repository
	store     *gitstore.Store // the checkout's objects, and the cache's once in use
	opts      Options

	mu       sync.Mutex
	cacheDir string
	cached   *gitstore.Store
	logins   []login
	listed   map[string]gitstore.ID
	listErr  error
}

func newOrigin(checkout *gitstore.Repository, refs gitstore.Refs, store *gitstore.Store, opts Options) *origin {
	name, address := chooseRemote(checkout, refs)
	if address != "" && !strings.Contains(address, ":") && !filepath.IsAbs(address) {
		address = filepath.Join(cmp.Or(checkout.Root, checkout.GitDir), address)
	}
	return &origin{name: name, url: address, checkout: checkout, store: store, opts: opts}
}

func (o *origin) inUse() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.cached != nil
}

// mount makes what earlier runs have fetched readable.
func (o *origin) mount() (err error) {
	if o.url == "" {
		return errors.New("it has no remote")
	}
	if o.cached != nil {
		return nil
	}
	root := o.opts.CacheDir
	if root == "" {
		root, err = cachedir.Default()
	} else {
		root, err = filepath.Abs(root)
	}
	if err != nil {
		return err
	}
	key := sha256.Sum256([]byte(cmp.Or(parseRemote(o.url).URL, o.url)))
	o.cacheDir = filepath.Join(root, "history", fmt.Sprintf("%x.git", key[:12]))
	o.cached = gitstore.NewStore(o.cacheDir)
	o.store.Add(o.cacheDir)
	return nil
}

// refs lists the remote's HEAD, branches and tags, once.
func (o *origin) refs(ctx context.Context) (map[string]gitstore.ID, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.listed == nil && o.listErr == nil {
		o.listed, o.listErr = o.list(ctx)
	}
	return o.listed, o.listErr
}

func (o *origin) list(ctx context.Context) (map[string]gitstore.ID, error) {
	if err := o.mount(); err != nil {
		return nil, err
	}
	unlock, err := o.lock(ctx)
	if err != nil {
		return nil, err
	}
	unlock() // Listing needs the repository to exist, and changes nothing.
	o.opts.Log.Stepf("listing the tags of the remote %s", o.name)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	out, err := o.run(ctx, "", "ls-remote", "origin", "HEAD", branchRefs+"*", tagRefs+"*")
	if err != nil {
		return nil, err
	}
	refs := map[string]gitstore.ID{}
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if plumbing.IsHash(hash) && !strings.HasSuffix(name, "^{}") {
			refs[name] = plumbing.NewHash(hash)
		}
	}
	return refs, nil
}

// fetchHistory gets commits or tags with all their ancestors. Zero IDs are skipped.
func (o *origin) fetchHistory(ctx context.Context, ids []gitstore.ID) error {
	// The checkout's copy of a commit may lack its history or its trees.
	missing := func(id gitstore.ID) bool { return !id.IsZero() && !o.cached.Has(id) }
	// A ref to each lets the next fetch tell the server what is here.
	return o.fetch(ctx, "history", ids, missing, "%[1]s:refs/fetched/%[1]s\n")
}

// fetchEverything gets the history of all branches and tags.
func (o *origin) fetchEverything(ctx context.Context) error {
	refs, err := o.refs(ctx)
	if err != nil {
		return err
	}
	return o.fetchHistory(ctx, slices.Collect(maps.Values(refs)))
}

// fetchTree gets all trees at once, since a clone that lacks one lacks most.
func (o *origin) fetchTree(ctx context.Context, id gitstore.ID) error {
	o.mu.Lock()
	err := o.mount()
	o.mu.Unlock()
	if err == nil && !o.store.Has(id) {
		err = o.fetchEverything(ctx)
	}
	if err != nil {
		return err
	}
	return o.fetchFiles(ctx, []gitstore.ID{id})
}

func (o *origin) fetchFiles(ctx context.Context, ids []gitstore.ID) error {
	missing := func(id gitstore.ID) bool { return !o.store.Has(id) }
	// Without negotiation, or the server would take our commits to mean that we have their files.
	return o.fetch(ctx, "files", ids, missing, "%s\n", "-c", "fetch.negotiationAlgorithm=noop")
}

func (o *origin) fetch(ctx context.Context, what string, ids []gitstore.ID, missing func(gitstore.ID) bool, refspec string, options ...string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.mount(); err != nil || !slices.ContainsFunc(ids, missing) {
		return err
	}
	unlock, err := o.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	defer o.rescan()
	o.rescan() // Another run may have fetched them while this one waited.
	plumbing.HashesSort(ids)
	var wanted strings.Builder
	for _, id := range slices.Compact(ids) {
		if missing(id) {
			fmt.Fprintf(&wanted, refspec, id)
		}
	}
	if wanted.Len() == 0 {
		return nil
	}
	o.opts.Log.Stepf("fetching the %s that this clone lacks into the cache", what)
	_, err = o.run(ctx, wanted.String(), append(options,
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin", "origin")...)
	return err
}

func (o *origin) rescan() {
	o.cached.Add(o.cacheDir)
	o.store.Add(o.cacheDir)
}

// lock creates the cache's repository if need be, and keeps other runs from writing to it.
func (o *origin) lock(ctx context.Context) (unlock func(), err error) {
	if o.opts.Offline {
		return nil, errors.New("--offline forbids asking its remote")
	}
	if err := os.MkdirAll(filepath.Dir(o.cacheDir), 0o700); err != nil {
		return nil, fmt.Errorf("the cache cannot be written (%s moves it): %w", cachedir.EnvVar, err)
	}
	lock := flock.New(o.cacheDir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("the cache cannot be locked: %w", err)
	}
	unlock = func() { _ = lock.Unlock() }
	if err := o.prepareCache(ctx); err != nil {
		unlock()
		return nil, fmt.Errorf("no repository can be made in the cache: %w", err)
	}
	return unlock, nil
}

// prepareCache also clears up after a run that was killed.
func (o *origin) prepareCache(ctx context.Context) error {
	for _, pattern := range []string{"*.lock", "refs/fetched/*.lock", "objects/pack/tmp_*"} {
		leftovers, _ := fs.Glob(os.DirFS(o.cacheDir), pattern)
		for _, name := range leftovers {
			_ = os.Remove(filepath.Join(o.cacheDir, name)) // Git complains of one that is in its way.
		}
	}
	if _, err := os.Stat(filepath.Join(o.cacheDir, "objects", "info")); err == nil {
		return nil // git init makes this folder last.
	}
	return gitstore.Command(ctx, o.cacheDir, "init", "--quiet", "--bare", "--template=", "--object-format=sha1").Run()
}
