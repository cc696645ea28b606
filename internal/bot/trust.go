package bot

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/report"
)

// isFork counts a deleted fork too, and Dependabot, from which GitHub also keeps secrets.
func (b *bot) isFork(pull *gh.PullRequest) bool {
	return !b.isOwn(pull.GetHead().GetRepo()) || pull.GetUser().GetLogin() == "dependabot[bot]"
}

func (b *bot) isOwn(repo *gh.Repository) bool {
	return repo != nil && strings.EqualFold(repo.GetFullName(), b.event.Repository)
}

// trust takes every event but one to carry secrets. named says that a maintainer gave the head's full hash.
func (b *bot) trust(pull *gh.PullRequest, named bool) pipeline.Trust {
	switch {
	case !b.isFork(pull):
		return pipeline.Trusted
	case b.event.Name == "pull_request":
		return pipeline.Fork
	case named:
		return pipeline.NamedFork
	default:
		return pipeline.UnseenFork
	}
}

// judge is the one way in which a pull request's files reach a job.
func (b *bot) judge(ctx context.Context, command string, pull *gh.PullRequest, trust pipeline.Trust, choice string) (*report.Report, error) {
	if trust == pipeline.UnseenFork {
		switch command {
		case "check":
			command = "notes"
		case "diff", "notes":
		default:
			return nil, failure.Usagef("the event %s carries secrets, so a fork's code is only read; run `%s` on pull_request", b.event.Name, command)
		}
	}
	if trust == pipeline.NamedFork && !b.jobs.Confined && (command == "check" || command == "test") {
		return nil, refusef("This runner's kernel has no Landlock, so a fork's code could read the job's secrets. The `pull_request` workflow tests it without them.")
	}
	opts := b.in.Options
	opts.Bump, opts.Labels = choice, peoplesLabels(pull)
	opts.Pull = &pipeline.Pull{
		Pull:  history.Pull{Head: pull.GetHead().GetSHA(), Target: pull.GetBase().GetSHA(), Merge: pull.GetMergeCommitSHA()},
		Trust: trust,
	}
	// Only pull_request checks the pull request out. Elsewhere its commit is read from git.
	if b.event.Name != "pull_request" {
		opts.Head = opts.Pull.Head
	}
	r, err := b.jobs.Judge[command](ctx, opts)
	if err == nil && choice != b.in.Bump {
		speakOfCommand(r)
	}
	return r, err
}

// speakOfCommand rewords the advice on a version that was chosen in a comment, and not with the flag.
func speakOfCommand(r *report.Report) {
	words := strings.NewReplacer("Pass `--bump ", "Write `"+trigger+" bump ", "`--bump ", "`"+trigger+" bump ", ", or leave `--bump` out", "")
	r.BumpReason = words.Replace(r.BumpReason)
	for i, finding := range r.Findings {
		if isRefusedBump(finding) {
			r.Findings[i].Message = words.Replace(finding.Message)
		}
	}
}

// mayWrite asks GitHub, because an author's association with the repository is no permission.
func (b *bot) mayWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := b.api.Repositories.GetPermissionLevel(ctx, b.repo.Owner, b.repo.Name, login)
	if github.IsNotFound(err) {
		return false, nil
	}
	permission := level.GetPermission()
	return permission == "admin" || permission == "write", github.Explain(err, "look up the permission of "+login, github.ReadContents)
}

// checkSeen refuses a command unless its author can have seen the pull request's
// present head. It goes by GitHub's clock and our own report, since a commit's dates are the pusher's to choose.
func (t *thread) checkSeen(c command, comment *gh.IssueComment, pull *gh.PullRequest) error {
	head, written := pull.GetHead().GetSHA(), comment.GetCreatedAt().Time
	again := "`" + c.String() + " " + head + "`"
	wasMerged := pull.MergedAt != nil && pull.MergedAt.Before(written)
	runsFork := t.isFork(pull) && (c.name == "test" || c.name == "release" && !wasMerged)
	switch {
	case c.commit == head:
		return nil
	case !strings.HasPrefix(head, c.commit):
		return refusef("The pull request's last commit is not `%s`. If you have looked at `%.7s`, write %s.", c.commit, head, again)
	// Another commit with the same first digits is quickly made.
	case runsFork:
		return refusef("This would run a fork's code in a job that has secrets, so it needs the commit's full hash. If you have looked at `%.7s`, write %s.", head, again)
	case wasMerged, c.commit != "" && !t.isFork(pull):
		return nil
	}
	if reports := t.notes(reportKind); len(reports) > 0 && reports[0].Commit == head && reports[0].shownSince().Before(written) {
		return nil
	}
	return refusef("No report showed the last commit, `%.7s`, when you wrote this. If you have looked at it, write %s.", head, again)
}
