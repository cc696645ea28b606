package publish

import (
	"cmp"
	"context"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/release/notes"
)

// Draft brings the line's rolling draft up to date, and returns its address. A draft creates no tag.
func (r Remote) Draft(ctx context.Context, plan Plan) (string, error) {
	drafts, err := r.rollingDrafts(ctx, plan.Line)
	if err != nil {
		return "", err
	}
	marker := markerFor(plan)
	release := &gh.RepositoryRelease{TagName: &plan.Tag, TargetCommitish: &plan.Branch, Name: &plan.Tag, Body: new(plan.Notes + marker)}
	if len(drafts) == 0 {
		release.Draft = new(true)
		_, _, refused := r.Client.Repositories.CreateRelease(ctx, r.Owner, r.Name, release)
		// GitHub allows any number of equal drafts, so another run may have made one too.
		if drafts, err = r.rollingDrafts(ctx, plan.Line); len(drafts) == 0 {
			return "", cmp.Or(github.Explain(refused, "create the draft release", github.WriteContents), err)
		}
	}
	kept := drafts[0]
	for _, extra := range drafts[1:] {
		if extra.edited() {
			continue
		}
		if _, err := r.Client.Repositories.DeleteRelease(ctx, r.Owner, r.Name, extra.GetID()); err != nil && !github.IsNotFound(err) {
			return "", github.Explain(err, "delete a second draft release", github.WriteContents)
		}
	}
	release.Draft, release.Name = nil, new(kept.title(plan.Tag))
	release.Body = new(notes.Fit(kept.merged(plan.Notes), github.MaxReleaseLength-len(marker)) + marker)
	if release.GetBody() == kept.GetBody() && plan.Tag == kept.GetTagName() {
		return kept.GetHTMLURL(), nil
	}
	release, _, err = r.Client.Repositories.EditRelease(ctx, r.Owner, r.Name, kept.GetID(), release)
	return release.GetHTMLURL(), github.Explain(err, "update the draft release", github.WriteContents)
}

func (r Remote) rollingDrafts(ctx context.Context, line Line) ([]draft, error) {
	drafts, err := r.drafts(ctx)
	return slices.DeleteFunc(drafts, func(d draft) bool { return !d.rolls(line) }), err
}

// drafts returns the oldest first, so that runs which race choose the same.
func (r Remote) drafts(ctx context.Context) ([]draft, error) {
	releases, err := github.All(func(page gh.ListOptions) ([]*gh.RepositoryRelease, *gh.Response, error) {
		return r.Client.Repositories.ListReleases(ctx, r.Owner, r.Name, &page)
	})
	var drafts []draft
	for _, release := range releases {
		if release.GetDraft() {
			drafts = append(drafts, readDraft(release))
		}
	}
	slices.SortFunc(drafts, func(a, b draft) int { return cmp.Compare(a.GetID(), b.GetID()) })
	return drafts, github.Explain(err, "list the releases", github.ReadContents)
}
