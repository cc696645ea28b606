package history

import (
	"testing"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/gittest"
)

func TestDefaultBaseline(t *testing.T) {
	const one = "add a; tag v1.0.0;"
	for name, test := range map[string]struct{ steps, want string }{
		"no release":           {"add a", ""},
		"only a prerelease":    {"tag v1.0.0-rc.1; add a", ""},
		"version order":        {"tag -a -m note v0.10.0; add a; tag 0.9.0; add b", "v0.10.0"},
		"not strict versions":  {one + "add b; tag v2; tag v2.1; tag V3.0.0; tag 3.0.0b1; tag vv4.0.0; tag 05.0.0; tag v6.0.0-rc1; add c", "v1.0.0"},
		"at a release":         {one + "tag v1.0.1; add b; tag v1.0.2; checkout v1.0.0", "v1.0.1"},
		"at a duplicate":       {one + "add b; tag 1.0.0; checkout v1.0.0", "v1.0.0"},
		"before a release":     {one + "add b; add c; tag v1.0.1; checkout HEAD~1", "v1.0.0"},
		"before every release": {one + "checkout HEAD~1", ""},

		"maintenance of a major": {one + "add b; tag v2.0.0; checkout -b old v1.0.0; add fix; tag v1.0.1; add more", "v1.0.1"},
		"maintenance of a minor": {one + "add b; tag v1.1.0; checkout -b old v1.0.0; add fix", "v1.0.0"},
		"most was backported":    {one + "add b c; add d; tag v2.0.0; checkout -b old v1.0.0; cherry-pick main~1", "v1.0.0"},
		"same files, new major":  {one + "commit --allow-empty -m x; tag v2.0.0; checkout -b old v1.0.0; add fix", "v1.0.0"},
		"main after a backport":  {one + "add b; tag v2.0.0; checkout -b old v1.0.0; add fix; tag v1.0.1; checkout main; add c", "v2.0.0"},
		"next major on a branch": {one + "checkout -b next; add b; tag v2.0.0; checkout main; add c", "v1.0.0"},

		"squashed":                {one + "checkout -b r; add b; add c; tag v2.0.0; checkout main; squash r; edit b c", "v2.0.0"},
		"squashed among others":   {one + "checkout -b r; add b; tag v2.0.0; checkout main; add x; squash r; add y", "v2.0.0"},
		"squashed, then edited":   {one + "checkout -b r; add b; tag v1.1.0; checkout main; add x; squash r; edit b; checkout -b pr; add y", "v1.1.0"},
		"squashed, no main":       {one + "branch -m work; checkout -b r; add b; tag v1.1.0; checkout work; add x; squash r", "v1.1.0"},
		"first release squashed":  {"checkout -b r; add a; tag v0.1.0; checkout main; squash r; add b", "v0.1.0"},
		"release never merged":    {one + "add b; checkout -b r; add stamp; tag v1.1.0; checkout main; add c", "v1.1.0"},
		"release ahead of main":   {one + "add b; checkout -b r; add stamp; tag v1.1.0; checkout main", "v1.1.0"},
		"patch on a side branch":  {one + "checkout -b r; add fix; tag v1.0.1; checkout -b pr main; add c", "v1.0.1"},
		"released from develop":   {one + "checkout -b develop; add b; checkout main; merge --no-ff develop -m m; tag v2.0.0; checkout develop; add c", "v2.0.0"},
		"maintenance of a squash": {one + "checkout -b r; add b c d; tag v1.1.0; checkout main; squash r; branch old; checkout -b s; add e; tag v2.0.0; checkout main; squash s; checkout old; add fix", "v1.1.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			origin := build(t, test.steps)
			wantBaseline(t, open(t, Options{Dir: origin.Dir, Offline: true}), test.want)

			head := origin.Git("rev-parse", "HEAD")
			origin.Git("update-ref", "refs/pull/1/head", head)
			origin.Git("symbolic-ref", "HEAD", "refs/heads/main")
			wantBaseline(t, open(t, Options{Dir: actionsCheckout(t, origin.URL(), head).Dir}), test.want)
		})
	}
}

func TestBaselineOfANamedHead(t *testing.T) {
	repo := build(t, "tag v0.9.0; add a; tag v1.0.0; tag 1.0.0; add b; tag v1.1.0-rc.1; add c; tag v1.1.0; tag v1.2.0; add d")
	for head, want := range map[string]string{
		"v0.9.0": "", "1.0.0": "v0.9.0", "v1.1.0-rc.1": "v1.0.0", "refs/tags/v1.1.0": "v1.0.0", "v1.2.0": "v1.1.0",
		"main": "v1.2.0", "main~1": "v1.2.0", "v1.1.0^": "v1.0.0",
	} {
		wantBaseline(t, open(t, Options{Dir: repo.Dir, Head: head}), want)
	}
}

func TestNamedBaseline(t *testing.T) {
	repo := build(t, "add a; tag -a -m note v1.0.0; tag v1.1.0-rc.1; branch stable; edit a; branch plain; add b")
	hash := repo.Git("rev-parse", "stable")
	for name, tag := range map[string]string{
		"v1.0.0": "v1.0.0", "v1.1.0-rc.1": "v1.1.0-rc.1", "v1.0.0^{}": "v1.0.0", "stable": "v1.0.0",
		hash: "v1.0.0", hash[:7]: "v1.0.0", "HEAD~1^": "v1.0.0", "plain": "",
	} {
		base := wantBaseline(t, open(t, Options{Dir: repo.Dir, Base: name}), name)
		if base.Tag != tag || (base.Version == nil) != (tag == "") || base.Tree.Commit != repo.Git("rev-parse", name+"^{commit}") {
			t.Errorf("%s: got %+v", name, base)
		}
	}
}

func TestFolderAsBaseline(t *testing.T) {
	repo := build(t, "tag v1.0.0")
	repo.Write(gittest.Files{".gitignore": "old", "old/dbt_project.yml": "name: old"})
	history := open(t, Options{Dir: repo.Dir, Base: repo.Path("old")})
	base := wantBaseline(t, history, repo.Path("old"))
	if base.Version != nil || base.Tag != "" {
		t.Errorf("got %+v", base)
	}
	wantFile(t, base.Tree, "dbt_project.yml", "name: old")
	wantCommits(t, history, base, "")
	wantBaseline(t, open(t, Options{Dir: repo.Path("old")}), "")
}

func TestBadRefsAreUsageErrors(t *testing.T) {
	repo := build(t, "tag v1.2.0; tag v0.3.0; tag v7.7.7; tag nightly; tag tree HEAD^{tree}; rm dbt_project.yml; add a")
	for name, want := range map[string]string{
		"1.2.0": "nearest are v1.2.0, ", "v0.3.1": "nearest are v0.3.0, ", "mian": "nearest are main", "--upload-pack=x": "is not a tag",
		"HEAD~9": "that far", "HEAD^{tree}": "only ~N and ^N", "tree": "not a commit", "main": "has no dbt_project.yml", t.TempDir(): "a folder with",
	} {
		wantError(t, baselineError(t, Options{Dir: repo.Dir, Base: name}), failure.ExitUsage, "--base", name, want)
	}
	_, err := open(t, Options{Dir: repo.Dir, Head: "v1.2"}).Head(t.Context())
	wantError(t, err, failure.ExitUsage, "--head", "v1.2.0")
}

func TestReleasesAndTakenVersions(t *testing.T) {
	repo := build(t, `tag 0.10.0; tag v0.10.0; tag v0.2.0; tag v1.0.0-rc.1; add a; tag 0.2.0; tag v8.0.0 HEAD^{tree}
		rm dbt_project.yml; add b; tag v9.0.0`)
	history := open(t, Options{Dir: repo.Dir})
	wantFile(t, wantReleases(t, history, "0.2.0 v0.10.0 v1.0.0-rc.1")[0].Tree, "models/a.sql", "add a")
	for version, want := range map[string]string{"9.0.0": "v9.0.0", "0.2.0": "0.2.0", "1.0.0": ""} {
		if got, err := history.Taken(t.Context(), semver.MustParse(version)); got != want || err != nil {
			t.Errorf("%s is taken by %q, %v", version, got, err)
		}
	}
}

func TestPackagesInSubfolders(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("before", gittest.Files{"README.md": ""})
	repo.Tag("v7.0.0", "shop/v0.1.0")
	repo.Commit("packages", gittest.Files{"dbt/shop/dbt_project.yml": "shop", "dbt/crm/dbt_project.yml": "crm"})
	repo.Tag("v3.0.0", "shop/v1.0.0", "shop-v1.1.0", "shop@1.2.0", "dbt/shop/v1.3.0", "shop-two-v5.0.0", "workshop/v6.0.0")
	repo.Commit("crm only", gittest.Files{"dbt/crm/a.sql": ""})
	repo.Commit("shop only", gittest.Files{"dbt/shop/a.sql": ""})

	shop := open(t, Options{Dir: repo.Path("dbt/shop")})
	wantReleases(t, shop, "shop/v1.0.0 shop-v1.1.0 shop@1.2.0 dbt/shop/v1.3.0")
	base := wantBaseline(t, shop, "dbt/shop/v1.3.0")
	wantFile(t, base.Tree, "dbt_project.yml", "shop")
	wantCommits(t, shop, base, "shop only")
	wantCommits(t, shop, nil, "shop only; packages")

	crm := open(t, Options{Dir: repo.Path("dbt/crm")})
	wantCommits(t, crm, wantBaseline(t, crm, "v3.0.0"), "crm only")
}
