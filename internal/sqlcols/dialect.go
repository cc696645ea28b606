package sqlcols

// A lexis is a set of rules for comments and quotes. The zero value is standard SQL.
type lexis uint16

const (
	backslashEscapes lexis = 1 << iota
	dollarStrings
	doubleQuotedStrings
	tripleQuotes
	slashComments
	hashComments
	nestedComments
	bracketNames

	postgresLexis   = dollarStrings | nestedComments
	redshiftLexis   = postgresLexis | backslashEscapes
	snowflakeLexis  = dollarStrings | backslashEscapes | slashComments
	bigqueryLexis   = backslashEscapes | doubleQuotedStrings | tripleQuotes | hashComments
	sparkLexis      = backslashEscapes | doubleQuotedStrings | nestedComments
	tsqlLexis       = bracketNames | nestedComments
	clickhouseLexis = dollarStrings | backslashEscapes | hashComments | nestedComments
)

func (l lexis) has(rule lexis) bool { return l&rule != 0 }

// A habit is a way in which warehouses differ over the names and order of columns.
type habit uint16

const (
	castKeepsName     habit = 1 << iota // cast(a as int) is called a
	fieldGivesName                      // f(x).a and v:a are called a
	structColumns                       // a.b may be a field of the column a
	arraysInFrom                        // FROM may name an array of an earlier table
	partialLists                        // t(a, b) may name only the first columns
	implicitRecursion                   // a CTE may read itself without RECURSIVE
	implicitLateral                     // a subquery in FROM sees the tables before it
	numbersDuplicates                   // a second a becomes a_1
	equalsAlias                         // a = b selects b as a
	usingStaysInPlace                   // USING does not move its columns to the front
)

type dialect struct {
	// adapter is empty when the warehouse is not known.
	adapter string
	// readings are tried in turn.
	readings []lexis
	habits   habit
}

func (d *dialect) has(h habit) bool { return d.habits&h != 0 }

func dialectOf(adapter string) *dialect {
	one := func(l lexis, h habit) *dialect { return &dialect{adapter, []lexis{l}, h} }
	switch adapter {
	case "duckdb":
		return one(postgresLexis, structColumns|partialLists|implicitLateral|numbersDuplicates|usingStaysInPlace)
	case "postgres":
		return one(postgresLexis, castKeepsName|fieldGivesName|partialLists)
	case "redshift":
		return one(redshiftLexis, castKeepsName|fieldGivesName|arraysInFrom|partialLists)
	case "snowflake":
		return one(snowflakeLexis, implicitRecursion)
	case "bigquery":
		return one(bigqueryLexis, fieldGivesName|arraysInFrom|structColumns)
	case "databricks", "spark":
		return one(sparkLexis, castKeepsName|fieldGivesName|structColumns)
	case "trino", "athena":
		return one(0, fieldGivesName|structColumns)
	case "sqlserver", "fabric", "synapse":
		return one(tsqlLexis, implicitRecursion|equalsAlias|usingStaysInPlace)
	case "clickhouse":
		return one(clickhouseLexis, structColumns|usingStaysInPlace)
	}
	// A model that leaves a cast without an alias was written for a warehouse that names it.
	return &dialect{
		readings: []lexis{postgresLexis, snowflakeLexis, bigqueryLexis, sparkLexis, tsqlLexis},
		habits:   castKeepsName | fieldGivesName | arraysInFrom | partialLists | implicitRecursion,
	}
}
