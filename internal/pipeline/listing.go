package pipeline

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
)

// openHub finds the repository, which is the checkout's remote unless one is named.
func openHub(ctx context.Context, opts ReleaseOptions) (*session, hub.Options, error) {
	s, err := open(ctx, opts.Options)
	if err != nil {
		return nil, hub.Options{}, err
	}
	name := opts.Repository
	if remote := s.repo.Remote(); name == "" {
		if !sameHost(remote.URL, github.ServerURL()) {
			return nil, hub.Options{}, failure.Usagef("the checkout has no remote at %s; name the repository with --repo OWNER/NAME", github.ServerURL())
		}
		name = remote.Owner + "/" + remote.Name
	}
	repo, err := github.ParseRepo(name)
	return s, hub.Options{
		Repo: repo, Package: s.headTree, APIURL: opts.APIURL, Token: opts.HubToken, ReadToken: opts.Token,
		UsedInProduction: opts.InProduction, DryRun: opts.DryRun, Log: opts.Log,
	}, err
}

// HubStatus tells whether a version has reached the Hub. One that has not is a problem.
func HubStatus(ctx context.Context, opts ReleaseOptions, version string, wait time.Duration) (*report.Report, error) {
	s, wishes, err := openHub(ctx, opts)
	if err != nil {
		return nil, err
	}
	arrival, err := hub.NewClient(hub.BaseURL()).Status(ctx, wishes, version, wait)
	if err != nil {
		return nil, err
	}
	s.report.Package = arrival.Project
	s.report.Publication = &report.Publication{Summary: arrival.Message, HubPullRequestURL: arrival.PullRequestURL}
	if !arrival.Arrived {
		s.report.Publication.Summary = cmp.Or(arrival.Version, "The package") + " is not on the Hub."
		s.report.Findings = []report.Finding{{Rule: "hub-not-arrived", Severity: report.SeverityError, Message: arrival.Message}}
	}
	return s.report, nil
}

// List has the repository listed on the Hub, as a release's last step does.
func List(ctx context.Context, opts ReleaseOptions) (*report.Report, error) {
	s, wishes, err := openHub(ctx, opts)
	if err != nil {
		return nil, err
	}
	submission, err := hub.Submit(ctx, wishes)
	if err != nil {
		return nil, err
	}
	s.report.Package, _ = project.ReadName(s.headTree) // A repository can be named from any folder.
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
	if submission.State == hub.Planned {
		shown := " " + strings.ReplaceAll(strings.TrimSpace(submission.Description), "\n", "\n ")
		result.Steps = append(result.Steps, report.Step{Status: report.Planned, Message: "This would be its description.", Diff: shown})
	}
	return s.report, nil
}
