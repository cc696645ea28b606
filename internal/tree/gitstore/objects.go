package gitstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ErrWrongKind means that an object is, say, a file where a commit was asked for.
var ErrWrongKind = errors.New("wrong kind of object")

// Blob returns a file's content. The caller must not change it.
func (s *Store) Blob(id ID) ([]byte, error) {
	found, err := s.readKind(id, plumbing.BlobObject)
	return found.data, err
}

// Tree returns a folder's entries.
func (s *Store) Tree(id ID) ([]object.TreeEntry, error) {
	var tree object.Tree
	found, err := s.readKind(id, plumbing.TreeObject)
	if err == nil {
		err = tree.Decode(encoded{id: id, content: found})
	}
	return tree.Entries, err
}

// Commit returns the commit that id names, directly or through annotated tags.
// Only its fields are usable, not its methods.
func (s *Store) Commit(id ID) (*object.Commit, error) {
	const maxNestedTags = 100
	for range maxNestedTags {
		found, err := s.read(id)
		if err != nil {
			return nil, err
		}
		if found.kind == plumbing.CommitObject {
			commit := new(object.Commit)
			return commit, commit.Decode(encoded{id: id, content: found})
		}
		var tag object.Tag
		if tag.Decode(encoded{id: id, content: found}) != nil {
			break
		}
		id = tag.Target
	}
	return nil, fmt.Errorf("git object %.12s is not a commit: %w", id, ErrWrongKind)
}

func (s *Store) readKind(id ID, kind plumbing.ObjectType) (content, error) {
	found, err := s.read(id)
	if err == nil && found.kind != kind {
		return content{}, fmt.Errorf("git object %.12s is not a %s: %w", id, kind, ErrWrongKind)
	}
	return found, err
}

// encoded hands a content to go-git's decoders without a copy or a second
// hashing. They call none of the interface's other methods.
type encoded struct {
	plumbing.EncodedObject
	content
	id ID
}

func (e encoded) Hash() plumbing.Hash            { return e.id }
func (e encoded) Type() plumbing.ObjectType      { return e.kind }
func (e encoded) Size() int64                    { return int64(len(e.data)) }
func (e encoded) Reader() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(e.data)), nil }
