package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// A revision is what a flag names.
type revision struct {
	name   string
	commit *commit
	tag    *versionTag // set when the name is a version tag's
}

// resolve reads a tag, a branch or a hash, followed by any of ~N, ^N and ^{}.
func (r *Repo) resolve(ctx context.Context, flag, text string) (revision, error) {
	name, steps := text, ""
	if i := strings.IndexAny(text, "~^"); i >= 0 {
		name, steps = text[:i], strings.NewReplacer("^{}", "", "^{commit}", "").Replace(text[i:])
	}
	ref, id, err := r.lookUp(ctx, flag, name)
	if err != nil {
		return revision{}, err
	}
	c, err := r.graph.commit(id)
	if err == nil {
		c, err = r.ancestor(ctx, c, steps)
	}
	if err != nil {
		return revision{}, failure.Usagef("%s %q names no commit: %w", flag, text, err)
	}
	found := revision{name: text, commit: c}
	if tagName, isTag := strings.CutPrefix(ref, tagRefs); isTag && steps == "" {
		if tag, ok := r.parseTag(tagName, id); ok {
			found.tag = &tag
		}
	}
	return found, nil
}

// findRef returns a ref's full name, trying the places in git's order.
func findRef(refs map[string]gitstore.ID, name string) string {
	for _, full := range []string{name, "refs/" + name, tagRefs + name, branchRefs + name, "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"} {
		if _, ok := refs[full]; ok {
			return full
		}
	}
	return ""
}

// lookUp returns a name's object, and its ref unless the name is a hash.
func (r *Repo) lookUp(ctx context.Context, flag, name string) (ref string, id gitstore.ID, err error) {
	if ref := cmp.Or(findRef(r.refs.IDs, name), findRef(r.refs.IDs, r.origin.name+"/"+name)); ref != "" {
		return ref, r.refs.IDs[ref], nil
	}
	switch ids := r.commitsStartingWith(name); {
	case len(ids) == 1:
		return "", ids[0], nil
	case len(ids) > 1:
		return "", id, failure.Usagef("%s %q is the start of %d commits' hashes; give more digits", flag, name, len(ids))
	case !r.mayLackTags():
		return "", id, unknownRef(flag, name, r.refs.IDs, "")
	}
	remote, err := r.origin.refs(ctx)
	if err != nil {
		return "", id, unknownRef(flag, name, r.refs.IDs, fmt.Sprintf("; the clone may lack it, but %s; run `git fetch --tags`, or set `fetch-depth: 0` on actions/checkout", err))
	}
	ref = cmp.Or(findRef(remote, name), findRef(remote, strings.TrimPrefix(name, r.origin.name+"/")))
	if id = remote[ref]; ref != "" {
		if err := r.origin.fetchHistory(ctx, []gitstore.ID{id}); err != nil {
			return "", id, fmt.Errorf("%s %q is not in this clone, and %w; run `git fetch --tags`", flag, name, err)
		}
		return ref, id, nil
	}
	if isHex(name) {
		// The lookup below tells whether either fetch has brought the commit.
		if !plumbing.IsHash(name) || r.origin.fetchHistory(ctx, []gitstore.ID{plumbing.NewHash(name)}) != nil {
			_ = r.origin.fetchEverything(ctx)
		}
		if ids := r.commitsStartingWith(name); len(ids) == 1 {
			return "", ids[0], nil
		}
	}
	known := maps.Clone(remote)
	maps.Copy(known, r.refs.IDs)
	return "", id, unknownRef(flag, name, known, "")
}

func isHex(name string) bool {
	return len(name) >= 4 && strings.Trim(name, "0123456789abcdefABCDEF") == ""
}

func (r *Repo) commitsStartingWith(digits string) []gitstore.ID {
	if !isHex(digits) {
		return nil
	}
	return slices.DeleteFunc(r.store.WithPrefix(strings.ToLower(digits)), func(id gitstore.ID) bool {
		_, err := r.graph.commit(id)
		return err != nil
	})
}

var errNoAncestor = errors.New("its history does not go back that far")

func (r *Repo) ancestor(ctx context.Context, c *commit, steps string) (_ *commit, err error) {
	for steps != "" && err == nil {
		operator, rest := steps[0], strings.TrimLeft(steps[1:], "0123456789")
		count, badCount := strconv.Atoi(cmp.Or(strings.TrimSuffix(steps[1:], rest), "1"))
		switch steps = rest; {
		case badCount != nil || operator != '~' && operator != '^':
			return nil, errors.New("only ~N and ^N may follow a ref")
		case operator == '^' && count > 0:
			c, err = r.parent(ctx, c, count-1)
		default:
			for ; count > 0 && err == nil; count-- {
				c, err = r.parent(ctx, c, 0)
			}
		}
	}
	return c, err
}

func (r *Repo) parent(ctx context.Context, c *commit, index int) (*commit, error) {
	if index >= len(c.parents) {
		return nil, errNoAncestor
	}
	if !r.store.Has(c.parents[index]) {
		if err := r.deepen(ctx, nil); err != nil {
			return nil, fmt.Errorf("the clone is shallow, and %w; run `git fetch --unshallow`", err)
		}
	}
	return r.graph.commit(c.parents[index])
}

func unknownRef(flag, name string, refs map[string]gitstore.ID, advice string) error {
	kinds := "a tag, a branch or a commit"
	if flag == "--base" {
		kinds = "a tag, a branch, a commit or a folder with a " + tree.ProjectFile
	}
	if near := nearestRefs(name, refs); len(near) > 0 {
		advice = "; the nearest are " + strings.Join(near, ", ") + advice
	}
	return failure.Usagef("%s %q is not %s%s", flag, name, kinds, cmp.Or(advice, "; `git tag` lists the tags"))
}

// nearestRefs suggests tags, and branches only when the name is almost theirs.
func nearestRefs(name string, refs map[string]gitstore.ID) []string {
	const suggestions, typo, longestName = 3, 2, 255
	name = name[:min(len(name), longestName)]
	distances := map[string]int{}
	for ref := range refs {
		if tag, ok := strings.CutPrefix(ref, tagRefs); ok {
			distances[tag] = levenshtein.ComputeDistance(strings.TrimPrefix(name, "v"), strings.TrimPrefix(tag, "v"))
		} else if branch, ok := strings.CutPrefix(ref, branchRefs); ok {
			if distance := levenshtein.ComputeDistance(name, branch); distance <= typo {
				distances[branch] = distance
			}
		}
	}
	near := slices.SortedFunc(maps.Keys(distances), func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], strings.Compare(b, a))
	})
	return near[:min(len(near), suggestions)]
}
