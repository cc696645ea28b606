package publish

import (
	"context"
	"slices"
	"strconv"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/release/notes"
)

// Published returns the address of the tag's release, or "" when it has none but perhaps a draft.
func (r Remote) Published(ctx context.Context, tag string) (string, error) {
	release, _, err := r.Client.Repositories.GetReleaseByTag(ctx, r.Owner, r.Name, tag)
	if github.IsNotFound(err) {
		return "", nil
	}
	return release.GetHTMLURL(), github.Explain(err, "read the release "+tag, github.ReadContents)
}

// Publish makes the release of the plan's tag, which must exist, and returns its address.
// A draft becomes that release, with its maintainer's edits and its files.
func (r Remote) Publish(ctx context.Context, plan Plan) (string, error) {
	if address, err := r.Published(ctx, plan.Tag); address != "" || err != nil {
		return address, err
	}
	drafts, err := r.drafts(ctx)
	if err != nil {
		return "", err
	}
	release := &gh.RepositoryRelease{
		TagName: &plan.Tag, Name: &plan.Tag, Body: &plan.Notes,
		Draft: new(false), Prerelease: &plan.Prerelease, MakeLatest: new(strconv.FormatBool(plan.Latest)),
	}
	// The rolling draft goes on towards the stable release while prereleases are made.
	at := slices.IndexFunc(drafts, func(d draft) bool { return d.rolls(plan.Line) && !plan.Prerelease })
	if at < 0 {
		at = slices.IndexFunc(drafts, func(d draft) bool { return d.GetTagName() == plan.Tag })
	}
	if at < 0 {
		release, _, err = r.Client.Repositories.CreateRelease(ctx, r.Owner, r.Name, release)
	} else {
		release.Name, release.Body = new(drafts[at].title(plan.Tag)), new(notes.Fit(drafts[at].merged(plan.Notes), github.MaxReleaseLength))
		release, _, err = r.Client.Repositories.EditRelease(ctx, r.Owner, r.Name, drafts[at].GetID(), release)
	}
	if err != nil {
		if address, _ := r.Published(ctx, plan.Tag); address != "" {
			return address, nil
		}
	}
	return release.GetHTMLURL(), github.Explain(err, "publish the release "+plan.Tag, github.WriteContents)
}
