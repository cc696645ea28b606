package sqlcols_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/sqlcols"
)

func cases(t testing.TB, name string) string {
	t.Helper()
	table, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(table)
}

func TestColumns(t *testing.T) {
	for _, name := range []string{"structure", "expressions", "markers"} {
		t.Run(name, func(t *testing.T) { eachCase(t, cases(t, name), outputs) })
	}
}

func TestReads(t *testing.T) {
	eachCase(t, cases(t, "reads"), func(r sqlcols.Result) string { return spell(r.Reads) })
}

func TestMissing(t *testing.T) {
	eachCase(t, cases(t, "missing"), func(r sqlcols.Result) string { return spell(r.Missing) })
}

func TestOffsetsAndOrigins(t *testing.T) {
	const sql = "\uFEFFwith x as (select m.*, b + 1 as sum, a as moved, «1» from m), y as (select x.*, n.c, s.* from x, n, src s)\n" +
		"select *, sum as again from (select id, sum, moved, c, y.other from y) z, y"
	text := marked(sql)
	result := resolve(t, "postgres", sql)
	var got []string
	for _, c := range result.Columns {
		got = append(got, fmt.Sprintf("%s@%.5s<%s", c.Name, text[c.Offset:], c.From))
	}
	for _, g := range result.Gaps {
		got = append(got, fmt.Sprintf("?@%.3s", text[g.Offset:]))
	}
	want := marked("id@m.*, <m|sum@b + 1<|moved@a as <|c@n.c, <n|other@y.oth<|a@m.*, <m|b@m.*, <m|again@sum a<|?@«1»|?@s.*")
	if got := strings.Join(got, "|"); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// identity is the first gap's key, else the hash of the first column's expression.
func identity(t *testing.T, sql string) string {
	result := resolve(t, "duckdb", sql)
	if len(result.Gaps) > 0 {
		return result.Gaps[0].Key
	}
	return fmt.Sprint(result.Columns[0].Expr)
}

func TestIdentity(t *testing.T) {
	for _, c := range []struct {
		same          bool
		before, after string
	}{
		{true, "select a from m", "select x.a as renamed from m x"},
		{true, "select SUM(a+1) as x from m", "with t as (select a as z from m) select sum( t.z + 1 ) /**/ y from t"},
		{true, "select a from src", "with t as (select * from src) select a as b from t"},
		{true, "select count(*) from m", "select 1 as x, COUNT( * ) from m where a"},
		{true, "select «1» from m", "with t as (select b, «1» from n) select * from t"},
		{true, "with t as (select a b c from m) select * from t", "with u as (select 1), t as (select a  b\nc from m) select *, 1 x from t"},
		{false, "select a as x from m", "select b as x from m"},
		{false, "select a || 'x' as x from m", "select a || 'X' as x from m"},
		{false, "select count(a) from m", "select count(b) from m"},
		{false, "select «1» from m", "select «2» from m"},
		{false, "select columns('a') from (select a, b from m)", "select columns('a') from (select b from m)"},
		{false, "with t as (select a from m) select * from (select * x y from t)", "with t as (select b from m) select * from (select * x y from t)"},
		{false, "select r.* from (select any_value(t) r from (select a from m) t)", "select r.* from (select any_value(t) r from (select b from m) t)"},
	} {
		if same := identity(t, c.before) == identity(t, c.after); same != c.same {
			t.Errorf("same = %v for\n%s\n%s", same, c.before, c.after)
		}
	}
}

func TestErrors(t *testing.T) {
	// Each query holds ^ where the error must point.
	for sql, want := range map[string]string{
		"^":                           "expected SELECT but found the end of the query",
		"-- nothing^":                 "expected SELECT",
		"^delete from m":              `expected SELECT but found "delete"`,
		"select ^from m":              "expected a column",
		"select a ^b c from m":        "expected an expression",
		"select a as x ^b from m":     `expected "," or FROM`,
		"select a, ^, b from m":       "expected an expression",
		"select a from ^where":        "expected a table",
		"select a from m x ^y":        "expected the end of the query",
		"select f^(a from m":          "never closed",
		"select a^) from m":           "closes nothing",
		"select ^'a from m":           "quote is never closed",
		"select a ^/* from m":         "comment is never closed",
		"(select a ^b c)":             "expected an expression",
		"from m ^|> select a":         "pipe syntax",
		"with x as (select 1)^":       "expected SELECT",
		"select 1 where a ^select 2":  "expected the end of the query",
		"select 1 as x union all ^on": "expected SELECT",
		"select " + strings.Repeat("(", 200) + "^" + strings.Repeat("(", 1e5): "nest more than 200 deep",
	} {
		_, err := sqlcols.Parse(strings.Replace(sql, "^", "", 1), "")
		var got *sqlcols.Error
		if !errors.As(err, &got) || got.Offset != strings.Index(sql, "^") || !strings.Contains(got.Message, want) {
			t.Errorf("%.60s: got %#v, want %q", sql, err, want)
		}
	}
}

// chain is a wide select followed by CTEs that each apply step to the one before.
func chain(columns, length int, step string) string {
	var sql strings.Builder
	sql.WriteString("with t0 as (select 0 as c0")
	for i := 1; i < columns; i++ {
		fmt.Fprintf(&sql, ",\n  cast(s.raw_%d as int) as c%[1]d", i)
	}
	sql.WriteString(" from src s)")
	for i := 1; i <= length; i++ {
		fmt.Fprintf(&sql, ",\nt%d as (%s)", i, strings.NewReplacer("@", fmt.Sprint("t", i-1), "#", fmt.Sprint(i)).Replace(step))
	}
	fmt.Fprintf(&sql, " select * from t%d", length)
	return sql.String()
}

func TestLongQueries(t *testing.T) {
	for sql, columns := range map[string]int{
		chain(500, 20_000, "select * from @"):                                            500,
		chain(500, 300, "select *, c1 as d# from @"):                                     800,
		"select 1 as x" + strings.Repeat(" union all select 1", 50_000):                  1,
		"select " + strings.Repeat("case when a then not -", 50_000) + "1 as x from src": 1,
	} {
		if result := resolve(t, "duckdb", sql); len(result.Columns) != columns || len(result.Gaps) > 0 {
			t.Errorf("%.60s: %d columns and gaps %v, want %d", sql, len(result.Columns), result.Gaps, columns)
		}
	}
}

func TestDoublingStarsAreCutShort(t *testing.T) {
	if got := outputs(resolve(t, "postgres", chain(2, 80, "select * from @ x, @ y"))); got != "?large" {
		t.Errorf("got %.60s, want one gap", got)
	}
}

func BenchmarkParse(b *testing.B) {
	sql := chain(500, 50, "select *, c1 + 1 as d# from @ where c2 > 0")
	b.SetBytes(int64(len(sql)))
	for b.Loop() {
		if _, err := sqlcols.Parse(sql, "snowflake"); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkResolve(b *testing.B) {
	for _, dialect := range []string{"snowflake", "duckdb"} {
		query, err := sqlcols.Parse(chain(500, 50, "select *, c1 + 1 as d# from @ where c2 > 0"), dialect)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(dialect, func(b *testing.B) {
			for b.Loop() {
				query.Resolve(models)
			}
		})
	}
}
