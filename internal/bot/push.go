package bot

import (
	"cmp"
	"context"
	"errors"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/report"
)

// onPush publishes a release that was asked for, and otherwise refreshes the draft.
func (b *bot) onPush(ctx context.Context) (*report.Report, error) {
	branch, onBranch := strings.CutPrefix(b.event.Ref, branchRefs)
	if !onBranch || b.event.Deleted {
		b.in.Log.Stepf("nothing to do: the push brought no commit to a branch")
		return nil, nil
	}
	if b.api == nil {
		return b.jobs.Judge["notes"](ctx, b.in.Options)
	}
	r, err := b.releaseIfAsked(ctx, branch)
	if r != nil || err != nil {
		return r, err
	}
	if r, err = b.jobs.Pushed(ctx, b.at(branch, b.event.SHA)); github.IsForbidden(err) {
		_ = b.runner.Warn(err.Error()) // A log that cannot be written fails the step later.
		return b.jobs.Judge["notes"](ctx, b.in.Options)
	}
	return r, err
}

// releaseIfAsked returns no report unless the push is the merge of a pull request whose `release` still holds.
func (b *bot) releaseIfAsked(ctx context.Context, branch string) (*report.Report, error) {
	pull, err := b.mergedBy(ctx, branch, b.event.SHA)
	if github.IsForbidden(err) {
		b.tolerate(err)
		return nil, nil
	}
	if pull == nil {
		return nil, err
	}
	t, err := b.openThread(ctx, pull.GetNumber())
	if err != nil {
		return nil, err
	}
	asked := t.wishes(pull)
	if asked.release == nil {
		return nil, nil
	}
	x := &exchange{thread: t, head: b.event.SHA}
	var r *report.Report
	if err = refusal(asked.release.lapsed()); asked.release.holds {
		r, err = b.releaseMerged(ctx, pull, asked)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		err = refusef("This was not released. %s To release it now, write `%s release`.", refused, trigger)
	}
	r, err = x.replyWith(ctx, outcome, r, err)
	return r, x.answerFailure(ctx, err)
}

// mergedBy returns the pull request whose merge into branch is commit, or nil.
func (b *bot) mergedBy(ctx context.Context, branch, commit string) (*gh.PullRequest, error) {
	for pull, err := range github.Each(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return b.api.PullRequests.ListPullRequestsWithCommit(ctx, b.repo.Owner, b.repo.Name, commit, &page)
	}) {
		if err != nil {
			return nil, github.Explain(err, "find the merged pull request", github.ReadPulls)
		}
		if pull.MergedAt != nil && pull.GetMergeCommitSHA() == commit && pull.GetBase().GetRef() == branch {
			return pull, nil
		}
	}
	return nil, nil
}

// releaseMerged releases the commit that the merge made, and none after it.
func (b *bot) releaseMerged(ctx context.Context, pull *gh.PullRequest, asked wishes) (*report.Report, error) {
	if err := b.checkAuthors(ctx, asked); err != nil {
		return nil, err
	}
	opts := b.at(pull.GetBase().GetRef(), pull.GetMergeCommitSHA())
	if opts.Head == "" {
		return nil, errors.New("GitHub does not say which commit merged the pull request; try again in a minute")
	}
	opts.Bump, opts.Labels = cmp.Or(asked.choice(), opts.Bump), peoplesLabels(pull)
	return b.jobs.Publish["release"](ctx, opts)
}
