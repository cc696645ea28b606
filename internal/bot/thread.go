package bot

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
)

const (
	actionsLogin = "github-actions[bot]"
	// longestText leaves room in a comment for its mark and its footer.
	longestText = github.MaxCommentLength - 4000
)

// A thread is the comments of one pull request.
type thread struct {
	*bot
	number   int
	self     string
	comments map[int64]*gh.IssueComment
	// readUpTo is the latest change that a listing has shown.
	readUpTo time.Time
}

// A note is one of our own comments about this package.
type note struct {
	*gh.IssueComment
	mark
}

func (b *bot) openThread(ctx context.Context, number int) (*thread, error) {
	t := &thread{bot: b, number: number, self: b.in.Login, comments: map[int64]*gh.IssueComment{}}
	if t.self == "" {
		user, _, err := b.api.Users.Get(ctx, "")
		if err != nil && !github.IsForbidden(err) {
			return nil, github.Explain(err, "tell whose token this is", github.ReadPulls)
		}
		t.self = cmp.Or(user.GetLogin(), actionsLogin)
	}
	return t, t.refresh(ctx)
}

// refresh asks only for what has changed, so a long thread is paid for once.
func (t *thread) refresh(ctx context.Context) error {
	var opts gh.IssueListCommentsOptions
	if !t.readUpTo.IsZero() {
		opts.Since = new(t.readUpTo.Add(-time.Second))
	}
	comments, err := github.All(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		opts.ListOptions = page
		return t.api.Issues.ListComments(ctx, t.repo.Owner, t.repo.Name, t.number, &opts)
	})
	for _, comment := range comments {
		t.comments[comment.GetID()] = comment
		if at := comment.GetUpdatedAt().Time; at.After(t.readUpTo) {
			t.readUpTo = at
		}
	}
	return github.Explain(err, "read the pull request's comments", github.ReadPulls)
}

func (b *bot) packagePath() string { return path.Clean(b.in.Dir) }

// notes returns our comments of the given kinds, the oldest first. Anybody can copy a mark, so the author decides.
func (t *thread) notes(kinds ...string) []note {
	var found []note
	for _, id := range slices.Sorted(maps.Keys(t.comments)) {
		comment := t.comments[id]
		m, marked := readMark(comment.GetBody())
		if marked && strings.EqualFold(comment.GetUser().GetLogin(), t.self) && m.Path == t.packagePath() && slices.Contains(kinds, m.Kind) {
			found = append(found, note{comment, m})
		}
	}
	return found
}

func (t *thread) body(m mark, text string) *gh.IssueComment {
	m.Path = t.packagePath()
	return &gh.IssueComment{Body: new(m.String() + t.runner.Redact(text))}
}

func (t *thread) post(ctx context.Context, m mark, text string) error {
	comment, _, err := t.api.Issues.CreateComment(ctx, t.repo.Owner, t.repo.Name, t.number, t.body(m, text))
	if err == nil {
		t.comments[comment.GetID()] = comment
	}
	return github.Explain(err, "comment on the pull request", github.WritePulls)
}

// shownSince is when the report first showed its commit.
func (n note) shownSince() time.Time {
	if n.Since.IsZero() {
		return n.GetUpdatedAt().Time
	}
	return n.Since
}

// yieldsTo reports whether next may replace this report. Of one commit, a test counts for more than a reading, and then the later run.
func (n note) yieldsTo(next mark) bool {
	if n.Commit != next.Commit {
		return true
	}
	if n.Tested != next.Tested {
		return next.Tested
	}
	return next.Run >= n.Run
}

// putReport makes text the pull request's one report. It returns the pull
// request as it is now, or nil when the report is out of date and was not written.
func (t *thread) putReport(ctx context.Context, m mark, text string) (*gh.PullRequest, error) {
	if err := t.refresh(ctx); err != nil {
		return nil, err
	}
	pull, err := t.pull(ctx, t.number)
	if err != nil {
		return nil, err
	}
	if pull.GetState() != "open" || pull.GetHead().GetSHA() != m.Commit {
		t.in.Log.Stepf("the comment is left alone, because the pull request is closed or has a newer commit")
		return nil, nil
	}
	written, err := t.replaceReport(ctx, m, text)
	if len(t.notes(reportKind)) == 0 {
		written, err = t.createReport(ctx, m, text)
	}
	if err != nil || !written {
		return nil, err
	}
	return pull, nil
}

// createReport looks again afterwards, since another run may have found no report either. The oldest one stays.
func (t *thread) createReport(ctx context.Context, m mark, text string) (written bool, err error) {
	postErr := t.post(ctx, m, text)
	if github.IsForbidden(postErr) {
		return false, postErr
	}
	// The comment may exist though its reply was lost.
	if err := t.refresh(ctx); err != nil || len(t.notes(reportKind)) == 0 {
		return false, cmp.Or(postErr, err)
	}
	return t.replaceReport(ctx, m, text)
}

// replaceReport edits the oldest report and deletes any other. It forgets one that somebody has deleted.
func (t *thread) replaceReport(ctx context.Context, m mark, text string) (written bool, err error) {
	reports := t.notes(reportKind)
	if len(reports) == 0 {
		return false, nil
	}
	kept := reports[0]
	if written = kept.yieldsTo(m); written && kept.GetBody() != t.body(m, text).GetBody() {
		if kept.Commit == m.Commit {
			m.Since = kept.shownSince()
		}
		_, _, err := t.api.Issues.EditComment(ctx, t.repo.Owner, t.repo.Name, kept.GetID(), t.body(m, text))
		if github.IsNotFound(err) {
			delete(t.comments, kept.GetID())
			m.Since = time.Time{}
			return t.replaceReport(ctx, m, text)
		}
		if err != nil {
			return false, github.Explain(err, "update the report's comment", github.WritePulls)
		}
	}
	for _, extra := range reports[1:] {
		if _, err := t.api.Issues.DeleteComment(ctx, t.repo.Owner, t.repo.Name, extra.GetID()); err != nil && !github.IsNotFound(err) {
			return written, github.Explain(err, "delete a second report", github.WritePulls)
		}
		delete(t.comments, extra.GetID())
	}
	return written, nil
}

func (b *bot) pull(ctx context.Context, number int) (*gh.PullRequest, error) {
	pull, _, err := b.api.PullRequests.Get(ctx, b.repo.Owner, b.repo.Name, number)
	return pull, github.Explain(err, "read the pull request", github.ReadPulls)
}
