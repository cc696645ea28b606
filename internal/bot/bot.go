// Package bot is dbtship as a GitHub Action. It decides from the event what to
// run and how far to trust it, and answers on the pull request and to the runner.
package bot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/actions"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/report"
)

// A Publisher is a job that writes to a repository.
type Publisher func(context.Context, pipeline.ReleaseOptions) (*report.Report, error)

// Jobs do the work. Their keys are the values of the input `command`.
type Jobs struct {
	// Judge must hold check, diff and notes, and Publish release and hub.
	Judge   map[string]pipeline.Job
	Publish map[string]Publisher
	// Pushed publishes a merged release pull request, and otherwise refreshes the draft.
	Pushed Publisher
	// Confined says that dbt cannot reach the job's secrets.
	Confined bool
}

// Inputs are the step's. The bot adds what the event tells: the repository, the branch and the commits.
type Inputs struct {
	pipeline.ReleaseOptions
	Command string
	// Quiet leaves out the report's comment and label.
	Quiet bool
	// Login is the account of a GitHub App's token, which cannot ask for its own.
	Login string
}

type bot struct {
	runner *actions.Runner
	event  actions.Event
	in     Inputs
	jobs   Jobs
	repo   github.Repo
	// api is nil without a token.
	api *github.Client
}

// Run handles the step's event. The report is empty when the event asked for no job.
func Run(ctx context.Context, runner *actions.Runner, in Inputs, jobs Jobs) (*report.Report, error) {
	if err := errors.Join(runner.Mask(in.Token), runner.Mask(in.HubToken)); err != nil {
		return nil, err
	}
	event, err := runner.Event()
	if err != nil {
		return nil, err
	}
	b := &bot{runner: runner, event: event, in: in, jobs: jobs}
	b.in.Repository, b.in.APIURL = event.Repository, event.APIURL
	if in.Command != "" && jobs.Judge[in.Command] == nil && jobs.Publish[in.Command] == nil {
		return nil, failure.Usagef("the input `command` is %q: choose one of %s", in.Command, jobs.names())
	}
	if in.Token != "" && event.APIURL != "" {
		if b.repo, err = github.ParseRepo(event.Repository); err != nil {
			return nil, err
		}
		if b.api, err = github.New(github.Options{APIURL: event.APIURL, Token: in.Token, Log: in.Log}); err != nil {
			return nil, err
		}
	}
	r, err := b.handle(ctx)
	if err != nil {
		return nil, err
	}
	if r == nil {
		return new(report.Report), b.setOutputs(new(report.Report))
	}
	return r, b.show(r)
}

func (j Jobs) names() string {
	return strings.Join(append(slices.Sorted(maps.Keys(j.Judge)), slices.Sorted(maps.Keys(j.Publish))...), ", ")
}

// handle returns no report when there was nothing to run.
func (b *bot) handle(ctx context.Context) (*report.Report, error) {
	switch e := b.event; {
	case e.Name == "issue_comment":
		return b.onComment(ctx)
	case e.Name == "workflow_run":
		return b.onWorkflowRun(ctx)
	case e.PullRequest != nil:
		return b.onPull(ctx, e.PullRequest)
	case e.Name == "workflow_dispatch":
		return b.onDispatch(ctx)
	case b.in.Command != "":
		return b.runCommand(ctx, b.in.Command, e.Ref, e.SHA)
	case e.Name == "merge_group":
		return b.jobs.Judge["check"](ctx, b.in.Options)
	case e.Name == "push":
		return b.onPush(ctx)
	default:
		return nil, b.noDefault()
	}
}

func (b *bot) noDefault() error {
	return failure.Usagef("the event %q has no default command: set the input `command` to one of %s", b.event.Name, b.jobs.names())
}

// runCommand runs a job outside any pull request. One that publishes gets the event's very commit.
func (b *bot) runCommand(ctx context.Context, command, ref, commit string) (*report.Report, error) {
	if judge := b.jobs.Judge[command]; judge != nil {
		return judge(ctx, b.in.Options)
	}
	branch, onBranch := strings.CutPrefix(ref, branchRefs)
	if !onBranch && command != "hub" {
		return nil, failure.Usagef("`%s` needs a branch, and the workflow runs on %q; start it from a branch", command, ref)
	}
	return b.jobs.Publish[command](ctx, b.at(branch, commit))
}

const branchRefs = "refs/heads/"

func (b *bot) at(branch, commit string) pipeline.ReleaseOptions {
	opts := b.in.ReleaseOptions
	opts.Branch, opts.Head = branch, commit
	return opts
}

// onDispatch also obeys the form itself, so that a ticked dry run holds even if the workflow does not pass it on.
func (b *bot) onDispatch(ctx context.Context) (*report.Report, error) {
	form := b.event.Inputs
	if choice, ok := form["bump"].(string); ok && b.in.Bump == "" {
		b.in.Bump = strings.TrimSpace(choice)
	}
	b.in.DryRun = b.in.DryRun || fmt.Sprint(form["dry-run"]) == "true" || fmt.Sprint(form["dry_run"]) == "true"
	if b.in.Command == "" {
		b.in.Command = "release"
	}
	return b.runCommand(ctx, b.in.Command, b.event.Ref, b.event.SHA)
}

// tolerate logs a failure of something that the job can do without.
func (b *bot) tolerate(err error) {
	switch {
	case err == nil:
	case github.IsForbidden(err):
		b.in.Log.Stepf("%v", err) // That is how a fork's token is, so it is no warning.
	default:
		_ = b.runner.Warn(err.Error()) // A log that cannot be written fails the step later.
	}
}
