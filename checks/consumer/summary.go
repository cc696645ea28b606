package consumer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/report"
)

func (b *build) ownModels() []*dbtrun.Node {
	return filter(b.manifest.Of(dbtrun.Model), func(n *dbtrun.Node) bool { return n.Package == b.pkg.Name })
}

// countedModels are the package's tables and views, or the test project's when it has none to build.
func (b *build) countedModels() []*dbtrun.Node {
	own := b.ownModels()
	if stored := filter(own, (*dbtrun.Node).Stored); len(stored) > 0 || len(own) == 0 && hasModels(b.pkg) {
		return stored
	}
	return filter(b.manifest.Of(dbtrun.Model), func(n *dbtrun.Node) bool { return n.Stored() && b.inTestProject(n) })
}

func (b *build) tally(run *report.Run) {
	if b.manifest == nil {
		return
	}
	if b.depth == compileOnly {
		b.tallyCompiled(run)
		return
	}
	for _, model := range b.countedModels() {
		switch {
		case b.hasFailed(model):
			run.ModelsFailed++
		case !b.succeeded(model):
			run.ModelsSkipped++
		case b.hasRows(model):
			run.ModelsBuilt++
		default:
			run.ModelsBuilt++
			run.ModelsEmpty++
			run.EmptyModels = append(run.EmptyModels, model.Name)
		}
	}
	seeds, tests := b.manifest.Of(dbtrun.Seed), b.manifest.Of(dbtrun.DataTest, dbtrun.UnitTest)
	run.SeedsLoaded, run.SeedsFailed = len(filter(seeds, b.succeeded)), len(filter(seeds, b.hasFailed))
	run.TestsWarned = len(filter(tests, func(n *dbtrun.Node) bool { return b.results[n.ID].Status == dbtrun.Warn }))
	run.TestsPassed, run.TestsFailed = len(filter(tests, b.succeeded))-run.TestsWarned, len(filter(tests, b.hasFailed))
}

func (b *build) tallyCompiled(run *report.Run) {
	models := b.ownModels()
	run.ModelsCompiled = len(filter(models, b.succeeded))
	for _, p := range b.problems {
		if !b.onlyLacksTables(p) && slices.Contains(models, p.node) {
			run.ModelsFailed++
		}
	}
	run.ModelsSkipped = len(models) - run.ModelsCompiled - run.ModelsFailed
}

func (b *build) passedSummary(run report.Run) string {
	if b.parseOnly() {
		return "The package installs and dbt 2 parses it. Nothing was built, because dbt 2 downloads its database drivers."
	}
	if b.depth == compileOnly {
		summary := "The package installs and parses, and " + count(run.ModelsCompiled, "model") + " compiled."
		if run.ModelsSkipped > 0 {
			summary += fmt.Sprintf(" Another %d can compile only once the tables exist.", run.ModelsSkipped)
		}
		return summary + " This run builds nothing."
	}
	summary := "Built " + count(run.ModelsBuilt, "model")
	var inputs []string
	if run.SeedsLoaded > 0 {
		inputs = append(inputs, count(run.SeedsLoaded, "seed"))
	}
	if b.invented.any() {
		inputs = append(inputs, count(len(b.invented.tables), "made-up source table"))
	}
	if len(inputs) > 0 {
		summary += " on " + strings.Join(inputs, " and ")
	}
	if run.TestsPassed > 0 {
		summary += " and passed " + count(run.TestsPassed, "test")
	}
	summary += "."
	if run.TestsWarned > 0 {
		summary += " " + count(run.TestsWarned, "test") + " warned."
	}
	return summary + emptyNote(run) + b.unfedNote(b.countedModels())
}

func (b *build) inventedNote() string {
	if !b.invented.any() {
		return ""
	}
	return " To test on real rows, add a test project with a seed for each source table."
}

// hookNote names a macro of the package that a hook calls in vain.
func (b *build) hookNote() string {
	for _, macro := range b.manifest.Calls(b.manifest.Of(dbtrun.Hook)...) {
		if macro.Package == b.pkg.Name && b.isHollow(macro) {
			return " A hook calls `" + macro.Name + "`, which is empty and has no DuckDB version."
		}
	}
	return ""
}

func emptyNote(run report.Run) string {
	if run.ModelsEmpty == 0 {
		return ""
	}
	return fmt.Sprintf(" %d of %s had no rows.", run.ModelsEmpty, count(run.ModelsBuilt, "model"))
}

// unfedNote names the sources that the nodes read and no fixture stands for.
func (b *build) unfedNote(nodes []*dbtrun.Node) string {
	var names []string
	for _, source := range filter(b.sourcesOf(nodes...), b.unfed) {
		names = append(names, sourceName(source))
	}
	if len(names) == 0 {
		return ""
	}
	return " No seed was loaded for " + list(distinct(names)) + "."
}

func (b *build) brokenSummary(faults []*problem) string {
	switch {
	case b.members == nil:
		return "The package does not install."
	case b.manifest == nil:
		return "dbt " + b.dbtVersion + " cannot parse a project that installs the package."
	case b.depth == compileOnly:
		return failures(faults) + " to compile in a project that supplies nothing. The package must define or declare all that it uses."
	}
	if b.invented.any() {
		return failures(faults) + " in a way that the made-up source tables do not explain."
	}
	return failures(faults) + " on the package's own fixtures."
}

func (b *build) configSummary(problems []*problem) string {
	var vars, envVars []string
	for _, p := range problems {
		vars, envVars = append(vars, p.vars...), append(envVars, p.envVars...)
	}
	switch {
	case len(envVars) > 0:
		return needs(distinct(vars), distinct(envVars)) + " dbt sees none of your environment here, so give env_var() a default."
	case len(vars) > 0:
		return needs(distinct(vars), nil) + " Give defaults in the package, or values for this test under test.vars in .dbtship.yml."
	case problems[0].seed != "":
		return problems[0].Message + " Only a test project that has this seed can be built."
	}
	return "A dependency needs something that only its user has, so nothing was run."
}

func (b *build) excusedSummary(problems []*problem, run report.Run) string {
	switch {
	case strings.HasPrefix(problems[0].Message, "Nothing was run, because"):
		return problems[0].Message
	case b.members == nil:
		return "The package does not allow dbt " + b.dbtVersion + ", so nothing was run."
	case b.manifest == nil && problems[0].cause == otherDialect:
		return "The package does not parse for DuckDB, in code that seems to be meant for another warehouse."
	case b.manifest == nil:
		return "dbt " + b.dbtVersion + " cannot parse this consumer project, and nothing shows that the package is at fault."
	}
	reasons := []struct {
		cause cause
		text  string
	}{
		{unsuitableSetup, "to load into DuckDB, so the package ran on part of its fixtures"},
		{missingTable, "for want of a table"},
		{otherDialect, "in code that seems to be meant for another warehouse"},
		{unexplained, "for a reason that may lie with DuckDB or the fixtures, and nothing shows a regression"},
	}
	var sentences []string
	if b.depth > compileOnly && run.ModelsBuilt > 0 {
		sentences = append(sentences, fmt.Sprintf("Built %d of %s.", run.ModelsBuilt, count(len(b.countedModels()), "model")))
	}
	invented := filter(problems, func(p *problem) bool { return p.invented })
	if len(invented) > 0 {
		sentences = append(sentences, failures(invented)+" on made-up tables, whose rows or types may be the reason."+b.inventedNote())
	}
	for _, reason := range reasons {
		if matching := filter(problems, func(p *problem) bool { return p.cause == reason.cause && !p.invented }); len(matching) > 0 {
			sentences = append(sentences, failures(matching)+" "+reason.text+".")
		}
	}
	summary := strings.Join(sentences, " ")
	if b.depth > compileOnly {
		summary += emptyNote(run) + b.hookNote() + b.unfedNote(b.countedModels())
	}
	return summary
}

// failures starts a sentence: "2 models and 1 test failed".
func failures(problems []*problem) string {
	nouns := map[dbtrun.Kind]string{dbtrun.UnitTest: "test", dbtrun.Hook: "hook"}
	counts := map[string]int{}
	var order []string
	for _, p := range problems {
		noun := "dbt command"
		if p.node != nil {
			if noun = nouns[p.node.Kind]; noun == "" {
				noun = string(p.node.Kind)
			}
		}
		if counts[noun]++; counts[noun] == 1 {
			order = append(order, noun)
		}
	}
	for i, noun := range order {
		order[i] = count(counts[noun], noun)
	}
	return strings.Join(order, " and ") + " failed"
}
