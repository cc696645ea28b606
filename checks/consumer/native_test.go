package consumer

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/report"
)

func TestDbt2Parses(t *testing.T) {
	t.Parallel()
	opts := optionsFor(t, t.TempDir())
	opts.Dbt = must(dbtenv.Ensure(t.Context(), dbtenv.Options{Version: "2.0.0a4"}))(t)
	const claim = "require-dbt-version: ['>=1.8.0', '<3.0.0']\n"
	const fault = "-- models/faulty.sql --\nselect 1\nfrom {{ ref('absent') }}\n"
	const oldTest = "-- models/faulty.yml --\nmodels:\n- {name: orders, columns: [{name: id, tests: [accepted_values: {values: [1]}]}]}\n"
	for files, want := range map[string]report.Verdict{
		claim: report.Passed, claim + fault: report.Broken, fault: report.CannotJudge, claim + oldTest: report.CannotJudge,
	} {
		pkg := readProject(t, unpack(t, txtar.Parse([]byte("-- models/orders.sql --\nselect 1 as id\n-- dbt_project.yml --\nname: shop\n"+files))), ".")
		bare := must(plansFor(pkg, opts))(t)[0]
		runner := &tester{Options: opts, scratch: t.TempDir()}
		run := judge(&trial{plan: bare, head: must(runner.execute(t.Context(), bare))(t)})
		if run.Verdict != want || want != report.Passed && !regexp.MustCompile(`^models/faulty\.\w+:2$`).MatchString(fmt.Sprint(run.Failures[0].File, ":", run.Failures[0].Line)) {
			t.Errorf("%s\ngot %+v, want %s", files, run, want)
		}
	}
}
