package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
)

// An exchange is one command and its answer.
type exchange struct {
	*thread
	comment *gh.IssueComment
	command command
	// head is the commit that the command acts on, once that is settled.
	head string
}

func (b *bot) onComment(ctx context.Context) (*report.Report, error) {
	if b.in.Command != "" {
		return nil, failure.Usagef("on issue_comment the comment chooses what runs, once its author's permission is checked; remove the input `command`")
	}
	comment := b.event.Comment
	lines := commandLines(comment.GetBody())
	if why := b.whyIgnored(lines); why != "" {
		b.in.Log.Stepf("nothing to do: %s", why)
		return nil, nil
	}
	if b.api == nil {
		return nil, failure.Usagef("checking the permission of a comment's author needs the input `github-token`")
	}
	_, _, err := b.api.Reactions.CreateIssueCommentReaction(ctx, b.repo.Owner, b.repo.Name, comment.GetID(), "eyes")
	b.tolerate(github.Explain(err, "react to the comment", github.WritePulls))

	t, err := b.openThread(ctx, b.event.Issue.GetNumber())
	if err != nil {
		return nil, err
	}
	// A run can wait in a queue, or be repeated weeks later.
	if now := t.comments[comment.GetID()]; now == nil || edited(now) {
		b.in.Log.Stepf("nothing to do: the comment has since been edited or deleted")
		return nil, nil
	}
	x := &exchange{thread: t, comment: comment}
	var r *report.Report
	if x.command, err = parseCommand(lines); err == nil {
		r, err = x.obey(ctx)
	}
	return r, x.answerFailure(ctx, err)
}

func (b *bot) whyIgnored(lines []string) string {
	switch e := b.event; {
	case e.Action != "created":
		return "only new comments count"
	case e.Issue == nil || !e.Issue.IsPullRequest():
		return "commands work on pull requests"
	// With a person's token, our own replies are not a bot's.
	case e.Comment.GetUser().GetType() == "Bot" || strings.HasPrefix(e.Comment.GetBody(), markStart):
		return "a bot wrote the comment"
	case len(lines) == 0:
		return "the comment has no line that starts with " + trigger
	default:
		return ""
	}
}

func (x *exchange) obey(ctx context.Context) (*report.Report, error) {
	if x.command.name == "help" {
		x.reply(ctx, help())
		return nil, nil
	}
	if may, err := x.mayWrite(ctx, x.comment.GetUser().GetLogin()); err != nil || !may {
		return nil, cmp.Or(err, refusef("`%s` needs write access to this repository. Ask a maintainer to write it.", x.command))
	}
	if x.command.name == "hub" {
		r, err := x.runCommand(ctx, "hub", x.event.Ref, x.event.SHA)
		return x.replyWith(ctx, outcome, r, err)
	}
	pull, err := x.pull(ctx, x.number)
	if err != nil {
		return nil, err
	}
	if err := x.checkSeen(x.command, x.comment, pull); err != nil {
		return nil, err
	}
	x.head = pull.GetHead().GetSHA()
	choice := cmp.Or(x.command.choice, x.wishes(pull).choice(), x.in.Bump)
	switch x.command.name {
	case "diff":
		r, err := x.judge(ctx, "diff", pull, x.trust(pull, false), choice)
		return x.replyWith(ctx, whole, r, err)
	case "notes":
		r, err := x.judge(ctx, "notes", pull, x.trust(pull, false), choice)
		return x.replyWith(ctx, notesAlone, r, err)
	case "test":
		r, err := x.report(ctx, "check", pull, x.trust(pull, x.command.commit == x.head))
		return x.replyWith(ctx, outcome, r, err)
	default:
		return x.grant(ctx, pull, choice)
	}
}

// grant records a `bump` or a `release` in a reply, after a look at the files shows that it can hold.
func (x *exchange) grant(ctx context.Context, pull *gh.PullRequest, choice string) (*report.Report, error) {
	isRelease := x.command.name == releaseKind
	if pull.GetState() != "open" && pull.MergedAt == nil {
		return nil, refusef("This pull request was closed without being merged.")
	}
	if isRelease && pull.MergedAt != nil {
		return x.releaseNow(ctx, pull)
	}
	r, err := x.judge(ctx, "notes", pull, x.trust(pull, false), choice)
	if err != nil || isRelease && r.HasProblem() || slices.ContainsFunc(r.Findings, isRefusedBump) {
		return x.replyWith(ctx, outcome, r, err)
	}
	text := fmt.Sprintf("The version for this pull request is %s.", r.NextVersion)
	switch {
	case isRelease && r.Bump == report.NoBump:
		return nil, refusef("Nothing has changed that needs a release.")
	case isRelease && choice == "" && len(r.Unknown) > 0 && r.Level != report.Breaking:
		text = "This will be released once it is merged, if the build settles the undecided changes. To be sure, add a version to the command."
	case isRelease:
		text = fmt.Sprintf("This will be released once it is merged. As things stand, the version is %s.", r.NextVersion)
	}
	if x.in.DryRun {
		x.reply(ctx, markdown.Message("This is a dry run, so nothing is kept. Otherwise: "+text))
		return r, nil
	}
	m := mark{Kind: x.command.name, Commit: x.head, Command: x.comment.GetID(), Branch: pull.GetBase().GetRef()}
	text = "**" + markdown.Message(text) + "**\n\nA new commit cancels this, and so does deleting or editing the command."
	if err := x.post(ctx, m, text+x.footer()); err != nil {
		return nil, err
	}
	// A merge in the meantime has not seen this reply.
	if pull, err = x.pull(ctx, x.number); err != nil || pull.GetHead().GetSHA() != x.head {
		return r, err
	}
	if pull.MergedAt == nil {
		return x.report(ctx, "check", pull, x.trust(pull, false))
	}
	if isRelease && pull.GetBase().GetRef() == m.Branch {
		return x.releaseNow(ctx, pull)
	}
	return r, nil
}

func isRefusedBump(f report.Finding) bool { return f.Rule == "bump-too-small" }

func (x *exchange) releaseNow(ctx context.Context, pull *gh.PullRequest) (*report.Report, error) {
	own := &wish{command: x.command, author: x.comment.GetUser().GetLogin(), holds: true}
	asked := wishes{version: x.wishes(pull).version}
	if own.choice != "" {
		asked.version = own
	}
	x.head = pull.GetMergeCommitSHA()
	r, err := x.releaseMerged(ctx, pull, asked)
	return x.replyWith(ctx, outcome, r, err)
}

func (x *exchange) footer() string {
	footer := "\n\n<sub>dbtship" + x.forPackage()
	if x.comment != nil {
		footer += ", in answer to " + markdown.Code(x.comment.GetUser().GetLogin())
	}
	if x.head != "" {
		footer += fmt.Sprintf(", on commit %.7s", x.head)
	}
	return footer + ".</sub>\n"
}

func (x *exchange) reply(ctx context.Context, text string) {
	x.tolerate(x.post(ctx, mark{Kind: "reply"}, strings.TrimRight(text, "\n")+x.footer()))
}

// replyWith answers with a job's report, and passes its results on.
func (x *exchange) replyWith(ctx context.Context, render func(*report.Report) string, r *report.Report, err error) (*report.Report, error) {
	if err == nil {
		x.reply(ctx, render(r))
	}
	return r, err
}

// answerFailure replies with err. It returns nil for a refusal, which the reply has dealt with.
func (x *exchange) answerFailure(ctx context.Context, err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		x.in.Log.Stepf("%s", refused)
		x.reply(ctx, markdown.Message(string(refused)))
		return nil
	}
	if err != nil && ctx.Err() == nil {
		x.reply(ctx, unfinished(err))
	}
	return err
}

func whole(r *report.Report) string { return format.Comment(r, longestText, configRemark(r)) }

func outcome(r *report.Report) string { return format.Outcome(r, longestText) }

// notesAlone falls back on the report when the notes may be wrong or do not fit.
func notesAlone(r *report.Report) string {
	if r.HasProblem() || r.Notes == "" || len(r.Notes) > longestText {
		return whole(r)
	}
	return "## " + markdown.Message("Draft release notes for "+r.NextVersion) + "\n\n" + r.Notes
}
