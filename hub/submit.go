package hub

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/tree"
)

// TokenEnvVar holds the token that opens the pull request.
const TokenEnvVar = "DBTSHIP_HUB_TOKEN"

// Options say which package is meant, and how GitHub is reached.
type Options struct {
	Repo github.Repo
	// Package holds the files that the checklist is verified from. It may be zero.
	Package tree.Snapshot
	// APIURL is that of the package's GitHub; empty means github.APIURL().
	APIURL string
	// Token forks hubcap and opens the pull request. ReadToken, such as a workflow's own, only ever reads.
	Token, ReadToken string
	// UsedInProduction is the maintainer's word, which nothing else can replace.
	UsedInProduction bool
	DryRun           bool
	Log              *progress.Log
	// Sleep replaces waiting, for tests.
	Sleep func(context.Context, time.Duration) error
}

// A State is how far a package or a version has come.
type State string

// The states of a submission.
const (
	Listed  State = "listed"  // No pull request is needed.
	Opened  State = "opened"  // This run opened the pull request.
	Pending State = "pending" // A pull request was open already.
	Planned State = "planned" // A dry run would have opened one.
	Manual  State = "manual"  // The next step is the maintainer's, as when there is no suitable token.
	Blocked State = "blocked" // The Hub cannot list the package as it is.
)

// A Submission is the outcome of Submit.
type Submission struct {
	State State
	// Message says what happened and what to do next; names in it stand between backticks.
	Message        string
	PullRequestURL string
	// Edit is the change to hub.json as a unified diff, and EditURL the page to make it on.
	Edit    string
	EditURL string
	// Description is that of the pull request, in Markdown.
	Description string
}

// Submit has the repository listed on the Hub. It is safe to run again after any failure.
func Submit(ctx context.Context, opts Options) (Submission, error) {
	s, err := begin(ctx, opts)
	if err == nil && s.obstacle == "" && !s.listed() {
		err = s.readPackage(ctx)
	}
	switch {
	case err != nil:
		return Submission{}, err
	case s.obstacle != "":
		return Submission{State: Blocked, Message: s.obstacle}, nil
	case s.listed():
		return Submission{State: Listed, Message: fmt.Sprintf(
			"`%s` is in the Hub's index, so no pull request is needed. The Hub looks for new tags every hour.", s.entry)}, nil
	}
	pull, err := s.openRequest(ctx)
	if err != nil {
		return Submission{}, err
	}
	if pull != nil {
		return s.reuse(ctx, pull)
	}
	return s.propose(ctx)
}

// A proposal is the pull request to be.
type proposal struct {
	title, description, index string
	// remedies are for the required items that are not met. While there are any, it is a draft.
	remedies []string
}

func (s *survey) propose(ctx context.Context) (Submission, error) {
	template, err := s.file(ctx, hubcap, s.start.GetSHA(), templateFile)
	if err != nil {
		return Submission{}, err
	}
	p := proposal{title: "Add " + s.repo.String(), index: s.index.With(s.repo)}
	p.description, p.remedies = tick(s.describe(template), s.claims())
	plan := Submission{
		State: Planned, Edit: unifiedDiff(s.index.text, p.index), Description: p.description,
		Message: fmt.Sprintf("A pull request to `%s` would make this edit to `%s`.", hubcap, indexFile) + unmet(p.remedies),
	}
	if s.opts.DryRun {
		return plan, nil
	}
	author, err := s.signIn(ctx)
	var done Submission
	if err == nil {
		done, err = author.submit(ctx, p)
	}
	if why, ok := errors.AsType[unsuitableToken](err); ok {
		plan.State = Manual
		plan.EditURL = s.hubcap.GetHTMLURL() + "/edit/" + s.hubcap.GetDefaultBranch() + "/" + indexFile
		plan.Message = fmt.Sprintf("%s Make this edit to `%s` yourself, or give a classic personal token with the scope `public_repo` as `%s` or the input `hub-token`.",
			why, indexFile, TokenEnvVar) + unmet(p.remedies)
		return plan, nil
	}
	return done, err
}

// reuse ticks what has come true since, when the pull request is the token's own. It keeps all else that the description says.
func (s *survey) reuse(ctx context.Context, pull *gh.PullRequest) (Submission, error) {
	result := Submission{State: Pending, PullRequestURL: pull.GetHTMLURL(), Message: fmt.Sprintf("A pull request to list `%s` is open already.", s.repo)}
	if pull.GetHead().GetRef() != s.branch() {
		return result, nil
	}
	description, remedies := tick(pull.GetBody(), s.claims())
	if description != pull.GetBody() && !s.opts.DryRun {
		author, err := s.signIn(ctx)
		if err != nil && !errors.As(err, new(unsuitableToken)) {
			return Submission{}, err
		}
		if err == nil && author.login == pull.GetUser().GetLogin() {
			_, _, err := author.api.PullRequests.Edit(ctx, hubcap.Owner, hubcap.Name, pull.GetNumber(), &gh.PullRequest{Body: &description})
			if err != nil {
				return Submission{}, explainWrite(err, "update "+pull.GetHTMLURL())
			}
			result.Message += " Its checklist is brought up to date."
		}
	}
	result.Message += unmet(remedies)
	if pull.GetDraft() {
		result.Message += draftAdvice
	}
	return result, nil
}

const draftAdvice = " It is a draft: mark it ready for review when every required box is ticked."

func unmet(remedies []string) string {
	if len(remedies) == 0 {
		return ""
	}
	return " The Hub requires more: " + strings.Join(remedies, "; ") + "."
}
