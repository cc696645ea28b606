package consumer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// These tell a typing slip from a name that is right on another warehouse.

// isSlipOf reports whether word is name with one letter added, lost or changed, or with two
// neighbours swapped. A digit, an underscore or a plural often makes another real name.
func isSlipOf(word, name string) bool {
	if word == name || word == name+"s" || name == word+"s" {
		return false
	}
	for word != "" && name != "" && word[0] == name[0] {
		word, name = word[1:], name[1:]
	}
	for word != "" && name != "" && word[len(word)-1] == name[len(name)-1] {
		word, name = word[:len(word)-1], name[:len(name)-1]
	}
	swapped := len(word) == 2 && name == word[1:]+word[:1]
	return swapped || pattern(`^[a-z]? [a-z]?$`).MatchString(word+" "+name)
}

// misspellsFunction reports whether DuckDB suggests what was surely meant. Short names lie too close together to tell.
func misspellsFunction(message string) bool {
	name := missingFunctionName(message)
	return len(name) > 7 && !strings.HasPrefix(name, "jsonb") && isSlipOf(name, capture(`Did you mean "(?:\w+\.)*(\w+)"`, message))
}

// misspellsConfig reports whether a materialization or a strategy is a slip of one of dbt's, and no macro implements it.
func (b *build) misspellsConfig(message string) bool {
	name := capture(`No materialization '(\w+)' was found|strategy macro with the name "get_incremental_(\w+)_sql"`, message)
	if name == "" || b.manifest == nil {
		return false
	}
	known := []string{"table", "view", "incremental", "ephemeral", "materialized_view", "append", "merge", "delete_insert", "insert_overwrite", "microbatch"}
	implements := func(n *dbtrun.Node) bool {
		return strings.HasPrefix(n.Name, "materialization_"+name+"_") || strings.HasSuffix(n.Name, "get_incremental_"+name+"_sql")
	}
	return slices.ContainsFunc(known, func(k string) bool { return isSlipOf(name, k) }) && !slices.ContainsFunc(b.manifest.Of(dbtrun.Macro), implements)
}
