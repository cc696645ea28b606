package deps_test

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/hubtest"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
)

func TestConflictsPointAtTheRootsEntry(t *testing.T) {
	f := newFixture(t)
	f.publish("acme/utils", "1.0.0")
	f.publish("acme/utils", "2.0.0")
	f.publish("acme/dates", "1.0.0", hubEntry("acme/utils", "<2.0.0"))
	f.publish("acme/checks", "1.0.0", hubEntry("acme/dates", "1.0.0"))
	f.publish("acme/stale", "1.0.0", hubEntry("acme/gone", "1.0.0"))
	f.publish("acme/homebound", "1.0.0", "local: ../shop")
	f.publish("acme/early", "1.0.0-rc1")
	f.publishFor(`"<1.0.0"`, "acme/old", "1.0.0")
	f.publish("other/utils", "1.0.0")
	f.commit("tools", projectFiles("tools"))
	f.write("empty", files{"README.md": ""})
	f.write("broken", files{"dbt_project.yml": "name: broken", "packages.yml": "packages: 3"})
	for entry, want := range map[string]string{
		hubEntry("acme/checks", "1.0.0"):    "in the dependencies of dates 1.0.0: no version of acme/utils can satisfy [2.0.0] from shop and [<2.0.0] from dates 1.0.0",
		hubEntry("acme/stale", "1.0.0"):     `in the dependencies of stale 1.0.0: the Hub has no package "acme/gone"`,
		hubEntry("acme/homebound", "1.0.0"): "the local folder ../shop is not part of a Hub package",
		hubEntry("acme/daets", "1.0.0"):     `did you mean "acme/dates"?`,
		hubEntry("acme/dates", ">1.0.0"):    "allow one that the Hub has, from 1.0.0 to 1.0.0",
		hubEntry("acme/dates", ">= 1.0.0"):  `cannot read the version bound ">= 1.0.0"`,
		hubEntry("acme/early", ">=0.1.0"):   "set install_prerelease: true",
		hubEntry("acme/old", "1.0.0"):       "(1.0.0 requires dbt <1.0.0)",
		hubEntry("other/utils", "1.0.0"):    `two dependencies are named "utils": acme/utils from shop, and other/utils from shop`,
		hubEntry("acme/shop", "1.0.0"):      `the project "shop" itself`,
		"package: acme/dates":               "has no `version`",
		`local: "{{ oops"`:                  "not valid Jinja",
		"local: ../absent":                  "cannot be opened",
		"local: ../empty":                   "holds no dbt project",
		"local: ../broken":                  "broken/packages.yml:1",

		f.gitEntry("tools", "v9"):                            `has no revision "v9"`,
		f.gitEntry("tools", "--version"):                     `has no revision "--version"`,
		f.gitEntry("tools", "ma*"):                           `has no revision "ma*"`,
		f.gitEntry("tools", strings.Repeat("a", 40)):         "has no revision",
		f.gitEntry("tools", "main") + ", subdirectory: ../x": `has no subdirectory "../x"`,
		`git: "--version"`:                                   "is not a git URL",
		`git: "ext::true"`:                                   "is not a git URL",
		`name: x, tarball: "` + f.hub.URL + `absent.tar.gz"`: "does not exist",
	} {
		err := f.failure(f.project("shop", hubEntry("acme/utils", "2.0.0"), entry), want)
		if conflict, ok := errors.AsType[*deps.Conflict](err); !ok || conflict.Place != (report.Place{File: "shop/packages.yml", Line: 3}) {
			t.Errorf("{%s} gave %T %v, want a Conflict at line 3", entry, err, err)
		}
	}
}

func TestEntriesThatNeedTheirUser(t *testing.T) {
	t.Setenv("DBTSHIP_TEST_VERSION", "2.0.0")
	f := newFixture(t)
	f.publish("acme/utils", "1.0.0")
	f.publish("acme/utils", "2.0.0")
	withDefault := f.project("shop", hubEntry("acme/utils", "{{ env_var('DBTSHIP_TEST_VERSION', '1.0.0') }}"))
	f.want(f.resolve(f.resolver(), withDefault), "utils 1.0.0")

	for entry, want := range map[string]string{
		hubEntry("acme/utils", "{{ env_var('DBTSHIP_TEST_VERSION') }}"): "`version:` depends on env_var('DBTSHIP_TEST_VERSION')",
		`local: "{{ 'a' if target.name == 'ci' else 'b' }}"`:            "`local:` depends on target",
		`local: "{{ var('where') }}"`:                                   "var('where')",
		"private: acme/secret":                                          "declare it as `git:`",
	} {
		if err := f.failure(f.project("shop", entry), "shop/packages.yml:2", want); !errors.As(err, new(*deps.Unsupported)) {
			t.Errorf("{%s} gave %T, want Unsupported", entry, err)
		}
	}
}

func TestARootStandsInForEveryCopyOfItself(t *testing.T) {
	f := newFixture(t)
	f.publish("acme/utils", "1.0.0")
	f.publish("acme/utils", "2.0.0")
	f.publish("acme/addon", "1.0.0", hubEntry("acme/shop", "0.1.0"))
	f.commit("published", projectFiles("shop", hubEntry("acme/gone", "1.0.0")))
	shop := f.project("shop", hubEntry("acme/utils", "<2.0.0"))
	for _, entry := range []string{"local: ../", hubEntry("acme/shop", "0.1.0"), f.gitEntry("published", "main")} {
		tests := f.project("shop/tests", entry, hubEntry("acme/utils", ">=1.0.0"), hubEntry("acme/addon", "1.0.0"))
		f.want(f.resolve(f.resolver(), shop, tests), "utils 1.0.0", "addon 1.0.0")
	}
}

func TestLocalPackagesAreRelativeToWhoeverDeclaresThem(t *testing.T) {
	content := fstest.MapFS{}
	for folder, project := range map[string]files{
		"shop":       projectFiles("shop", "local: ../lib/common"),
		"shop/tests": projectFiles("tests", "local: ..", "local: ../../lib/common/"),
		"lib/common": projectFiles("common", "local: ../base"),
		"lib/base":   projectFiles("base"),
	} {
		for name, text := range project {
			content[folder+"/"+name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	f := newFixture(t)
	shop, err := tree.FromFS(content, "v1.0.0").Sub("shop")
	f.must(err)
	tests, err := shop.Sub("tests")
	f.must(err)
	packages := f.resolve(f.resolver(), shop, tests)
	f.want(packages, "common", "base")
	want := []deps.Declaration{
		{Project: "shop", Place: report.Place{File: "shop/packages.yml", Line: 2}},
		{Project: "tests", Place: report.Place{File: "shop/tests/packages.yml", Line: 3}},
	}
	if diff := cmp.Diff(want, packages[0].DeclaredBy); diff != "" || packages[0].Kind != deps.KindLocal {
		t.Errorf("a %s package, declared by (-want +got):\n%s", packages[0].Kind, diff)
	}
}

func TestADownloadCannotNameAFolderOfThisMachine(t *testing.T) {
	f := newFixture(t)
	private := f.write("private", projectFiles("private"))
	url := f.hub.AddArchive("nosy", hubtest.Tarball(t, "nosy", projectFiles("nosy", "local: '"+private+"'")))
	if err := f.failure(f.project("shop", `name: nosy, tarball: "`+url+`"`), "is outside"); !isConflict(err) {
		t.Errorf("got %T, want a Conflict", err)
	}
}

func TestCyclesEnd(t *testing.T) {
	f := newFixture(t)
	f.publish("acme/hen", "1.0.0", hubEntry("acme/egg", "1.0.0"))
	f.publish("acme/egg", "1.0.0", hubEntry("acme/hen", "1.0.0"))
	f.want(f.resolve(f.resolver(), f.project("shop", hubEntry("acme/hen", "1.0.0"))), "hen 1.0.0", "egg 1.0.0")
}

func TestResolveLowest(t *testing.T) {
	f := newFixture(t)
	f.publish("acme/utils", "0.9.0")
	f.publishFor(`"<1.0.0"`, "acme/utils", "1.0.0")
	f.publish("acme/utils", "1.1.0")
	f.publish("acme/utils", "1.2.0")
	packages, err := f.resolver().ResolveLowest(t.Context(), dbtenv.DbtVersion, f.project("shop", hubEntry("acme/utils", ">=1.0.0")))
	f.must(err)
	f.want(packages, "utils 1.1.0")
}

func TestTheLowestVersionIsAStableOne(t *testing.T) {
	f := newFixture(t)
	f.publish("acme/utils", "1.0.0-b2")
	f.publish("acme/utils", "1.0.0")
	f.publish("acme/utils", "1.1.0")
	packages, err := f.resolver().ResolveLowest(t.Context(), dbtenv.DbtVersion, f.project("shop", hubEntry("acme/utils", ">=1.0.0-b2")))
	f.must(err)
	f.want(packages, "utils 1.0.0")
}

func TestAMovedPackageSaysWhereItWent(t *testing.T) {
	f := newFixture(t)
	f.hub.Add("former/utils", "1.0.0", projectFiles("old_utils"))
	f.hub.Redirect("former/utils", "acme/utils")
	packages := f.resolve(f.resolver(), f.project("shop", hubEntry("former/utils", "1.0.0")))
	f.want(packages, "old_utils 1.0.0")
	if packages[0].MovedTo != "acme/utils" || !strings.Contains(f.log.String(), "former/utils has moved to acme/utils") {
		t.Errorf("moved to %q; log:\n%s", packages[0].MovedTo, &f.log)
	}
}

func TestCredentialsAppearInNoMessage(t *testing.T) {
	f := newFixture(t)
	withSecret := func(url string) string { return strings.Replace(url, "://", "://SECRET:SECRET@", 1) }
	archive := f.hub.AddArchive("packed", hubtest.Tarball(t, "packed", projectFiles("packed")))
	packages := f.resolve(f.resolver(), f.project("shop", `name: packed, tarball: "`+withSecret(archive)+`?token=SECRET"`))
	said := []string{packages[0].Source, packages[0].Tree.Label}
	entries := []string{
		`git: "` + withSecret(f.hub.URL) + `absent.git"`,
		`git: "` + withSecret(f.hub.URL) + `{{ env_var('REPOSITORY') }}"`,
		`name: x, tarball: "` + withSecret(f.hub.URL) + `absent?token=SECRET"`,
		`name: x, tarball: "` + withSecret(f.hub.URL) + `%zz"`,
		hubEntry("acme/absent", "1.0.0"),
	}
	f.hub.URL = withSecret(f.hub.URL)
	for range 2 {
		for _, entry := range entries {
			root := f.project("shop", entry)
			said = append(said, f.failure(root).Error())
			f.want(f.resolver().AtHand(t.Context(), root))
		}
		f.hub.Close()
	}
	if all := strings.Join(said, "\n") + f.log.String(); strings.Contains(all, "SECRET") {
		t.Errorf("a secret shows in:\n%s", all)
	}
}

func TestAnnotatedTagOverGitsOldProtocolFromAHook(t *testing.T) {
	f := newFixture(t)
	tagged := f.commit("tools", projectFiles("tools"))
	f.git("tools", "tag", "--annotate", "--message=One", "v1")
	f.commit("tools", files{"README.md": "later"})
	t.Setenv("GIT_CONFIG_PARAMETERS", "'protocol.version=0'")
	t.Setenv("GIT_DIR", f.write("users_repository", files{"HEAD": "untouched"}))
	f.want(f.resolve(f.resolver(), f.project("shop", f.gitEntry("tools", "v1"))), "tools "+tagged)
	if got := f.contents(os.DirFS(f.dir), "users_repository"); !maps.Equal(got, files{"HEAD": "untouched"}) {
		t.Errorf("the user's repository now holds %q", got)
	}
}
