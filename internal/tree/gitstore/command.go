package gitstore

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/proc"
)

// Command prepares the git CLI for the repository at gitDir. Naming the
// repository spares it git's check of the owner, which fails in a container
// whose workspace belongs to another user.
func Command(ctx context.Context, gitDir string, args ...string) *exec.Cmd {
	cmd := proc.Command(ctx, "git", append([]string{"--git-dir=" + gitDir, "-c", "core.fsmonitor="}, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirectsGit), "LC_ALL=C")
	return cmd
}

// redirectsGit reports the variables, set in git's hooks for instance, that
// would make git use parts of another repository or print its secrets.
func redirectsGit(variable string) bool {
	switch name, _, _ := strings.Cut(variable, "="); name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_NAMESPACE",
		"GIT_QUARANTINE_PATH", "GIT_CONFIG", "GIT_DEFAULT_HASH", "GIT_CURL_VERBOSE":
		return true
	default:
		return strings.HasPrefix(name, "GIT_TRACE")
	}
}
