// Package gittest builds real repositories for tests with the git CLI,
// isolated from the user's git settings.
package gittest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// Files maps slash-separated paths to their content.
type Files = map[string]string

// A Repo is a repository in a temporary folder. Its methods fail the test on any error.
type Repo struct {
	Dir string
	t   testing.TB
}

// clock dates each command a second after the last, so that commits are ordered.
var clock atomic.Int64

// New returns an empty repository on the branch main. args go to git init.
func New(t testing.TB, args ...string) *Repo {
	t.Helper()
	r := newFolder(t)
	r.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, args...)...)
	return r
}

// Clone clones url. args go to git clone.
func Clone(t testing.TB, url string, args ...string) *Repo {
	t.Helper()
	r := newFolder(t)
	r.Git(slices.Concat([]string{"clone", "--quiet", "--template="}, args, []string{url, "."})...)
	return r
}

// Worktree adds a linked worktree, detached at ref.
func (r *Repo) Worktree(ref string) *Repo {
	r.t.Helper()
	linked := newFolder(r.t)
	r.Git("worktree", "add", "--quiet", "--detach", linked.Dir, ref)
	return linked
}

func newFolder(t testing.TB) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r := &Repo{Dir: dir, t: t}
	r.check(err)
	return r
}

// Isolate hides the user's git settings from the code under test too. Call it in TestMain.
func Isolate() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range isolation() {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
}

func isolation() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"XDG_CONFIG_HOME=" + filepath.Join(os.TempDir(), "dbtship-no-config"),
	}
}

// Git runs git in the repository and returns its output, trimmed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.GitInput("", args...)
}

// GitInput is Git with standard input.
func (r *Repo) GitInput(input string, args ...string) string {
	r.t.Helper()
	settings := []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "protocol.file.allow=always"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	cmd.Env = append(cmd.Env, isolation()...)
	date := fmt.Sprintf("%d +0000", 1_700_000_000+clock.Add(1))
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		cmd.Env = append(cmd.Env, role+"_NAME=Maintainer", role+"_EMAIL=maintainer@example.com", role+"_DATE="+date)
	}
	var complaint strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &complaint)
	}
	return strings.TrimSpace(string(out))
}

// Path returns the absolute path of a slash-separated name.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

// URL returns a file URL, which git fetches from as from a server.
func (r *Repo) URL() string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/") }

// Write writes files into the working tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, text := range files {
		r.check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
		r.check(os.WriteFile(r.Path(name), []byte(text), 0o644))
	}
}

// Symlink makes name a link to target.
func (r *Repo) Symlink(name, target string) {
	r.t.Helper()
	r.check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	r.check(os.Symlink(target, r.Path(name)))
}

// Remove deletes a file or a folder from the working tree.
func (r *Repo) Remove(name string) {
	r.t.Helper()
	r.check(os.RemoveAll(r.Path(name)))
}

// Commit writes files, commits every change, and returns the commit's hash.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Tag puts lightweight tags on HEAD.
func (r *Repo) Tag(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.Git("tag", name)
	}
}

// Freeze fails the test if, by its end, anything in the repository's folder
// has changed, .git and modification times included.
func (r *Repo) Freeze() {
	r.t.Helper()
	before := r.fingerprints()
	r.t.Cleanup(func() {
		for name, now := range r.fingerprints() {
			if before[name] != now {
				r.t.Errorf("%s was written", name)
			}
			delete(before, name)
		}
		for name := range before {
			r.t.Errorf("%s was removed", name)
		}
	})
}

func (r *Repo) fingerprints() map[string]string {
	r.t.Helper()
	all := map[string]string{}
	r.check(filepath.WalkDir(r.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var data []byte
		if entry.Type().IsRegular() {
			data, err = os.ReadFile(name)
		}
		all[name] = fmt.Sprint(info.Mode(), info.ModTime(), sha256.Sum256(data))
		return err
	}))
	return all
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
