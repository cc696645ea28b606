package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/markdown"
)

// A wish is a `bump` or `release` command that one of our replies has granted.
type wish struct {
	command
	author string
	id     int64
	// holds is false once the pull request has another head or target than the command was for.
	holds bool
}

// wishes are a pull request's latest, and nil where there is none.
type wishes struct{ version, release *wish }

func edited(comment *gh.IssueComment) bool {
	return !comment.GetUpdatedAt().Equal(comment.GetCreatedAt())
}

// wishes reads the commands again from their authors' own comments, so that deleting or editing one takes it back.
func (t *thread) wishes(pull *gh.PullRequest) wishes {
	var all []*wish
	for _, grant := range t.notes(bumpKind, releaseKind) {
		comment := t.comments[grant.Command]
		if comment == nil || edited(comment) || edited(grant.IssueComment) {
			continue
		}
		if c, err := parseCommand(commandLines(comment.GetBody())); err == nil && c.name == grant.Kind {
			c.commit = grant.Commit
			holds := grant.Commit == pull.GetHead().GetSHA() && grant.Branch == pull.GetBase().GetRef()
			all = append(all, &wish{c, comment.GetUser().GetLogin(), grant.Command, holds})
		}
	}
	slices.SortFunc(all, func(a, b *wish) int { return cmp.Compare(a.id, b.id) })
	var latest wishes
	for _, w := range all {
		if w.choice != "" {
			latest.version = w
		}
		if w.name == releaseKind {
			latest.release = w
		}
	}
	return latest
}

func (w wishes) choice() string {
	if w.version == nil || !w.version.holds {
		return ""
	}
	return w.version.choice
}

func (w *wish) lapsed() string {
	return fmt.Sprintf("`%s` from `%s` was for commit `%.7s`, and the pull request has changed since.", w.command, w.author, w.commit)
}

// remark tells the report's reader what a merge would set off.
func (w wishes) remark() string {
	var doc markdown.Document
	if w.release != nil && w.release.holds {
		doc.Add("**Merging this releases it**, " + markdown.Message(fmt.Sprintf("as `%s` asked.", w.release.author)))
	}
	for _, each := range slices.Compact([]*wish{w.version, w.release}) {
		if each != nil && !each.holds {
			doc.Add(markdown.Message(each.lapsed() + " Write it again if it still applies."))
		}
	}
	return doc.String()
}

// checkAuthors refuses when somebody whose wish would be carried out may no longer write.
func (b *bot) checkAuthors(ctx context.Context, w wishes) error {
	for _, each := range slices.Compact([]*wish{w.version, w.release}) {
		if each == nil || !each.holds {
			continue
		}
		if may, err := b.mayWrite(ctx, each.author); err != nil || !may {
			return cmp.Or(err, refusef("`%s` wrote `%s` and no longer has write access.", each.author, each.command))
		}
	}
	return nil
}
