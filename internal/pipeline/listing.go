package pipeline

import (
	"context"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/report"
)

// List has opts.Repository listed on the Hub, as a release's last step does.
func List(ctx context.Context, opts ReleaseOptions) (*report.Report, error) {
	repo, err := github.ParseRepo(opts.Repository)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, opts.Options)
	if err != nil {
		return nil, err
	}
	submission, err := hub.Submit(ctx, hub.Options{
		Repo: repo, Package: s.headTree, APIURL: opts.APIURL, Token: opts.HubToken, ReadToken: opts.Token,
		UsedInProduction: opts.InProduction, DryRun: opts.DryRun, Log: opts.Log,
	})
	if err != nil {
		return nil, err
	}
	result := &report.Publication{DryRun: opts.DryRun, HubPullRequestURL: submission.PullRequestURL, Summary: map[hub.State]string{
		hub.Listed:  "The Hub already lists this repository.",
		hub.Opened:  "The Hub's pull request is open.",
		hub.Pending: "The Hub's pull request is already open.",
		hub.Planned: "A pull request would ask the Hub to list this repository.",
		hub.Manual:  "The Hub's pull request is left to you.",
		hub.Blocked: "The Hub cannot list this package as it is.",
	}[submission.State]}
	if s.report.Publication = result; submission.State == hub.Blocked {
		s.report.Findings = []report.Finding{{Rule: "hub-blocked", Severity: report.SeverityError, Message: submission.Message}}
	} else {
		result.Steps = []report.Step{HubStep(submission)}
	}
	return s.report, nil
}
