package publish

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/release/bump"
	"github.com/dbtship/dbtship/release/notes"
)

// Merged is what GitHub knows of a release's commits.
type Merged struct {
	// PullRequests are in the order of their numbers.
	PullRequests []notes.PullRequest
	Labels       []string
}

// Merged finds the pull requests that brought the commits. To ask about each commit would cost a request each,
// so it reads the latest closed ones, until a page's worth has had no match and all that a message names are found.
func (r Remote) Merged(ctx context.Context, commits []history.Commit) (Merged, error) {
	const patience, most = 100, 1500
	unreleased, named := map[string]bool{}, map[string]bool{}
	for _, commit := range commits {
		unreleased[commit.Hash] = true
		if number := bump.ReadMessage(commit).PullRequest; number != "" {
			named[number] = true
		}
	}
	var merged Merged
	read, misses := 0, 0
	for pull, err := range github.Each(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return r.Client.PullRequests.List(ctx, r.Owner, r.Name, &gh.PullRequestListOptions{State: "closed", Sort: "updated", Direction: "desc", ListOptions: page})
	}) {
		if err != nil {
			return Merged{}, github.Explain(err, "list the merged pull requests", github.ReadPulls)
		}
		read, misses = read+1, misses+1
		delete(named, "#"+strconv.Itoa(pull.GetNumber()))
		if pull.MergedAt != nil && unreleased[pull.GetMergeCommitSHA()] && tagOfPull(pull) == "" {
			misses = 0
			delete(unreleased, pull.GetMergeCommitSHA())
			merged.PullRequests = append(merged.PullRequests, notes.PullRequest{Number: pull.GetNumber(), Title: pull.GetTitle(), Author: pull.GetUser().GetLogin()})
			for _, label := range pull.Labels {
				merged.Labels = append(merged.Labels, label.GetName())
			}
		}
		if read == most || len(unreleased) == 0 || misses >= patience && len(named) == 0 {
			break
		}
	}
	slices.SortFunc(merged.PullRequests, func(a, b notes.PullRequest) int { return cmp.Compare(a.Number, b.Number) })
	return merged, nil
}
