package deps_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/hubtest"
	"github.com/dbtship/dbtship/internal/proc"
	"github.com/dbtship/dbtship/internal/tree"
)

// graphs holds the entries of root projects. dbt must refuse those whose names start with "fails_".
type graphs map[string][]string

func hubGraphs(f *fixture) graphs {
	for _, version := range []string{"0.9.0", "0.10.0", "1.0.0", "1.1.0", "1.2.0-rc1", "2.0.0-beta.1"} {
		f.publish("acme/utils", version)
	}
	f.publish("acme/dates", "1.0.0", hubEntry("acme/utils", ">=0.9.0", "<1.1.0"))
	f.publish("acme/checks", "1.0.0", hubEntry("acme/dates", "1.0.0"))
	f.publish("acme/eager", "1.0.0", hubEntry("acme/utils", ">=1.0.0")+", install_prerelease: true")
	f.publish("acme/shifting", "1.0.0")
	f.publish("acme/shifting", "2.0.0", hubEntry("acme/utils", "0.9.0"))
	f.publish("acme/holder", "1.0.0", hubEntry("acme/shifting", "<2.0.0"))
	f.publishFor(`[">=1.0.0", "<2.0.0"]`, "acme/picky", "1.0.0")
	f.publishFor(`">=2.0.0"`, "acme/picky", "1.1.0")
	f.publish("acme/comma", "1.0.0")
	f.publishFor(`">=1.0.0,<2.0.0"`, "acme/comma", "1.1.0")
	f.publish("acme/templated", "1.0.0", hubEntry("acme/utils", "{{ var('utils', '1.0.0') }}"))
	f.publish("former/utils", "0.8.0")
	f.hub.Redirect("former/utils", "acme/utils")
	return graphs{
		"highest":                 {hubEntry("acme/utils", "<1.0.0")},
		"transitive":              {hubEntry("acme/utils", ">=0.9.0"), hubEntry("acme/checks", "1.0.0")},
		"listed_twice":            {hubEntry("acme/utils", ">=0.9.0"), hubEntry("acme/utils", "<=1.0.0")},
		"abandoned_version_stays": {hubEntry("acme/shifting", ">=1.0.0"), hubEntry("acme/holder", "1.0.0")},
		"prerelease_bound":        {hubEntry("acme/utils", ">=1.0.0-a", "<2.0.0")},
		"prerelease_flag":         {hubEntry("acme/utils", ">=1.0.0") + ", install_prerelease: true"},
		"prerelease_flag_below":   {hubEntry("acme/eager", "1.0.0")},
		"prerelease_flag_second":  {hubEntry("acme/utils", ">=1.0.0"), hubEntry("acme/eager", "1.0.0")},
		"require_dbt":             {hubEntry("acme/picky", ">=1.0.0")},
		"redirect":                {hubEntry("former/utils", ">=0.1.0")},
		"default_of_env_var":      {`package: acme/utils, version: "{{ env_var('DBTSHIP_TEST_UNSET', '1.0.0') }}"`},
		"default_of_var":          {`package: acme/utils, version: "<{{ var('ceiling', '1.0.0') | trim }}"`},
		"fails_ranges":            {hubEntry("acme/utils", ">=1.1.0"), hubEntry("acme/checks", "1.0.0")},
		"fails_no_backtracking":   {hubEntry("acme/shifting", ">=1.0.0"), hubEntry("acme/utils", "1.0.0")},
		"fails_no_version":        {hubEntry("acme/utils", ">=3.0.0")},
		"fails_only_prereleases":  {hubEntry("acme/utils", ">1.1.0")},
		"fails_require_dbt":       {hubEntry("acme/picky", "1.1.0")},
		"fails_comma_on_hub":      {hubEntry("acme/comma", "1.0.0")},
		"fails_jinja_on_hub":      {hubEntry("acme/templated", "1.0.0")},
		"fails_comma":             {`package: acme/utils, version: ">=0.9.0,<2.0.0"`},
		"fails_two_numbers":       {`package: acme/utils, version: 1.0`},
		"fails_unknown":           {hubEntry("acme/absent", "1.0.0")},
		"fails_case":              {hubEntry("Acme/utils", "1.0.0")},
		"fails_old_and_new_owner": {hubEntry("former/utils", "0.8.0"), hubEntry("acme/dates", "1.0.0")},
	}
}

func otherGraphs(f *fixture) graphs {
	content := projectFiles("tools", hubEntry("acme/utils", "<1.0.0"))
	content[".gitattributes"] = "macros export-ignore\n"
	content["macros/a.sql"] = "-- first"
	content["inner/dbt_project.yml"] = "name: inner\nconfig-version: 2\n"
	first := f.commit("tools.git", content)
	f.git("tools.git", "tag", "--annotate", "--message=One", "v1")
	f.git("tools.git", "tag", "both")
	f.commit("tools.git", files{"macros/a.sql": "-- second"})
	f.git("tools.git", "branch", "both")
	f.git("tools.git", "branch", "next")
	f.commit("tools.git", files{"macros/a.sql": "-- third"})
	// dbt leaves a failed run's clones for the next, so each failing graph has its own repository.
	f.commit("clashing", projectFiles("clashing"))
	f.git("clashing", "tag", "v1")
	f.commit("untagged", projectFiles("untagged"))
	f.publish("acme/from_git", "1.0.0", f.gitEntry("tools.git", "v1"))
	f.project("sibling", hubEntry("acme/dates", "1.0.0"))
	f.project("utils")
	f.publish("acme/fails_itself", "1.0.0")
	tarball := f.hub.AddArchive("packed", hubtest.Tarball(f.t, "packed-1", projectFiles("packed", hubEntry("acme/utils", "1.0.0"))))
	return graphs{
		"git_tag":             {f.gitEntry("tools.git", "v1")},
		"git_branch":          {f.gitEntry("tools.git", "next")},
		"git_tag_over_branch": {f.gitEntry("tools.git", "both")},
		"git_commit":          {f.gitEntry("tools.git", first)},
		"git_unpinned":        {f.gitEntry("tools.git", "")},
		"git_subdirectory":    {f.gitEntry("tools.git", "v1") + ", subdirectory: inner"},
		"git_pinned_below":    {f.gitEntry("tools.git", ""), hubEntry("acme/from_git", "1.0.0")},
		"git_without_suffix":  {f.gitEntry("tools.git", "v1"), f.gitEntry("tools", "v1")},
		"local":               {"local: ../sibling"},
		"tarball":             {`name: packed, tarball: "` + tarball + `"`},
		"fails_git_revisions": {f.gitEntry("clashing", "v1"), f.gitEntry("clashing", "main")},
		"fails_git_revision":  {f.gitEntry("untagged", "v1")},
		"fails_local_absent":  {"local: ../absent"},
		"fails_local_and_hub": {"local: ../utils", hubEntry("acme/utils", "1.0.0")},
		"fails_itself":        {hubEntry("acme/fails_itself", "1.0.0")},
	}
}

// randomGraphs has no cycles, on which dbt never returns.
func randomGraphs(f *fixture, random *rand.Rand) graphs {
	const size = 6
	numbers := []string{"0.9.0", "0.10.0", "1.0.0-rc1", "1.0.0", "1.1.0", "2.0.0-b1", "2.0.0", "2.1.0-b1"}
	entries := func(after, count int) (list []string) {
		for _, n := range random.Perm(size) {
			if n <= after || len(list) == count {
				continue
			}
			low := random.IntN(4)
			high := low + 2 + random.IntN(len(numbers)-low-2)
			entry := hubEntry(fmt.Sprintf("random/p%d", n), []string{">=", ">"}[random.IntN(2)]+numbers[low],
				[]string{"<=", "<"}[random.IntN(2)]+numbers[high])
			list = append(list, entry+fmt.Sprintf(", install_prerelease: %t", random.IntN(4) == 0))
		}
		return list
	}
	for n := range size {
		for _, version := range numbers {
			requireDbt := []string{"", "", "", `">=1.5.0"`, `"<1.5.0"`}[random.IntN(5)]
			f.publishFor(requireDbt, fmt.Sprintf("random/p%d", n), version, entries(n, random.IntN(3))...)
		}
	}
	all := graphs{}
	for i := range 25 {
		all[fmt.Sprint("random_", i)] = entries(-1, 1+random.IntN(3))
	}
	return all
}

// An installed package is what a consumer ends up with.
type installed struct {
	Name, Version string
	Files         files
}

func (f *fixture) installedByDbt(dir string) []installed {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "package-lock.yml"))
	f.must(err)
	var lock struct {
		Packages []struct{ Name, Version, Revision string }
	}
	f.must(yaml.Unmarshal(data, &lock))
	var all []installed
	for _, p := range lock.Packages {
		all = append(all, installed{p.Name, p.Version + p.Revision, f.contents(os.DirFS(filepath.Join(dir, "dbt_packages", p.Name)), ".")})
	}
	return all
}

func TestAgreesWithDbtDeps(t *testing.T) {
	t.Parallel()
	dbt := dbtenvtest.Install(t)
	f := newFixture(t)
	roots := map[string]tree.Snapshot{}
	args := []string{"-I", "testdata/dbt_deps.py"}
	for _, group := range []graphs{hubGraphs(f), otherGraphs(f), randomGraphs(f, rand.New(rand.NewPCG(3, 4)))} {
		for name, entries := range group {
			roots[name] = f.project(name, entries...)
			args = append(args, filepath.Join(f.dir, name))
		}
	}
	python := proc.Command(t.Context(), dbt.Python, args...)
	python.Env = append(os.Environ(), "DBT_PACKAGE_HUB_URL="+f.hub.URL, "TMPDIR="+t.TempDir(),
		"DBT_SEND_ANONYMOUS_USAGE_STATS=false", "DO_NOT_TRACK=1")
	python.Stdout, python.Stderr = t.Output(), t.Output()
	f.must(python.Run())

	resolver, randomSuccesses := f.resolver(), 0
	for name, root := range roots {
		dir := filepath.Join(f.dir, name)
		refusal, _ := os.ReadFile(filepath.Join(dir, "error.txt"))
		packages, err := resolver.Resolve(t.Context(), dbt.Version, root)
		isRandom := strings.HasPrefix(name, "random_")
		switch refused := len(refusal) > 0; {
		case !isRandom && refused != strings.HasPrefix(name, "fails_"), refused && !isConflict(err), !refused && err != nil:
			t.Errorf("%s: dbt's error is %q, ours is %v", name, refusal, err)
		case !refused:
			var ours []installed
			for _, p := range packages {
				ours = append(ours, installed{p.Name, p.Version, f.contents(p.Tree.FS, p.Tree.Dir)})
			}
			if diff := cmp.Diff(f.installedByDbt(dir), ours); diff != "" {
				t.Errorf("%s (-dbt +ours):\n%s", name, diff)
			}
			if isRandom {
				randomSuccesses++
			}
		}
	}
	if randomSuccesses < 10 {
		t.Errorf("only %d random graphs can be installed, which compares too little", randomSuccesses)
	}
}
