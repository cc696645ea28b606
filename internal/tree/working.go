package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// A checkout is what all folders of a working tree share.
type checkout struct {
	root      string
	disk      foreign
	git       source // nil in a plain folder
	objects   Objects
	indexTime time.Time
	// linksAsText is set where git writes a link as a file that holds its target.
	linksAsText bool
}

// A workingDir is the source of one folder of a working tree, and of the files in it.
type workingDir struct {
	*checkout
	tracked []*index.Entry // all that are below the folder
	rules   ignoreRules    // from the folders above
	ignored bool           // so only its tracked files count
	absent  bool           // left out by a sparse checkout

	byName map[string][]*index.Entry // tracked, by child; set by list
}

func newWorkingRoot(repo *gitstore.Repository, objects Objects) (*node, error) {
	tracked, indexTime, err := repo.Index()
	if err != nil {
		return nil, err
	}
	dir := &workingDir{tracked: tracked, checkout: &checkout{
		root: repo.Root, disk: foreign{os.DirFS(repo.Root)}, git: committed{objects}, objects: objects,
		indexTime: indexTime, linksAsText: repo.Setting("core", "symlinks") == "false",
	}}
	for _, name := range repo.ExcludeFiles() {
		text, _ := os.ReadFile(name) // As in git, a list that cannot be read is empty.
		dir.rules = dir.rules.with(".", text)
	}
	return newRoot(dir), nil
}

func (w *workingDir) list(dir *node) (children []*node, err error) {
	if w.byName, err = w.groupTracked(dir); err != nil {
		return nil, err
	}
	if !w.absent && !w.isOtherRepository(dir) {
		if children, err = w.disk.list(dir); err != nil {
			return nil, err
		}
	}
	onDisk := make(map[string]bool, len(children))
	for _, child := range children {
		onDisk[child.name] = true
		w.adopt(child)
	}
	for name, entries := range w.byName {
		if !onDisk[name] && releasable(name) && slices.ContainsFunc(entries, outlivesAbsence) {
			children = append(children, w.fromIndex(dir, name))
		}
	}
	return w.dropIgnored(dir, children, onDisk)
}

// groupTracked splits the folder's entries by the child that they are, or are in.
func (w *workingDir) groupTracked(dir *node) (map[string][]*index.Entry, error) {
	prefix := dir.path + "/"
	if dir.parent == nil {
		prefix = ""
	}
	tracked := w.tracked
	if len(tracked) == 1 && tracked[0].Name == prefix { // a whole tree of a sparse index
		entries, err := w.objects.Tree(tracked[0].Hash)
		if err != nil {
			return nil, err
		}
		tracked = make([]*index.Entry, len(entries))
		for i, entry := range entries {
			tracked[i] = &index.Entry{Name: prefix + entry.Name, Mode: entry.Mode, Hash: entry.Hash, SkipWorktree: true}
			if entry.Mode == filemode.Dir {
				tracked[i].Name += "/"
			}
		}
	}
	groups := map[string][]*index.Entry{}
	for _, entry := range tracked {
		// The entry of a file that a folder has replaced has no such prefix.
		if rest, ok := strings.CutPrefix(entry.Name, prefix); ok {
			name, _, _ := strings.Cut(rest, "/")
			groups[name] = append(groups[name], entry)
		}
	}
	return groups, nil
}

// isOtherRepository reports an untracked clone, whose files git would not add.
func (w *workingDir) isOtherRepository(dir *node) bool {
	if w.git == nil || dir.parent == nil || len(w.tracked) > 0 {
		return false
	}
	_, err := fs.Lstat(w.disk.fsys, dir.path+"/.git")
	return err == nil
}

// entry returns the index's entry for exactly this child, or nil.
func (w *workingDir) entry(child *node) *index.Entry {
	if entries := w.byName[child.name]; len(entries) > 0 && entries[0].Name == child.path {
		return entries[0]
	}
	return nil
}

// adopt adds what the index knows to a child found on disk.
func (w *workingDir) adopt(child *node) {
	child.source = w
	switch entry := w.entry(child); {
	case entry == nil:
	case entry.Mode == filemode.Submodule && child.mode.IsDir():
		child.submodule, child.id = true, entry.Hash
	case entry.Mode == filemode.Symlink && child.mode.IsRegular() && w.linksAsText:
		child.source, child.mode, child.id = w.git, fs.ModeSymlink, entry.Hash
	}
}

// outlivesAbsence tells what is merely not checked out from what was deleted.
func outlivesAbsence(entry *index.Entry) bool {
	return entry.SkipWorktree || entry.Mode == filemode.Submodule
}

func (w *workingDir) fromIndex(dir *node, name string) *node {
	child := dir.newChild(w, name, fs.ModeDir)
	if entry := w.entry(child); entry != nil {
		return dir.newGitChild(w.git, object.TreeEntry{Name: name, Mode: entry.Mode, Hash: entry.Hash})
	}
	return child
}

// dropIgnored also gives each folder that stays a source of its own.
func (w *workingDir) dropIgnored(dir *node, children []*node, onDisk map[string]bool) ([]*node, error) {
	rules := w.rules
	for _, child := range children {
		if child.name == ".gitignore" && child.mode.IsRegular() && !w.ignored && !w.absent {
			text, err := child.source.read(child)
			if err != nil {
				return nil, err
			}
			rules = rules.with(dir.path, text)
		}
	}
	kept := children[:0]
	for _, child := range children {
		tracked := w.byName[child.name]
		ignored := (len(tracked) == 0 || child.mode.IsDir()) && (w.ignored || rules.ignores(child))
		if ignored && len(tracked) == 0 {
			continue
		}
		if child.mode.IsDir() {
			child.source = &workingDir{checkout: w.checkout, tracked: tracked, rules: rules, ignored: ignored, absent: !onDisk[child.name]}
		}
		kept = append(kept, child)
	}
	return kept, nil
}

func (w *workingDir) read(file *node) ([]byte, error)      { return w.disk.read(file) }
func (w *workingDir) target(link *node) (string, error)    { return w.disk.target(link) }
func (w *workingDir) stat(file *node) (int64, bool, error) { return w.disk.stat(file) }

// contentID trusts the index as git does: for a file whose size and times are
// as recorded, unless it was written so late that a second write could have
// fallen in the same tick of the clock.
func (w *workingDir) contentID(file *node) (id [20]byte, ok bool) {
	entry := w.entry(file)
	if entry == nil || entry.Stage != 0 || entry.IntentToAdd || entry.Size == 0 ||
		!entry.ModifiedAt.Before(w.indexTime) || !entry.CreatedAt.Before(w.indexTime) {
		return id, false
	}
	if !statMatches(filepath.Join(w.root, file.path), entry) {
		return id, false
	}
	return entry.Hash, true
}
