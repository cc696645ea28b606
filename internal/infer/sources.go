package infer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

func (b *builder) addSources() {
	b.sourcesNamed = map[string][]*surface.SourceTable{}
	for _, source := range b.project.Sources {
		table := &surface.SourceTable{
			Source: source.Name, Table: source.Table, Description: description(source.Properties), Place: source.Properties.Place(),
			Locations: b.locations(source), Columns: declaredColumns(source.Properties), NeededColumns: map[string]surface.Use{},
		}
		rendered := render.SourceTable(source.Key())
		b.Sources[source.Key()], b.sourcesByTable[rendered] = table, table
		for _, name := range []string{rendered, source.Table} {
			b.sourcesNamed[name] = append(b.sourcesNamed[name], table)
		}
	}
}

// sourceOf returns the table behind a call of source(), and adds it when nothing at hand declares it.
func (b *builder) sourceOf(ref render.Ref) *surface.SourceTable {
	if ref.Source && !ref.Found && b.sourcesByTable[ref.Table] == nil {
		source, name, _ := strings.Cut(ref.Key, ".")
		b.sourcesByTable[ref.Table] = &surface.SourceTable{
			Source: source, Table: name, Place: ref.Place, Foreign: true,
			Locations: []surface.Location{{Enabled: true}}, NeededColumns: map[string]surface.Use{},
		}
		b.Sources[ref.Key] = b.sourcesByTable[ref.Table]
	}
	return b.sourcesByTable[ref.Table]
}

func (b *builder) locations(source *project.Source) []surface.Location {
	usual, result := b.renderer.Source(source, nil)
	b.noteRender(result, "")
	// dbt renders a source's properties when it parses, so it stops at a var without a value.
	for _, read := range result.Vars {
		if v := b.Vars[read.Name]; read.Missing && v != nil && v.Required == nil {
			v.Required = &surface.Use{By: source.Name, Place: v.Place}
		}
	}
	locations := []surface.Location{usual}
	for _, offer := range result.Offers {
		w := world.World{offer.Setting}
		if offer.Kind == world.Adapter && !slices.ContainsFunc(locations, func(l surface.Location) bool { return slices.Equal(l.When, w) }) {
			location, _ := b.renderer.Source(source, w)
			locations = append(locations, location)
		}
	}
	return locations
}

func declaredColumns(table project.Entry) []surface.SourceColumn {
	var columns []surface.SourceColumn
	seen := map[string]bool{"": true}
	for _, entry := range table.Key("columns").Each() {
		name, dataType := strings.ToLower(entry.Name()), entry.Get("data_type").Text()
		if !seen[name] {
			seen[name] = true
			columns = append(columns, surface.SourceColumn{
				Name: name, Description: entry.Get("description").Text(), DataType: dataType, Type: sqltype.Parse(dataType), Place: entry.Place(),
			})
		}
	}
	return columns
}
