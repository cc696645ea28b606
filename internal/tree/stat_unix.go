//go:build unix

package tree

import (
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"
	"golang.org/x/sys/unix"
)

// statMatches includes the change time, which a tool that restores the
// modification time cannot set.
func statMatches(name string, entry *index.Entry) bool {
	var stat unix.Stat_t
	return unix.Lstat(name, &stat) == nil && stat.Size == int64(entry.Size) &&
		time.Unix(stat.Mtim.Unix()).Equal(entry.ModifiedAt) && time.Unix(stat.Ctim.Unix()).Equal(entry.CreatedAt)
}
