package sqltype_test

import (
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/sqltype"
)

func TestCompare(t *testing.T) {
	// Each case is "[adapter: ]before -> after".
	for want, cases := range map[sqltype.Shift][]string{
		sqltype.Same: {
			"int -> INTEGER", "int4 -> integer", "int64 -> bigint", "text -> string", "varchar -> character varying",
			"varchar(max) -> text", "numeric(10, 2) -> DECIMAL (10,2)", "decimal(9) -> number(9,0)", "bool -> boolean",
			"float8 -> double  precision", "float(53) -> double", "timestamp -> timestamp without time zone",
			"timestamptz -> timestamp(6) with time zone", "datetime -> timestamp_ntz(9)", "bytea -> blob", "json -> jsonb",
			"int[] -> array<integer>", "int array -> int4[]", `struct("a b" int) -> struct<` + "`a b`" + `: integer>`,
			"interval -> interval day to second", "mood -> MOOD",
			"snowflake: bigint -> int", "snowflake: int -> number(38,0)", "snowflake: varchar -> varchar(16777216)",
			"bigquery: int64 -> int", "postgres: double precision -> float", "duckdb: text -> varchar(5)",
			"duckdb: numeric -> decimal(18,3)",
		},
		sqltype.Widened: {
			"int -> bigint", "varchar(20) -> varchar(50)", "varchar(20) -> text", "decimal(10,2) -> decimal(12,4)",
			"int -> numeric", "int -> decimal(10,2)", "bigint -> numeric(28,6)", "bigint -> float", "real -> double", "float -> double",
			"numeric(28,6) -> double", "decimal(5,0) -> int", "uinteger -> bigint", "timestamp -> timestamptz",
			"timestamp(3) -> timestamp", "int[] -> bigint[]", "struct(a int) -> struct(a int, b text)",
			"map<string,int> -> map(varchar, bigint)", "postgres: numeric(28,6) -> numeric",
		},
		sqltype.Narrowed: {
			"bigint -> int", "varchar(50) -> varchar(20)", "text -> varchar(20)", "decimal(10,2) -> decimal(10,4)",
			"decimal(10,2) -> decimal(12,1)", "float -> int", "numeric -> bigint", "double -> numeric(28,6)", "double -> real",
			"int -> decimal(3,2)", "bigint -> decimal(9,0)", "int -> ubigint", "uinteger -> int", "timestamptz -> timestamp",
			"timestamp -> timestamp_s", "timetz -> time", "struct<a int, b decimal(4,2)> -> struct<a int, c decimal(4,2)>",
			"array<struct<a int64>> -> array<struct<a int32>>", "duckdb: double -> float", "bigquery: timestamp -> datetime",
		},
		sqltype.OtherFamily: {
			"int -> text", "date -> timestamp", "timestamp -> time", "boolean -> int", "json -> text", "text -> text[]",
			"int[] -> text[]", "uuid -> varchar", "struct(a int) -> struct(a date)", "bytes -> string",
		},
		sqltype.Unknown: {
			" -> int", "int -> ", " -> ", "mood -> text", "double -> float", "numeric -> numeric(28,6)", "array -> int[]",
			"varchar(n) -> varchar(5)", "int -> " + marker.Text(7), "varchar(" + marker.Text(7) + ") -> text",
			"geography -> geometry", "struct( -> struct(a int)", "] -> int[]",
		},
	} {
		for _, c := range cases {
			adapter, pair, named := strings.Cut(c, ": ")
			if !named || strings.Contains(adapter, " ") {
				adapter, pair = "", c
			}
			before, after, _ := strings.Cut(pair, " -> ")
			if got := sqltype.Compare(sqltype.ParseFor(adapter, before), sqltype.ParseFor(adapter, after)); got != want {
				t.Errorf("%s: %v, want %v", c, got, want)
			}
		}
	}
}

func TestOneSideNamesTheWarehouse(t *testing.T) {
	if got := sqltype.Compare(sqltype.ParseFor("snowflake", "bigint"), sqltype.Parse("int")); got != sqltype.Same {
		t.Errorf("got %v, want same", got)
	}
}

func TestSpellingIsTidied(t *testing.T) {
	for text, want := range map[string]string{
		" NUMERIC ( 10 , 2 ) ":           "numeric(10,2)",
		"Timestamp(3)\n WITH  time zone": "timestamp(3) with time zone",
		"ARRAY < STRUCT < a INT64 > >":   "array<struct<a int64>>",
	} {
		if got := sqltype.Parse(text); got.String() != want || got != sqltype.Parse(want) {
			t.Errorf("Parse(%q) = %q, want %q", text, got, want)
		}
	}
	if got := sqltype.Parse(" "); got != (sqltype.Type{}) {
		t.Errorf("a blank type is %#v, want the zero Type", got)
	}
}

func TestDeepNestingIsUnknown(t *testing.T) {
	brackets := strings.Repeat("[]", 10_000)
	if got := sqltype.Compare(sqltype.Parse("int"+brackets), sqltype.Parse("text"+brackets)); got != sqltype.Unknown {
		t.Errorf("got %v, want unknown", got)
	}
}
