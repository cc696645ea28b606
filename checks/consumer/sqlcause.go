package consumer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

func isFromDuckDB(message string) bool {
	return pattern(`\b(Binder|Catalog|Parser|Conversion|Invalid Input|Invalid type|Not implemented|Constraint|Out of Range|Out of Memory|Mismatch Type|Syntax|IO|HTTP|Permission|Dependency|TransactionContext|INTERNAL|FATAL|Extension Autoloading) Error: `).MatchString(message)
}

// sqlCause judges a statement that DuckDB refused.
func (b *build) sqlCause(in incident) cause {
	if table := missingTableName(in.message); table != "" {
		return b.missingTableCause(in, table)
	}
	if column := missingColumnName(in.message); column != "" {
		return b.missingColumnCause(in, column)
	}
	const lacking = `(Type|Collation) with name|Not implemented Error|No function matches|Could not choose a best candidate|` +
		`Cannot (compare|mix) values|specifier "|format specifier|not a struct|cannot be referenced before it is defined|[Ee]xtension|Unimplemented type for cast`
	switch {
	case pattern(lacking).MatchString(in.message), isForeignFunction(capture(`Function with name "?(\w+)`, in.message)):
		return otherDialect
	case strings.Contains(in.message, "Parser Error") && b.looksForeign(in):
		return otherDialect
	case b.depth == compileOnly && in.node != nil:
		// The query was one that Jinja built from tables which do not exist.
		return missingTable
	}
	return unexplained
}

func missingTableName(message string) string {
	return capture(`(?:Table|Schema) with name "?(?:[^\s".]+\.)*([^\s"]+)"? does not exist|Catalog "([^"]+)" does not exist|No files found that match the pattern "([^"]+)"`, message)
}

func missingColumnName(message string) string {
	return capture(`Referenced column "?([^"\s]+)"? (?:was )?not found|does not have a column named "([^"]+)"|Referenced table "([^"]+)" not found|Column "([^"]+)" (?:in EXCLUDE list not found|does not exist on)`, message)
}

// missingTableCause tells a mistyped CTE, whose name stands alone, from a table of the warehouse.
func (b *build) missingTableCause(in incident, table string) cause {
	alone := regexp.MustCompile(`(?i)\b(from|join)\s+` + regexp.QuoteMeta(table) + `($|[\s,;)])`)
	switch {
	case strings.Contains(strings.ToLower(in.message), `schema "information_schema"`):
		return otherDialect
	case b.depth == compileOnly || !alone.MatchString(in.sql):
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
	case isForeignKeyword(column) && !isQualified(in.message), b.definedElsewhere(in.node, column):
		return otherDialect
	case in.node == nil || asString || nested || b.starved(b.manifest.Lineage(in.node)):
		return unexplained
	}
	return packageFault
}

// isQualified reports whether the missing name was written as table.column, which no keyword is.
func isQualified(message string) bool {
	return strings.Contains(message, "does not have a column named")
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

// isHollow reports whether n is a package's default implementation that does nothing, with none for DuckDB.
func (b *build) isHollow(n *dbtrun.Node) bool {
	name, isDefault := strings.CutPrefix(n.Name, "default__")
	return n.Kind == dbtrun.Macro && isDefault && b.member(n.Package) != nil &&
		b.manifest.Node("macro."+n.Package+".duckdb__"+name) == nil &&
		pattern(`(?s)^\s*\{%[^%]*%\}(\s|\{#.*?#\})*\{%[-+\s]*endmacro`).MatchString(n.Code)
}
