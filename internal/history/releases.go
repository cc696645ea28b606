package history

import (
	"context"
	"errors"
	"fmt"

	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// A release is a version tag at which the package exists.
type release struct {
	versionTag
	commit *commit
}

func (rel *release) with(files tree.Snapshot) *Release {
	return &Release{Tag: rel.name, TagPrefix: rel.prefix, Version: rel.version, Tree: files}
}

// Releases returns every version of the package, prereleases included, lowest
// first. Of two tags with one version it keeps the later commit's, and then
// the one with "v". Files are read, and fetched, only when they are asked for.
func (r *Repo) Releases(ctx context.Context) ([]Release, error) {
	if r.git == nil {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	all, err := r.releases(ctx)
	var list []Release
	for _, rel := range onePerVersion(all) {
		list = append(list, *rel.with(r.snapshot(ctx, rel.commit, rel.name)))
	}
	return list, err
}

func onePerVersion(all []*release) []*release {
	var kept []*release
	for _, rel := range all {
		if last := len(kept) - 1; last < 0 || !kept[last].version.Equal(rel.version) {
			kept = append(kept, rel)
		} else if rel.commit.time >= kept[last].commit.time {
			kept[last] = rel
		}
	}
	return kept
}

// releases may hold a version twice, under two tags.
func (r *Repo) releases(ctx context.Context) ([]*release, error) {
	if r.released != nil {
		return r.released, nil
	}
	tags, err := r.allTags(ctx)
	if err != nil {
		return nil, err
	}
	if len(tags) > 0 && r.mayLackTags() {
		if err := r.deepen(ctx, tags); err != nil {
			return nil, r.explainIncomplete(err)
		}
	}
	r.released, err = r.releasesAmong(ctx, tags)
	return r.released, err
}

func (r *Repo) releasesAmong(ctx context.Context, tags []versionTag) ([]*release, error) {
	found := make([]*release, 0, len(tags))
	for _, tag := range tags {
		c, err := r.graph.commit(tag.id)
		if errors.Is(err, gitstore.ErrWrongKind) {
			continue
		}
		exists := false
		if err == nil {
			exists, err = r.hasProject(ctx, c)
		}
		if err != nil {
			return nil, fmt.Errorf("read the tag %s: %w", tag.name, err)
		}
		if exists {
			found = append(found, &release{tag, c})
		}
	}
	return found, nil
}

// deepen fetches, without their files, the tagged commits, the default branch
// and the history below a shallow clone's cut.
func (r *Repo) deepen(ctx context.Context, tags []versionTag) error {
	remote, err := r.origin.refs(ctx)
	if err != nil {
		return err
	}
	wanted := []gitstore.ID{remote["HEAD"]}
	for _, tag := range tags {
		wanted = append(wanted, remote[tagRefs+tag.name])
	}
	var belowCut []gitstore.ID
	for _, id := range r.git.ShallowCommits() {
		if c, err := r.graph.commit(id); err == nil {
			belowCut = append(belowCut, c.parents...)
		}
	}
	if err := r.origin.fetchHistory(ctx, append(belowCut, wanted...)); err == nil || len(belowCut) == 0 {
		return err
	}
	// Some servers give only what a ref names, and a commit may be gone after a force push.
	return r.origin.fetchEverything(ctx)
}
