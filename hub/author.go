package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
)

// forkWait is how long GitHub says that a new fork may take.
const forkWait = 5 * time.Minute

// An unsuitableToken is a sentence on why the pull request is left to the maintainer.
type unsuitableToken string

func (u unsuitableToken) Error() string { return string(u) }

// An author is the account that forks hubcap and opens the pull request.
type author struct {
	survey *survey
	api    *github.Client
	login  string
}

func (s *survey) signIn(ctx context.Context) (*author, error) {
	switch token := strings.TrimSpace(s.opts.Token); {
	case token == "":
		return nil, unsuitableToken("There is no token for the Hub's pull request.")
	case strings.HasPrefix(token, "github_pat_"):
		return nil, unsuitableToken("A fine-grained token cannot open a pull request in another's repository.")
	}
	api, err := s.opts.client(s.opts.Token)
	if err != nil {
		return nil, err
	}
	user, response, err := api.Users.Get(ctx, "")
	if github.IsForbidden(err) {
		return nil, unsuitableToken("The token of a workflow or an app cannot fork hubcap.")
	}
	if err != nil {
		return nil, github.Explain(err, "sign in with the Hub token", github.ReadContents)
	}
	scopes := strings.Fields(strings.ReplaceAll(response.Header.Get("X-OAuth-Scopes"), ",", " "))
	if !slices.Contains(scopes, "public_repo") && !slices.Contains(scopes, "repo") {
		return nil, unsuitableToken("The token may not write to public repositories.")
	}
	return &author{s, api, user.GetLogin()}, nil
}

func (a *author) submit(ctx context.Context, p proposal) (Submission, error) {
	s := a.survey
	// GitHub returns the fork that exists, under whatever name it has.
	made, _, err := a.api.Repositories.CreateFork(ctx, hubcap.Owner, hubcap.Name, &gh.RepositoryCreateForkOptions{})
	if err != nil && !errors.As(err, new(*gh.AcceptedError)) {
		return Submission{}, explainWrite(err, "fork "+hubcap.String())
	}
	fork := github.Repo{Owner: made.GetOwner().GetLogin(), Name: made.GetName()}
	head := fork.Owner + ":" + s.branch()
	if earlier, err := a.earlier(ctx, head); err != nil || earlier != nil {
		return earlierResult(earlier), err
	}
	if err := a.awaitFork(ctx, fork, made.GetDefaultBranch()); err != nil {
		return Submission{}, err
	}
	if err := a.commit(ctx, fork, p); err != nil {
		return Submission{}, err
	}
	pull, _, err := a.api.PullRequests.Create(ctx, hubcap.Owner, hubcap.Name, &gh.NewPullRequest{
		Title: &p.title, Body: &p.description, Head: &head, Base: s.hubcap.DefaultBranch, Draft: new(len(p.remedies) > 0),
	})
	if err != nil {
		// The reply may have been lost, or another run was quicker.
		if earlier, _ := a.earlier(ctx, head); earlier != nil {
			return earlierResult(earlier), nil
		}
		return Submission{}, explainWrite(err, "open the pull request in "+hubcap.String())
	}
	message := fmt.Sprintf("Opened a pull request to list `%s`. A person at dbt Labs reviews it; later versions need none.", s.repo) + unmet(p.remedies)
	if pull.GetDraft() {
		message += draftAdvice
	}
	return Submission{State: Opened, Message: message, PullRequestURL: pull.GetHTMLURL(), Description: p.description}, nil
}

// earlier finds the branch's last pull request, open or not, or returns nil.
func (a *author) earlier(ctx context.Context, head string) (*gh.PullRequest, error) {
	pulls, _, err := a.api.PullRequests.List(ctx, hubcap.Owner, hubcap.Name, &gh.PullRequestListOptions{State: "all", Head: head})
	if len(pulls) == 0 {
		return nil, github.Explain(err, "list the pull requests of "+hubcap.String(), github.ReadPulls)
	}
	return pulls[0], nil
}

// earlierResult never asks twice, or each release would trouble hubcap's maintainers again.
func earlierResult(pull *gh.PullRequest) Submission {
	if pull.GetState() == "open" {
		return Submission{State: Pending, PullRequestURL: pull.GetHTMLURL(), Message: "The pull request to list the repository is open."}
	}
	return Submission{
		State: Manual, PullRequestURL: pull.GetHTMLURL(),
		Message: "An earlier pull request to list the repository is closed, so no other was opened. Read why there, and reopen it or open one by hand.",
	}
}

func (a *author) awaitFork(ctx context.Context, fork github.Repo, branch string) error {
	ready, err := a.api.Await(ctx, forkWait, func() (bool, error) {
		_, _, err := a.api.Git.GetRef(ctx, fork.Owner, fork.Name, "heads/"+branch)
		if github.IsNotFound(err) || github.Status(err) == http.StatusConflict {
			a.survey.opts.Log.Stepf("Waiting for GitHub to finish the fork %s", fork)
			return false, nil
		}
		return err == nil, err
	})
	if err == nil && !ready {
		return fmt.Errorf("GitHub has not finished the fork %s after %s; run this again later", fork, forkWait)
	}
	return github.Explain(err, "read the fork "+fork.String(), github.ReadContents)
}

// commit leaves the branch one commit ahead of hubcap, whatever an earlier run left on it.
// A fork shares hubcap's objects, so its own default branch, however stale, is neither needed nor touched.
func (a *author) commit(ctx context.Context, fork github.Repo, p proposal) error {
	start := a.survey.start
	tree, _, err := a.api.Git.CreateTree(ctx, fork.Owner, fork.Name, start.GetCommit().GetTree().GetSHA(), []*gh.TreeEntry{
		{Path: new(indexFile), Mode: new("100644"), Type: new("blob"), Content: &p.index},
	})
	if err != nil {
		return explainWrite(err, "write to "+fork.String())
	}
	commit, _, err := a.api.Git.CreateCommit(ctx, fork.Owner, fork.Name, &gh.Commit{Message: &p.title, Tree: tree, Parents: []*gh.Commit{{SHA: start.SHA}}}, nil)
	if err != nil {
		return explainWrite(err, "commit to "+fork.String())
	}
	ref := &gh.Reference{Ref: new("refs/heads/" + a.survey.branch()), Object: &gh.GitObject{SHA: commit.SHA}}
	if _, _, err = a.api.Git.CreateRef(ctx, fork.Owner, fork.Name, ref); github.Says(err, "already exists") {
		_, _, err = a.api.Git.UpdateRef(ctx, fork.Owner, fork.Name, ref, true)
	}
	if github.IsNotFound(err) || github.Says(err, "workflow") {
		return failure.Usagef("cannot make a branch in %s, probably because hubcap's workflows have changed since it was forked; "+
			`press "Sync fork" on its page, or give the token the scope `+"`workflow`, and run this again", fork)
	}
	return explainWrite(err, "make a branch in "+fork.String())
}

// explainWrite keeps the advice on a workflow's permissions away from a personal token.
func explainWrite(err error, doing string) error {
	if github.IsForbidden(err) || github.IsNotFound(err) {
		return unsuitableToken(fmt.Sprintf("The token cannot %s: GitHub says %.200q.", doing, github.Reason(err)))
	}
	return github.Explain(err, doing, github.WriteContents)
}
