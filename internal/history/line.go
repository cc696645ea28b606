package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// latestOfLine returns the highest of the stable releases that is on head's line.
//
// Every ancestor is. A higher release that is no ancestor is either of a later
// line, as 2.0.0 is for a maintenance branch of 1.x, or was tagged on a branch
// that was then squashed, rebased or left behind. The graph has the same shape
// in both cases, so continues goes by the files and by the default branch.
func (r *Repo) latestOfLine(ctx context.Context, head *commit, stable []*release) (latest *release, err error) {
	higher := stable
	for i, rel := range slices.Backward(stable) {
		if reached, err := r.graph.contains(head, rel.commit); err != nil {
			return nil, err
		} else if reached {
			latest, higher = rel, stable[i+1:]
			break
		}
	}
	if len(higher) == 0 {
		return latest, nil
	}
	l := line{repo: r, head: head, trunk: r.trunk(ctx)}
	for _, rel := range higher {
		if onLine, err := l.continues(ctx, latest, rel); err != nil {
			return nil, err
		} else if onLine {
			latest = rel
		}
	}
	return latest, nil
}

type line struct {
	repo  *Repo
	head  *commit
	trunk *commit // the default branch's tip; nil when unknown
}

// continues reports whether next, which is no ancestor of the head, follows
// the line's release so far. That is nil before the first.
func (l line) continues(ctx context.Context, last, next *release) (bool, error) {
	own, err := l.repo.graph.since(l.head, next.commit)
	if err != nil {
		return false, err
	}
	if len(own) == 0 && l.head != l.trunk {
		return false, nil // It lies in the head's future.
	}
	sameMajor := last != nil && last.version.Major() == next.version.Major()
	if last == nil || sameMajor && last.version.Minor() == next.version.Minor() {
		return true, nil
	}
	if copied, err := l.holdsCopy(ctx, own, last, next); copied || err != nil {
		return copied, err
	}
	if l.trunk != nil {
		if left, err := l.repo.graph.contains(l.trunk, next.commit); left || err != nil {
			return false, err // The default branch went on to it without the head.
		}
	}
	taken, untaken, err := l.changesTaken(ctx, last, next)
	if err != nil || taken > untaken {
		return err == nil, err
	}
	// A side branch's release belongs to the default branch, unless it is a new
	// major version of which nothing has arrived there.
	if l.trunk == nil || !sameMajor && taken == 0 {
		return false, nil
	}
	return l.followsTrunkSince(next)
}

// holdsCopy reports whether the head's history passes through next's very files.
func (l line) holdsCopy(ctx context.Context, own []*commit, last, next *release) (bool, error) {
	if same, err := l.repo.copyOf(ctx, next.commit, []*commit{last.commit}); same != nil || err != nil {
		return false, err // Files that were released before prove nothing.
	}
	fork, err := l.forkPoint(own)
	if err != nil {
		return false, err
	}
	if fork != nil {
		own = append(own, fork)
	}
	found, err := l.repo.copyOf(ctx, next.commit, own)
	return found != nil, err
}

// copyOf returns the first candidate at which the package is the same as at c.
func (r *Repo) copyOf(ctx context.Context, c *commit, candidates []*commit) (*commit, error) {
	wanted, err := r.packageTree(ctx, c.tree)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if folder, err := r.packageTree(ctx, candidate.tree); err != nil {
			return nil, err
		} else if folder == wanted {
			return candidate, nil
		}
	}
	return nil, nil
}

// changesTaken counts the files that next changed: those that the head has as
// next does, and those that it still has as last does.
func (l line) changesTaken(ctx context.Context, last, next *release) (taken, untaken int, err error) {
	var files [3]map[string]gitstore.ID
	for i, c := range []*commit{last.commit, next.commit, l.head} {
		folder, err := l.repo.packageTree(ctx, c.tree)
		if err == nil {
			files[i], err = l.repo.filesIn(ctx, folder)
		}
		if err != nil {
			return 0, 0, err
		}
	}
	before, after, now := files[0], files[1], files[2]
	for name := range before {
		if _, kept := after[name]; !kept {
			after[name] = gitstore.ID{}
		}
	}
	for name, id := range after {
		switch {
		case id == before[name]:
		case id == now[name]:
			taken++
		case before[name] == now[name]:
			untaken++
		}
	}
	return taken, untaken, nil
}

// followsTrunkSince reports whether the head has all of the default branch, or
// left it after next was made.
func (l line) followsTrunkSince(next *release) (bool, error) {
	own, err := l.repo.graph.since(l.head, l.trunk)
	if err != nil {
		return false, err
	}
	fork, err := l.forkPoint(own)
	return fork != nil && (fork == l.trunk || fork.time > next.commit.time), err
}

// forkPoint returns the newest ancestor of the head that is not among its own
// commits; nil when all are.
func (l line) forkPoint(own []*commit) (fork *commit, err error) {
	if len(own) == 0 {
		return l.head, nil
	}
	isOwn := make(map[*commit]bool, len(own))
	for _, c := range own {
		isOwn[c] = true
	}
	for _, c := range own {
		parents, err := l.repo.graph.parents(c)
		if err != nil {
			return nil, err
		}
		for _, parent := range parents {
			if !isOwn[parent] && (fork == nil || parent == l.trunk || fork != l.trunk && parent.time > fork.time) {
				fork = parent
			}
		}
	}
	return fork, nil
}

// trunk returns the default branch's tip: the remote's, unless the clone's is ahead of it.
func (r *Repo) trunk(ctx context.Context) *commit {
	if r.mayLackTags() {
		remote, _ := r.origin.refs(ctx) // It has answered, or there would be no releases.
		if tip := r.tip(remote, "HEAD"); tip != nil {
			return tip
		}
	}
	tracking := "refs/remotes/" + r.origin.name + "/"
	declared := strings.TrimPrefix(r.refs.Links[tracking+"HEAD"], tracking)
	if declared == "" && r.git.Root == "" {
		declared = strings.TrimPrefix(r.refs.Links["HEAD"], branchRefs)
	}
	for _, name := range []string{declared, "main", "master", "trunk"} {
		remote, local := r.tip(r.refs.IDs, tracking+name), r.tip(r.refs.IDs, branchRefs+name)
		if remote != nil && local != nil {
			if ahead, err := r.graph.contains(local, remote); ahead && err == nil {
				return local
			}
		}
		if tip := cmp.Or(remote, local); tip != nil {
			return tip
		}
	}
	return nil
}

// tip is nil for a ref that is absent or unreadable.
func (r *Repo) tip(refs map[string]gitstore.ID, name string) *commit {
	id, ok := refs[name]
	if !ok {
		return nil
	}
	tip, _ := r.graph.commit(id)
	return tip
}
