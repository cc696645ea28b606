package deps_test

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/hubtest"
	"github.com/dbtship/dbtship/internal/proc"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/tree"
)

type files = map[string]string

// A fixture is a Hub, a cache and a folder for projects and repositories.
type fixture struct {
	t          testing.TB
	hub        *hubtest.Hub
	dir, cache string
	log        strings.Builder
}

func newFixture(t testing.TB) *fixture {
	return &fixture{t: t, hub: hubtest.New(t), dir: t.TempDir(), cache: t.TempDir()}
}

// resolver stands for a new run of dbtship on the same cache.
func (f *fixture) resolver() *deps.Resolver {
	return &deps.Resolver{Hub: hub.NewClient(f.hub.URL), CacheDir: f.cache, Log: progress.New(&f.log)}
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// projectFiles returns a project whose entries stand one to a line, from line 2.
func projectFiles(name string, entries ...string) files {
	content := files{"dbt_project.yml": "name: " + name + "\nconfig-version: 2\n"}
	if len(entries) > 0 {
		content["packages.yml"] = "packages:\n  - {" + strings.Join(entries, "}\n  - {") + "}\n"
	}
	return content
}

func hubEntry(name string, bounds ...string) string {
	return "package: " + name + `, version: ["` + strings.Join(bounds, `", "`) + `"]`
}

func (f *fixture) publish(name, version string, entries ...string) {
	f.publishFor("", name, version, entries...)
}

func (f *fixture) publishFor(requireDbt, name, version string, entries ...string) {
	content := projectFiles(path.Base(name), entries...)
	content["macros/version.sql"] = "-- " + version
	if requireDbt != "" {
		content["dbt_project.yml"] += "require-dbt-version: " + requireDbt + "\n"
	}
	f.hub.Add(name, version, content)
}

func (f *fixture) write(folder string, content files) string {
	f.t.Helper()
	dir := filepath.Join(f.dir, folder)
	for name, text := range content {
		file := filepath.Join(dir, name)
		f.must(os.MkdirAll(filepath.Dir(file), 0o755))
		f.must(os.WriteFile(file, []byte(text), 0o644))
	}
	return dir
}

// project writes a project named after its folder.
func (f *fixture) project(folder string, entries ...string) tree.Snapshot {
	f.t.Helper()
	f.write(folder, projectFiles(path.Base(folder), entries...))
	all, err := tree.Folder(f.dir)
	f.must(err)
	snapshot, err := all.Sub(folder)
	f.must(err)
	return snapshot
}

func (f *fixture) git(folder string, args ...string) string {
	f.t.Helper()
	git := proc.Command(f.t.Context(), "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...)
	git.Dir, git.Stderr = filepath.Join(f.dir, folder), f.t.Output()
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := git.Output()
	f.must(err)
	return strings.TrimSpace(string(output))
}

// commit adds a commit to the repository in folder, creating it if need be, and returns the hash.
func (f *fixture) commit(folder string, content files) string {
	f.t.Helper()
	if _, err := os.Stat(filepath.Join(f.write(folder, content), ".git")); err != nil {
		f.git(folder, "init", "--quiet", "--initial-branch=main")
	}
	f.git(folder, "add", ".")
	f.git(folder, "commit", "--quiet", "--message=Change")
	return f.git(folder, "rev-parse", "HEAD")
}

func (f *fixture) gitEntry(folder, revision string) string {
	entry := `git: "file://` + filepath.ToSlash(filepath.Join(f.dir, folder)) + `"`
	if revision != "" {
		entry += `, revision: "` + revision + `"`
	}
	return entry
}

func (f *fixture) resolve(r *deps.Resolver, roots ...tree.Snapshot) []deps.Package {
	f.t.Helper()
	packages, err := r.Resolve(f.t.Context(), dbtenv.DbtVersion, roots...)
	f.must(err)
	return packages
}

// failure resolves roots in a new run and returns the error, which must hold every phrase.
func (f *fixture) failure(root tree.Snapshot, phrases ...string) error {
	f.t.Helper()
	_, err := f.resolver().Resolve(f.t.Context(), dbtenv.DbtVersion, root)
	if err == nil {
		f.t.Fatalf("resolved, want an error with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			f.t.Errorf("error %q lacks %q", err, phrase)
		}
	}
	return err
}

func isConflict(err error) bool { return errors.As(err, new(*deps.Conflict)) }

func summary(packages []deps.Package) []string {
	var lines []string
	for _, p := range packages {
		lines = append(lines, strings.TrimSpace(p.Name+" "+p.Version))
	}
	return lines
}

func (f *fixture) want(packages []deps.Package, want ...string) {
	f.t.Helper()
	if diff := cmp.Diff(want, summary(packages)); diff != "" {
		f.t.Errorf("packages (-want +got):\n%s", diff)
	}
}

// contents returns every file that can be read below dir.
func (f *fixture) contents(fsys fs.FS, dir string) files {
	f.t.Helper()
	found := files{}
	f.must(fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if data, err := fs.ReadFile(fsys, name); err == nil {
			found[strings.TrimPrefix(name, dir+"/")] = string(data)
		}
		return err
	}))
	return found
}
