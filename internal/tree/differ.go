package tree

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// Differ reports whether the files that Export would copy differ between a and
// b, line endings apart. A submodule counts by its commit, where both sides know it.
func Differ(a, b Snapshot) (bool, error) {
	left, err := a.contents()
	if err != nil {
		return false, err
	}
	right, err := b.contents()
	if err != nil {
		return false, err
	}
	left, leftModules := splitSubmodules(left)
	right, rightModules := splitSubmodules(right)
	for name, commit := range leftModules {
		if other, ok := rightModules[name]; ok && other != commit {
			return true, nil
		}
	}
	if !slices.EqualFunc(left, right, func(l, r item) bool { return l.name == r.name }) {
		return true, nil
	}
	for i := range left {
		same, err := sameContent(left[i].node, right[i].node)
		if err != nil {
			return false, fmt.Errorf("compare %s in %s and %s: %w", left[i].name, a.Label, b.Label, err)
		}
		if !same {
			return true, nil
		}
	}
	return false, nil
}

func splitSubmodules(items []item) (files []item, commits map[string][20]byte) {
	commits = map[string][20]byte{}
	return slices.DeleteFunc(items, func(i item) bool {
		if i.submodule && i.id != [20]byte{} {
			commits[i.name] = i.id
		}
		return i.submodule
	}), commits
}

func sameContent(a, b *node) (bool, error) {
	aID, aKnown := a.source.contentID(a)
	bID, bKnown := b.source.contentID(b)
	if aKnown && bKnown && aID == bID {
		return true, nil
	}
	if aKnown {
		a, b, bID, bKnown = b, a, aID, true
	}
	first, err := a.source.read(a)
	if err != nil {
		return false, err
	}
	// Hashing one side is cheaper than unpacking the other.
	if bKnown && plumbing.ComputeHash(plumbing.BlobObject, first) == bID {
		return true, nil
	}
	second, err := b.source.read(b)
	return err == nil && bytes.Equal(unixLines(first), unixLines(second)), err
}

func unixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
