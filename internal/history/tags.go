package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

const (
	tagRefs    = "refs/tags/"
	branchRefs = "refs/heads/"
)

// A versionTag is a tag that names a version of this package.
type versionTag struct {
	name, prefix string
	version      *semver.Version
	id           gitstore.ID // of the commit, or of the annotated tag
}

func (t versionTag) stable() bool { return t.version.Prerelease() == "" }

// namesFolder tells "pkg/v1.2.3" from "v1.2.3".
func (t versionTag) namesFolder() bool { return len(t.prefix) > len("v") }

// parseTag reads a version as the Hub does: strict SemVer after one optional
// "v". For a package in a subfolder, the folder's name may come first.
func (r *Repo) parseTag(name string, id gitstore.ID) (versionTag, bool) {
	texts := []string{name}
	for _, folder := range []string{r.dir, path.Base(r.dir)} {
		if rest, ok := strings.CutPrefix(name, folder); ok && r.dir != "." && strings.IndexAny(rest, "/-@") == 0 {
			texts = append(texts, rest[1:])
		}
	}
	for _, text := range texts {
		text = strings.TrimPrefix(text, "v")
		if version, err := semver.StrictNewVersion(text); err == nil {
			return versionTag{name, strings.TrimSuffix(name, text), version, id}, true
		}
	}
	return versionTag{}, false
}

// versionTags picks this package's tags, in version order. Once a tag is named
// after the folder, plain ones belong to something else in the repository.
func (r *Repo) versionTags(refs map[string]gitstore.ID) []versionTag {
	var tags []versionTag
	for ref, id := range refs {
		if name, isTag := strings.CutPrefix(ref, tagRefs); isTag {
			if tag, ok := r.parseTag(name, id); ok {
				tags = append(tags, tag)
			}
		}
	}
	if slices.ContainsFunc(tags, versionTag.namesFolder) {
		tags = slices.DeleteFunc(tags, func(t versionTag) bool { return !t.namesFolder() })
	}
	slices.SortFunc(tags, func(a, b versionTag) int {
		return cmp.Or(a.version.Compare(b.version), strings.Compare(a.name, b.name))
	})
	return tags
}

// mayLackTags reports whether the remote has to be asked.
func (r *Repo) mayLackTags() bool {
	return r.shallow || r.origin.url != "" && len(r.versionTags(r.refs.IDs)) == 0
}

// allTags adds the remote's tags where the clone's own cannot be trusted.
func (r *Repo) allTags(ctx context.Context) ([]versionTag, error) {
	if !r.mayLackTags() {
		return r.versionTags(r.refs.IDs), nil
	}
	remote, err := r.origin.refs(ctx)
	if err != nil {
		return nil, r.explainIncomplete(err)
	}
	merged := maps.Clone(r.refs.IDs)
	maps.Copy(merged, remote)
	return r.versionTags(merged), nil
}

func (r *Repo) explainIncomplete(cause error) error {
	state, step := "has no version tags", "run `git fetch --tags`"
	if r.shallow {
		state, step = "is shallow", "run `git fetch --tags --unshallow`"
	}
	return fmt.Errorf("cannot tell which release came last: the clone %s, and %w; %s, set `fetch-depth: 0` on actions/checkout, or name the baseline with --base",
		state, cause, step)
}

// Taken returns the tag that already carries a version, or "". It counts other
// release lines too, and the remote's tags when the clone may lack some.
func (r *Repo) Taken(ctx context.Context, version *semver.Version) (string, error) {
	if r.git == nil {
		return "", nil
	}
	tags, err := r.allTags(ctx)
	for _, tag := range tags {
		if tag.version.Equal(version) {
			return tag.name, nil
		}
	}
	return "", err
}
