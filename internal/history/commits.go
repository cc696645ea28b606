package history

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// A Commit is one entry of the log. Its text is the author's, unchecked.
type Commit struct {
	Hash, Subject, Body, Author string
	// Merge is set for a commit with several parents.
	Merge bool
}

// Commits returns, newest first, the head's commits that touch the package and
// that base lacks: all when base is nil, none when it is a folder. Of a shallow
// history that cannot be fetched, it returns what the clone has.
func (r *Repo) Commits(ctx context.Context, base *Release) ([]Commit, error) {
	if r.git == nil || base != nil && base.Tree.Commit == "" {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	head, err := r.head(ctx)
	if err != nil || head.commit == nil {
		return nil, err
	}
	r.graph.cut = false
	list, err := r.log(ctx, head.commit, base)
	if err != nil || !r.graph.cut || !r.shallow {
		return list, err
	}
	if err := r.deepen(ctx, nil); err != nil {
		r.opts.Log.Stepf("the list of commits may be incomplete: the clone is shallow, and %v", err)
		return list, ctx.Err()
	}
	return r.log(ctx, head.commit, base)
}

func (r *Repo) log(ctx context.Context, head *commit, base *Release) ([]Commit, error) {
	unreleased, err := r.unreleased(ctx, head, base)
	if err != nil {
		return nil, fmt.Errorf("list the commits: %w", err)
	}
	folders := map[*commit]gitstore.ID{}
	var list []Commit
	for _, c := range unreleased {
		if touches, err := r.touches(ctx, c, folders); err != nil {
			return nil, fmt.Errorf("list the commits: %w", err)
		} else if touches {
			list = append(list, describe(c))
		}
	}
	return list, nil
}

func (r *Repo) unreleased(ctx context.Context, head *commit, base *Release) ([]*commit, error) {
	if base == nil {
		return r.graph.since(head)
	}
	released, err := r.graph.commit(plumbing.NewHash(base.Tree.Commit))
	if err != nil {
		return nil, err
	}
	own, err := r.graph.since(head, released)
	if err != nil {
		return nil, err
	}
	if reached, err := r.graph.contains(head, released); reached || err != nil {
		return own, err
	}
	// The commit that a release was squashed into has been released too, and
	// its message must not raise the bump a second time.
	squashed, err := r.copyOf(ctx, released, own)
	if squashed == nil || err != nil {
		return own, err
	}
	return r.graph.since(head, released, squashed)
}

// touches compares a merge with its first parent, so that a pull request's
// merge counts when the pull request does. folders remembers packageTree.
func (r *Repo) touches(ctx context.Context, c *commit, folders map[*commit]gitstore.ID) (bool, error) {
	if r.dir == "." {
		return true, nil
	}
	parents, err := r.graph.parents(c)
	if err != nil {
		return false, err
	}
	var sides [2]gitstore.ID
	for i, side := range append([]*commit{c}, parents[:min(len(parents), 1)]...) {
		if _, known := folders[side]; !known {
			if folders[side], err = r.packageTree(ctx, side.tree); err != nil {
				return false, err
			}
		}
		sides[i] = folders[side]
	}
	return sides[0] != sides[1], nil
}

func describe(c *commit) Commit {
	subject, body, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(c.message, "\r\n", "\n")), "\n")
	return Commit{
		Hash: c.id.String(), Subject: strings.TrimSpace(subject), Body: strings.TrimSpace(body),
		Author: c.author, Merge: len(c.parents) > 1,
	}
}
