//go:build !unix

package tree

import (
	"os"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

func statMatches(name string, entry *index.Entry) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Size() == int64(entry.Size) && info.ModTime().Equal(entry.ModifiedAt)
}
