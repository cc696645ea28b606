package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/dbtship/dbtship/internal/github"
)

// A Comment is one on a pull request's conversation.
type Comment struct {
	ID           int64
	Author, Body string
	// Reactions are contents, such as "eyes".
	Reactions []string

	pull             *Pull
	created, updated time.Time
}

// Comment adds a user's comment.
func (p *Pull) Comment(login, body string) *Comment {
	defer p.repo.server.lock()()
	return p.comment(login, body)
}

func (p *Pull) comment(login, body string) *Comment {
	s := p.repo.server
	p.updated = s.now()
	comment := &Comment{ID: s.nextID(), Author: login, Body: body, pull: p, created: p.updated, updated: p.updated}
	p.Comments = append(p.Comments, comment)
	return comment
}

func (m *Comment) json() object {
	return object{
		"id": m.ID, "user": userJSON(m.Author), "body": m.Body, "created_at": m.created, "updated_at": m.updated,
		"html_url": fmt.Sprintf("%s#issuecomment-%d", m.pull.URL, m.ID),
	}
}

func onComment(handle func(*call, *Comment) reply) func(*call) reply {
	return func(c *call) reply {
		for _, p := range c.repo.Pulls {
			for _, comment := range p.Comments {
				if comment.ID == c.number("comment_id") {
					return handle(c, comment)
				}
			}
		}
		return notFound()
	}
}

// withBody refuses a comment that is blank or too long.
func withBody(handle func(*call) reply) func(*call) reply {
	return func(c *call) reply {
		switch length := utf8.RuneCountInString(c.text("body")); {
		case length == 0:
			return invalid("IssueComment", "body", "custom", "Body cannot be blank")
		case length > github.MaxCommentLength:
			return tooLong("IssueComment", github.MaxCommentLength)
		}
		return handle(c)
	}
}

func init() {
	route("GET ~/issues/{issue_number}/comments", github.ReadPulls, onPull(func(c *call, p *Pull) reply {
		since, _ := time.Parse(time.RFC3339, c.query("since"))
		return paged(c, slices.DeleteFunc(slices.Clone(p.Comments), func(m *Comment) bool { return m.updated.Before(since) }), (*Comment).json)
	}))
	route("POST ~/issues/{issue_number}/comments", contribute, withBody(onPull(func(c *call, p *Pull) reply {
		return created(p.comment(c.who.login, c.text("body")).json())
	})))
	route("GET ~/issues/comments/{comment_id}", github.ReadPulls, onComment(func(_ *call, m *Comment) reply { return found(m.json()) }))
	route("PATCH ~/issues/comments/{comment_id}", github.WritePulls, withBody(onComment(func(c *call, m *Comment) reply {
		m.Body, m.updated = c.text("body"), c.server.now()
		return found(m.json())
	})))
	route("DELETE ~/issues/comments/{comment_id}", github.WritePulls, onComment(func(_ *call, m *Comment) reply {
		m.pull.Comments = slices.DeleteFunc(m.pull.Comments, func(other *Comment) bool { return other == m })
		return noContent()
	}))
	route("POST ~/issues/comments/{comment_id}/reactions", contribute, onComment(func(c *call, m *Comment) reply {
		content := c.text("content")
		r := created(object{"id": c.server.nextID(), "content": content, "user": userJSON(c.who.login)})
		if slices.Contains(m.Reactions, content) {
			r.status = http.StatusOK
		} else {
			m.Reactions = append(m.Reactions, content)
		}
		return r
	}))
}
