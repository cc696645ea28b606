package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// A Pull names a pull request's commits by their full hashes.
type Pull struct {
	// Head is its last commit, and Target that of the branch which it would be merged into.
	Head, Target string
	// Merge is GitHub's merge of the two. It may be empty, or the merge of an earlier head.
	Merge string
}

// EnterPull fetches what the clone lacks of a pull request. It returns the
// target's files, and those from which the pull request's own changes start.
//
// Where Options.Head is the pull request's head, the merge of exactly that
// commit is judged in its place, because that is what would be released.
func (r *Repo) EnterPull(ctx context.Context, pull Pull) (target, start tree.Snapshot, err error) {
	if r.git == nil {
		return target, start, errors.New("the package is not in a git repository; add actions/checkout before this step")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	into, err := r.obtain(ctx, pull.Target)
	if err != nil {
		return target, start, err
	}
	if r.opts.Head == pull.Head {
		if merge, err := r.obtain(ctx, pull.Merge); err == nil && merge.merges(pull.Head) {
			r.opts.Head = pull.Merge
		} else if _, err := r.obtain(ctx, pull.Head); err != nil {
			return target, start, err
		}
	}
	from, err := r.startOf(ctx, pull, into)
	if err != nil {
		return target, start, err
	}
	if target, err = r.completeSnapshot(ctx, into, "the target branch"); err != nil {
		return target, start, err
	}
	start, err = r.completeSnapshot(ctx, from, "the target branch")
	return target, start, err
}

func (c *commit) merges(hash string) bool {
	return len(c.parents) == 2 && c.parents[1].String() == hash
}

// obtain returns a commit, fetched with its history unless the clone has both.
func (r *Repo) obtain(ctx context.Context, hash string) (*commit, error) {
	if !plumbing.IsHash(hash) {
		return nil, fmt.Errorf("%.80q is not a commit's full hash", hash)
	}
	id := plumbing.NewHash(hash)
	if r.shallow || !r.store.Has(id) {
		if err := r.origin.fetchHistory(ctx, []gitstore.ID{id}); err != nil && !r.store.Has(id) {
			return nil, fmt.Errorf("commit %.7s is not in this clone, and %w", hash, err)
		}
	}
	return r.graph.commit(id)
}

// startOf returns the newest commit of the target that the judged commit holds.
func (r *Repo) startOf(ctx context.Context, pull Pull, target *commit) (*commit, error) {
	head, err := r.head(ctx)
	if err != nil || head.commit == nil {
		return target, err
	}
	// GitHub may have merged into a later commit than the one that the event names.
	if head.commit.merges(pull.Head) {
		return r.obtain(ctx, head.commit.parents[0].String())
	}
	if _, err := r.obtain(ctx, head.commit.id.String()); err != nil {
		return nil, err
	}
	own, err := r.graph.since(head.commit, target)
	if err != nil || len(own) == 0 {
		return head.commit, err
	}
	isOwn := make(map[*commit]bool, len(own))
	for _, c := range own {
		isOwn[c] = true
	}
	for _, c := range own {
		parents, err := r.graph.parents(c)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(parents, func(parent *commit) bool { return !isOwn[parent] }); i >= 0 {
			return parents[i], nil
		}
	}
	return target, nil
}
