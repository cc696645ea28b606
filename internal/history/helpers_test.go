package history

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/tree"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

// build runs steps, separated by semicolons or lines, in a new package's repository:
//
//	add NAME...  commits a model of each name
//	edit NAME    commits a change to a model
//	squash REF   commits REF's changes as one
//
// Any other step is a git command.
func build(t *testing.T, steps string) *gittest.Repo {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit("start", gittest.Files{"dbt_project.yml": "name: shop"})
	run(repo, steps)
	return repo
}

func run(repo *gittest.Repo, steps string) {
	for step := range strings.FieldsFuncSeq(steps, func(r rune) bool { return r == ';' || r == '\n' }) {
		words := strings.Fields(step)
		if len(words) == 0 {
			continue
		}
		switch subject := strings.Join(words, " "); words[0] {
		case "add", "edit":
			files := gittest.Files{}
			for _, name := range words[1:] {
				files["models/"+name+".sql"] = words[0] + " " + name
			}
			repo.Commit(subject, files)
		case "squash":
			repo.Git("merge", "--squash", words[1])
			repo.Commit(subject, nil)
		default:
			repo.Git(words...)
		}
	}
}

func open(t *testing.T, opts Options) *Repo {
	t.Helper()
	if opts.CacheDir == "" {
		opts.CacheDir = t.TempDir()
	}
	repo, err := Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

// wantBaseline takes "" for none.
func wantBaseline(t *testing.T, repo *Repo, want string) *Release {
	t.Helper()
	base, err := repo.Baseline(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got := ""
	if base != nil {
		got = base.Tree.Label
	}
	if got != want {
		t.Fatalf("the baseline is %q, want %q", got, want)
	}
	return base
}

func wantCommits(t *testing.T, repo *Repo, base *Release, want string) {
	t.Helper()
	commits, err := repo.Commits(t.Context(), base)
	var subjects []string
	for _, c := range commits {
		subjects = append(subjects, c.Subject)
	}
	if got := strings.Join(subjects, "; "); got != want || err != nil {
		t.Errorf("the commits are %q, %v; want %q", got, err, want)
	}
}

func wantReleases(t *testing.T, repo *Repo, want string) []Release {
	t.Helper()
	releases, err := repo.Releases(t.Context())
	var tags []string
	for _, rel := range releases {
		tags = append(tags, rel.Tag)
		if rel.TagPrefix+rel.Version.Original() != rel.Tag {
			t.Errorf("%s is split into %q and %q", rel.Tag, rel.TagPrefix, rel.Version)
		}
	}
	if got := strings.Join(tags, " "); got != want || err != nil {
		t.Fatalf("the releases are %q, %v; want %q", got, err, want)
	}
	return releases
}

func wantFile(t *testing.T, files tree.Snapshot, name, want string) {
	t.Helper()
	if got, err := fs.ReadFile(files.FS, path.Join(files.Dir, name)); string(got) != want || err != nil {
		t.Errorf("%s at %s is %q, %v; want %q", name, files.Label, got, err, want)
	}
}

func wantError(t *testing.T, err error, code int, parts ...string) {
	t.Helper()
	if failure.ExitCode(err) != code {
		t.Fatalf("got %v, want exit code %d", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func baselineError(t *testing.T, opts Options) error {
	t.Helper()
	_, err := open(t, opts).Baseline(t.Context())
	return err
}

// actionsCheckout makes what actions/checkout does: one detached commit and no tags.
func actionsCheckout(t *testing.T, url, ref string) *gittest.Repo {
	t.Helper()
	clone := gittest.New(t)
	clone.Git("remote", "add", "origin", url)
	clone.Git("fetch", "--no-tags", "--depth=1", "origin", ref)
	clone.Git("checkout", "--detach", "FETCH_HEAD")
	return clone
}
