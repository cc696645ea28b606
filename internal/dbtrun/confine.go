package dbtrun

import (
	"io/fs"
	"os"
)

// A policy is what confine.py applies to a process before it reads any package.
type policy struct {
	// Landlock is nil where the kernel has none.
	Landlock *ruleset `json:"landlock"`
	// User is nil when dbt stays the user that dbtship is.
	User *account `json:"user"`
	// Capabilities is the mask of those that root keeps.
	Capabilities uint32 `json:"capabilities"`
}

// A ruleset denies the Handled rights, except under the paths that are Granted them.
type ruleset struct {
	Handled uint64            `json:"handled"`
	Scoped  uint64            `json:"scoped"`
	Granted map[string]uint64 `json:"granted"`
}

type account struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

// handOver gives dbt's user, if it has one, all that is in home.
func (p *policy) handOver(home string) error {
	if p == nil || p.User == nil {
		return nil
	}
	// A root keeps the walk inside, whatever a package has left there.
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return root.Lchown(name, p.User.UID, p.User.GID)
	})
}
