package history

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/tree"
)

// Baseline returns what --base names, or else the highest stable release of
// the head's line. It is nil when there is no release yet.
//
// When --head names a version tag, that is the version below it. When the head
// is a released commit under any other name, it is that release.
func (r *Repo) Baseline(ctx context.Context) (*Release, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opts.Base != "" {
		return r.namedBaseline(ctx, r.opts.Base)
	}
	if r.git == nil {
		return nil, nil
	}
	rel, err := r.lastRelease(ctx)
	if rel == nil || err != nil {
		return nil, err
	}
	files, err := r.completeSnapshot(ctx, rel.commit, rel.name)
	if err != nil {
		return nil, err
	}
	return rel.with(files), nil
}

func (r *Repo) lastRelease(ctx context.Context) (*release, error) {
	head, err := r.head(ctx)
	if err != nil {
		return nil, err
	}
	all, err := r.releases(ctx)
	if err != nil {
		return nil, err
	}
	stable := slices.DeleteFunc(slices.Clone(all), func(rel *release) bool { return !rel.stable() })
	if head.tag != nil {
		return highest(onePerVersion(stable), func(rel *release) bool { return rel.version.LessThan(head.tag.version) }), nil
	}
	if here := highest(stable, func(rel *release) bool { return rel.commit == head.commit }); here != nil {
		return here, nil
	}
	if stable = onePerVersion(stable); head.commit == nil || len(stable) == 0 {
		return highest(stable, func(*release) bool { return true }), nil
	}
	r.graph.cut = false
	latest, err := r.latestOfLine(ctx, head.commit, stable)
	if err == nil && r.graph.cut && r.shallow {
		return nil, r.explainIncomplete(errors.New("its remote does not have the history that was cut off"))
	}
	return latest, err
}

func highest(releases []*release, fits func(*release) bool) *release {
	for _, rel := range slices.Backward(releases) {
		if fits(rel) {
			return rel
		}
	}
	return nil
}

// namedBaseline prefers a ref to a folder of the same name, as git does.
func (r *Repo) namedBaseline(ctx context.Context, name string) (*Release, error) {
	if isProject(name) && (r.git == nil || findRef(r.refs.IDs, name) == "") {
		files, err := tree.Folder(name)
		if err != nil {
			return nil, err
		}
		files.Label = name
		return &Release{Tree: files}, nil
	}
	if r.git == nil {
		return nil, failure.Usagef("--base %q is not a folder with a %s, and %s is not kept in git, so it has no refs; name the folder of the earlier version",
			name, tree.ProjectFile, r.opts.Dir)
	}
	base, err := r.resolve(ctx, "--base", name)
	if err != nil {
		return nil, err
	}
	exists, err := r.hasProject(ctx, base.commit)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, failure.Usagef("--base %q has no %s; name a ref at which the package exists, or leave the flag out", name, path.Join(r.dir, tree.ProjectFile))
	}
	files, err := r.completeSnapshot(ctx, base.commit, name)
	if err != nil {
		return nil, err
	}
	if base.tag == nil {
		base.tag = r.tagAt(ctx, base.commit)
	}
	if base.tag == nil {
		return &Release{Tree: files}, nil
	}
	return (&release{*base.tag, base.commit}).with(files), nil
}

// tagAt returns a commit's highest version tag, a stable one before any
// prerelease. --base is the way out when the remote cannot be asked, so then
// the clone's own tags have to do.
func (r *Repo) tagAt(ctx context.Context, c *commit) *versionTag {
	all, err := r.releases(ctx)
	if err != nil {
		all, _ = r.releasesAmong(ctx, r.versionTags(r.refs.IDs))
	}
	found := highest(all, func(rel *release) bool { return rel.commit == c && rel.stable() })
	if found == nil {
		found = highest(all, func(rel *release) bool { return rel.commit == c })
	}
	if found == nil {
		return nil
	}
	return &found.versionTag
}
