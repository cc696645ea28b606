package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/release/notes"
)

// PullRequestPrefix and a tag make the name of a release pull request's branch.
// The version is read from there, because a title or a description can be edited.
const PullRequestPrefix = "dbtship/release-"

// tagOfPull is "" for an ordinary pull request, and for any from a fork.
func tagOfPull(pull *gh.PullRequest) string {
	tag, ok := strings.CutPrefix(pull.GetHead().GetRef(), PullRequestPrefix)
	if !ok || pull.GetHead().GetRepo().GetFullName() != pull.GetBase().GetRepo().GetFullName() {
		return ""
	}
	return tag
}

// Propose opens the release pull request for a version commit, or updates the open one, and returns its address.
// It closes those for other versions of the package; ours tells their tags from those of other packages.
func (r Remote) Propose(ctx context.Context, plan Plan, commit string, ours func(tag string) bool) (string, error) {
	branch := PullRequestPrefix + plan.Tag
	if err := r.placeBranch(ctx, plan, branch, commit); err != nil {
		return "", err
	}
	body := notes.Fit(fmt.Sprintf("Merging this publishes %s, once dbtship has tested the merged commit.\n\n%s", markdown.Code(plan.Tag), plan.Notes), github.MaxCommentLength)
	// GitHub refuses a second pull request for a branch, so this needs no look first.
	_, _, refused := r.Client.PullRequests.Create(ctx, r.Owner, r.Name, &gh.NewPullRequest{
		Title: new(subjectPrefix + plan.Tag), Head: &branch, Base: &plan.Branch, Body: &body,
	})
	open, err := github.All(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return r.Client.PullRequests.List(ctx, r.Owner, r.Name, &gh.PullRequestListOptions{State: "open", Base: plan.Branch, ListOptions: page})
	})
	at := slices.IndexFunc(open, func(pull *gh.PullRequest) bool { return tagOfPull(pull) == plan.Tag })
	if at < 0 {
		return "", cmp.Or(github.Explain(cmp.Or(refused, err), "open the release pull request", github.WritePulls),
			Refusef("release-superseded", "The pull request for `%s` was closed at once, as by a release of another version. Look at the open one, or run this again.", plan.Tag))
	}
	for _, pull := range open {
		var change *gh.PullRequest
		switch {
		case pull == open[at] && pull.GetBody() != body:
			change = &gh.PullRequest{Body: &body}
		case pull.GetNumber() < open[at].GetNumber() && ours(tagOfPull(pull)):
			change = &gh.PullRequest{State: new("closed")}
		default:
			continue
		}
		if _, _, err := r.Client.PullRequests.Edit(ctx, r.Owner, r.Name, pull.GetNumber(), change); err != nil {
			return "", github.Explain(err, "update a release pull request", github.WritePulls)
		}
	}
	return open[at].GetHTMLURL(), nil
}

// placeBranch replaces a version commit for an older state of the plan's branch, and never a person's commit.
func (r Remote) placeBranch(ctx context.Context, plan Plan, branch, commit string) error {
	ref := reference("heads/"+branch, commit)
	_, _, refused := r.Client.Git.CreateRef(ctx, r.Owner, r.Name, ref)
	if refused == nil {
		return nil
	}
	tip, err := r.Tip(ctx, branch)
	if tip == "" {
		return cmp.Or(github.Explain(refused, "create the branch "+branch, github.WriteContents), err)
	}
	own, err := r.compare(ctx, plan.Commit, tip)
	if err != nil || own == nil {
		return err
	}
	byPerson := slices.ContainsFunc(own.Commits, func(c *gh.RepositoryCommit) bool { return TagOfCommit(c.GetCommit().GetMessage()) != plan.Tag })
	if byPerson || len(own.Commits) > 0 && own.GetBehindBy() == 0 {
		return nil
	}
	_, _, err = r.Client.Git.UpdateRef(ctx, r.Owner, r.Name, ref, true)
	return github.Explain(err, "update the branch "+branch, github.WriteContents)
}

// A Request is a merged release pull request.
type Request struct {
	Tag string
	// Overtaken is set when the merge brought other changes into the release than the pull request was made for.
	Overtaken bool
}

// Requested returns the release pull request whose merge made the commit. It is zero when there is none.
func (r Remote) Requested(ctx context.Context, commit string) (Request, error) {
	pulls, _, err := r.Client.PullRequests.ListPullRequestsWithCommit(ctx, r.Owner, r.Name, commit, nil)
	for _, pull := range pulls {
		if tag := tagOfPull(pull); tag != "" && pull.MergedAt != nil && pull.GetMergeCommitSHA() == commit {
			var trees [2]string
			for i, sha := range []string{commit, pull.GetHead().GetSHA()} {
				found, _, err := r.Client.Git.GetCommit(ctx, r.Owner, r.Name, sha)
				if err != nil {
					return Request{}, github.Explain(err, "read the release pull request's commit", github.ReadContents)
				}
				trees[i] = found.GetTree().GetSHA()
			}
			return Request{Tag: tag, Overtaken: trees[0] != trees[1]}, nil
		}
	}
	return Request{}, github.Explain(err, "find the commit's pull request", github.ReadPulls)
}
