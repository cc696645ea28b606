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

func (b *builder) locations(source *project.Source) []surface.Location {
	usual, result := b.renderer.Source(source, nil)
	b.noteRender(result, "")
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
