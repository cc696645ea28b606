package sample

import (
	"slices"
	"strings"
	"time"
)

// A Type is a column type that every warehouse has a counterpart of.
type Type string

// The types.
const (
	Text        Type = "text"
	Bigint      Type = "bigint"
	Decimal     Type = "decimal"
	Double      Type = "double"
	Boolean     Type = "boolean"
	Date        Type = "date"
	Timestamp   Type = "timestamp"
	Timestamptz Type = "timestamptz"
	Time        Type = "time"
	JSON        Type = "json"
)

// TypeOf returns the counterpart of any warehouse's type, or "" when there is none.
func TypeOf(name string) Type {
	name = strings.ToLower(strings.TrimSpace(name))
	word := name[:strings.IndexAny(name+" ", " (<")]
	switch {
	case strings.HasSuffix(name, "]"):
		return ""
	case among(word, "text string varchar char character nvarchar bpchar uuid"):
		return Text
	case among(word, "int integer bigint smallint tinyint hugeint int2 int4 int8 int64 long"):
		return Bigint
	case among(word, "decimal numeric number bignumeric"):
		return Decimal
	case among(word, "double float float4 float8 float64 real"):
		return Double
	case among(word, "bool boolean"):
		return Boolean
	case among(word, "timestamptz timestamp_tz timestamp_ltz"), word == "timestamp" && strings.Contains(name, "with time"):
		return Timestamptz
	case among(word, "timestamp timestamp_ntz datetime datetime2"):
		return Timestamp
	case among(word, "json jsonb variant object super"):
		return JSON
	case word == "date", word == "time":
		return Type(word)
	}
	return ""
}

// layoutOf turns a warehouse's date format into Go's.
func layoutOf(format string) string {
	return strings.NewReplacer("%Y", "2006", "%m", "01", "%d", "02", "%H", "15", "%M", "04", "%S", "05", "%F", time.DateOnly, "%T", time.TimeOnly).Replace(
		strings.NewReplacer("YYYY", "%Y", "yyyy", "%Y", "MM", "%m", "mm", "%m", "DD", "%d", "dd", "%d", "HH24", "%H", "HH", "%H", "MI", "%M", "SS", "%S", `"`, "").Replace(format))
}

func (t Type) dated() bool { return t == Date || t == Timestamp || t == Timestamptz }

func (t Type) numeric() bool { return t == Bigint || t == Decimal || t == Double }

// among reports whether a word is in a list that is separated by spaces.
func among(word, list string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

func wordsOf(name string) []string {
	var spaced strings.Builder
	for i, r := range name {
		if i > 0 && 'A' <= r && r <= 'Z' && 'a' <= name[i-1] && name[i-1] <= 'z' {
			spaced.WriteByte('_')
		}
		spaced.WriteRune(r)
	}
	return strings.FieldsFunc(strings.ToLower(spaced.String()), func(r rune) bool { return strings.ContainsRune("_ -.", r) })
}

func hasWord(name, list string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return among(word, list) })
}

// typeByName returns the type that a column's name suggests, or "".
func typeByName(name string) Type {
	words := wordsOf(name)
	if len(words) == 0 {
		return ""
	}
	switch first, last := words[0], words[len(words)-1]; {
	case among(first, "is has was can"), among(last, "deleted active enabled archived flag"):
		return Boolean
	case among(last, "at time timestamp tstamp ts datetime synced created updated modified"):
		return Timestamp
	case among(last, "date dt"), first == "date":
		return Date
	case among(last, "amount price cost total revenue rate spend value balance tax fee discount"):
		return Decimal
	case among(last, "id count number quantity qty index year seconds"), among(first, "num count total"):
		return Bigint
	}
	return ""
}

// argumentType returns the type that a function takes at a position, or "".
func argumentType(function string, position int, last bool) Type {
	switch {
	case position == 0 && among(function, "lower upper trim ltrim rtrim btrim length len char_length replace split_part split substring substr "+
		"left right lpad rpad md5 initcap regexp_replace regexp_extract regexp_substr regexp_matches regexp_like regexp_contains "+
		"string_agg listagg strpos starts_with string_split string_to_array to_date strptime translate"):
		return Text
	case among(function, "sum avg round abs floor ceil ceiling sqrt power pow ln log exp mod stddev variance median safe_divide div0"):
		return Decimal
	case position == 0 && last && among(function, "to_timestamp timestamp_seconds timestamp_millis timestamp_micros epoch_ms from_unixtime"):
		return Bigint
	case among(function, "date_trunc timestamp_trunc date_part datepart extract datediff date_diff timestamp_diff timestampdiff age "+
		"year month day hour week quarter dayofweek last_day strftime to_char date"),
		last && among(function, "dateadd timestampadd convert_timezone timezone"), position == 0 && among(function, "date_add date_sub timestamp_add timestamp_sub"):
		return Timestamp
	case among(function, "bool_or bool_and logical_or logical_and countif count_if"), position == 0 && among(function, "if iff"):
		return Boolean
	case position == 0 && (strings.HasPrefix(function, "json_") || strings.HasPrefix(function, "jsonb_")) &&
		!strings.Contains(function, "build") && !strings.Contains(function, "agg") && !strings.HasSuffix(function, "_object"):
		return JSON
	}
	return ""
}

// keepsValue reports whether a function's result is, for our rows, near enough its argument.
func keepsValue(function string) bool {
	return among(function, "coalesce ifnull nvl nullif min max any_value first_value last_value lag lead greatest least "+
		"lower trim ltrim rtrim date_trunc date")
}
