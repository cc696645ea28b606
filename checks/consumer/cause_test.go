package consumer

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/report"
)

func TestCausesAndPlaces(t *testing.T) {
	t.Parallel()
	archive := must(txtar.ParseFile("testdata/causes.txtar"))(t)
	places := map[string]report.Place{}
	marker := regexp.MustCompile(`HERE(\+\d)? (\w+)`)
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if match := marker.FindStringSubmatch(line); match != nil {
				below, _ := strconv.Atoi(match[1])
				places[match[2]] = report.Place{File: file.Name, Line: i + 1 + below}
			}
		}
	}
	dir := unpack(t, archive)
	tester := &tester{Options: optionsFor(t, dir), scratch: t.TempDir()}

	built := must(tester.execute(t.Context(), plan{pkg: readProject(t, dir, "."), dbt: tester.Dbt, depth: runTests}))(t)

	causes := map[string]cause{
		"packageFault": packageFault, "missingConfig": missingConfig, "missingTable": missingTable,
		"otherDialect": otherDialect, "unexplained": unexplained,
	}
	for _, p := range built.problems {
		if p.node == nil {
			t.Fatalf("dbt stopped: %s", p.Message)
		}
		if want := path.Base(path.Dir(p.node.Path)); p.cause != causes[want] {
			t.Errorf("%s: cause %d, want %s: %s", p.Node, p.cause, want, p.Message)
		}
		if p.Place != places[p.Node] {
			t.Errorf("%s: placed at %v, want %v: %s", p.Node, p.Place, places[p.Node], p.Message)
		}
		// Only dbt's own tests, on portable models, count without a baseline.
		if p.presumed != (p.node.Test != "") {
			t.Errorf("%s: presumed is %t", p.Node, p.presumed)
		}
		delete(places, p.Node)
	}
	for name := range places {
		t.Errorf("%s did not fail", name)
	}
}
