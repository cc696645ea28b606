package consumer

import (
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// parseWithPlaces parses, and for a run that builds makes up the required
// environment variables that name a schema or a database: any name will do
// for tables that the run makes itself. The bare run still says that they are needed.
func (b *build) parseWithPlaces(dbt *dbtrun.Session, root string) (dbtrun.Parsed, error) {
	given := map[string]string{}
	for {
		parsed, err := b.parseWithShims(dbt, root)
		if err != nil || parsed.Stop == nil || b.depth == compileOnly {
			return parsed, err
		}
		name := capture(`Env var required but not provided: '(\w*(?i:schema|dataset|database))'`, parsed.Stop.Message)
		if name == "" || given[name] != "" {
			return parsed, nil
		}
		given[name] = strings.ToLower(name)
		b.shims = append(b.shims, fmt.Sprintf("set the environment variable `%s` to `%s`", name, given[name]))
		if err := dbt.Call("pretend.environment", given, &given); err != nil {
			return parsed, err
		}
	}
}

// seedToSupply returns the seed that a package refers to and that its README asks each consumer to write.
func (b *build) seedToSupply(message string) string {
	name := capture(`depends on a node named '(\w+)' which was not found`, message)
	if name == "" || wordCount(readText(b.pkg.Tree, "README.md"), name+".csv") == 0 {
		return ""
	}
	return name
}
