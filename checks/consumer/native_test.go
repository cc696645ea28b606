package consumer

import (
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
	for files, want := range map[string]report.Verdict{claim: report.Passed, claim + fault: report.Broken, fault: report.CannotJudge} {
		pkg := readProject(t, unpack(t, txtar.Parse([]byte("-- models/orders.sql --\nselect 1 as id\n-- dbt_project.yml --\nname: shop\n"+files))), ".")
		bare := must(plansFor(pkg, opts))(t)[0]
		runner := &tester{Options: opts, scratch: t.TempDir()}
		run := judge(&trial{plan: bare, head: must(runner.execute(t.Context(), bare))(t)})
		if run.Verdict != want || want != report.Passed && run.Failures[0].Place != (report.Place{File: "models/faulty.sql", Line: 2}) {
			t.Errorf("%s\ngot %+v, want %s", files, run, want)
		}
	}
}
