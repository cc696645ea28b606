package gitstore

import (
	"fmt"
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// Refs are a repository's branches and tags, by full name, and HEAD.
type Refs struct {
	// IDs holds the object of every ref that has one, symbolic refs included.
	IDs map[string]ID
	// Links holds the ref that each symbolic ref names.
	Links map[string]string
}

// Refs reads all refs. HEAD has no ID in a repository without a commit.
func (r *Repository) Refs() (Refs, error) {
	list, err := dotgit.New(osfs.New(r.CommonDir)).Refs()
	if err != nil {
		return Refs{}, fmt.Errorf("read the refs of %s: %w", r.CommonDir, err)
	}
	head := plumbing.NewReferenceFromStrings("HEAD", firstLine(filepath.Join(r.GitDir, "HEAD")))
	refs := Refs{IDs: make(map[string]ID, len(list)), Links: map[string]string{}}
	for _, ref := range append(list, head) {
		switch name := ref.Name().String(); {
		case name == "HEAD" && ref != head: // the main worktree's
		case ref.Type() == plumbing.SymbolicReference:
			refs.Links[name] = ref.Target().String()
		case !ref.Hash().IsZero():
			refs.IDs[name] = ref.Hash()
		}
	}
	for name, target := range refs.Links {
		if id, ok := refs.IDs[target]; ok {
			refs.IDs[name] = id
		}
	}
	return refs, nil
}
