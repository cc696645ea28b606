package sqlcols

import (
	"strings"

	"github.com/dbtship/dbtship/internal/marker"
)

// reserved words are no column's name on any warehouse. All others can be, so
// they count as syntax only by what follows them.
func reserved(word string) bool {
	switch word {
	case "select", "from", "where", "having", "union", "intersect", "except", "join", "on", "using", "as",
		"and", "or", "when", "then", "else", "is", "in", "into", "with", "distinct", "asc", "desc":
		return true
	}
	return false
}

func startsStatementPart(word string) bool {
	switch word {
	case "select", "from", "where", "with", "union":
		return true
	}
	return false
}

// constant words look like columns and are not.
func constant(word string) bool {
	switch word {
	case "null", "true", "false", "default", "current_date", "current_time", "current_timestamp", "current_datetime",
		"localtime", "localtimestamp", "sysdate", "systimestamp", "current_user", "session_user", "system_user",
		"current_role", "current_schema", "current_catalog", "current_path", "current_user_id":
		return true
	}
	return false
}

// pseudoColumn names may be supplied by the warehouse, or be a quoted path, so no
// table has to have them.
func pseudoColumn(name string) bool {
	switch name {
	case "user", "rowid", "rownum", "oid", "ctid", "xmin", "xmax", "tableoid", "_metadata", "grouping__id", "nextval",
		"_table_suffix", "_partitiontime", "_partitiondate", "_file_name", "_dbt_max_partition":
		return true
	}
	return strings.ContainsAny(name, "$.") || marker.Contains(name)
}

// timeUnit words may end an interval.
func timeUnit(word string) bool {
	switch strings.TrimSuffix(word, "s") {
	case "year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond",
		"nanosecond", "decade", "century", "centurie", "millennium", "millennia":
		return true
	}
	return false
}

func datePart(word string) bool {
	switch word {
	case "y", "yy", "yyy", "yyyy", "yr", "yrs", "q", "qq", "qtr", "qtrs", "m", "mm", "mon", "mons", "w", "wk", "ww", "wy",
		"woy", "d", "dd", "dw", "dy", "dow", "doy", "h", "hh", "hr", "hrs", "n", "mi", "min", "mins", "s", "ss", "sec", "secs",
		"ms", "msec", "msecs", "millisec", "millisecs", "us", "usec", "usecs", "microsec", "microsecs", "mcs", "ns", "nsec",
		"nanosec", "nsecond", "dayofweek", "dayofweekiso", "dayofweek_iso", "dayofmonth", "dayofyear", "weekday", "yearday",
		"weekofyear", "weekiso", "week_iso", "isoweek", "iso_week", "isoyear", "isodow", "yearofweek", "epoch":
		return true
	}
	return timeUnit(word)
}

// keywordArgument reports whether a bare word, as a whole argument of a
// function, is or may be a date part, a type or an option.
func keywordArgument(function string, position int, word string) bool {
	switch function {
	case "extract", "date_part", "datepart", "datename", "dateadd", "timeadd", "timestampadd", "timestampdiff", "get_format":
		if position == 0 {
			return true
		}
	case "convert", "try_convert":
		return position == 0
	case "normalize", "normalize_and_casefold":
		return position == 1
	case "week":
		return strings.HasSuffix(word, "day")
	}
	return datePart(word) && (strings.Contains(function, "date") || strings.Contains(function, "time") ||
		strings.Contains(function, "trunc") || strings.HasSuffix(function, "_day") || marker.Contains(function))
}

// followsExpression words may come straight after a whole expression.
func followsExpression(word string) bool {
	switch word {
	case "nulls", "for", "order", "group", "limit", "offset", "fetch", "qualify", "window", "rows", "range", "groups",
		"separator", "placing", "minus", "cluster", "distribute", "sort":
		return true
	}
	return reserved(word)
}

// leadsExpression words and symbols come straight before an expression, in an
// argument list or a clause.
func leadsExpression(key string) bool {
	switch key {
	case ",", ":", "=>", ":=", "by", "where", "prewhere", "having", "qualify", "from", "for", "placing",
		"distinct", "all", "both", "leading", "trailing":
		return true
	}
	return false
}

func joinModifier(word string) bool {
	switch word {
	case "inner", "left", "right", "full", "outer", "cross", "natural", "semi", "anti", "asof", "positional",
		"any", "global", "array":
		return true
	}
	return false
}

func operatorSymbol(key string) bool {
	return key == "->" || len(key) == 1 && strings.ContainsAny(key, "+-*/%<>=!|&^~#@?")
}
