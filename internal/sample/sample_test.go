package sample

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// inputOf has the sources a and b, and calls the queries q1, q2 and so on. Each may read all before it.
func inputOf(sql ...string) Input {
	in := Input{Adapter: "duckdb", Today: time.Date(2030, time.June, 20, 15, 0, 0, 0, time.UTC)}
	in.Sources = []Source{{Name: "s.a", Relation: "raw.a"}, {Name: "s.b", Relation: "raw.b"}}
	for i, text := range sql {
		q := Query{Name: fmt.Sprint("q", i+1), Relation: fmt.Sprint("main.q", i+1), SQL: text, Introspects: strings.Contains(text, "/*asks*/")}
		for _, source := range in.Sources {
			if strings.Contains(text, source.Relation) || strings.Contains(text, "/*"+source.Name+"*/") {
				q.Parents = append(q.Parents, source.Name)
			}
		}
		for _, earlier := range in.Queries {
			if strings.Contains(text, earlier.Relation) {
				q.Parents = append(q.Parents, earlier.Name)
			}
		}
		in.Queries = append(in.Queries, q)
	}
	return in
}

// describe gives each column with its first three values.
func describe(tables []Table) []string {
	var lines []string
	for _, table := range tables {
		for _, c := range table.Columns {
			lines = append(lines, fmt.Sprintf("%s.%s %s %v", table.Name[2:], c.Name, c.Type, c.Values[:min(3, table.Rows)]))
		}
	}
	return lines
}

func design(t *testing.T, in Input) Design {
	t.Helper()
	made, err := Make(in, nil)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func TestColumnsTypesAndValues(t *testing.T) {
	const days = "[2024-01-01 00:00:00 2024-01-02 00:00:00 2024-01-03 00:00:00]"
	for name, c := range map[string]struct {
		sql   []string
		tests []Test
		want  []string
	}{
		"names": {
			sql:  []string{`select id, created_at, is_open, is_deleted, "Note" from raw.a`},
			want: []string{"a.id bigint [1 2 3]", "a.created_at timestamp " + days, "a.is_open boolean [true true true]", "a.is_deleted boolean [false false false]", "a.Note text [1 2 3]"},
		},
		"use beats the name": {
			sql:  []string{"select lower(id) as k, sum(x) as y, date_trunc('day', z) as d from raw.a"},
			want: []string{"a.id text [1 2 3]", "a.x decimal [1 2 3]", "a.z timestamp " + days},
		},
		"text that is cast": {
			sql:  []string{"select cast(nullif(trim(x), '') as date) as d from raw.a"},
			want: []string{"a.x text [2024-01-01 2024-01-02 2024-01-03]"},
		},
		"filters through renames and stars": {
			sql: []string{"select * from raw.a", "select s as state, coalesce(gone, false) as g, x, n from main.q1",
				"select 1 as one from main.q2 where state in ('paid', 'sent') and not g and x is null and n > 100"},
			want: []string{"a.s text [paid sent paid]", "a.gone boolean [false false false]", "a.x text [<nil> <nil> <nil>]", "a.n bigint [101 102 103]"},
		},
		"joined keys share type and values": {
			sql:  []string{"select 1 as one from raw.a join raw.b on a.k = b.code where b.code = 7 and b.code is null"},
			want: []string{"a.k bigint [7 2 3]", "b.code bigint [7 2 3]"},
		},
		"a bare name goes to the table that has it": {
			sql:  []string{"select x from raw.a, raw.b", "select x from raw.b"},
			want: []string{"b.x text [1 2 3]"},
		},
		"a window of dates": {
			sql:  []string{"select 1 as one from raw.a where d >= '2025-03-01' and e < date '2020-01-10'"},
			want: []string{"a.d timestamp [2025-03-02 00:00:00 2025-03-03 00:00:00 2025-03-04 00:00:00]", "a.e timestamp [2020-01-04 00:00:00 2020-01-05 00:00:00 2020-01-06 00:00:00]"},
		},
		"recent rows": {
			sql:  []string{"select 1 as one from raw.a where order_date > current_date - 30"},
			want: []string{"a.order_date timestamp [2030-06-15 00:00:00 2030-06-16 00:00:00 2030-06-17 00:00:00]"},
		},
		"JSON": {
			sql:  []string{"select (doc -> 'user' ->> 'born')::date as d, json_array_length(list) as n from raw.a"},
			want: []string{`a.doc json [{"user":{"born":"2024-01-01"}} {"user":{"born":"2024-01-02"}} {"user":{"born":"2024-01-03"}}]`, `a.list json [["1"] ["2"] ["3"]]`},
		},
		"dates in a format": {
			sql:  []string{"select to_date(day_id, 'YYYYMMDD') as d, parse_date('%d/%m/%Y', sold) as e from raw.a"},
			want: []string{"a.day_id text [20240101 20240102 20240103]", "a.sold text [01/01/2024 02/01/2024 03/01/2024]"},
		},
		"structs and arrays": {
			sql: []string{"select a.geo.city, p.value.n + 1 as n from raw.a cross join unnest(a.params) as p where p.key = 'k'"},
			want: []string{
				`a.params struct("value" struct("n" bigint), "key" text)[] [[{"value":{"n":1},"key":"k"}] [{"value":{"n":2},"key":"k"}] [{"value":{"n":3},"key":"k"}]]`,
				`a.geo struct("city" text) [{"city":"1"} {"city":"2"} {"city":"3"}]`,
			},
		},
		"tests downstream": {
			sql: []string{"select s as state, k, x from raw.a where x is null", "select code from raw.b"},
			tests: []Test{
				{Name: "accepted_values", On: "q1", Column: "state", Values: []string{"new", "old"}}, {Name: "not_null", On: "q1", Column: "x"},
				{Name: "accepted_values", On: "q2", Column: "code", Values: []string{"de", "fr"}}, {Name: "unique", On: "q2", Column: "code"},
				{Name: "relationships", On: "q1", Column: "k", To: "q2", Field: "code"},
			},
			want: []string{"a.s text [new old new]", "a.k text [de fr de]", "a.x text [1 2 3]", "b.code text [de fr]"},
		},
		"typed nulls beat every guess": {
			sql: []string{"/*asks*/ /*s.a*/ select cast(null as text) as _dbt_source_relation limit 0",
				"/*asks*/ with f as (select cast(null as TEXT) as id, cast(null as numeric(28,6)) as made_at from main.q1) select id from f where id = 'x'"},
			want: []string{"a.id text [x x x]", "a.made_at decimal [1 2 3]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := inputOf(c.sql...)
			in.Tests = c.tests
			if diff := cmp.Diff(c.want, describe(design(t, in).Tables)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestKeysJoinATableThatExists(t *testing.T) {
	in := inputOf("select 1 as one from raw.a join raw.b using (id)")
	in.Sources[1].Exists, in.Sources[1].Columns = true, []Column{{Name: "id", Type: Text, Allowed: []string{"de", "fr", "it"}}}
	if diff := cmp.Diff([]string{"a.id text [de fr it]"}, describe(design(t, in).Tables)); diff != "" {
		t.Error(diff)
	}
}

func TestNamesThatNoTableCouldHold(t *testing.T) {
	in := inputOf("select x from raw.a", "select y from main.q1", "select b.z, w from raw.a, raw.b", "/*asks*/ select v from main.q1", "select * from raw.a")
	in.Sources[1].Lacks = func(string) bool { return true }
	made := design(t, in)
	if diff := cmp.Diff(map[string][]string{"q2": {"y"}, "q3": {"z"}}, made.Unmet); diff != "" {
		t.Error(diff)
	}
	if made.Starred["q1"] || !made.Starred["q5"] {
		t.Errorf("starred: %v", made.Starred)
	}
}

func TestUnionKeepsTheFirstTypesAndAddsColumns(t *testing.T) {
	head, base := design(t, inputOf("select lower(id) as k from raw.a")), design(t, inputOf("select id, old from raw.a", "select x from raw.b"))
	want := []string{"a.id text [1 2 3]", "a.old text [1 2 3]", "b.x text [1 2 3]"}
	if diff := cmp.Diff(want, describe(Union(head.Tables, base.Tables))); diff != "" {
		t.Error(diff)
	}
}

func TestCutSQLNeverPanics(t *testing.T) {
	const sql = `select cast(x as decimal(3, 1)) as a, y::date, -z, d ->> 'k', json_extract(e, '$.a[0]'), max(w) over (order by v) from raw.a
		where x between 1 and 2 and y in (select k from raw.b) and not f and g is not null and 'u' = h and i like 'a%' and j > date '2020-01-01'`
	for end := range sql {
		if made := design(t, inputOf(sql[:end])); len(made.Tables) != 2 {
			t.Fatalf("%q gave %d tables", sql[:end], len(made.Tables))
		}
	}
}
