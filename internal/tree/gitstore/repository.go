// Package gitstore reads a git repository and never writes to it.
//
// It puts go-git's decoders together below go-git's Repository, which refuses
// sparse checkouts, takes a missing object for a missing file, reloads the
// index of an alternate for every object, and serves one goroutine only.
package gitstore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/dbtship/dbtship/internal/failure"
)

// A Repository says where a repository's parts are. All paths are absolute.
type Repository struct {
	// Root is the top of the working tree, and empty in a bare repository.
	Root string
	// GitDir holds HEAD and the index.
	GitDir string
	// CommonDir holds what linked worktrees share: objects, refs and settings.
	CommonDir string
	// Config holds the repository's own settings, without included files.
	Config *config.Config
}

// Find returns the repository that holds dir, or nil, and dir's slash-separated
// path within it. The folder need not exist, since a commit may hold it.
func Find(dir string) (repo *Repository, within string, err error) {
	top, err := filepath.Abs(dir)
	if err != nil {
		return nil, "", err
	}
	for within = "."; ; top = filepath.Dir(top) {
		if resolved, err := filepath.EvalSymlinks(top); err == nil {
			top = resolved
		}
		if repo, err := openAt(top); repo != nil || err != nil {
			return repo, filepath.ToSlash(within), err
		}
		if top == filepath.Dir(top) {
			return nil, "", nil
		}
		within = filepath.Join(filepath.Base(top), within)
	}
}

func openAt(dir string) (*Repository, error) {
	dotGit := filepath.Join(dir, ".git")
	repo := &Repository{Root: dir, GitDir: dotGit}
	switch linked, isLink := strings.CutPrefix(firstLine(dotGit), "gitdir: "); {
	case isLink:
		if repo.GitDir = relativeTo(dir, linked); !exists(repo.GitDir, "HEAD") {
			return nil, failure.Usagef("%s points to %s, which is not a git repository; make that folder available, or run `git worktree repair`", dotGit, linked)
		}
	case exists(dotGit, "HEAD"):
	case exists(dir, "HEAD") && exists(dir, "objects") && exists(dir, "refs"):
		repo = &Repository{GitDir: dir}
	default:
		return nil, nil
	}
	repo.CommonDir = relativeTo(repo.GitDir, firstLine(filepath.Join(repo.GitDir, "commondir")))
	var err error
	repo.Config, err = readConfig(filepath.Join(repo.CommonDir, "config"), filepath.Join(repo.GitDir, "config.worktree"))
	if err != nil {
		return nil, err
	}
	if repo.GitDir == repo.CommonDir && repo.Config.Section("core").Option("bare") == "true" {
		repo.Root = ""
	}
	return repo, nil
}

// readConfig merges the files that exist; later ones win.
func readConfig(names ...string) (*config.Config, error) {
	merged := config.New()
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err == nil {
			err = config.NewDecoder(bytes.NewReader(text)).Decode(merged)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return merged, fmt.Errorf("read git's settings in %s: %w", name, err)
		}
	}
	return merged, nil
}

// Setting returns a key of the repository's own settings, or "".
func (r *Repository) Setting(section, key string) string {
	if !r.Config.HasSection(section) {
		return ""
	}
	return r.Config.Section(section).Option(key)
}

// ShallowCommits returns the commits below which the clone's history is cut off.
func (r *Repository) ShallowCommits() (ids []ID) {
	list, _ := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	for hash := range strings.FieldsSeq(string(list)) {
		ids = append(ids, plumbing.NewHash(hash))
	}
	return ids
}

// Partial reports whether the clone was made with a filter, and so may lack files.
func (r *Repository) Partial() bool {
	entries, _ := os.ReadDir(filepath.Join(r.CommonDir, "objects", "pack"))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".promisor") {
			return true
		}
	}
	return false
}

// CheckFormat refuses a repository whose commits or refs cannot be read.
func (r *Repository) CheckFormat() error {
	const orFolder = "or compare with a folder: --base FOLDER"
	if !r.usesSHA1() {
		return failure.Usagef("%s names its objects with SHA-256, which dbtship cannot read; use a SHA-1 repository, %s", r.CommonDir, orFolder)
	}
	if format := r.Setting("extensions", "refStorage"); format != "" && format != "files" {
		return failure.Usagef("%s keeps its refs in the %s format, which dbtship cannot read; run `git refs migrate --ref-format=files`, %s", r.CommonDir, format, orFolder)
	}
	return nil
}

func (r *Repository) usesSHA1() bool {
	format := r.Setting("extensions", "objectFormat")
	return format == "" || format == "sha1"
}

// ExcludeFiles names the ignore files that are not part of the working tree,
// weakest first. They need not exist.
func (r *Repository) ExcludeFiles() []string {
	home, _ := os.UserHomeDir()
	xdg := os.Getenv("XDG_CONFIG_HOME")
	if xdg == "" {
		xdg = filepath.Join(home, ".config")
	}
	settings := []string{filepath.Join(xdg, "git", "config"), filepath.Join(home, ".gitconfig")}
	if named, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		settings = []string{named}
	}
	// A personal file that cannot be read must not stop the package being read.
	global, _ := readConfig(settings...)
	personal := filepath.Join(xdg, "git", "ignore")
	for _, name := range []string{global.Section("core").Option("excludesFile"), r.Setting("core", "excludesFile")} {
		if inHome, ok := strings.CutPrefix(name, "~/"); ok {
			personal = filepath.Join(home, inHome)
		} else if name != "" {
			personal = relativeTo(r.Root, name)
		}
	}
	return []string{personal, filepath.Join(r.CommonDir, "info", "exclude")}
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// firstLine is empty for a file that cannot be read.
func firstLine(name string) string {
	text, _ := os.ReadFile(name)
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimSpace(line)
}

func relativeTo(base, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(base, name)
}
