package digest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format/digest"
)

// changed makes a change of "model.column", which may be followed by " cause".
func changed(level report.Level, specs ...string) []report.Change {
	var changes []report.Change
	for _, spec := range specs {
		subject, cause, _ := strings.Cut(spec, " ")
		model, column, _ := strings.Cut(subject, ".")
		changes = append(changes, report.Change{
			Rule: "column", Level: level, Subject: subject, Model: model, Cause: cause,
			Message: fmt.Sprintf("`%s` has `%s`", model, column), Upgrade: fmt.Sprintf("Check `%s` in `%s`", column, model),
		})
	}
	return changes
}

func TestGrouping(t *testing.T) {
	retyped := changed(report.Breaking, "m1.x", "m2.x", "m3.x")
	retyped[1].After = "text"
	acceptedCause := changed(report.Breaking, "m1.x", "m2.x m1.x")
	acceptedCause[0].Accepted = "Unused."
	for name, c := range map[string]struct {
		changes []report.Change
		want    []string
	}{
		"two alike stay apart":  {changed(report.Feature, "m1.x", "m2.x"), []string{"`m1` has `x`.", "`m2` has `x`."}},
		"one column, 3 models":  {changed(report.Feature, "a.x", "has_x.x", "s.x"), []string{"`a` has `x`. Likewise in 2 more models: `has_x`, `s`."}},
		"one model, 3 columns":  {changed(report.Feature, "m.x", "m.y", "m.z"), []string{"`m` has `x`. Likewise for 2 more columns: `y`, `z`."}},
		"breaking columns":      {changed(report.Breaking, "m.x", "m.y", "m.z"), []string{"`m` has `x`.", "`m` has `y`.", "`m` has `z`."}},
		"different values":      {retyped, []string{"`m1` has `x`.", "`m2` has `x`.", "`m3` has `x`."}},
		"a chain of causes":     {changed(report.Breaking, "m3.y m2.x", "m2.x m1.x", "m1.x"), []string{"`m1` has `x`. Likewise for 2 more: `m3.y`, `m2.x`."}},
		"an absent cause":       {changed(report.Breaking, "m2.x m1.x"), []string{"`m2` has `x`."}},
		"an accepted cause":     {acceptedCause, []string{"`m2` has `x`."}},
		"every breaking name":   {changed(report.Breaking, "m1.x", "m2.x", "m3.x", "m4.x", "m5.x", "m6.x", "m7.x", "m8.x"), []string{"`m1` has `x`. Likewise in 7 more models: `m2`, `m3`, `m4`, `m5`, `m6`, `m7`, `m8`."}},
		"the first other names": {changed(report.Feature, "m1.x", "m2.x", "m3.x", "m4.x", "m5.x", "m6.x", "m7.x", "m8.x"), []string{"`m1` has `x`. Likewise in 7 more models: `m2`, `m3`, `m4`, `m5`, `m6`, and 2 others."}},
	} {
		d := digest.Of(c.changes)
		var got []string
		for _, entry := range append(d.Breaking, d.Features...) {
			got = append(got, entry.Text())
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestStepsThatDifferAreKept(t *testing.T) {
	got := digest.Of(changed(report.Breaking, "m1.x", "m2.x m1.x", "m3.y m1.x")).Breaking[0].Steps()
	if diff := cmp.Diff([]string{"Check `x` in `m1`. Do the same for `m2`.", "Check `y` in `m3`."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoChangeIsLostWhateverTheCauses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	subject := func() string { return fmt.Sprintf("m%d.c%d", random.IntN(4), random.IntN(4)) }
	for range 500 {
		var changes []report.Change
		unlisted := map[report.Change]int{}
		for range random.IntN(30) {
			change := changed(report.Levels[1+random.IntN(3)], subject()+" "+subject())[0]
			changes = append(changes, change)
			unlisted[change]++
		}
		d := digest.Of(changes)
		for level, entries := range map[report.Level][]digest.Entry{report.Breaking: d.Breaking, report.Feature: d.Features, report.Fix: d.Fixes} {
			for _, entry := range entries {
				for _, change := range append(entry.Others, entry.Change) {
					if change.Level == level {
						unlisted[change]--
					}
				}
			}
		}
		for change, n := range unlisted {
			if n != 0 {
				t.Fatalf("%+v is listed %d times too few in %+v", change, n, d)
			}
		}
	}
}

func TestRefreshCommand(t *testing.T) {
	var changes []report.Change
	for _, model := range []string{"orders", "a$(id)", "orders", "it's", "-x", "orders.v2"} {
		changes = append(changes, report.Change{Level: report.None, Model: model, FullRefresh: true})
	}
	changes = append(changes, report.Change{Level: report.Breaking, Model: "customers"})
	want := `dbt run --full-refresh --select fqn:-x 'a$(id)' 'it'\''s' orders orders.v2`
	if got := digest.Of(changes).RefreshCommand(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSeedsAreRefreshedByTheirOwnCommand(t *testing.T) {
	got := digest.Of([]report.Change{
		{Level: report.Breaking, Model: "orders", ModelKind: "model", FullRefresh: true},
		{Level: report.Breaking, Model: "rates", ModelKind: "seed", FullRefresh: true},
	}).RefreshCommand()
	if want := "dbt seed --full-refresh --select rates && dbt run --full-refresh --select orders"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
