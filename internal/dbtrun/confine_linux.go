package dbtrun

import (
	"fmt"
	"os"
	"os/user"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/dbtship/dbtship/internal/dbtenv"
)

// userEnvVar names the user that dbt runs as when dbtship is root. Only the image sets it:
// elsewhere, root's Python and cache may be closed to every other user.
const userEnvVar = "DBTSHIP_DBT_USER"

const (
	mayRead    = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	mayRun     = mayRead | unix.LANDLOCK_ACCESS_FS_EXECUTE
	mayConnect = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	mayUseFile = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	mayLock    = mayUseFile | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE
	// Symbolic links, pipes and devices are left out: dbtship, which is not confined, writes to the same folder later.
	mayWork = mayRun | mayLock | mayConnect | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_REFER
)

// Confined reports whether dbt is kept from the user's files and processes, which takes a kernel with Landlock.
func Confined() bool { return landlockVersion() > 0 }

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

func newPolicy(dbt dbtenv.Install, warehouse Warehouse, home string) (*policy, error) {
	as, err := dbtUser()
	if err != nil {
		return nil, err
	}
	// Under sudo, Python may be in another user's home.
	p := &policy{User: as, Capabilities: 1 << unix.CAP_DAC_OVERRIDE}
	if version := landlockVersion(); version > 0 {
		p.Landlock = denyAll(version)
		p.Landlock.grant(mayRun, programs(dbt)...)
		p.Landlock.grant(mayRead, systemFiles...)
		p.Landlock.grant(mayConnect, nameServices...)
		p.Landlock.grant(mayConnect, warehouse.socketFolders()...)
		p.Landlock.grant(mayUseFile, "/dev/null")
		// dbt's thread pool makes a semaphore.
		p.Landlock.grant(mayLock, "/dev/shm")
		p.Landlock.grant(mayWork, home)
	}
	return p, nil
}

func dbtUser() (*account, error) {
	name := os.Getenv(userEnvVar)
	if name == "" || os.Geteuid() != 0 {
		return nil, nil
	}
	found, err := user.Lookup(name)
	if err != nil {
		return nil, fmt.Errorf("find the user that %s names: %w", userEnvVar, err)
	}
	var a account
	if a.UID, err = strconv.Atoi(found.Uid); err == nil {
		a.GID, err = strconv.Atoi(found.Gid)
	}
	return &a, err
}

// denyAll names only what this version of Landlock knows, since it refuses the rest.
func denyAll(version int) *ruleset {
	r := &ruleset{Handled: unix.LANDLOCK_ACCESS_FS_REFER - 1, Granted: map[string]uint64{}}
	for since, right := range map[int]uint64{
		2: unix.LANDLOCK_ACCESS_FS_REFER, 3: unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		5: unix.LANDLOCK_ACCESS_FS_IOCTL_DEV, 9: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	} {
		if version >= since {
			r.Handled |= right
		}
	}
	if version >= 6 {
		r.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	return r
}

func (r *ruleset) grant(rights uint64, paths ...string) {
	if rights &= r.Handled; rights != 0 {
		for _, path := range paths {
			r.Granted[path] |= rights
		}
	}
}
