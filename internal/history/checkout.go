package history

import (
	"context"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// TagVersion returns the version that a tag with this name would give the package, or nil.
func (r *Repo) TagVersion(name string) *semver.Version {
	tag, _ := r.parseTag(name, gitstore.ID{})
	return tag.version
}

// Branch returns the branch that is checked out, or "".
func (r *Repo) Branch() string { return strings.TrimPrefix(r.refs.Links["HEAD"], branchRefs) }

// HeadCommit returns the commit to judge, whether or not it touches the package. It is zero when there is none.
func (r *Repo) HeadCommit(ctx context.Context) (Commit, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	head, err := r.head(ctx)
	if err != nil || head.commit == nil {
		return Commit{}, err
	}
	return describe(head.commit), nil
}

// Unpushed reports whether the remote's branch lacked the head when it was last fetched.
func (r *Repo) Unpushed(ctx context.Context, branch string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	head, err := r.head(ctx)
	tip := r.tip(r.refs.IDs, "refs/remotes/"+r.origin.name+"/"+branch)
	if err != nil || tip == nil || head.commit == nil {
		return false, err
	}
	pushed, err := r.graph.contains(tip, head.commit)
	return !pushed, err
}
