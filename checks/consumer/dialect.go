package consumer

import (
	"slices"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
)

// These tell a slip from SQL that is right on another warehouse. They only
// ever excuse a failure, so they err towards saying yes.

// isForeignFunction reports whether another warehouse may have the function that an
// error misses: sqlglot knows it, or it is in a family of which sqlglot knows only some.
func (b *build) isForeignFunction(message string) bool {
	const families = `try|safe|to|from|as|is|get|parse|format|json|jsonb|xml|array|object|map|struct|regexp|regex|date|time|unix|current|` +
		`st|h3|approx|hll|bit|bool|percentile|generate|convert|collect|str|char|base64|hex|sha|md5|uuid|url|net|pg|system|ai|ml|seq|div|nvl|` +
		`conditional_|quote_|num_|make_|lax_|split|\w*hash`
	const names = `patindex|ratio_to_report|checksum|crc32|pmod|error|raise_error|result_scan|last_query_id`
	name := missingFunctionName(message)
	return slices.Contains(b.shimming.names(dbtrun.ShimForeign), name) ||
		pattern(`^((`+families+`)\w*|`+names+`)$`).MatchString(name) && !misspellsFunction(message)
}

// isForeignKeyword reports whether a word that DuckDB took for a column is a date part, a type or a pseudo-column elsewhere.
func isForeignKeyword(word string) bool {
	const keywords = `(?i)^((nano|micro|milli)?seconds?|minutes?|hours?|(iso)?(week|year)s?|days?|months?|quarters?|dayof\w+|epoch\w*|` +
		`[a-z]|yy|yyyy|mm|dd|hh|mi|ss|wk|qq|dow|doy|(mon|tues|wednes|thurs|fri|satur|sun)day|date|time|datetime|timestamp|` +
		`n?varchar|int|string|sysdate|systimestamp|rownum|current_\w+|safe|net|_table_suffix|_partition\w+|_metadata|metadata\$\w+)$`
	return pattern(keywords).MatchString(word)
}

// hasForeignSyntax reports whether a statement, comments and strings apart, uses syntax that DuckDB may lack.
func hasForeignSyntax(sql string) bool {
	const syntax = "(?i)`|" + `\w:[a-z_"]|\blateral\s+(flatten|view)\b|\b(except|replace)\s*\(\s*\w+\s*[,)]|\btop\s+\d|\b(struct|array|map)\s*<|` +
		`\[\s*(safe_)?(offset|ordinal)\b|\bsafe_cast\b|\bas\s+struct\b|\bwith\s+offset\b|\bwithin\s+group\b|\b(ignore|respect)\s+nulls\b|` +
		`\b(connect|cluster|distribute)\s+by\b|\bmatch_recognize\b|\b(cross|outer)\s+apply\b|\b(rlike|regexp|minus)\b|\bi?like\s+(any|all)\b|` +
		`\btable\s*\(|\bin\s+unnest\b|\br['"]|\\'|\binterval\s+[^\s'\d]|\(\s*max\s*\)|\bstruct\s*\(|@\w`
	code := pattern(`(?s)--[^\n]*|/\*.*?\*/|::|'[^'\\]*'`).ReplaceAllStringFunc(sql, func(skipped string) string {
		if skipped[0] == '\'' {
			return "''"
		}
		return " "
	})
	return pattern(syntax).MatchString(code)
}

// declaredAdapters returns the adapters that the profiles and lists of a package and its test projects name.
func declaredAdapters(pkg *project.Project, testProjects []*project.Project) []string {
	var adapters []string
	for _, p := range append([]*project.Project{pkg}, testProjects...) {
		for _, name := range []string{"supported_adapters.env", "profiles.yml", "ci/profiles.yml", "ci/sample.profiles.yml"} {
			if p == nil {
				continue
			}
			for _, match := range pattern(`(?m)^\s*type:\s*["']?(\w+)|^SUPPORTED_ADAPTERS=(.*)`).FindAllStringSubmatch(readText(p.Tree, name), -1) {
				adapters = append(adapters, pattern(`\w+`).FindAllString(match[1]+match[2], -1)...)
			}
		}
	}
	return distinct(adapters)
}
