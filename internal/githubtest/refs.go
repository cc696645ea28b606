package githubtest

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/github"
)

func init() {
	route("GET ~/git/ref/{ref}...", github.ReadContents, func(c *call) reply {
		name := "refs/" + c.params["ref"]
		if c.repo.ref(name).IsZero() {
			return notFound()
		}
		return found(c.repo.refJSON(name))
	})
	route("GET ~/git/matching-refs/{ref}...", github.ReadContents, func(c *call) reply {
		refs := []object{}
		for _, ref := range c.repo.refs("refs/" + c.params["ref"]) {
			refs = append(refs, c.repo.refJSON(ref.Name().String()))
		}
		return found(refs)
	})
	route("POST ~/git/refs", github.WriteContents, createRef)
	route("PATCH ~/git/refs/{ref}...", github.WriteContents, moveRef)
	route("DELETE ~/git/refs/{ref}...", github.WriteContents, func(c *call) reply {
		name := "refs/" + c.params["ref"]
		switch {
		case c.repo.ref(name).IsZero():
			return unprocessable("Reference does not exist")
		case c.repo.isProtected(name):
			return unprocessable("Cannot delete this protected branch")
		}
		check(c.repo.store().RemoveReference(plumbing.ReferenceName(name)))
		return noContent()
	})
}

func (r *Repo) refJSON(name string) object {
	hash := r.ref(name)
	return object{"ref": name, "object": object{"sha": hash.String(), "type": r.object(hash).Type().String()}}
}

func createRef(c *call) reply {
	name, target := c.text("ref"), c.repo.commit(c.text("sha"))
	switch {
	case strings.Count(name, "/") < 2 || plumbing.ReferenceName(name).Validate() != nil:
		return unprocessable(name + " is not a valid ref name.")
	case !c.repo.ref(name).IsZero():
		return unprocessable("Reference already exists")
	case target == nil || !plumbing.IsHash(c.text("sha")):
		return unprocessable("Object does not exist")
	case c.repo.Parent != nil && !c.who.has("workflow") && c.repo.changesWorkflows(target, c.repo.refs(branchRefs)...):
		return notFound()
	}
	c.repo.setRef(name, plumbing.NewHash(c.text("sha")))
	return created(c.repo.refJSON(name))
}

func moveRef(c *call) reply {
	name := "refs/" + c.params["ref"]
	old, target := c.repo.commit(name), c.repo.commit(c.text("sha"))
	force, _ := member[bool](c, "force")
	switch {
	case old == nil:
		return unprocessable("Reference does not exist")
	case target == nil || !plumbing.IsHash(c.text("sha")):
		return unprocessable("Object does not exist")
	case c.repo.isProtected(name):
		return unprocessable("Protected branch update failed for " + name + ". Changes must be made through a pull request.")
	case !force && !must(old.IsAncestor(target)):
		return unprocessable("Update is not a fast forward")
	}
	c.repo.setRef(name, plumbing.NewHash(c.text("sha")))
	c.repo.root().syncPulls()
	return found(c.repo.refJSON(name))
}
