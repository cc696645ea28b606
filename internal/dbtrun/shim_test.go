//go:build unix

package dbtrun_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/pgtest"
)

// TestShims builds each archive twice. A line `-- ADAPTER: VALUES; SHIMS` in a node says
// what its rows hold or what its error says, and which shims it needs there; `both` stands for either adapter.
func TestShims(t *testing.T) {
	t.Parallel()
	install := dbtenvtest.Install(t)
	warehouses := []dbtrun.Warehouse{{}, pgtest.Start(t).Warehouse(t)}
	for _, file := range must(filepath.Glob("testdata/shims/*.txtar"))(t) {
		archive := string(must(os.ReadFile(file))(t))
		_, rest, _ := strings.Cut(archive, "\ndeclared:")
		declared := strings.Fields(strings.Split(rest, "\n")[0])
		for _, warehouse := range warehouses {
			adapter := warehouse.Adapter()
			expectation := regexp.MustCompile(`(?m)^-- (?:both|` + adapter + `): (.*);(.*)$`)
			t.Run(filepath.Base(file)+"/"+adapter, func(t *testing.T) {
				session := must(dbtrun.Start(t.Context(), install, warehouse, filepath.Join(t.TempDir(), "home")))(t)
				defer session.Close()
				if err := session.AllowShims(dbtrun.Shims{Warehouse: adapter, Declared: declared}); err != nil {
					t.Fatal(err)
				}
				parsed := must(session.Parse(writeIn(t, session, archive), nil))(t)
				if parsed.Stop != nil {
					t.Fatal(parsed.Stop.Message)
				}
				nodes := slices.DeleteFunc(slices.Clone(parsed.Manifest.Nodes), func(n *dbtrun.Node) bool {
					return !expectation.MatchString(n.Code)
				})
				again := slices.DeleteFunc(slices.Clone(nodes), func(n *dbtrun.Node) bool {
					return n.Materialized != "incremental" && n.Kind != dbtrun.Snapshot
				})
				results := map[string]dbtrun.Result{}
				for _, outcome := range []dbtrun.Outcome{
					must(session.Seed())(t), must(session.Build(nodes))(t), must(session.Build(again))(t),
				} {
					if outcome.Stop != nil {
						t.Fatal(outcome.Stop.Message)
					}
					for _, result := range outcome.Results {
						results[result.ID] = result
					}
				}
				used := map[string]string{}
				for _, shim := range must(session.ShimsUsed())(t) {
					used[shim.Node] += " " + string(shim.Kind) + "=" + strings.TrimPrefix(shim.Name, "macro.shop.")
				}
				for _, node := range nodes {
					want := expectation.FindStringSubmatch(node.Code)
					got := outcomeOf(t, session, node, results[node.ID])
					text, fails := strings.CutPrefix(want[1], "error ")
					if got != want[1] && (!fails || !strings.HasPrefix(got, "error ") || !strings.Contains(got, text)) {
						t.Errorf("%s gave %q, want %q", node.Name, got, want[1])
					}
					if used[node.ID] != want[2] {
						t.Errorf("%s used %q, want %q", node.Name, used[node.ID], want[2])
					}
				}
			})
		}
	}
}

func outcomeOf(t *testing.T, session *dbtrun.Session, node *dbtrun.Node, result dbtrun.Result) string {
	t.Helper()
	switch {
	case result.Status == dbtrun.Errored:
		return "error " + strings.Join(strings.Fields(result.Message), " ")
	case !node.Stored() || node.Kind == dbtrun.Snapshot:
		return string(result.Status)
	}
	answer := must(session.Query("select * from " + node.RelationName + " order by 1"))(t)[0]
	var rows []string
	for _, row := range answer.Rows {
		rows = append(rows, strings.Join(row, ","))
	}
	return answer.Error + strings.Join(rows, " | ")
}
