package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/github"
)

// A Release is a draft or a published release.
type Release struct {
	ID                              int64
	Author, Tag, Target, Name, Body string
	Draft, Prerelease               bool

	repo               *Repo
	created, published time.Time
}

// Latest returns the release that is marked latest, or nil.
func (r *Repo) Latest() *Release {
	defer r.server.lock()()
	return r.latest
}

// URL is the release's page.
func (e *Release) URL() string {
	if e.Draft {
		return fmt.Sprintf("%s/releases/tag/untagged-%d", e.repo.URL, e.ID)
	}
	return e.repo.URL + "/releases/tag/" + e.Tag
}

func (e *Release) json() object {
	o := object{
		"id": e.ID, "tag_name": e.Tag, "target_commitish": e.Target, "name": e.Name, "body": e.Body, "draft": e.Draft,
		"prerelease": e.Prerelease, "author": userJSON(e.Author), "html_url": e.URL(), "created_at": e.created,
	}
	if !e.Draft {
		o["published_at"] = e.published
	}
	return o
}

// releases are the newest first, and hold drafts only for those who can push.
func (c *call) releases() []*Release {
	releases := slices.DeleteFunc(slices.Clone(c.repo.Releases), func(e *Release) bool { return e.Draft && !c.who.may(c.repo, github.WriteContents) })
	slices.Reverse(releases)
	return releases
}

func onRelease(is func(*call, *Release) bool, handle func(*call, *Release) reply) func(*call) reply {
	return func(c *call) reply {
		for _, e := range c.releases() {
			if is(c, e) {
				return handle(c, e)
			}
		}
		return notFound()
	}
}

func init() {
	byID := func(c *call, e *Release) bool { return e.ID == c.number("release_id") }
	byTag := func(c *call, e *Release) bool { return e.Tag == c.params["tag"] && !e.Draft }
	isLatest := func(c *call, e *Release) bool { return e == c.repo.latest }
	show := func(_ *call, e *Release) reply { return found(e.json()) }
	route("GET ~/releases", github.ReadContents, func(c *call) reply { return paged(c, c.releases(), (*Release).json) })
	route("GET ~/releases/{release_id}", github.ReadContents, onRelease(byID, show))
	route("GET ~/releases/tags/{tag}...", github.ReadContents, onRelease(byTag, show))
	route("GET ~/releases/latest", github.ReadContents, onRelease(isLatest, show))
	route("POST ~/releases", github.WriteContents, func(c *call) reply {
		return saveRelease(c, &Release{ID: c.server.nextID(), Author: c.who.login, Target: DefaultBranch, repo: c.repo, created: c.server.now()})
	})
	route("PATCH ~/releases/{release_id}", github.WriteContents, onRelease(byID, saveRelease))
	route("DELETE ~/releases/{release_id}", github.WriteContents, onRelease(byID, func(c *call, e *Release) reply {
		c.repo.Releases = slices.DeleteFunc(c.repo.Releases, func(other *Release) bool { return other == e })
		return noContent()
	}))
	route("POST ~/releases/generate-notes", github.WriteContents, generateNotes)
}

func saveRelease(c *call, stored *Release) reply {
	r, e := c.repo, *stored
	for name, field := range map[string]*string{"tag_name": &e.Tag, "target_commitish": &e.Target, "name": &e.Name, "body": &e.Body} {
		update(c, name, field)
	}
	update(c, "draft", &e.Draft)
	update(c, "prerelease", &e.Prerelease)
	untagged, target := r.ref(tagRefs+e.Tag).IsZero(), r.commit(e.Target)
	mainBranch := plumbing.NewHashReference(branchRefs+DefaultBranch, r.ref(branchRefs+DefaultBranch))
	switch {
	case utf8.RuneCountInString(e.Body) > github.MaxReleaseLength:
		return tooLong("Release", github.MaxReleaseLength)
	case !e.Draft && slices.ContainsFunc(r.Releases, func(o *Release) bool { return o != stored && !o.Draft && o.Tag == e.Tag }):
		return invalid("Release", "tag_name", "already_exists", "")
	case c.text("make_latest") == "true" && (e.Draft || e.Prerelease):
		return invalid("Release", "make_latest", "custom", "Latest release cannot be draft or prerelease.")
	case untagged && target == nil:
		return invalid("Release", "target_commitish", "invalid", "")
	case untagged && !c.who.has("workflow") && r.changesWorkflows(target, mainBranch):
		return c.who.denial()
	}
	publishes := !e.Draft && e.published.IsZero()
	if publishes {
		e.published = c.server.now()
	}
	if !e.Draft && untagged {
		r.setRef(tagRefs+e.Tag, target.Hash)
	}
	if c.text("make_latest") == "true" || publishes && !e.Prerelease && c.text("make_latest") != "false" {
		r.latest = stored
	}
	*stored = e
	if slices.Contains(r.Releases, stored) {
		return found(e.json())
	}
	r.Releases = append(r.Releases, stored)
	return created(e.json())
}

func generateNotes(c *call) reply {
	r, tag, previous := c.repo, c.text("tag_name"), c.text("previous_tag_name")
	if previous == "" && r.latest != nil {
		previous = r.latest.Tag
	}
	head := cmp.Or(r.commit(tagRefs+tag), r.commit(cmp.Or(c.text("target_commitish"), DefaultBranch)))
	var base *gitobject.Commit
	if previous != "" {
		base = r.commit(tagRefs + previous)
	}
	if head == nil || previous != "" && base == nil {
		return notFound()
	}
	released := map[string]bool{}
	for _, commit := range between(base, head) {
		released[commit.Hash.String()] = true
	}
	var body strings.Builder
	body.WriteString("## What's Changed\n")
	for _, p := range r.Pulls {
		if released[p.MergeCommit] {
			fmt.Fprintf(&body, "* %s by @%s in %s\n", p.Title, p.Author, p.URL)
		}
	}
	fmt.Fprintf(&body, "\n\n**Full Changelog**: %s/compare/%s...%s", r.URL, previous, tag)
	return found(object{"name": tag, "body": body.String()})
}
