package versionfiles_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/release/versionfiles"
)

func edit(t *testing.T, name, text, version string) string {
	t.Helper()
	edits, err := versionfiles.Edits(tree.FromFS(fstest.MapFS{name: {Data: []byte(text)}}, "test"), versionfiles.Release{
		Version: semver.MustParse(version), Tag: "v" + version, Package: "shop", Repository: "dbt-store",
		Entry: "Hello.\n\n### Fixes\n\n- One.\n", Date: time.Date(2030, 3, 4, 0, 0, 0, 0, time.UTC),
	})
	if err != nil {
		t.Fatal(err)
	}
	if changed := versionfiles.Changed(edits); len(changed) > 0 {
		return changed[0].After
	}
	return text
}

// In a case, «old→new» marks each change. Every case is also tried with CRLF and a byte order mark, and a second time.
func check(t *testing.T, name, version string, cases ...string) {
	t.Helper()
	for _, marked := range cases {
		var before, after string
		for part := range strings.SplitSeq(marked, "»") {
			same, change, _ := strings.Cut(part, "«")
			old, now, _ := strings.Cut(change, "→")
			before, after = before+same+old, after+same+now
		}
		windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
		pairs := [][2]string{{before, after}, {after, after}}
		if strings.Contains(before, "\n") {
			pairs = append(pairs, [2]string{windows(before), windows(after)})
		}
		for _, pair := range pairs {
			if diff := cmp.Diff(pair[1], edit(t, name, pair[0], version)); diff != "" {
				t.Errorf("%q (-want +got):\n%s", pair[0], diff)
			}
		}
	}
}

func TestProject(t *testing.T) {
	check(t, "dbt_project.yml", "1.3.0",
		"version: «1.2.0→1.3.0»\nname: shop\n",
		"name: shop\nconfig-version: 2\nversion:   '«1.0→1.3.0»'  # version: 1.0\nvars:\n  version: 1.0\n",
		"# version: 9.9.9\n\"version\" : \"«1.3.0-rc.1→1.3.0»\"",
		"version: # ours\n  «1.2.0→1.3.0»\n",
		"{name: shop, config-version: 2, version: «1.2.0→1.3.0»}\n",
		"version: 1.0.0\nversion: «1.2.0→1.3.0»\n",
		"name: shop\nvars:\n  version: 1.2.0\n",
		"version: \"{{ env_var('V') }}\"\nvars:\n  version: 1.2.0\n",
		"version: &v 1.2.0\nvars:\n  api: *v\n",
	)
}

func TestReadme(t *testing.T) {
	const hub = "```yml\npackages:\n  - package: acme/shop\n    version: "
	check(t, "README.md", "1.3.0",
		hub+`[">=«1.2.0→1.3.0»", "<«1.3.0→1.4.0»"] # since 1.2.0`+"\n```\nNew in 1.2.0 \xff\n",
		hub+`[">=«1.0.0→1.3.0»", "<2.0.0"]`+"\n  - package: acme/shop_source\n    version: 1.2.0\n",
		hub+"\n      - '>=«0.9.0→1.3.0»'\n      - '<«1.0.0→2.0.0»'\n",
		hub+"0.9.0\n```\n"+hub+"«1.2.0→1.3.0»\n```\nversion: 1.2.0\n",
		hub+"2.0.0\n", hub+"X.Y.Z\n",
		"- git: \"https://github.com/acme/dbt-store.git\"\n  # pin it\n  revision: v«1.2.0→1.3.0»\n",
		"- git: https://github.com/acme/other.git\n  revision: v1.2.0\n",
	)
	check(t, "readme.md", "1.2.1", hub+`[">=1.2.0", "<1.3.0"]`, hub+"«1.2.0→1.2.1»")
	check(t, "README.md", "2.0.0-rc.1", hub+"1.2.0\n")
}

func TestChangelog(t *testing.T) {
	const entry = "\n\nHello.\n\n### Fixes\n\n- One.\n"
	check(t, "CHANGELOG.md", "1.3.0",
		"«→# shop v1.3.0\n\nHello.\n\n## Fixes\n\n- One.\n\n»# shop v1.2.0 - The big one\n- Old.\n",
		"# Changelog\n\n«→## shop 1.3.0 - March 4, 2030"+entry+"\n»## shop 1.2.0 - July 18, 2026\n",
		"«→Shop 1.3.0 (2030-03-04)\n-----"+entry+"\n»Shop 1.2.0 (2023-11-13)\n-----\nOld.\n",
		"«→## [1.3.0](https://x/compare/v1.2.0...v1.3.0) (2030-03-04)"+entry+"\n»## [1.2.0](https://x/compare/v1.1.0...v1.2.0) (2020-01-01)\n",
		"## [Unreleased]\n«→\n## [1.3.0] - 2030-03-04\n»\n### Added\n- Mine.\n\n## [1.2.0] - 2020-01-01\n\n[Unreleased]: https://x/compare/«v1.2.0→v1.3.0»...HEAD\n«→[1.3.0]: https://x/compare/v1.2.0...v1.3.0\n»",
		"## Unreleased\n<!--\n## 9.9.9\n-->\n### Fixes\n- \n\n«→## 1.3.0"+entry+"\n»## 1.2.0\n",
		"## «1.2.1 (Unreleased)→1.3.0 (2030-03-04)»\n- Mine.\n## 1.2.0\n",
		"See the releases page.\n",
		"# v1.3.0\nMine.\n# v1.2.0\n",
		"«→## 1.3.0"+entry+"\n»## 1.2.0\n```\n## 1.3.0\n```\n### Ready for dbt 1.3.0\n",
		"# Changelog«→\n\n## 1.3.0 - 2030-03-04"+entry+"»",
		"«→## 1.3.0 - 2030-03-04"+entry+"»",
	)
	check(t, "CHANGELOG.md", "2.0.0-rc.1", "# Unreleased\n- Mine.\n")
}

func TestLinksAreLeftAlone(t *testing.T) {
	files := fstest.MapFS{
		"dbt_project.yml": {Data: []byte("version: 1.0.0\n"), Mode: 0o755},
		"CHANGELOG.md":    {Data: []byte("log.md"), Mode: fs.ModeSymlink},
		"log.md":          {Data: []byte("# 1.0.0\n")},
	}
	edits, err := versionfiles.Edits(tree.FromFS(files, "test"), versionfiles.Release{Version: semver.MustParse("1.1.0")})
	if changed := versionfiles.Changed(edits); err != nil || len(changed) != 1 || changed[0].Path != "dbt_project.yml" || !changed[0].Executable {
		t.Errorf("got %+v, %v", edits, err)
	}
}
