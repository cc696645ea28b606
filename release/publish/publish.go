// Package publish makes a release on GitHub: the version commit, the tag, the
// release, and the pull request and the draft that can come before them.
//
// GitHub's state is the only record. Each step looks at it before it writes and
// again when a write fails, so any run can be repeated, and two can race.
package publish

import (
	"context"
	"fmt"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/release/versionfiles"
)

// A Remote is a repository on GitHub.
type Remote struct {
	Client *github.Client
	github.Repo
}

// A Line is one package on one branch: what has a next release.
type Line struct{ Branch, Dir string }

// A Plan is a release that has been decided and tested.
type Plan struct {
	Line
	// Commit is the one that was tested. The tag goes on it, or on a child that adds only Edits.
	Commit string
	Tag    string
	Edits  []versionfiles.Edit
	// Notes has at most MaxNotes bytes.
	Notes              string
	Prerelease, Latest bool
}

// MaxNotes leaves room in a release for what a maintainer adds, and in a draft for its marker.
const MaxNotes = 80_000

// A Refusal is a reason not to release. Its message ends with the next step.
type Refusal struct{ Rule, Message string }

func (r *Refusal) Error() string { return r.Message }

// Refusef returns a *Refusal.
func Refusef(rule, format string, args ...any) error {
	return &Refusal{rule, fmt.Sprintf(format, args...)}
}

// CheckAccess makes sure that the token can write, and returns the default branch.
func (r Remote) CheckAccess(ctx context.Context) (string, error) {
	repository, _, err := r.Client.Repositories.Get(ctx, r.Owner, r.Name)
	if err != nil {
		return "", github.Explain(err, "read "+r.String(), github.WriteContents)
	}
	// GitHub does not tell a workflow's token what it may do. An empty blob is a write that nobody sees.
	_, _, err = r.Client.Git.CreateBlob(ctx, r.Owner, r.Name, &gh.Blob{Content: new(""), Encoding: new("utf-8")})
	return repository.GetDefaultBranch(), github.Explain(err, "write to "+r.String(), github.WriteContents)
}

// CheckPushed refuses a commit that is not on the branch.
func (r Remote) CheckPushed(ctx context.Context, branch, commit string) error {
	tip, err := r.Tip(ctx, branch)
	if err != nil || tip == commit {
		return err
	}
	if tip != "" {
		if since, err := r.compare(ctx, commit, tip); err != nil || since != nil && since.GetBehindBy() == 0 {
			return err
		}
	}
	return Refusef("release-unpushed", "Commit `%.7s` is not on the branch `%s` of `%s`. Push it, or name its branch with `--branch`.", commit, branch, r.Repo)
}

// Tip returns the branch's commit, or "" when there is no such branch.
func (r Remote) Tip(ctx context.Context, branch string) (string, error) {
	ref, _, err := r.Client.Git.GetRef(ctx, r.Owner, r.Name, "heads/"+branch)
	if github.IsNotFound(err) {
		return "", nil
	}
	return ref.GetObject().GetSHA(), github.Explain(err, "read the branch "+branch, github.ReadContents)
}

// compare is nil when GitHub lacks one of the commits.
func (r Remote) compare(ctx context.Context, base, head string) (*gh.CommitsComparison, error) {
	comparison, _, err := r.Client.Repositories.CompareCommits(ctx, r.Owner, r.Name, base, head, nil)
	if github.IsNotFound(err) {
		return nil, nil
	}
	return comparison, github.Explain(err, "compare commits", github.ReadContents)
}
