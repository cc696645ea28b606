package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/github"
)

// maxListedCommits is where GitHub cuts a pull request's commits and an unpaged comparison.
const maxListedCommits = 250

// A Pull is a pull request.
type Pull struct {
	Number                   int
	URL, Author, Title, Body string
	// From holds Branch, which is to be merged into Base.
	From         *Repo
	Branch, Base string
	// Head follows the branch until the pull request is closed.
	Head          string
	Draft, Closed bool
	// MergeCommit is set once it is merged.
	MergeCommit string
	Labels      []string
	Comments    []*Comment

	repo                      *Repo
	baseCommit                string
	opened, updated, mergedAt time.Time
}

// OpenPull opens a pull request for a branch of from, which is the repository itself or a fork.
func (r *Repo) OpenPull(login, title string, from *Repo, branch, base string) *Pull {
	defer r.server.lock()()
	return r.openPull(&Pull{Author: login, Title: title, From: from, Branch: branch, Base: base})
}

func (r *Repo) openPull(p *Pull) *Pull {
	p.repo, p.Number, p.opened = r, len(r.Pulls)+1, r.server.now()
	p.URL, p.updated = fmt.Sprintf("%s/pull/%d", r.URL, p.Number), p.opened
	p.baseCommit = r.ref(branchRefs + p.Base).String()
	r.Pulls = append(r.Pulls, p)
	p.sync()
	return p
}

func (r *Repo) syncPulls() {
	for _, p := range r.Pulls {
		p.sync()
	}
}

func (p *Pull) sync() {
	if p.Closed {
		return
	}
	switch head := p.From.ref(branchRefs + p.Branch); {
	case head.IsZero():
		p.Closed = true
	case head.String() != p.Head:
		p.Head, p.updated = head.String(), p.repo.server.now()
		p.repo.setRef(fmt.Sprintf("refs/pull/%d/head", p.Number), head)
	}
}

// Merge makes a merge commit and returns its hash.
func (p *Pull) Merge() string {
	return p.merge(fmt.Sprintf("Merge pull request #%d from %s/%s\n\n%s", p.Number, p.From.Owner, p.Branch, p.Title), false)
}

// Squash merges as one commit and returns its hash.
func (p *Pull) Squash() string { return p.merge(fmt.Sprintf("%s (#%d)", p.Title, p.Number), true) }

func (p *Pull) merge(message string, squash bool) string {
	r := p.repo
	defer r.server.lock()()
	p.sync()
	base := r.ref(branchRefs + p.Base)
	tree, err := r.git("merge-tree", "--write-tree", base.String(), p.Head)
	if err != nil || p.Closed {
		r.server.t.Fatalf("githubtest: pull request %d is closed or conflicts: %s", p.Number, tree)
	}
	parents := []plumbing.Hash{base}
	if !squash {
		parents = append(parents, plumbing.NewHash(p.Head))
	}
	hash := r.saveCommit(p.Author, message, plumbing.NewHash(tree), parents...)
	r.setRef(branchRefs+p.Base, hash)
	p.Closed, p.MergeCommit, p.baseCommit, p.mergedAt = true, hash.String(), base.String(), r.server.now()
	p.updated = p.mergedAt
	return p.MergeCommit
}

func (p *Pull) commits() []*gitobject.Commit {
	return between(p.repo.commit(p.baseCommit), p.repo.commit(p.Head))
}

func (p *Pull) state() string {
	if p.Closed {
		return "closed"
	}
	return "open"
}

func (p *Pull) json() object {
	side := func(r *Repo, branch, sha string) object {
		return object{"label": r.Owner + ":" + branch, "ref": branch, "sha": sha, "repo": r.json(), "user": userJSON(r.Owner)}
	}
	o := object{
		"id": p.Number, "number": p.Number, "html_url": p.URL, "state": p.state(), "title": p.Title, "body": p.Body, "draft": p.Draft,
		"user": userJSON(p.Author), "labels": labelsJSON(p.Labels), "created_at": p.opened, "updated_at": p.updated,
		"head": side(p.From, p.Branch, p.Head), "base": side(p.repo, p.Base, p.baseCommit),
		"merged": p.MergeCommit != "", "merged_at": nil, "merge_commit_sha": nil, "comments": len(p.Comments),
	}
	if p.MergeCommit != "" {
		o["merged_at"], o["closed_at"], o["merge_commit_sha"], o["merged_by"] = p.mergedAt, p.mergedAt, p.MergeCommit, userJSON(p.repo.Owner)
	}
	return o
}

// onPull finds the pull request that the path names.
func onPull(handle func(*call, *Pull) reply) func(*call) reply {
	return func(c *call) reply {
		param := "pull_number"
		if c.params[param] == "" {
			param = "issue_number"
		}
		if n := int(c.number(param)); n >= 1 && n <= len(c.repo.Pulls) {
			return handle(c, c.repo.Pulls[n-1])
		}
		return notFound()
	}
}

func init() {
	route("GET ~/pulls", github.ReadPulls, listPulls)
	route("POST ~/pulls", contribute, createPull)
	route("GET ~/pulls/{pull_number}", github.ReadPulls, onPull(func(_ *call, p *Pull) reply { return found(p.json()) }))
	route("PATCH ~/pulls/{pull_number}", contribute, onPull(editPull))
	route("GET ~/pulls/{pull_number}/commits", github.ReadPulls, onPull(func(c *call, p *Pull) reply {
		commits := p.commits()
		return paged(c, commits[:min(len(commits), maxListedCommits)], c.repo.commitJSON)
	}))
	route("GET ~/commits/{commit_sha}/pulls", github.ReadPulls, func(c *call) reply {
		sha := c.params["commit_sha"]
		return paged(c, slices.DeleteFunc(slices.Clone(c.repo.Pulls), func(p *Pull) bool {
			holds := slices.ContainsFunc(p.commits(), func(commit *gitobject.Commit) bool { return commit.Hash.String() == sha })
			return p.MergeCommit != sha && (!holds || p.Closed && p.MergeCommit == "")
		}), (*Pull).json)
	})
}

func listPulls(c *call) reply {
	state, head, base := cmp.Or(c.query("state"), "open"), c.query("head"), c.query("base")
	pulls := slices.DeleteFunc(slices.Clone(c.repo.Pulls), func(p *Pull) bool {
		// GitHub ignores a head that names no owner.
		return state != "all" && state != p.state() || base != "" && base != p.Base ||
			strings.Contains(head, ":") && !strings.EqualFold(head, p.From.Owner+":"+p.Branch)
	})
	if c.query("sort") == "updated" {
		slices.SortFunc(pulls, func(a, b *Pull) int { return a.updated.Compare(b.updated) })
	}
	if c.query("direction") == "desc" || c.query("direction") == "" && cmp.Or(c.query("sort"), "created") == "created" {
		slices.Reverse(pulls)
	}
	return paged(c, pulls, (*Pull).json)
}

func createPull(c *call) reply {
	p := &Pull{Author: c.who.login, Title: c.text("title"), Body: c.text("body"), From: c.repo, Branch: c.text("head"), Base: c.text("base")}
	update(c, "draft", &p.Draft)
	if owner, branch, ok := strings.Cut(p.Branch, ":"); ok {
		p.From, p.Branch = c.repo.forkOf(owner), branch
	}
	base := c.repo.commit(branchRefs + p.Base)
	switch {
	case c.who.home != nil && c.repo.NoActionsPulls:
		return refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case p.From == nil || p.From.ref(branchRefs+p.Branch).IsZero():
		return invalid("PullRequest", "head", "invalid", "")
	case base == nil:
		return invalid("PullRequest", "base", "invalid", "")
	case utf8.RuneCountInString(p.Body) > github.MaxCommentLength:
		return tooLong("Issue", github.MaxCommentLength)
	case slices.ContainsFunc(c.repo.Pulls, func(o *Pull) bool { return !o.Closed && o.From == p.From && o.Branch == p.Branch && o.Base == p.Base }):
		return invalid("PullRequest", "", "custom", "A pull request already exists for "+p.From.Owner+":"+p.Branch+".")
	case len(between(base, p.From.commit(branchRefs+p.Branch))) == 0:
		return invalid("PullRequest", "", "custom", "No commits between "+p.Base+" and "+p.Branch)
	}
	return created(c.repo.openPull(p).json())
}

func editPull(c *call, p *Pull) reply {
	switch {
	case c.who.login != p.Author && !c.who.may(c.repo, github.WritePulls):
		return c.who.denial()
	case utf8.RuneCountInString(c.text("body")) > github.MaxCommentLength:
		return tooLong("Issue", github.MaxCommentLength)
	}
	update(c, "title", &p.Title)
	update(c, "body", &p.Body)
	update(c, "base", &p.Base)
	p.Closed = p.MergeCommit != "" || cmp.Or(c.text("state"), p.state()) == "closed"
	p.updated = c.server.now()
	return found(p.json())
}
