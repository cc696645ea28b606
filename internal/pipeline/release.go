package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/release/publish"
)

// ReleaseOptions say what to release, and where. Head names the commit; empty means the one that is checked out.
type ReleaseOptions struct {
	Options
	// Branch receives the version commit; empty means the one that is checked out, or else the default one.
	Branch string
	// Repository is "owner/name"; empty means the checkout's remote. An empty APIURL means the environment's.
	Repository, APIURL string
	// DryRun decides from the files alone, and neither runs dbt nor asks GitHub's API.
	DryRun bool
	// JumpReason lets the version skip numbers, and opens the notes.
	JumpReason string
	// HubToken opens the Hub's pull request. InProduction is the maintainer's word for its checklist.
	HubToken              string
	InProduction, SkipHub bool

	// insteadOfDbt stands in for each step that runs dbt, in tests.
	insteadOfDbt step
}

// A release is a session on one exact commit, with the result of each step. Only that step sets it.
type release struct {
	*session
	wishes ReleaseOptions
	commit history.Commit
	result *report.Publication

	place   place
	pin     pin
	merged  publish.Merged
	version decided
	plan    publish.Plan
	// tagged is the commit to tag.
	tagged string
}

type releaseStep func(*release, context.Context) error

// errFinished ends the steps early, with a result that has its summary.
var errFinished = errors.New("finished")

// releaseSteps follow connect and findRequest. Nothing is public before land.
func releaseSteps() []releaseStep {
	return []releaseStep{
		(*release).findPin,
		(*release).stopIfPublished,
		(*release).read,
		(*release).testCommit,
		(*release).decideVersion,
		(*release).checkVersion,
		(*release).makePlan,
		(*release).proveInstall,
		(*release).land,
		(*release).tag,
		(*release).publish,
		(*release).listOnHub,
	}
}

func draftSteps() []releaseStep {
	return []releaseStep{(*release).stopIfReleasing, (*release).read, (*release).decideVersion, (*release).updateDraft}
}

// Release tests a commit and publishes it. A refusal is an error finding. After any failure, the same call finishes the work.
func Release(ctx context.Context, opts ReleaseOptions) (*report.Report, error) {
	return runRelease(ctx, opts, append([]releaseStep{(*release).connect, (*release).findRequest}, releaseSteps()...))
}

// Draft brings the branch's rolling draft release up to date, from the files alone.
func Draft(ctx context.Context, opts ReleaseOptions) (*report.Report, error) {
	return runRelease(ctx, opts, append([]releaseStep{(*release).connect}, draftSteps()...))
}

// Pushed publishes the version that a release pull request names, if the commit is its merge. Otherwise it is Draft.
func Pushed(ctx context.Context, opts ReleaseOptions) (*report.Report, error) {
	return runRelease(ctx, opts, []releaseStep{(*release).connect, (*release).findRequest, func(r *release, ctx context.Context) error {
		if r.pin.version == nil {
			return r.run(ctx, draftSteps())
		}
		r.wishes.Bump = ""
		return r.run(ctx, releaseSteps())
	}})
}

func runRelease(ctx context.Context, opts ReleaseOptions, steps []releaseStep) (*report.Report, error) {
	r, err := openRelease(ctx, opts)
	if err != nil {
		return nil, err
	}
	err = r.run(ctx, steps)
	if refusal, ok := errors.AsType[*publish.Refusal](err); ok {
		r.report.Findings = append(r.report.Findings, report.Finding{Rule: refusal.Rule, Severity: report.SeverityError, Message: refusal.Message})
		r.result.Summary = "The release is refused."
	} else if err != nil && !errors.Is(err, errFinished) {
		return nil, err
	}
	r.report.Publication = r.result
	return r.report, nil
}

func (r *release) run(ctx context.Context, steps []releaseStep) error {
	for _, step := range steps {
		if err := step(r, ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) finish(format string, args ...any) error {
	r.result.Summary = fmt.Sprintf(format, args...)
	return errFinished
}

// did records a step, in the imperative so that it reads as a plan too. The log tells how far a failed run came.
func (r *release) did(step report.Step) {
	step.Status = report.Planned
	if !r.wishes.DryRun {
		step.Status = report.Done
		r.opts.Log.Stepf("done: %s", step.Message)
	}
	r.result.Steps = append(r.result.Steps, step)
}

func (r *release) skipped(message string) {
	r.result.Steps = append(r.result.Steps, report.Step{Status: report.Skipped, Message: message})
}
