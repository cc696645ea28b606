package deps

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dbtship/dbtship/internal/deps/download"
)

// A revision is what a git entry's `revision:` stands for.
type revision struct {
	Commit string
	// Object is what to fetch. Some servers give out an annotated tag, but not its commit alone.
	Object string
	// Moves is set for a branch.
	Moves bool
}

func (s *resolution) pinGit(ctx context.Context, requests []request) (*pin, error) {
	req := requests[0]
	wanted, err := agreedRevision(requests)
	if err != nil {
		return nil, err
	}
	repo := repository{url: req.Git, shown: download.Redact(req.Git)}
	// Both spellings make git run a program instead of fetching.
	if transport, _, helper := strings.Cut(repo.url, "::"); strings.HasPrefix(repo.url, "-") || helper && !strings.ContainsAny(transport, "/[") {
		return nil, faultf("%.200q is not a git URL; use one that starts with https:// or git@", repo.shown)
	}
	at := func(name string) remote {
		return remote{what: repo.shown + " at " + wanted, server: repo.url, key: []string{string(KindGit), repo.url, name}}
	}
	found := revision{Commit: wanted, Object: wanted}
	if !isCommit(wanted) {
		found, err = remember(ctx, s, record[revision]{
			remote: at(wanted),
			fetch:  func(ctx context.Context) (revision, error) { return repo.lookUp(ctx, wanted) },
			final:  func(r revision) bool { return !r.Moves && exists(s.cachePath(at(r.Commit))) },
		})
		if err != nil {
			return nil, err
		}
	}
	files, err := s.files(ctx, at(found.Commit), func(ctx context.Context, dir string) error {
		return repo.export(ctx, found.Object, dir)
	})
	if err != nil {
		return nil, err
	}
	if req.Subdirectory != "" {
		if files, err = files.Sub(req.Subdirectory); err != nil {
			return nil, faultf("%s has no subdirectory %q at %s; correct `subdirectory:`", repo.shown, req.Subdirectory, wanted)
		}
	}
	return pinTree(req, files, found.Commit)
}

// agreedRevision returns the one revision that the requests name. An entry without one goes along with any.
func agreedRevision(requests []request) (string, error) {
	var pinned request
	for _, req := range requests {
		switch {
		case pinned.Revision == "":
			pinned = req
		case req.Revision != "" && req.Revision != pinned.Revision:
			return "", faultf("%s is pinned to %q by %s and to %q by %s; use one revision for both",
				req.source(), pinned.Revision, pinned.by, req.Revision, req.by)
		}
	}
	return cmp.Or(pinned.Revision, "HEAD"), nil
}

func isCommit(revision string) bool {
	return len(revision) == 40 && strings.Trim(revision, "0123456789abcdef") == ""
}

// A repository is a git remote.
type repository struct {
	url string
	// shown is url without credentials.
	shown string
}

// lookUp finds a tag, or failing that a branch, as dbt does. The name reaches
// git only behind "refs/", where it cannot be an option.
func (r repository) lookUp(ctx context.Context, name string) (revision, error) {
	tag := "refs/tags/" + name
	refs := []string{tag + "^{}", tag, "refs/heads/" + name}
	if name == "HEAD" {
		refs = []string{name}
	}
	var listing strings.Builder
	err := withGit(func(g git) error {
		return g.run(ctx, &listing, append([]string{"ls-remote", "--", r.url}, refs...)...)
	})
	if err != nil {
		return revision{}, r.unreachable(err)
	}
	commits := map[string]string{}
	for line := range strings.Lines(listing.String()) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[ref] = commit
	}
	for _, ref := range refs {
		if commit := commits[ref]; isCommit(commit) {
			return revision{Commit: commit, Object: cmp.Or(commits[tag], commit), Moves: !strings.HasPrefix(ref, tag)}, nil
		}
	}
	return revision{}, r.lacks(name)
}

// export writes the files of a commit or a tag object into dir.
func (r repository) export(ctx context.Context, object, dir string) error {
	return withGit(func(g git) error {
		if err := g.run(ctx, nil, "init", "--quiet", "--bare", "--template="); err != nil {
			return err
		}
		if err := g.run(ctx, nil, "--git-dir=.", "fetch", "--quiet", "--depth=1", "--no-tags", "--", r.url, object); err != nil {
			if strings.Contains(err.Error(), "not our ref") {
				return r.lacks(object)
			}
			return r.unreachable(err)
		}
		// dbt checks the files out, so the attributes that change an archive must not apply.
		attributes := filepath.Join(g.dir, "info", "attributes")
		if err := os.MkdirAll(filepath.Dir(attributes), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(attributes, []byte("* -export-ignore -export-subst -filter\n"), 0o600); err != nil {
			return err
		}
		return g.archive(ctx, object, dir, r.shown)
	})
}

func (r repository) lacks(revision string) error {
	return faultf("%s has no revision %.200q; use a tag, a branch or a commit's full 40-character hash", r.shown, revision)
}

func (r repository) unreachable(err error) error {
	return fmt.Errorf("fetch %s: %w; check the URL and that `git ls-remote` can read it without a prompt", r.shown, err)
}
