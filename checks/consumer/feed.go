package consumer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

// addDatabases creates the databases that models and sources are configured to be in.
func (b *build) addDatabases(dbt *dbtrun.Session) error {
	databases := map[string]string{}
	for _, node := range b.manifest.Nodes {
		if node.Stored() || b.depth > compileOnly && node.Kind == dbtrun.Source {
			databases[node.Relation.Fold().Database] = node.Relation.Database
		}
	}
	delete(databases, "")
	for _, name := range slices.Sorted(maps.Values(databases)) {
		added, err := dbt.AddDatabase(name)
		if err != nil {
			return err
		}
		if added {
			b.shims = append(b.shims, fmt.Sprintf("created the database `%s`", name))
		}
	}
	return nil
}

// feedSources puts fixtures where the sources look. A test project counts on
// its profile to name that place, and the profile is generated here.
func (b *build) feedSources(dbt *dbtrun.Session) error {
	sources := b.manifest.Of(dbtrun.Source)
	fixtures := b.fixturesFor(sources)
	prepared := filter(b.manifest.Lineage(slices.Collect(maps.Values(fixtures))...), func(n *dbtrun.Node) bool {
		return n.Kind == dbtrun.Model && b.pending(n)
	})
	if err := b.recordEarly(dbt.Build(prepared)); err != nil {
		return err
	}

	copies := map[string]int{}
	for _, source := range sources {
		fixture := fixtures[source]
		if fixture == nil || !b.succeeded(fixture) || fixture.Relation.Fold() == source.Relation.Fold() {
			continue
		}
		copied, err := dbt.Copy(fixture.Relation, source.Relation)
		if err != nil {
			return err
		}
		if copied {
			copies[source.Relation.Schema]++
		}
	}
	for _, schema := range slices.Sorted(maps.Keys(copies)) {
		b.shims = append(b.shims, fmt.Sprintf("copied %s into the schema `%s`, where the sources look",
			count(copies[schema], "fixture table"), schema))
	}
	return nil
}

// fixturesFor finds the node that stands for each source: a seed, or a test
// project's model that reads only seeds, with the name of the source's table.
func (b *build) fixturesFor(sources []*dbtrun.Node) map[*dbtrun.Node]*dbtrun.Node {
	readsSources := b.manifest.Downstream(sources...)
	byName := map[string][]*dbtrun.Node{}
	taken := map[dbtrun.Relation]*dbtrun.Node{}
	for _, node := range filter(b.manifest.Nodes, (*dbtrun.Node).Stored) {
		relation := node.Relation.Fold()
		taken[relation] = node
		if node.Kind == dbtrun.Seed || b.inTestProject(node) && !readsSources[node.ID] {
			byName[relation.Name] = append(byName[relation.Name], node)
		}
	}
	fixtures := map[*dbtrun.Node]*dbtrun.Node{}
	for _, source := range sources {
		wanted := source.Relation.Fold()
		candidates := byName[wanted.Name]
		if there := taken[wanted]; there != nil {
			candidates = filter(candidates, func(n *dbtrun.Node) bool { return n == there })
		}
		// dbt puts the target's schema before a custom one, so `raw` is found in `main_raw`.
		distance := func(n *dbtrun.Node) int {
			switch {
			case strings.HasSuffix(n.Relation.Fold().Schema, "_"+wanted.Schema):
				return 0
			case n.Kind == dbtrun.Seed:
				return 1
			}
			return 2
		}
		if len(candidates) > 0 {
			fixtures[source] = slices.MinFunc(candidates, func(x, y *dbtrun.Node) int { return cmp.Compare(distance(x), distance(y)) })
		}
	}
	return fixtures
}

func (b *build) inTestProject(n *dbtrun.Node) bool {
	return b.fixtures != nil && n.Package == b.fixtures.Name
}

// unfed reports whether n is a source whose table does not exist.
func (b *build) unfed(n *dbtrun.Node) bool {
	return n != nil && n.Kind == dbtrun.Source && b.table(n) == nil
}

func (b *build) unfedSources() []*dbtrun.Node { return filter(b.manifest.Nodes, b.unfed) }

// sourcesOf returns the sources that the nodes read, directly or not.
func (b *build) sourcesOf(nodes ...*dbtrun.Node) []*dbtrun.Node {
	return filter(b.manifest.Lineage(nodes...), func(n *dbtrun.Node) bool { return n.Kind == dbtrun.Source })
}

// sourceName returns "source.table".
func sourceName(n *dbtrun.Node) string { return strings.TrimPrefix(n.ID, "source."+n.Package+".") }
