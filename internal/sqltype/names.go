package sqltype

import (
	"math"
	"strings"
)

type family uint8

const (
	unknown family = iota
	text
	number
	boolean
	date
	timestamp
	clock
	interval
	binary
	semiStructured
	array
	structure
	mapping
	uuid
	spatial
)

// A form divides a family.
type form uint8

const (
	plain form = iota
	integer
	decimal
	floating
	zoned
)

// A shape is what a type can hold, whatever its name.
type shape struct {
	family   family
	form     form
	unsigned bool
	scale    int16
	// size counts characters, bytes, a decimal's digits, the digits of an
	// integer's largest value, a float's bits or a second's decimal places.
	size int32
}

const (
	// varies is the size of a type on which warehouses disagree.
	varies    = -1
	unlimited = math.MaxInt32

	singleMantissa  = 24
	snowflakeLength = 1 << 24
)

func named(adapter, name string) shape {
	if s, ok := namedNumber(adapter, name); ok {
		return s
	}
	if s, ok := namedMoment(adapter, name); ok {
		return s
	}
	switch name {
	case "text", "string", "varchar", "character varying", "char varying", "nvarchar", "nvarchar2", "varchar2",
		"nchar varying", "ntext", "bpchar", "char", "character", "nchar":
		return shape{family: text, size: unlimited}
	case "binary", "varbinary", "binary varying", "varbyte", "bytea", "bytes", "blob":
		return shape{family: binary, size: unlimited}
	case "boolean", "bool", "logical":
		return shape{family: boolean}
	case "json", "jsonb", "variant", "super", "object":
		return shape{family: semiStructured}
	case "array", "list":
		return shape{family: array}
	case "struct", "record", "row":
		return shape{family: structure}
	case "map":
		return shape{family: mapping}
	case "uuid", "uniqueidentifier":
		return shape{family: uuid}
	case "geography", "geometry":
		return shape{family: spatial}
	}
	return shape{}
}

func namedMoment(adapter, name string) (shape, bool) {
	s := shape{family: timestamp, size: varies}
	switch name {
	case "timestamp":
		if adapter == "bigquery" || adapter == "databricks" || adapter == "spark" {
			s.form = zoned
		}
	case "datetime", "datetime2", "timestamp_ntz", "timestampntz", "timestamp without time zone", "timestamp_us":
	case "timestamp_s":
		s.size = 0
	case "timestamp_ms":
		s.size = 3
	case "timestamp_ns":
		s.size = 9
	case "timestamptz", "timestamp_tz", "timestamp_ltz", "timestampltz", "datetimeoffset",
		"timestamp with time zone", "timestamp with local time zone":
		s.form = zoned
	case "time", "time without time zone":
		s.family = clock
	case "timetz", "time with time zone":
		s.family, s.form = clock, zoned
	case "date":
		s.family = date
	default:
		return shape{family: interval}, name == "interval" || strings.HasPrefix(name, "interval ")
	}
	return s, true
}

func namedNumber(adapter, name string) (shape, bool) {
	if size := integerDigits(name); size > 0 {
		switch adapter {
		case "snowflake":
			size = 38
		case "bigquery":
			size = 19
		}
		return shape{family: number, form: integer, size: size, unsigned: name[0] == 'u'}, true
	}
	s := shape{family: number, form: floating}
	switch name {
	case "double", "double precision", "float8", "float64":
		s.size = 64
	case "real", "float4", "float32":
		s.size = 32
		if adapter == "snowflake" {
			s.size = 64
		}
	case "float":
		s.size = floatBits(adapter)
	case "decimal", "numeric", "dec":
		s.form = decimal
		s.size, s.scale = defaultDecimal(adapter)
	case "number":
		s.form, s.size = decimal, 38
	case "bignumeric", "bigdecimal":
		s.form, s.size, s.scale = decimal, 76, 38
	default:
		return shape{}, false
	}
	return s, true
}

func integerDigits(name string) int32 {
	switch name {
	case "tinyint", "int1", "byteint", "byte", "utinyint":
		return 3
	case "smallint", "int2", "int16", "short", "usmallint", "uint16":
		return 5
	case "int", "integer", "int4", "int32", "signed", "uinteger", "uint32":
		return 10
	case "bigint", "int8", "int64", "long":
		return 19
	case "ubigint", "uint64":
		return 20
	case "hugeint", "int128", "uhugeint", "uint128":
		return 39
	}
	return 0
}

func floatBits(adapter string) int32 {
	switch adapter {
	case "duckdb", "databricks", "spark":
		return 32
	case "postgres", "redshift", "snowflake", "bigquery":
		return 64
	}
	return varies
}

func defaultDecimal(adapter string) (digits int32, scale int16) {
	switch adapter {
	case "duckdb":
		return 18, 3
	case "postgres":
		return unlimited, math.MaxInt16
	case "redshift":
		return 18, 0
	case "snowflake":
		return 38, 0
	case "bigquery":
		return 38, 9
	case "databricks", "spark":
		return 10, 0
	}
	return varies, 0
}
