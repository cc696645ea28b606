package githubtest

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

const (
	branchRefs = "refs/heads/"
	tagRefs    = "refs/tags/"
)

// store is opened anew each time, because git changes the folder too.
func (r *Repo) store() *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(r.Dir), cache.NewObjectLRUDefault())
}

func (r *Repo) objects() *filesystem.Storage { return r.root().store() }

// ref is zero when there is no such ref.
func (r *Repo) ref(name string) plumbing.Hash {
	ref, err := r.store().Reference(plumbing.ReferenceName(name))
	if err != nil {
		return plumbing.ZeroHash
	}
	return ref.Hash()
}

func (r *Repo) refs(prefix string) (refs []*plumbing.Reference) {
	check(must(r.store().IterReferences()).ForEach(func(ref *plumbing.Reference) error {
		if strings.HasPrefix(ref.Name().String(), prefix) {
			refs = append(refs, ref)
		}
		return nil
	}))
	slices.SortFunc(refs, func(a, b *plumbing.Reference) int { return strings.Compare(a.Name().String(), b.Name().String()) })
	return refs
}

func (r *Repo) setRef(name string, hash plumbing.Hash) {
	check(r.store().SetReference(plumbing.NewHashReference(plumbing.ReferenceName(name), hash)))
}

func (r *Repo) isProtected(ref string) bool { return slices.Contains(r.protected, ref) }

// object is nil when there is none.
func (r *Repo) object(hash plumbing.Hash) gitobject.Object {
	o, _ := gitobject.GetObject(r.objects(), hash)
	return o
}

// commit finds a full hash or a ref's name, or returns nil.
func (r *Repo) commit(revision string) *gitobject.Commit {
	hash := plumbing.NewHash(revision)
	if !plumbing.IsHash(revision) {
		hash = plumbing.ZeroHash
		for _, prefix := range []string{"", "refs/", tagRefs, branchRefs} {
			if hash.IsZero() && strings.HasPrefix(prefix+revision, "refs/") {
				hash = r.ref(prefix + revision)
			}
		}
	}
	switch o := r.object(hash).(type) {
	case *gitobject.Commit:
		return o
	case *gitobject.Tag:
		return r.commit(o.Target.String())
	}
	return nil
}

func (r *Repo) save(o interface {
	Encode(plumbing.EncodedObject) error
},
) plumbing.Hash {
	encoded := &plumbing.MemoryObject{}
	check(o.Encode(encoded))
	return must(r.objects().SetEncodedObject(encoded))
}

func (r *Repo) saveBlob(content string) plumbing.Hash {
	blob := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	must(blob.Write([]byte(content)))
	return must(r.objects().SetEncodedObject(blob))
}

// saveTree applies changes, by path, to a tree, which may be zero. An entry without a hash deletes.
func (r *Repo) saveTree(base plumbing.Hash, changes map[string]gitobject.TreeEntry) plumbing.Hash {
	entries, below := map[string]gitobject.TreeEntry{}, map[string]map[string]gitobject.TreeEntry{}
	if tree, ok := r.object(base).(*gitobject.Tree); ok {
		for _, entry := range tree.Entries {
			entries[entry.Name] = entry
		}
	}
	for path, entry := range changes {
		name, rest, nested := strings.Cut(path, "/")
		switch {
		case nested && below[name] == nil:
			below[name] = map[string]gitobject.TreeEntry{rest: entry}
		case nested:
			below[name][rest] = entry
		case entry.Hash.IsZero():
			delete(entries, name)
		default:
			entry.Name = name
			entries[name] = entry
		}
	}
	for name, changes := range below {
		entries[name] = gitobject.TreeEntry{Name: name, Mode: filemode.Dir, Hash: r.saveTree(entries[name].Hash, changes)}
	}
	tree := &gitobject.Tree{Entries: slices.Collect(maps.Values(entries))}
	slices.SortFunc(tree.Entries, func(a, b gitobject.TreeEntry) int { return strings.Compare(sortName(a), sortName(b)) })
	return r.save(tree)
}

func sortName(entry gitobject.TreeEntry) string {
	if entry.Mode == filemode.Dir {
		return entry.Name + "/"
	}
	return entry.Name
}

const noReply = "@users.noreply.example.com"

func (r *Repo) signature(login string) gitobject.Signature {
	return gitobject.Signature{Name: login, Email: login + noReply, When: r.server.now()}
}

func (r *Repo) saveCommit(login, message string, tree plumbing.Hash, parents ...plumbing.Hash) plumbing.Hash {
	by := r.signature(login)
	return r.save(&gitobject.Commit{Author: by, Committer: by, Message: message, TreeHash: tree, ParentHashes: parents})
}

// between returns the commits that head has and base, which may be nil, lacks. The oldest is first.
func between(base, head *gitobject.Commit) (commits []*gitobject.Commit) {
	known := map[plumbing.Hash]bool{}
	if base != nil {
		for _, commit := range between(nil, base) {
			known[commit.Hash] = true
		}
	}
	check(gitobject.NewCommitPreorderIter(head, known, nil).ForEach(func(commit *gitobject.Commit) error {
		commits = append(commits, commit)
		return nil
	}))
	slices.Reverse(commits)
	return commits
}

// changesWorkflows says whether a commit's workflow files are on no branch yet, which needs the workflow scope.
func (r *Repo) changesWorkflows(commit *gitobject.Commit, branches ...*plumbing.Reference) bool {
	workflows := func(commit *gitobject.Commit) plumbing.Hash {
		if entry, err := must(commit.Tree()).FindEntry(".github/workflows"); err == nil {
			return entry.Hash
		}
		return plumbing.ZeroHash
	}
	own := workflows(commit)
	return !slices.ContainsFunc(branches, func(ref *plumbing.Reference) bool { return workflows(r.commit(ref.Hash().String())) == own })
}
