package githubtest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/github"
)

// DefaultBranch is that of every repository.
const DefaultBranch = "main"

// A Repo is a repository on the server.
type Repo struct {
	github.Repo
	// URL is its page, which git can clone too. Dir is the bare repository.
	URL, Dir    string
	Description string
	// License is the SPDX ID of the licence that GitHub detects, if any.
	License string
	Private bool
	// NoActionsPulls is the setting that keeps workflows from opening pull requests.
	NoActionsPulls bool
	Parent         *Repo
	// Pulls and Releases are oldest first.
	Pulls    []*Pull
	Releases []*Release

	server    *Server
	id        int64
	roles     map[string]string
	protected []string
	latest    *Release
	notReady  int
}

// NewRepo makes the empty public repository "owner/name".
func (s *Server) NewRepo(name string) *Repo {
	defer s.lock()()
	return s.newRepo(must(github.ParseRepo(name)), nil)
}

// Repo finds "owner/name", or returns nil.
func (s *Server) Repo(name string) *Repo {
	defer s.lock()()
	return s.repos[strings.ToLower(name)]
}

func (s *Server) newRepo(name github.Repo, parent *Repo) *Repo {
	r := &Repo{Repo: name, URL: s.URL + "/" + name.String(), Parent: parent, server: s, id: s.nextID(), roles: map[string]string{}}
	r.Dir = filepath.Join(s.dir, strconv.FormatInt(r.id, 10))
	check(os.MkdirAll(filepath.Join(r.Dir, "refs"), 0o755))
	check(os.WriteFile(filepath.Join(r.Dir, "HEAD"), []byte("ref: "+branchRefs+DefaultBranch+"\n"), 0o644))
	check(os.WriteFile(filepath.Join(r.Dir, "config"), []byte(gitConfig), 0o644))
	if parent == nil {
		check(os.Mkdir(filepath.Join(r.Dir, "objects"), 0o755))
	} else {
		// As on GitHub, a repository and its forks share their objects.
		check(os.Symlink(filepath.Join(r.root().Dir, "objects"), filepath.Join(r.Dir, "objects")))
	}
	s.repos[strings.ToLower(name.String())] = r
	return r
}

func (r *Repo) root() *Repo {
	if r.Parent == nil {
		return r
	}
	return r.Parent.root()
}

// Fork returns the user's fork, and makes it if there is none.
func (r *Repo) Fork(login string) *Repo {
	defer r.server.lock()()
	return r.fork(login, 0)
}

func (r *Repo) forkOf(login string) *Repo {
	for _, other := range r.server.repos {
		if other.root() == r.root() && strings.EqualFold(other.Owner, login) {
			return other
		}
	}
	return nil
}

func (r *Repo) fork(login string, delay int) *Repo {
	if existing := r.forkOf(login); existing != nil {
		return existing
	}
	name := github.Repo{Owner: login, Name: r.Name}
	for n := 1; r.server.repos[strings.ToLower(name.String())] != nil; n++ {
		name.Name = fmt.Sprintf("%s-%d", r.Name, n)
	}
	fork := r.server.newRepo(name, r)
	fork.notReady = delay
	for _, ref := range r.refs("refs/") {
		if ref.Name().IsBranch() || ref.Name().IsTag() {
			fork.setRef(ref.Name().String(), ref.Hash())
		}
	}
	return fork
}

// Rename gives the repository another name. The old one still leads to it.
func (r *Repo) Rename(name string) {
	defer r.server.lock()()
	r.Name = name
	r.URL = r.server.URL + "/" + r.String()
	r.server.repos[strings.ToLower(r.String())] = r
}

// Protect lets a branch change only by merging a pull request.
func (r *Repo) Protect(branch string) {
	defer r.server.lock()()
	r.protected = append(r.protected, branchRefs+branch)
}

func (r *Repo) json() object {
	o := object{
		"id": r.id, "name": r.Name, "full_name": r.String(), "owner": userJSON(r.Owner), "private": r.Private, "fork": r.Parent != nil,
		"html_url": r.URL, "clone_url": r.URL + ".git", "default_branch": DefaultBranch, "description": r.Description,
	}
	if r.License != "" {
		o["license"] = object{"key": strings.ToLower(r.License), "name": r.License, "spdx_id": r.License}
	}
	if r.Parent != nil {
		o["parent"] = r.Parent.json()
	}
	return o
}

func init() {
	route("GET ~", github.ReadContents, func(c *call) reply {
		o := c.repo.json()
		if c.who.login != "" {
			// These are a user's rights. They say nothing of a workflow's token, for which all are false.
			permission, isUser := c.repo.permission(c.who.login), c.who.home == nil
			o["permissions"] = object{"pull": isUser, "push": permission == "admin" || permission == "write", "admin": permission == "admin"}
		}
		return found(o)
	})
	route("POST ~/forks", contribute, func(c *call) reply {
		if c.who.home != nil {
			return c.who.denial()
		}
		return reply{status: http.StatusAccepted, body: c.repo.fork(c.who.login, c.server.ForkDelay).json()}
	})
	route("GET ~/branches/{branch}...", github.ReadContents, func(c *call) reply {
		name := c.params["branch"]
		hash := c.repo.ref(branchRefs + name)
		if hash.IsZero() {
			return refuse(http.StatusNotFound, "Branch not found")
		}
		return found(object{"name": name, "commit": c.repo.commitJSON(c.repo.commit(hash.String())), "protected": c.repo.isProtected(branchRefs + name)})
	})
	// Protect is the classic protection, which is no rule.
	route("GET ~/rules/branches/{branch}...", github.ReadContents, func(*call) reply { return found([]object{}) })
	route("GET ~/tags", github.ReadContents, func(c *call) reply {
		return paged(c, c.repo.refs(tagRefs), func(ref *plumbing.Reference) object {
			return object{"name": ref.Name().Short(), "commit": object{"sha": c.repo.commit(ref.Hash().String()).Hash.String()}}
		})
	})
}
