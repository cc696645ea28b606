package history

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// snapshot reads nothing. Files that the clone lacks are fetched on first use.
func (r *Repo) snapshot(ctx context.Context, c *commit, label string) tree.Snapshot {
	return tree.Snapshot{
		FS:  tree.GitFS(r.objectsOf(ctx, c.id), c.tree),
		Dir: r.dir, Label: label, Commit: c.id.String(), Disk: r.git.Root,
	}
}

// completeSnapshot fetches now, so that a failure is the command's error and
// not a file that the package's reader cannot read.
func (r *Repo) completeSnapshot(ctx context.Context, c *commit, label string) (tree.Snapshot, error) {
	if r.origin.url != "" && (r.origin.inUse() || r.git.Partial()) {
		if err := r.objectsOf(ctx, c.id).fetchPackage(); err != nil {
			return tree.Snapshot{}, fmt.Errorf("read %s: %w", label, err)
		}
	}
	return r.snapshot(ctx, c, label), nil
}

// objects reads one commit's trees and files, fetching those that the clone lacks.
type objects struct {
	ctx    context.Context
	repo   *Repo
	commit gitstore.ID

	mu     sync.Mutex
	listed []gitstore.ID // trees whose files are likely to be read next
}

func (r *Repo) objectsOf(ctx context.Context, commit gitstore.ID) *objects {
	return &objects{ctx: ctx, repo: r, commit: commit}
}

func (o *objects) Tree(id gitstore.ID) ([]object.TreeEntry, error) {
	o.mu.Lock()
	o.listed = append(o.listed, id)
	o.mu.Unlock()
	return o.repo.tree(o.ctx, id)
}

func (o *objects) Blob(id gitstore.ID) ([]byte, error) {
	data, err := o.repo.store.Blob(id)
	if !errors.Is(err, gitstore.ErrMissing) {
		return data, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	wanted := []gitstore.ID{id}
	for _, folder := range o.listed {
		entries, _ := o.repo.store.Tree(folder) // Whoever listed it has had the error.
		for _, entry := range entries {
			if entry.Mode.IsFile() {
				wanted = append(wanted, entry.Hash)
			}
		}
	}
	if err := o.fetchPackage(wanted...); err != nil {
		return nil, err
	}
	return o.repo.store.Blob(id)
}

// fetchPackage gets all of the package's files, and others, in one request.
func (o *objects) fetchPackage(wanted ...gitstore.ID) error {
	top, err := o.repo.store.Commit(o.commit)
	if err != nil {
		return err
	}
	folder, err := o.repo.packageTree(o.ctx, top.TreeHash)
	if err != nil {
		return err
	}
	files, err := o.repo.filesIn(o.ctx, folder)
	if err != nil {
		return err
	}
	for _, id := range files {
		wanted = append(wanted, id)
	}
	return explainPartial(o.repo.origin.fetchFiles(o.ctx, wanted))
}

// explainPartial keeps only the cause's text, so that it can never pass for fs.ErrNotExist.
func explainPartial(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("this clone lacks some of the commit's files, and %s; use a full clone, made without --filter or --depth", err.Error())
}

// tree reads a folder, which a treeless clone has to fetch.
func (r *Repo) tree(ctx context.Context, id gitstore.ID) ([]object.TreeEntry, error) {
	entries, err := r.store.Tree(id)
	if !errors.Is(err, gitstore.ErrMissing) {
		return entries, err
	}
	if err := r.origin.fetchTree(ctx, id); err != nil {
		return nil, explainPartial(err)
	}
	return r.store.Tree(id)
}

// packageTree returns the package's folder in a commit's tree; zero when there is none.
func (r *Repo) packageTree(ctx context.Context, id gitstore.ID) (gitstore.ID, error) {
	if r.dir == "." {
		return id, nil
	}
	for name := range strings.SplitSeq(r.dir, "/") {
		entry, err := r.entry(ctx, id, name)
		if err != nil || entry.Mode != filemode.Dir {
			return gitstore.ID{}, err
		}
		id = entry.Hash
	}
	return id, nil
}

// entry is zero when the folder has no such name.
func (r *Repo) entry(ctx context.Context, folder gitstore.ID, name string) (object.TreeEntry, error) {
	entries, err := r.tree(ctx, folder)
	for _, entry := range entries {
		if entry.Name == name {
			return entry, nil
		}
	}
	return object.TreeEntry{}, err
}

// hasProject reports whether the package exists at a commit.
func (r *Repo) hasProject(ctx context.Context, c *commit) (bool, error) {
	folder, err := r.packageTree(ctx, c.tree)
	if err != nil || folder.IsZero() {
		return false, err
	}
	entry, err := r.entry(ctx, folder, tree.ProjectFile)
	return entry.Mode.IsFile(), err
}

// filesIn returns the hash of every file below a folder, by path.
func (r *Repo) filesIn(ctx context.Context, folder gitstore.ID) (map[string]gitstore.ID, error) {
	const maxPathBytes = 64 << 20
	files, size := map[string]gitstore.ID{}, 0
	for pending := []object.TreeEntry{{Hash: folder}}; len(pending) > 0 && !folder.IsZero(); pending = pending[1:] {
		entries, err := r.tree(ctx, pending[0].Hash)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			entry.Name = pending[0].Name + "/" + entry.Name
			if size += len(entry.Name); size > maxPathBytes {
				return nil, errors.New("the commit holds too many files; name the package's own folder")
			}
			if entry.Mode == filemode.Dir {
				pending = append(pending, entry)
			} else if entry.Mode.IsFile() {
				files[entry.Name] = entry.Hash
			}
		}
	}
	return files, nil
}
