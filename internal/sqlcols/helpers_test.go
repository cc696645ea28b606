package sqlcols_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
)

var (
	markerSpelling = regexp.MustCompile(`«(\d+)»`)
	keyHash        = regexp.MustCompile(`^(unnamed|pattern|function|pivot|sql|rest|cte|elements|common|large):[0-9a-f]+$`)
)

// marked turns «7» into marker 7.
func marked(sql string) string {
	return markerSpelling.ReplaceAllString(sql, marker.Open+"$1"+marker.Close)
}

// models describes m and n fully, and half as one column and the rest of src.
func models(table string) *sqlcols.Relation {
	id := sqlcols.Column{Name: "id", Type: sqltype.Parse("int")}
	switch table {
	case "m", "db.sch.m":
		return &sqlcols.Relation{Columns: []sqlcols.Column{id, {Name: "a", Type: sqltype.Parse("text")}, {Name: "b"}}}
	case "n":
		return &sqlcols.Relation{Columns: []sqlcols.Column{{Name: "c"}, id}}
	case "half":
		return &sqlcols.Relation{Columns: []sqlcols.Column{id}, Gaps: []sqlcols.Gap{{Key: "table:src", Table: "src", Except: []string{"gone"}}}}
	}
	return nil
}

func resolve(t testing.TB, dialect, sql string) sqlcols.Result {
	t.Helper()
	query, err := sqlcols.Parse(marked(sql), dialect)
	if err != nil {
		t.Fatalf("dialect %q: %v in\n%s", dialect, err, sql)
	}
	return query.Resolve(models)
}

// outputs spells a result as "a b:int ?table:src-x,y", with hashes left out of keys.
func outputs(result sqlcols.Result) string {
	var parts []string
	for _, c := range result.Columns {
		parts = append(parts, strings.TrimSuffix(c.Name+":"+c.Type.String(), ":"))
	}
	for _, g := range result.Gaps {
		parts = append(parts, strings.TrimSuffix("?"+keyHash.ReplaceAllString(g.Key, "$1")+"-"+strings.Join(g.Except, ","), "-"))
	}
	return strings.Join(parts, " ")
}

func spell(reads []sqlcols.Read) string {
	var parts []string
	for _, read := range reads {
		parts = append(parts, read.Table+"."+read.Column)
	}
	return strings.Join(parts, " ")
}

// eachCase runs the lines of a table, each "dialect dialect | sql | want", where
// "any" is the unknown dialect, "all" is every one, and ⏎ is a line break.
func eachCase(t *testing.T, table string, got func(sqlcols.Result) string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		dialects, rest, _ := strings.Cut(strings.TrimSpace(line), " | ")
		cut := strings.LastIndex(rest, " |")
		sql, want := strings.ReplaceAll(rest[:cut], "⏎", "\n"), strings.TrimSpace(rest[cut+2:])
		if dialects == "all" {
			dialects = "duckdb postgres redshift snowflake bigquery databricks any"
		}
		for dialect := range strings.FieldsSeq(dialects) {
			query, err := sqlcols.Parse(marked(sql), strings.TrimPrefix(dialect, "any"))
			if err != nil {
				t.Errorf("%s: %s\n\t%v", dialect, sql, err)
			} else if got := got(query.Resolve(models)); got != want {
				t.Errorf("%s: %s\n\t got %s\n\twant %s", dialect, sql, got, want)
			}
		}
	}
}
