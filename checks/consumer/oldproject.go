package consumer

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// oldProjects returns a trial of the head in each of the last release's test projects. One that the head
// still has, with at most some models and tests added, cannot show anything new and is left out.
func (t *tester) oldProjects(trials []*trial, base *project.Project) []*trial {
	testProjects, err := testProjectsOf(base, t.Project)
	// A renamed package breaks every consumer, and the old project would go on installing the old one.
	if err != nil || base.Name != trials[0].plan.pkg.Name {
		return nil
	}
	var olds []*trial
	for _, testProject := range testProjects {
		old := &trial{plan: trials[1].plan.inOldProject(testProject, base), plain: trials[1]}
		if len(testProjects) > 1 {
			old.plan.name += " (" + testProject.Tree.Dir + ")"
		}
		successor := slices.IndexFunc(trials, func(t *trial) bool { return t.plan.fixtures != nil && t.plan.fixtures.Name == testProject.Name })
		if successor >= 0 {
			old.plain = trials[successor]
			old.plan.focus = dropped(testProject, old.plain.plan.fixtures)
		}
		if old.plan.focus == nil || len(old.plan.focus) > 0 {
			old.plan.keepsValues = old.plan.focus == nil
			olds = append(olds, old)
		}
	}
	return olds
}

func (p plan) inOldProject(testProject, base *project.Project) plan {
	p.name, p.fixtures, p.twice = "test project of "+base.Tree.Label, testProject, false
	return p
}

// dropped returns the models and tests of a test project that its successor changed or
// removed. It returns nil when anything else that dbt reads differs, since that can affect every node.
func dropped(old, successor *project.Project) []dbtrun.File {
	oldNodes, oldRest := dbtFiles(old)
	newNodes, newRest := dbtFiles(successor)
	if !maps.Equal(oldRest, newRest) {
		return nil
	}
	files := []dbtrun.File{}
	for _, name := range slices.Sorted(maps.Keys(oldNodes)) {
		if oldNodes[name] != newNodes[name] {
			files = append(files, dbtrun.File{Package: old.Name, Path: name})
		}
	}
	return files
}

// dbtFiles returns the text of a project's models and tests, and of all else that dbt reads, by path.
func dbtFiles(p *project.Project) (nodes, rest map[string]string) {
	nodes, rest = map[string]string{}, map[string]string{tree.ProjectFile: settingsOf(p)}
	folders := []string{"."}
	for _, setting := range p.Settings.Entries() {
		if strings.HasSuffix(setting.Key, "-paths") {
			folders = append(folders, setting.Value.Texts()...)
		}
	}
	relative := func(name string) string {
		name, _ = filepath.Rel(p.Tree.Dir, name)
		return filepath.ToSlash(name)
	}
	for _, folder := range folders {
		_ = fs.WalkDir(p.Tree.FS, path.Join(p.Tree.Dir, folder), func(name string, _ fs.DirEntry, _ error) error {
			name = relative(name)
			if pattern(`^(packages|dependencies)\.yml$|/.*\.(sql|py|csv|ya?ml)$`).MatchString(name) && !strings.HasPrefix(name, "ci/") {
				rest[name] = readText(p.Tree, name)
			}
			return nil
		})
	}
	for _, node := range p.Nodes {
		if name := relative(node.File); node.Kind != project.Seed {
			nodes[name] = readText(p.Tree, name)
			delete(rest, name)
		}
	}
	return nodes, rest
}

// settingsOf returns what dbt_project.yml says, without what many packages change in every
// release to no effect here: dbt ignores the version, and fixtures are put in any schema.
func settingsOf(p *project.Project) string {
	var text strings.Builder
	var write func(prefix string, entries []yamldoc.Pair)
	write = func(prefix string, entries []yamldoc.Pair) {
		for _, entry := range entries {
			switch key := prefix + entry.Key; {
			case entry.Value.Is(yamldoc.Map):
				write(key+".", entry.Value.Pairs)
			case key == "version" || strings.HasSuffix(key, "schema"):
				text.WriteString(key + "\n")
			default:
				text.WriteString(key + ": " + entry.Value.String() + "\n")
			}
		}
	}
	write("", p.Settings.Entries())
	return text.String()
}

// suspects returns the errors in an old test project that the head's own run does not have.
// A test that finds rows is not among them: a mended bug changes expected values too.
func (t *trial) suspects() []*problem {
	if t.plain.head.manifest == nil {
		return nil
	}
	own := t.plain.head
	return filter(t.head.problems, func(p *problem) bool {
		if p.node == nil {
			return p.cause != unsuitableSetup && len(own.stops) == 0
		}
		return p.cause != unsuitableSetup && t.head.results[p.node.ID].Status == dbtrun.Errored && !own.hasFailed(p.node)
	})
}

// workedBefore reports whether the last release did what the head fails at. A model that is new
// counts when the head's own run builds it, since every consumer's next build includes it.
func (t *trial) workedBefore(p *problem) bool {
	if passed, _ := t.onBaseline(p); passed || p.node == nil || t.base == nil || t.base.manifest == nil {
		return passed
	}
	return t.base.twinOf(p.node, t.head) == nil && p.node.Stored() && t.plain.head.succeeded(p.node)
}

// judgeOldProject reports a trial of oldProjects, unless there was nothing to build in it.
func judgeOldProject(t *trial) (runs []report.Run, breaks []surface.Break) {
	b := t.head
	switch {
	case t.plain.head.manifest == nil:
		return nil, nil
	case b == nil:
		return []report.Run{t.excused()}, nil
	}
	suspects := filter(t.suspects(), t.workedBefore)
	for _, p := range suspects {
		found := surface.Break{Kind: surface.FailedConsumer}
		if p.node != nil {
			found = b.breakAt(surface.FailedConsumer, p.node)
			found.Doubt = b.doubtAbout(p)
		}
		found.Error, found.Place = p.Message, p.Place
		found.InBase = b.fixtures.Tree.Dir != "." && within(p.File, b.fixtures.Tree.Dir) && !within(b.pkg.Tree.Dir, b.fixtures.Tree.Dir)
		breaks = append(breaks, found)
	}

	run := b.partialRun(nil)
	b.tally(&run)
	if b.manifest != nil {
		if wanted, partly := b.wanted(); partly && len(wanted) == 0 {
			return nil, nil
		} else if partly {
			run.ModelsSkipped = 0
		}
	}
	excused := filter(b.problems, func(p *problem) bool { return !slices.Contains(suspects, p) })
	conclude(&run, breaks, excused, "in the test project of "+b.fixtures.Tree.Label, t.plain.head, t.plain.head.second)
	return []report.Run{run}, breaks
}

// doubtAbout says why an error in an old test project may not be one that a consumer would get.
func (b *build) doubtAbout(p *problem) string {
	switch {
	case p.cause == packageFault && !b.guessedColumns(p.node), p.cause == missingConfig:
		return ""
	case b.weakens(p.node) != "":
		return b.weakens(p.node)
	case pattern(`Conversion Error|invalid input syntax|explicit (type )?cast`).MatchString(p.Message):
		return "the types of the fixtures' columns were guessed from their values"
	case p.cause == otherDialect:
		return "the code may be meant for another warehouse"
	}
	return ""
}
