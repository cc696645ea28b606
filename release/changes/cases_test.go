package changes_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/infer/infertest"
	"github.com/dbtship/dbtship/release/changes"
)

// A case file, testdata/RULE.txtar, holds the old version under base/. Every
// other folder is a new version: the files that differ, with DELETED for one
// that is gone, and in `want` a line for each finding. A line gives the rule
// (after "?" when undecided) and the subject, then after each " | " some text
// that the finding must hold. Any other finding fails the test.
type caseFile map[string]infertest.Files

func readCase(t *testing.T, rule string) caseFile {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", rule+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	versions := caseFile{"base": {}}
	for _, file := range archive.Files {
		version, name, _ := strings.Cut(file.Name, "/")
		if versions[version] == nil {
			versions[version] = infertest.Files{}
		}
		versions[version][name] = string(file.Data)
	}
	return versions
}

func (c caseFile) files(version string) infertest.Files {
	files := maps.Clone(c["base"])
	maps.Copy(files, c[version])
	maps.DeleteFunc(files, func(name, content string) bool { return name == "want" || content == "DELETED\n" })
	return files
}

func compare(t *testing.T, base, head infertest.Files) changes.Result {
	t.Helper()
	settings, err := config.Load(infertest.Project(t, head).Tree)
	if err != nil {
		t.Fatal(err)
	}
	// A version's `breaks` file stands for what a consumer test found.
	after := infertest.Surface(t, head)
	if err := yaml.Unmarshal([]byte(head["breaks"]), &after.Breaks); err != nil {
		t.Fatal(err)
	}
	return changes.Compare(infertest.Surface(t, base), after, settings, "1.0.0")
}

func describe(result changes.Result) []string {
	var lines []string
	for _, c := range result.Changes {
		lines = append(lines, fmt.Sprintf("%s %s | %s %s:%d; %s old=%s; new=%s; cause=%s; refresh=%t accepted=%s; %s",
			c.Rule, c.Subject, c.Level, c.File, c.Line, c.Message, c.Before, c.After, c.Cause, c.FullRefresh, c.Accepted, c.Upgrade))
	}
	for _, u := range result.Unknown {
		lines = append(lines, fmt.Sprintf("?%s %s | %s:%d; %s", u.Rule, u.Subject, u.File, u.Line, u.Reason))
	}
	return lines
}

func expect(t *testing.T, result changes.Result, want string) {
	t.Helper()
	got := describe(result)
	for line := range strings.Lines(want) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		i := slices.IndexFunc(got, func(finding string) bool {
			return strings.HasPrefix(finding, parts[0]+" | ") &&
				!slices.ContainsFunc(parts[1:], func(text string) bool { return !strings.Contains(finding, text) })
		})
		if i < 0 {
			t.Errorf("missing: %s", line)
		} else {
			got = slices.Delete(got, i, i+1)
		}
	}
	for _, finding := range got {
		t.Errorf("unexpected: %s", finding)
	}
}

func TestEveryRuleFiresAndHasANearMiss(t *testing.T) {
	for _, rule := range changes.IDs() {
		t.Run(rule, func(t *testing.T) {
			versions := readCase(t, rule)
			fires, silent := false, false
			for name, files := range versions {
				if name == "base" {
					continue
				}
				fires = fires || strings.Contains("\n"+files["want"], "\n"+rule+" ")
				silent = silent || !strings.Contains(files["want"], rule+" ")
				t.Run(name, func(t *testing.T) {
					result := compare(t, versions.files("base"), versions.files(name))
					expect(t, result, files["want"])
					for _, change := range result.Changes {
						if change.File == "" || change.Line < 1 || change.Level == "breaking" && change.Upgrade == "" && change.Accepted == "" {
							t.Errorf("a change lacks its place or upgrade step: %+v", change)
						}
					}
				})
			}
			if !fires || !silent {
				t.Errorf("the case file needs a version that fires (%t) and a near miss (%t)", fires, silent)
			}
		})
	}
}

func TestAVersionHasNoChangesAgainstItselfHoweverItIsSaved(t *testing.T) {
	for _, rule := range changes.IDs() {
		versions := readCase(t, rule)
		for name := range versions {
			files, resaved := versions.files(name), infertest.Files{}
			for path, content := range files {
				switch filepath.Ext(path) {
				case ".sql":
					content = "{# a comment #}\n-- another\n" + strings.ReplaceAll(content, ", ", ",\n    ")
				case ".yml":
					content = "\ufeff# a comment\n" + content
				case ".csv", ".py":
					resaved[path] = content
					continue
				}
				resaved[path] = strings.ReplaceAll(content, "\n", "\r\n")
			}
			delete(resaved, "breaks")
			if len(infertest.Project(t, files).Faults) == 0 {
				t.Run(rule+"/"+name, func(t *testing.T) { expect(t, compare(t, files, resaved), "") })
			}
		}
	}
}

func TestReferencePageIsCurrent(t *testing.T) {
	golden.Check(t, "../../docs/rules.md", changes.Reference())
}
