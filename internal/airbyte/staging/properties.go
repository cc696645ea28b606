package staging

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/dbtship/dbtship/internal/airbyte"
)

type propertyFile struct {
	Version int     `yaml:"version"`
	Sources []entry `yaml:"sources,omitempty"`
	Models  []entry `yaml:"models,omitempty"`
}

// An entry is a source, a table, a model or a column.
type entry struct {
	Name        scalar          `yaml:"name"`
	Description scalar          `yaml:"description,omitempty"`
	Database    scalar          `yaml:"database,omitempty"`
	Schema      scalar          `yaml:"schema,omitempty"`
	Identifier  scalar          `yaml:"identifier,omitempty"`
	Loader      string          `yaml:"loader,omitempty"`
	Quoting     map[string]bool `yaml:"quoting,omitempty"`
	DataType    string          `yaml:"data_type,omitempty"`
	Quote       bool            `yaml:"quote,omitempty"`
	// Every dbt knows this key; data_tests is newer than some packages' lowest version.
	Tests   []string `yaml:"tests,omitempty,flow"`
	Tables  []entry  `yaml:"tables,omitempty"`
	Columns []entry  `yaml:"columns,omitempty"`
}

// A scalar is a value that dbt renders as Jinja.
type scalar string

// MarshalYAML quotes all but plain words, because dbt's YAML reads more texts as dates and numbers than the library's.
func (s scalar) MarshalYAML() (any, error) {
	if airbyte.IsPlain(string(s)) {
		return string(s), nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(s)}, nil
}

// literal is a scalar that renders to this very text.
func literal(text string) scalar {
	if strings.ContainsAny(text, "{}") {
		return scalar("{{ " + jinjaString(text) + " }}")
	}
	return scalar(text)
}

func fromVar(name, fallback string) scalar {
	return scalar(fmt.Sprintf("{{ var('%s', %s) }}", name, fallback))
}

func encode(file propertyFile) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(file); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

func (g *generator) sourcesFile() propertyFile {
	file := propertyFile{Version: 2}
	for _, s := range g.sources {
		source := entry{
			Name: scalar(s.name), Loader: "airbyte", Quoting: g.quoting("schema", s.schema),
			Database: fromVar(s.name+"_database", "target.database"), Schema: fromVar(s.name+"_schema", jinjaString(s.schema)),
		}
		for _, m := range s.models {
			table := entry{
				Name: scalar(m.table), Description: literal(m.Description), Quoting: g.quoting("identifier", m.Name),
				Identifier: fromVar(s.name+"_"+m.table+"_identifier", jinjaString(m.Name)),
			}
			for _, column := range m.Columns {
				table.Columns = append(table.Columns, g.sourceColumn(m, column))
			}
			source.Tables = append(source.Tables, table)
		}
		file.Sources = append(file.Sources, source)
	}
	return file
}

// quoting is needed on Snowflake alone, where dbt leaves names bare.
func (g *generator) quoting(part, name string) map[string]bool {
	if g.Warehouse == "snowflake" && g.needsQuotes(name) {
		return map[string]bool{part: true}
	}
	return nil
}

func (g *generator) sourceColumn(m *model, column airbyte.Column) entry {
	e := entry{Name: literal(column.Name), Description: literal(column.Description), DataType: column.Type, Quote: g.needsQuotes(column.Name)}
	if !e.Quote {
		e.Name = scalar(strings.ToLower(column.Name))
	}
	if testable(column.Name) {
		e.Tests = m.keyTests(column)
	}
	return e
}

// testable reports whether a name survives dbt's generic tests, which render it again and do not escape it.
func testable(column string) bool { return airbyte.IsPlain("_" + strings.ReplaceAll(column, " ", "_")) }

func (m *model) keyTests(column airbyte.Column) []string {
	switch {
	case column.Metadata && column.Name == m.ParentKey:
		return []string{"not_null"}
	case column.Metadata || !column.NotNull:
		return nil
	case column.Unique && !m.Repeats:
		return []string{"not_null", "unique"}
	}
	return []string{"not_null"}
}

func (g *generator) modelsFile() propertyFile {
	file := propertyFile{Version: 2}
	for _, s := range g.sources {
		for _, m := range s.models {
			model := entry{Name: scalar(m.name), Description: literal(m.Description)}
			for _, o := range m.outputs {
				column := entry{Name: scalar(o.name), Description: literal(o.Description), Quote: !isBare(o.name)}
				// A key is tested once: here when its source cannot be.
				if o.from != "" || !testable(o.Name) {
					column.Tests = m.keyTests(o.Column)
				}
				model.Columns = append(model.Columns, column)
			}
			file.Models = append(file.Models, model)
		}
	}
	return file
}
