package consumer

import (
	"fmt"
	"slices"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
)

// strayProblems explains why nothing was run: these nodes would be written outside the run's own schemas.
func (b *build) strayProblems(ids []string) []*problem {
	var problems []*problem
	for _, id := range ids {
		node := b.manifest.Node(id)
		p := newProblem(unsuitableSetup, b.placeOfStray(node), fmt.Sprintf(
			"Nothing was run, because `%s` would be written to `%s.%s`, outside the schemas that dbtship makes for a run. "+
				"Keep it in the target's database, in a schema whose name holds `target.schema`, or test on DuckDB.",
			node.Name, node.Relation.Database, node.Relation.Schema))
		p.Node = node.Name
		problems = append(problems, p)
	}
	return problems
}

// placeOfStray finds the setting or the macro that moves a node, or else the node.
func (b *build) placeOfStray(node *dbtrun.Node) report.Place {
	moves := pattern(`\b(target_schema|target_database|database|target_project|project)["']?\s*[:=]`)
	own, _ := b.excerptOfNode(node)
	if index, found := own.find(moves); found && own.editable() {
		return own.at(index)
	}
	for _, macro := range b.manifest.Of(dbtrun.Macro) {
		if macro.Name == "generate_schema_name" || macro.Name == "generate_database_name" {
			if code, found := b.excerptOfNode(macro); found && code.editable() && (code.from(b.fixtures) || macro.Package == node.Package) {
				return code.at(0)
			}
		}
	}
	for _, member := range slices.Backward(b.members) {
		settings, _ := excerptOf(member, tree.ProjectFile, "")
		if index, found := settings.find(moves); found && settings.editable() {
			return settings.at(index)
		}
	}
	switch {
	case own.editable():
		return own.at(0)
	case own.owner != nil:
		return own.owner.declared
	}
	return report.Place{File: b.pkg.Settings.File, Line: 1}
}
