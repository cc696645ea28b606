// Package staging writes a dbt package's sources and typed staging models from an Airbyte catalog.
package staging

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/failure"
)

//go:embed macros.sql
var macros string

// Options choose what to write. The zero value of Source and Schema is a default.
type Options struct {
	Layout airbyte.Layout
	// Warehouse is the dbt adapter whose names the tables have.
	Warehouse string
	// Source names the dbt source, and starts the names of its vars and models.
	Source string
	// Schema is where the connection writes every stream.
	Schema string
}

// Layouts lists the layouts, the default first.
func Layouts() []string {
	return []string{string(airbyte.V2), string(airbyte.Legacy), string(airbyte.Raw), string(airbyte.RawV2)}
}

func (o Options) check() error {
	switch {
	case !slices.Contains(Layouts(), string(o.Layout)):
		return failure.Usagef("there is no layout %q. Choose one of %s", o.Layout, strings.Join(Layouts(), ", "))
	case !slices.Contains(airbyte.Warehouses(), o.Warehouse):
		return failure.Usagef("Airbyte's names on %q are not known. Choose one of %s", o.Warehouse, strings.Join(airbyte.Warehouses(), ", "))
	case o.Warehouse == "redshift" && (o.Layout == airbyte.Raw || o.Layout == airbyte.RawV2):
		return failure.Usagef("raw JSON cannot be extracted on Redshift. Choose the layout %s or %s", airbyte.V2, airbyte.Legacy)
	case o.Source != "" && (!airbyte.IsPlain(o.Source) || len(o.Source) > maxSourceName):
		return failure.Usagef("the source name %q must be at most %d letters, digits and underscores, and not start with a digit", o.Source, maxSourceName)
	}
	return nil
}

// A File is one to write. Path is relative to the package's folder, with forward slashes.
type File struct{ Path, Text string }

// A source is the tables of one namespace.
type source struct {
	name, schema string
	models       []*model
}

// A model stages one table.
type model struct {
	airbyte.Table
	// name is the model's, and table is the one by which source() finds its table.
	name, table string
	outputs     []output
}

// An output is a column of a model.
type output struct {
	airbyte.Column
	name string
	// from names the JSON column that holds the field. It is empty when the field is a column.
	from string
}

// A generator holds what the files of one run have in common.
type generator struct {
	Options
	*target
	sources []*source
	// skipped names the streams whose fields the catalog does not list.
	skipped []string
}

func newGenerator(catalog *airbyte.Catalog, t *target, opts Options) (*generator, error) {
	opts.Source = cmp.Or(opts.Source, t.defaultSource())
	g := &generator{Options: opts, target: t}
	var namespaces []string
	models := map[string][]*model{}
	for _, table := range catalog.TablesAt(airbyte.Destination{Warehouse: opts.Warehouse, Schema: opts.Schema, DefaultSchema: opts.Source}) {
		if table.Layout != opts.Layout || table.Optional {
			continue
		}
		outputs := outputsOf(table)
		if !slices.ContainsFunc(outputs, func(o output) bool { return !o.Metadata }) {
			if len(table.Path) == 1 {
				g.skipped = append(g.skipped, table.Stream)
			}
			continue
		}
		if models[table.Namespace] == nil {
			namespaces = append(namespaces, table.Namespace)
		}
		models[table.Namespace] = append(models[table.Namespace], &model{Table: table, outputs: outputs})
	}
	if len(namespaces) == 0 {
		return nil, failure.Usagef("%s lists no stream's fields under `properties`. Give the output of the connector's `discover` command", catalog.File)
	}

	sourceNames, modelNames := newNames(maxSourceName), newNames(maxModelName)
	for _, namespace := range namespaces {
		s := &source{name: opts.Source, schema: models[namespace][0].Schema, models: models[namespace]}
		if len(namespaces) > 1 && namespace != opts.Source {
			s.name += "_" + cmp.Or(asciiName(namespace), "namespace")
		}
		s.name = sourceNames.take(s.name)
		tableNames := newNames(maxColumnName)
		for _, m := range s.models {
			m.table = tableNames.take(cmp.Or(asciiName(strings.Join(m.Path, " ")), "stream"))
			m.name = modelNames.take(fmt.Sprintf("stg_%s__%s", s.name, m.table))
		}
		g.sources = append(g.sources, s)
	}
	return g, nil
}

// outputsOf lists a table's fields, and then those of Airbyte's own columns that every version makes.
func outputsOf(table airbyte.Table) []output {
	var fields, metadata []output
	for _, column := range table.Columns {
		switch {
		case !column.Metadata:
			fields = append(fields, output{Column: column})
		case column.Type == jsonType:
			for _, field := range column.Fields {
				fields = append(fields, output{Column: field, from: column.Name})
			}
		case !column.Optional:
			metadata = append(metadata, output{Column: column})
		}
	}
	names := newNames(maxColumnName)
	for i, o := range metadata {
		metadata[i].name = names.take(strings.ToLower(o.Name))
	}
	// A field that is already in snake case keeps its name, whatever comes before it.
	for _, unchanged := range []bool{true, false} {
		for i, o := range fields {
			if name := columnName(o.Field); (name == o.Field) == unchanged {
				fields[i].name = names.take(name)
			}
		}
	}
	return append(fields, metadata...)
}

func (g *generator) folder() string { return path.Join(g.modelPath, "staging", g.Source) }

func (g *generator) files() ([]File, error) {
	sources, err := encode(g.sourcesFile())
	if err != nil {
		return nil, err
	}
	models, err := encode(g.modelsFile())
	if err != nil {
		return nil, err
	}
	files := append(g.projectFile(),
		File{path.Join(g.macroPath, "airbyte.sql"), strings.ReplaceAll(macros, "PACKAGE", g.name)},
		File{path.Join(g.folder(), "sources.yml"), sources},
		File{path.Join(g.folder(), "models.yml"), models})
	for _, s := range g.sources {
		for _, m := range s.models {
			files = append(files, File{path.Join(g.folder(), m.name+".sql"), g.modelSQL(s, m)})
		}
	}
	return files, nil
}
