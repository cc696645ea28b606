package notes_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/golden"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/reporttest"
	"github.com/dbtship/dbtship/release/notes"
)

// commits takes messages oldest first.
func commits(messages ...string) []history.Commit {
	var list []history.Commit
	for _, message := range slices.Backward(messages) {
		subject, body, _ := strings.Cut(message, "\n\n")
		list = append(list, history.Commit{Subject: subject, Body: body, Merge: strings.HasPrefix(subject, "Merge ")})
	}
	return list
}

func added(rule, subject, after string) report.Change {
	return report.Change{Rule: rule + "-added", Level: report.Feature, Subject: subject, After: after}
}

func TestDraft(t *testing.T) {
	github := history.Remote{URL: "https://github.com/acme/dbt-shop", Owner: "acme", Name: "dbt-shop"}
	for name, in := range map[string]notes.Input{
		"major": {Report: reporttest.Upgrade(), Remote: github, TagPrefix: "v", Commits: commits(
			"feat(refunds): add a refunds fact",
			"Merge pull request #41 from acme/refunds\n\nfeat(refunds): add a refunds fact",
			"chore: update the linter", "Merge branch 'main' into refunds", "fixup! a typo", "Update CHANGELOG.md",
			"fix: count guests as customers (#42)",
			"refactor: round once\n\nIt is simpler.\n\nBREAKING CHANGE: totals can differ\nby a cent.\n\nRefs: 7",
			"docs: explain the vars", "Speed up daily_sales (#44)", "Merge 1a2b3c4 into 5d6e7f8", "Tidy the staging models",
		)},
		"patch-in-subfolder": {
			Report: &report.Report{Package: "shop", Level: report.Fix, NextVersion: "0.3.1", Changes: []report.Change{}},
			Remote: github, TagPrefix: "shop-v", Subdirectory: "packages/shop", Commits: commits("fix: a join"),
		},
		"marked-breaking": {
			Report: &report.Report{
				Package: "shop", Level: report.Breaking, NextVersion: "2.0.0-rc.1",
				Changes: []report.Change{{Rule: "model-changed", Level: report.Fix, Message: "The SQL of `orders` changed."}},
			},
			Remote: github, Commits: commits("chore!: amounts are in cents (#3)"),
		},
		"no-version": {Report: &report.Report{Package: "shop"}, Remote: history.Remote{URL: "https://git.example.com/data/shop.git", Owner: "data"}},
		"first": {Commits: commits("feat: start"), Report: &report.Report{Package: "shop", FirstRelease: true, NextVersion: "0.1.0", Changes: []report.Change{
			added("model", "fct_orders", "One row per order, with\nits total. Cancelled orders are kept."), added("model", "dim_customers", ""),
			added("seed", "currencies", ""), added("snapshot", "prices", ""), added("macro", "to_major_units", ""),
			added("generic-test", "positive", ""), added("metric", "revenue", strings.Repeat("long ", 40)),
			added("var", "shop_currency", "USD"), added("var", "shop_schema", ""), added("source-table", "shop.raw_orders", ""),
			added("dependency", "acme/utils", ">=1.0.0, <2.0.0"), added("data-test", "unique_fct_orders_id", ""),
		}}},
	} {
		t.Run(name, func(t *testing.T) { golden.Check(t, "testdata/"+name+".md", notes.Draft(in)) })
	}
}

func TestThePackagesTextStaysText(t *testing.T) {
	structure := func(text string, first bool) (tags []string, draft string) {
		r := reporttest.Hostile(text)
		r.FirstRelease = first
		draft = notes.Draft(notes.Input{Report: r, TagPrefix: text, Subdirectory: text, Commits: []history.Commit{{Subject: "fix: " + text}}})
		var page strings.Builder
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(draft), &page); err != nil {
			t.Fatal(err)
		}
		prose := regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page.String(), "")
		if strings.Contains(prose, "@team") || strings.ContainsAny(draft, "\x1b\r\u009b\u202e") {
			t.Errorf("a mention or control character is left in:\n%s", draft)
		}
		return regexp.MustCompile(`<[^>]*>`).FindAllString(prose, -1), draft
	}
	for _, first := range []bool{false, true} {
		want, _ := structure("harmless", first)
		got, draft := structure(reporttest.Markup, first)
		if !slices.Equal(got, want) {
			t.Errorf("the text changed the structure of:\n%s", draft)
		}
		var snippet struct{ Packages []map[string]string }
		_, source, _ := strings.Cut(draft, "```yaml\n")
		source = strings.TrimRight(source, "`\n")
		if err := yaml.Unmarshal([]byte(source), &snippet); err != nil || snippet.Packages[0]["subdirectory"] != reporttest.Markup {
			t.Errorf("%s reads as %v, %v", source, snippet, err)
		}
	}
}
