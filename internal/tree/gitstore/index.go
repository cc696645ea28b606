package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Index returns the tracked paths in git's order, and when they were recorded.
// In a sparse index, a name that ends in a slash stands for a whole tree.
func (r *Repository) Index() ([]*index.Entry, time.Time, error) {
	name := filepath.Join(r.GitDir, "index")
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, time.Time{}, nil
	}
	var entries []*index.Entry
	switch {
	case err != nil:
	case r.usesSHA1() && !r.splitIndex():
		entries, err = decodeIndex(name)
	default:
		entries, err = r.listIndex()
	}
	if err != nil {
		return nil, time.Time{}, fmt.Errorf("read git's index %s: %w", name, err)
	}
	return entries, info.ModTime(), nil
}

func (r *Repository) splitIndex() bool {
	entries, _ := os.ReadDir(r.GitDir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), "sharedindex.") })
}

func decodeIndex(name string) ([]*index.Entry, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var decoded index.Index
	err = index.NewDecoder(bytes.NewReader(data)).Decode(&decoded)
	// go-git stumbles on both only after it has read every entry.
	sparse := errors.Is(err, index.ErrUnknownExtension)
	unsummed := errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(data, plumbing.ZeroHash[:])
	if sparse || unsummed {
		err = nil
	}
	return decoded.Entries, err
}

// listIndex asks git for an index that go-git cannot decode.
func (r *Repository) listIndex() ([]*index.Entry, error) {
	cmd := Command(context.Background(), r.GitDir, "--work-tree="+r.Root, "ls-files", "--stage", "-t", "-z")
	cmd.Dir = r.Root
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git ls-files: %w", err)
	}
	var entries []*index.Entry
	for line := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // status, mode, hash, stage
		if len(fields) != 4 {
			continue
		}
		mode, err := filemode.New(fields[1])
		if err != nil {
			return nil, err
		}
		entries = append(entries, &index.Entry{Name: name, Mode: mode, Hash: plumbing.NewHash(fields[2]), SkipWorktree: fields[0] == "S"})
	}
	return entries, nil
}
