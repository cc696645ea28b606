package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/release/publish"
)

// land finds or makes the commit to tag. It asks for the tags only now, since the test took time.
func (r *release) land(ctx context.Context) error {
	landing := publish.Landing{}
	if !r.wishes.DryRun {
		var err error
		if landing, err = r.landOnGitHub(ctx); err != nil {
			return err
		}
	}
	r.result.Tag, r.tagged = r.plan.Tag, landing.Commit
	r.recordEdits()
	if landing.Protected {
		address, err := r.place.Propose(ctx, r.plan, landing.Commit, func(tag string) bool { return r.ownVersion(tag) != nil })
		if err != nil {
			return err
		}
		r.result.PullRequestURL = address
		r.did(report.Step{Message: fmt.Sprintf("Open a release pull request, because `%s` is protected.", r.plan.Branch), URL: address})
		return r.finish("Merge the release pull request to publish `%s`.", r.plan.Tag)
	}
	if len(r.plan.Edits) > 0 {
		r.did(report.Step{Message: fmt.Sprintf("Commit the edits to `%s`.", cmp.Or(r.plan.Branch, "the default branch"))})
	}
	return nil
}

func (r *release) landOnGitHub(ctx context.Context) (publish.Landing, error) {
	tags, err := r.place.Tags(ctx)
	if err != nil {
		return publish.Landing{}, err
	}
	tagged, latest, err := r.surveyTags(ctx, tags)
	switch r.plan.Latest = latest; {
	case err != nil:
		return publish.Landing{}, err
	case tagged != "":
		return publish.Landing{Commit: tagged}, r.place.CheckTagged(ctx, r.plan, tagged)
	case latest && r.plan.Branch != r.place.defaultBranch && r.wishes.Bump == "" && !r.pin.merged:
		return publish.Landing{}, publish.Refusef("release-side-branch",
			"`%s` would be the latest release, and `%s` is not the default branch. Merge it first, or pass `--bump %s` if you mean it.", r.plan.Tag, r.plan.Branch, r.version)
	}
	return r.place.Land(ctx, r.plan)
}

func (r *release) tag(ctx context.Context) error {
	if !r.wishes.DryRun {
		if err := r.place.Tag(ctx, r.plan.Tag, r.tagged); err != nil {
			return err
		}
	}
	r.result.Commit = r.tagged
	r.did(report.Step{Message: fmt.Sprintf("Create the tag `%s`, which cannot be taken back.", r.plan.Tag)})
	return nil
}

func (r *release) publish(ctx context.Context) (err error) {
	r.result.Summary = fmt.Sprintf("This would release `%s`.", r.plan.Tag)
	if !r.wishes.DryRun {
		if r.result.ReleaseURL, err = r.place.Publish(ctx, r.plan); err != nil {
			return fmt.Errorf("the tag %s is public; to finish the release, run this again, with --head %[1]s if the branch has moved: %w", r.plan.Tag, err)
		}
		r.result.Released, r.result.Summary = true, fmt.Sprintf("Released `%s`.", r.plan.Tag)
	}
	kind := "not marked as the latest"
	if r.plan.Prerelease {
		kind = "as a prerelease"
	} else if r.plan.Latest {
		kind = "as the latest"
	}
	r.did(report.Step{Message: "Publish the GitHub release, " + kind + ".", URL: r.result.ReleaseURL})
	return nil
}

// listOnHub only warns of a failure, so that the release, which has happened, is still reported.
func (r *release) listOnHub(ctx context.Context) error {
	switch {
	case r.wishes.SkipHub:
		return nil
	case r.headTree.Dir != ".":
		r.skipped("The Hub lists only packages at the root of a repository.")
		return nil
	case r.wishes.DryRun:
		r.did(report.Step{Message: "Ask the Hub to list the repository, unless it does already."})
		return nil
	}
	submission, err := hub.Submit(ctx, hub.Options{
		Repo: r.place.Repo, Package: r.headTree, APIURL: r.wishes.APIURL,
		Token: r.wishes.HubToken, ReadToken: r.wishes.Token, UsedInProduction: r.wishes.InProduction, Log: r.opts.Log,
	})
	if err != nil {
		r.warn("release-hub", "The release is published, but the Hub step failed: %v. Repeat it with `dbtship hub submit`.", err)
		return ctx.Err()
	}
	r.result.HubPullRequestURL = submission.PullRequestURL
	r.result.Steps = append(r.result.Steps, HubStep(submission))
	return nil
}

// HubStep words a submission for a report.
func HubStep(submission hub.Submission) report.Step {
	status := map[hub.State]report.StepStatus{hub.Opened: report.Done, hub.Planned: report.Planned, hub.Manual: report.Manual}[submission.State]
	return report.Step{
		Status: cmp.Or(status, report.Skipped), Message: submission.Message, Diff: submission.Edit, URL: cmp.Or(submission.PullRequestURL, submission.EditURL),
	}
}

// stopIfReleasing keeps a draft out of the way of a release.
func (r *release) stopIfReleasing(context.Context) error {
	if strings.HasPrefix(r.place.Branch, publish.PullRequestPrefix) {
		return r.finish("This is the branch of a release pull request, so there is nothing to draft.")
	}
	if tag := publish.TagOfCommit(r.commit.Subject + "\n" + r.commit.Body); tag != "" {
		return r.finish("This is the version commit of `%s`, so there is nothing to draft.", tag)
	}
	return nil
}

func (r *release) updateDraft(ctx context.Context) error {
	tag, address := r.version.tag, ""
	if !r.wishes.DryRun {
		tip, err := r.place.Tip(ctx, r.place.Branch)
		if err != nil {
			return err
		}
		if tip != r.commit.Hash {
			return r.finish("`%s` has newer commits, so the draft is left to their run.", r.place.Branch)
		}
		if address, err = r.place.Published(ctx, tag); address != "" || err != nil {
			return cmp.Or(err, r.finish("`%s` is released already, so there is no draft for it.", tag))
		}
		if address, err = r.place.Draft(ctx, publish.Plan{Line: r.place.Line, Tag: tag, Notes: r.report.Notes}); err != nil {
			return err
		}
	}
	r.did(report.Step{Message: "Update the draft release, which creates no tag.", URL: address})
	return r.finish("The next release would be `%s`.", tag)
}
