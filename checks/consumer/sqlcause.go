package consumer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// isFromWarehouse reports whether an error is about SQL that was sent. dbt-duckdb passes on DuckDB's own classes.
func isFromWarehouse(message string) bool {
	return pattern(`\bDatabase Error\b|\b(Binder|Catalog|Parser|Conversion|Invalid Input|Invalid type|Not implemented|Constraint|Out of Range|Out of Memory|Mismatch Type|Syntax|IO|HTTP|Permission|Dependency|TransactionContext|INTERNAL|FATAL|Extension Autoloading) Error: `).MatchString(message)
}

// sqlCause judges a statement that the warehouse refused.
func (b *build) sqlCause(in incident) cause {
	if table := missingTableName(in.message); table != "" {
		return b.missingTableCause(in, table)
	}
	if column := missingColumnName(in.message); column != "" {
		return b.missingColumnCause(in, column)
	}
	const lacking = `(Type|Collation) with name|Not implemented Error|No function matches|Could not choose a best candidate|` +
		`Cannot (compare|mix) values|specifier "|format specifier|not a struct|[Ee]xtension|Unimplemented type for cast|Duplicate CTE name|timestamp field value out of range|` +
		`(type|operator|collation)\b.* does not exist|\) is not unique|cannot be matched|cannot cast type|is not (supported|implemented)`
	switch {
	case pattern(lacking).MatchString(in.message), b.isForeignFunction(in.message):
		return otherDialect
	case pattern(`Parser Error|syntax error at`).MatchString(in.message) && b.looksForeign(in):
		return otherDialect
	case b.depth == compileOnly && in.node != nil:
		// The query was one that Jinja built from tables which do not exist.
		return missingTable
	case b.missesOwnColumn(in):
		return packageFault
	}
	return unexplained
}

// missesOwnColumn reports whether an incremental model aggregates a column that its own table
// lacks. The name then binds to the outer query, so the error is about the aggregate.
func (b *build) missesOwnColumn(in incident) bool {
	if in.node == nil || in.node.Materialized != "incremental" || b.table(in.node) == nil ||
		!pattern(`WHERE clause cannot contain aggregates|aggregate functions are not allowed in WHERE`).MatchString(in.message) {
		return false
	}
	column := capture(`(?i)\b(?:max|min)\s*\(\s*(\w+)\s*\)[^()]*(?:\)[^()]*)?\bfrom\s+`+regexp.QuoteMeta(in.node.RelationName), in.sql)
	return column != "" && !holdsColumn(b.table(in.node), column) && !b.definedElsewhere(in.node, column) && !b.starved(b.manifest.Lineage(in.node))
}

// misgroups reports whether a statement aggregates in a way that no table could put right. A column
// that the statement does not name comes from a star, and so may be one that was made up.
func misgroups(in incident) bool {
	if column := capture(`column "(?:[^".]+\.)*([^"]+)" must appear in the GROUP BY clause`, in.message); column != "" {
		return wordCount(in.sql, column) > 0
	}
	return pattern(`clause cannot contain (aggregates|window functions)|(aggregate|window) functions are not allowed in|function calls cannot be nested`).MatchString(in.message)
}

func missingTableName(message string) string {
	return capture(`(?:Table|Schema) with name "?(?:[^\s".]+\.)*([^\s"]+)"? does not exist|Catalog "([^"]+)" does not exist|No files found that match the pattern "([^"]+)"|`+
		`(?m:^)\s*(?:relation|schema) "(?:[^\s".]+\.)*([^"]+)" does not exist|cross-database references are not implemented: "?([^"\s]+)`, message)
}

func missingFunctionName(message string) string {
	return strings.ToLower(capture(`Function with name "?(\w+)|function (?:pg_catalog\.)?(\w+)\(.*\) does not exist`, message))
}

func missingColumnName(message string) string {
	return capture(`Referenced column (?:"([^"]+)"|(\S+)) (?:was )?not found|does not have a column named "([^"]+)"|Referenced table "([^"]+)" not found|Column "([^"]+)" (?:referenced that exists in the SELECT|in EXCLUDE list not found|does not exist on)|`+
		`column (?:"([^"]+)"|\w+\.(.+?)) does not exist|missing FROM-clause entry for table "([^"]+)"`, message)
}

// missingTableCause tells a mistyped CTE, whose name stands alone, from a table of the warehouse.
func (b *build) missingTableCause(in incident, table string) cause {
	alone := regexp.MustCompile(`(?i)\b(from|join)\s+` + regexp.QuoteMeta(table) + `($|[\s,;)])`)
	// A CTE is often named after the table that it reads.
	qualified := regexp.MustCompile(`(?i)\b(from|join)\s+\S+\.["\x60]?` + regexp.QuoteMeta(table) + `\b`)
	switch {
	case strings.Contains(strings.ToLower(in.message), `schema "information_schema"`):
		return otherDialect
	case b.depth == compileOnly || !alone.MatchString(in.sql) || qualified.MatchString(in.sql):
		return missingTable
	case pattern(`(?i)^(dual|(pg|stl|stv|svl|svv|sys)_\w+)$`).MatchString(table) || b.definedElsewhere(in.node, table):
		return otherDialect
	}
	return packageFault
}

// missingColumnCause tells a column that does not exist from a word of another dialect that DuckDB takes for one.
func (b *build) missingColumnCause(in incident, column string) cause {
	asString := strings.Contains(in.sql, `"`+column+`"`)
	nested := pattern(`(?i)\b(unnest|flatten|explode)\s*\(`).MatchString(in.sql)
	switch {
	case pattern(`(?i)^(seq|key|path|index|value|this)$`).MatchString(column) && pattern(`(?i)\bflatten\s*\(`).MatchString(in.sql):
		return otherDialect
	case isForeignKeyword(column) && !isQualified(in.message), b.definedElsewhere(in.node, column):
		return otherDialect
	case in.node == nil || asString || nested || b.starved(b.manifest.Lineage(in.node)):
		return unexplained
	}
	return packageFault
}

// isQualified reports whether the missing name was written as table.column, which no keyword is.
func isQualified(message string) bool {
	return pattern(`does not have a column named|column \w+\..* does not exist`).MatchString(message)
}

// definedElsewhere reports whether a name may be defined in a branch that only another adapter takes.
func (b *build) definedElsewhere(n *dbtrun.Node, name string) bool {
	if n == nil {
		return false
	}
	return slices.ContainsFunc(b.manifest.Calls(b.manifest.Lineage(n)...), func(code *dbtrun.Node) bool {
		uses := 0
		if code == n {
			uses = 1
		}
		return asksAdapter(code.Code) && wordCount(code.Code, name) > uses
	})
}

// looksForeign reports whether a statement that DuckDB cannot parse has
// another warehouse's syntax, or a gap that only another adapter's code fills.
func (b *build) looksForeign(in incident) bool {
	if in.sql == "" {
		return true
	}
	return hasForeignSyntax(in.sql) || asksAdapter(in.node.Code) || slices.ContainsFunc(b.manifest.Calls(in.node), b.isHollow)
}

// isHollow reports whether n is a package's default implementation that does nothing, and that nothing took the place of.
func (b *build) isHollow(n *dbtrun.Node) bool {
	name, isDefault := strings.CutPrefix(n.Name, "default__")
	return n.Kind == dbtrun.Macro && isDefault && b.member(n.Package) != nil &&
		b.manifest.Node("macro."+n.Package+"."+b.warehouse.Adapter()+"__"+name) == nil && !b.shimming.replaced(n) &&
		pattern(`(?s)^\s*\{%[^%]*%\}(\s|\{#.*?#\})*\{%[-+\s]*endmacro`).MatchString(n.Code)
}
