package bot

import (
	"cmp"
	"context"
	"fmt"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
)

func (b *bot) onPull(ctx context.Context, pull *gh.PullRequest) (*report.Report, error) {
	command, trust := cmp.Or(b.in.Command, "check"), b.trust(pull, false)
	if b.jobs.Publish[command] != nil {
		return nil, failure.Usagef("a pull request's event cannot start `%s`; comment `%s release`, or use push or workflow_dispatch", command, trigger)
	}
	// GitHub makes its merge after the event has fired.
	if b.api != nil && b.event.Name == "pull_request_target" {
		now, err := b.pull(ctx, pull.GetNumber())
		b.tolerate(err)
		pull.MergeCommitSHA = new(cmp.Or(now.GetMergeCommitSHA(), pull.GetMergeCommitSHA()))
	}
	if b.api != nil && (command == "check" || command == "diff" || command == "notes") {
		t, err := b.openThread(ctx, pull.GetNumber())
		if err == nil {
			return t.report(ctx, command, pull, trust)
		}
		b.tolerate(err)
	}
	return b.judge(ctx, command, pull, trust, b.in.Bump)
}

// onWorkflowRun reports on the pull request that the finished run was for. Nothing that the run made is read.
func (b *bot) onWorkflowRun(ctx context.Context) (*report.Report, error) {
	run := b.event.WorkflowRun
	if run.GetEvent() != "pull_request" {
		switch {
		case b.in.Command == "":
			return nil, b.noDefault()
		case !b.isOwn(run.GetHeadRepository()) || run.GetEvent() != "push" && run.GetEvent() != "workflow_dispatch" && run.GetEvent() != "schedule":
			return nil, failure.Usagef("`%s` follows only a run that a push, a schedule or a person started in this repository", b.in.Command)
		case b.jobs.Publish[b.in.Command] != nil && run.GetConclusion() != "success":
			b.in.Log.Stepf("nothing is published, because the run that this one follows did not succeed")
			return nil, nil
		}
		b.in.Head = run.GetHeadSHA()
		return b.runCommand(ctx, b.in.Command, branchRefs+run.GetHeadBranch(), run.GetHeadSHA())
	}
	if b.api == nil {
		return nil, failure.Usagef("finding the run's pull request needs the input `github-token`")
	}
	// The payload lists no pull request that comes from a fork.
	opts := gh.PullRequestListOptions{State: "open", Head: run.GetHeadRepository().GetOwner().GetLogin() + ":" + run.GetHeadBranch()}
	for pull, err := range github.Each(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		opts.ListOptions = page
		return b.api.PullRequests.List(ctx, b.repo.Owner, b.repo.Name, &opts)
	}) {
		if err != nil {
			return nil, github.Explain(err, "find the run's pull request", github.ReadPulls)
		}
		if pull.GetHead().GetSHA() == run.GetHeadSHA() {
			return b.onPull(ctx, pull)
		}
	}
	b.in.Log.Stepf("no open pull request ends at the run's commit")
	return nil, nil
}

// report judges the pull request, and brings its comment and label up to date where the token may.
func (t *thread) report(ctx context.Context, command string, pull *gh.PullRequest, trust pipeline.Trust) (*report.Report, error) {
	head, asked := pull.GetHead().GetSHA(), t.wishes(pull)
	r, err := t.judge(ctx, command, pull, trust, cmp.Or(asked.choice(), t.in.Bump))
	if t.in.Quiet || t.in.DryRun || ctx.Err() != nil {
		return r, err
	}
	m := mark{Kind: reportKind, Commit: head, Run: t.event.RunID}
	footer := fmt.Sprintf("\n<sub>dbtship%s, on commit %.7s. `%s help` lists the commands.</sub>\n", t.forPackage(), head, trigger)
	if err != nil {
		// The last report must not stand for a commit that it is not about.
		_, putErr := t.putReport(ctx, m, unfinished(err)+footer)
		t.tolerate(putErr)
		return nil, err
	}
	m.Tested = r.Runs != nil
	text := format.Comment(r, longestText, asked.remark(), forkRemark(trust, head), configRemark(r))
	current, err := t.putReport(ctx, m, text+footer)
	t.tolerate(err)
	if current != nil {
		bump := r.Bump
		if r.Pull != nil && asked.choice() == "" {
			bump = r.Pull.Bump
		}
		t.tolerate(t.label(ctx, current, bump))
	}
	return r, nil
}

func (b *bot) forPackage() string {
	if b.packagePath() == "." {
		return ""
	}
	return " for " + markdown.Code(b.packagePath())
}

func unfinished(err error) string {
	return "## dbtship could not finish\n\n" + markdown.Fence("text", markdown.Clip(err.Error(), 4000)) + "\n"
}

func forkRemark(trust pipeline.Trust, head string) string {
	if trust != pipeline.UnseenFork {
		return ""
	}
	return "This comes from a fork, so its files were read and not run. After looking at them, a maintainer can test it with:\n\n" +
		markdown.Fence("text", trigger+" test "+head)
}

func configRemark(r *report.Report) string {
	if r.Pull == nil || !r.Pull.ConfigIgnored {
		return ""
	}
	return "This fork changes `" + config.FileName + "`. Until that is merged, the target branch's file decides the version."
}
