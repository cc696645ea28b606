package sqlcols_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
)

const randomQueries = 800

type answer struct {
	Error        string
	Names, Types []string
}

func askDuckDB(t *testing.T, queries []string) []answer {
	var setup []string
	for name, columns := range tables {
		setup = append(setup, fmt.Sprintf("create table %s (%s)", name, strings.Join(columns, ", ")))
	}
	request, err := json.Marshal(map[string][]string{"setup": setup, "queries": queries})
	if err != nil {
		t.Fatal(err)
	}
	oracle := exec.CommandContext(t.Context(), dbtenvtest.Install(t).Python, "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = bytes.NewReader(request), t.Output()
	out, err := oracle.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers []answer
	if err := json.Unmarshal(out, &answers); err != nil {
		t.Fatal(err)
	}
	return answers
}

func TestAgainstDuckDB(t *testing.T) {
	queries := make([]string, randomQueries)
	for seed := range queries {
		queries[seed] = randomQuery(uint64(seed))
	}
	built, typed, reads := 0, 0, 0
	for i, want := range askDuckDB(t, queries) {
		if want.Error != "" {
			continue
		}
		built++
		query, err := sqlcols.Parse(queries[i], "duckdb")
		if err != nil {
			t.Errorf("%v in %s", err, queries[i])
			continue
		}
		got := query.Resolve(describedTable)
		if !slices.EqualFunc(got.Columns, want.Names, func(c sqlcols.Column, name string) bool { return c.Name == name }) || len(got.Gaps)+len(got.Missing) > 0 {
			t.Errorf("%s\n got %s, missing %v\nwant %v", queries[i], outputs(got), got.Missing, want.Names)
			continue
		}
		for k, c := range got.Columns {
			if c.Type == (sqltype.Type{}) {
				continue
			}
			if typed++; sqltype.Compare(c.Type, sqltype.ParseFor("duckdb", want.Types[k])) != sqltype.Same {
				t.Errorf("%s\n%s is %s, want %s", queries[i], c.Name, c.Type, want.Types[k])
			}
		}
		reads += checkUndescribed(t, query, queries[i], want)
	}
	t.Logf("DuckDB built %d of %d queries, with %d typed columns and %d reads", built, len(queries), typed, reads)
	if built < len(queries)*3/4 || typed < built || reads < built {
		t.Error("too little was compared")
	}
}

// checkUndescribed holds that all that is claimed without knowing the tables is true.
func checkUndescribed(t *testing.T, query *sqlcols.Query, sql string, want answer) (reads int) {
	got := query.Resolve(func(string) *sqlcols.Relation { return nil })
	for _, c := range got.Columns {
		if !slices.Contains(want.Names, c.Name) {
			t.Errorf("%s\nclaims a column %s, but has %v", sql, c.Name, want.Names)
		}
	}
	if len(got.Gaps) == 0 && len(got.Columns) != len(want.Names) {
		t.Errorf("%s\nclaims that %s is complete, but has %v", sql, outputs(got), want.Names)
	}
	for _, read := range got.Reads {
		if !slices.ContainsFunc(tables[read.Table], func(column string) bool { return strings.HasPrefix(column, read.Column+" ") }) {
			t.Errorf("%s\nclaims to read %s.%s", sql, read.Table, read.Column)
		}
	}
	return len(got.Reads)
}

func TestLayoutChangesNothing(t *testing.T) {
	ignoreOffsets := cmp.Options{
		cmpopts.IgnoreFields(sqlcols.Column{}, "Offset"), cmpopts.IgnoreFields(sqlcols.Gap{}, "Offset"),
		cmpopts.IgnoreFields(sqlcols.Read{}, "Offset"), cmpopts.EquateComparable(sqltype.Type{}),
	}
	spaces := []string{" ", "\r\n\t", " /* from ; ' */ ", " -- select ( \"\n", "\u00a0"}
	for seed := range uint64(300) {
		sql, random := randomQuery(seed), rand.New(rand.NewPCG(seed, 2))
		var other strings.Builder
		for token := range strings.FieldsSeq(sql) {
			if random.IntN(2) == 0 {
				token = strings.ToUpper(token)
			}
			other.WriteString(token + spaces[random.IntN(len(spaces))])
		}
		if diff := cmp.Diff(resolve(t, "duckdb", sql), resolve(t, "duckdb", other.String()), ignoreOffsets); diff != "" {
			t.Fatalf("%s\n%s", sql, diff)
		}
	}
}

// TestDamagedQueries cuts up valid queries and strews markers in them.
func TestDamagedQueries(t *testing.T) {
	seeds, random := tableQueries(t), rand.New(rand.NewPCG(1, 3))
	for range 20_000 {
		words := strings.Fields(seeds[random.IntN(len(seeds))])
		for range 1 + random.IntN(3) {
			donor := strings.Fields(seeds[random.IntN(len(seeds))])
			i := random.IntN(len(words) + 1)
			patch := [][]string{nil, {marker.Text(9)}, donor[random.IntN(len(donor)):][:1], donor[random.IntN(len(donor)):]}[random.IntN(4)]
			words = slices.Replace(words, i, min(len(words), i+random.IntN(3)), patch...)
		}
		checkInvariants(t, strings.Join(words, " "))
	}
}

func tableQueries(t testing.TB) (queries []string) {
	for _, name := range []string{"structure", "expressions", "markers", "reads"} {
		for line := range strings.Lines(cases(t, name)) {
			queries = append(queries, marked(strings.Split(line, " | ")[1]))
		}
	}
	return queries
}

func FuzzQuery(f *testing.F) {
	for _, sql := range tableQueries(f) {
		f.Add(sql)
	}
	f.Fuzz(checkInvariants)
}

func checkInvariants(t *testing.T, sql string) {
	for _, dialect := range []string{"", "duckdb", "snowflake", "bigquery"} {
		query, err := sqlcols.Parse(sql, dialect)
		if err != nil {
			continue
		}
		result, seen := query.Resolve(models), map[string]bool{}
		for _, c := range result.Columns {
			if c.Name == "" || seen[c.Name] || marker.Contains(c.Name) || c.Offset < 0 || c.Offset > len(sql) {
				t.Errorf("%s: bad column %+v in %q", dialect, c, sql)
			}
			seen[c.Name] = true
		}
		for _, g := range result.Gaps {
			if g.Key == "" || g.Offset < 0 || g.Offset > len(sql) {
				t.Errorf("%s: bad gap %+v in %q", dialect, g, sql)
			}
		}
	}
}
