package versions_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/proc"
	"github.com/dbtship/dbtship/internal/versions"
)

type questions struct {
	Bounds, Versions []string
	Ranges           [][]string
}

type answers struct {
	Readable []bool
	Order    [][]int
	Allows   [][]bool
}

func randomQuestions(random *rand.Rand) questions {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var q questions
	for range 4000 {
		bound := pick("", "", "=", ">", ">=", "<", "<=", "==", "=>", "^", ">= ", "v") +
			pick("1.2.3", "1.2.3", "0.0.0", "1.2.0", "1.2", "01.2.3", "1.2.99999999999999999999")
		for range random.IntN(5) {
			bound += pick("-", "-", ".", "+", "0", "1", "rc", "B", "_", " ", "\n", "*")
		}
		q.Bounds = append(q.Bounds, bound)
	}
	// Versions reach one step beyond the bounds in every direction, so any two
	// different ranges disagree about one of them.
	var limits []string
	for _, core := range []string{"0.0.0", "0.9.9", "0.9.10", "1.0.0"} {
		for _, label := range []string{"", "", "", "-0", "rc1", "-rc.2", "-rc.10", "+build"} {
			limits = append(limits, core+label)
		}
	}
	for _, core := range []string{"0.0.0", "0.0.1", "0.9.9", "0.9.10", "0.9.11", "1.0.0", "1.0.1"} {
		for _, label := range []string{"", "-0", "-0.0", "-9", "-10", "-rc1", "rc1.0", "-rc.2", "-rc.2.0", "-rc.10", "-rc.10.0", "-RC", "--"} {
			q.Versions = append(q.Versions, core+label)
		}
	}
	q.Versions = append(q.Versions, "1.0.01", "1.0.10.1", "1.0.0-01", "1.0.0+x", "99999999999999999999.0.0")
	for range 400 {
		bounds := []string{}
		for range random.IntN(4) {
			bounds = append(bounds, pick("", "=", ">", ">", ">=", ">=", "<", "<", "<=", "<=")+pick(limits...))
		}
		q.Ranges = append(q.Ranges, bounds)
	}
	return q
}

func askDbt(t *testing.T, q questions) answers {
	t.Helper()
	input, err := json.Marshal(q)
	if err != nil {
		t.Fatal(err)
	}
	python := proc.Command(t.Context(), dbtenvtest.Install(t).Python, "-I", "testdata/oracle.py")
	python.Stdin, python.Stderr = bytes.NewReader(input), t.Output()
	output, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	var a answers
	if err := json.Unmarshal(output, &a); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAgreesWithDbt(t *testing.T) {
	q := randomQuestions(rand.New(rand.NewPCG(1, 2)))
	dbt := askDbt(t, q)
	check := func(got, want any, question string, args ...any) {
		t.Helper()
		if got != want {
			t.Fatalf("%s: %v, but dbt says %v", fmt.Sprintf(question, args...), got, want)
		}
	}
	for i, bound := range q.Bounds {
		_, err := versions.ParseBounds(bound)
		check(err == nil, dbt.Readable[i], "is %q readable", bound)
	}
	parsed := make([]versions.Version, len(q.Versions))
	for i, text := range q.Versions {
		var err error
		if parsed[i], err = versions.Parse(text); err != nil {
			t.Fatal(err)
		}
	}
	for i, a := range parsed {
		for j, b := range parsed {
			check(a.Compare(b), dbt.Order[i][j], "order of %s and %s", q.Versions[i], q.Versions[j])
		}
	}
	ranges := make([]versions.Range, len(q.Ranges))
	for i, bounds := range q.Ranges {
		ranges[i] = mustRange(t, bounds...)
		for j, version := range q.Versions {
			check(ranges[i].Allows(version), dbt.Allows[i][j], "does %q allow %s", bounds, version)
		}
		check(ranges[i].Empty(), !slices.Contains(dbt.Allows[i], true), "is %q empty", bounds)
	}
	for i, a := range ranges {
		for j, b := range ranges {
			covers, overlap := true, false
			for k, allowed := range dbt.Allows[j] {
				covers = covers && (!allowed || dbt.Allows[i][k])
				overlap = overlap || allowed && dbt.Allows[i][k]
			}
			check(a.Covers(b), covers, "does [%s] cover [%s]", a, b)
			check(!versions.Intersect(a, b).Empty(), overlap, "do [%s] and [%s] overlap", a, b)
		}
	}
}
