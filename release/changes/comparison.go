package changes

import (
	"iter"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/world"
)

// A comparison is two surfaces with their items paired up, which is what rules read.
type comparison struct {
	base, head *surface.Surface
	settings   config.Config
	// first is set when there is no earlier release, so that nothing can break.
	first bool

	dependencies matching[project.Dependency]
	sources      matching[*surface.SourceTable]
	models       matching[*surface.Model]
	macros       matching[*surface.Macro]
	vars         matching[*surface.Var]
	definitions  matching[project.Definition]
	columns      []*columnDiff
	newlyMissing map[string]surface.Use
	// knownViews saves every rule from working out a model's views again.
	knownViews map[pair[*surface.Model]][]view
}

func newComparison(base, head *surface.Surface, settings config.Config) *comparison {
	c := &comparison{base: base, head: head, settings: settings, first: base.Name.File == "", knownViews: map[pair[*surface.Model]][]view{}}
	c.dependencies = match(base.Dependencies, head.Dependencies, project.Dependency.LikelyName)
	c.sources = readable(c, matchSources(base, head), func(t *surface.SourceTable) report.Place { return t.Place })
	c.models = readable(c, matchModels(base, head), func(m *surface.Model) report.Place { return m.Place })
	c.macros = readable(c, matchMacros(base, head, settings), func(m *surface.Macro) report.Place { return m.Place })
	c.vars = readable(c, matchVars(base, head), func(v *surface.Var) report.Place { return v.Place })
	c.definitions = readable(c, matchDefinitions(base, head), func(d project.Definition) report.Place { return d.Place })
	c.columns, c.newlyMissing = c.diffAllColumns(), c.missingVars()
	return c
}

// readable leaves out what only seems removed or added because its file cannot be parsed on the other side.
func readable[T any](c *comparison, m matching[T], place func(T) report.Place) matching[T] {
	m.removed = without(m.removed, func(item T) bool { return unparsable(c.head, place(item).File) })
	m.added = without(m.added, func(item T) bool { return unparsable(c.base, place(item).File) })
	return m
}

func unparsable(s *surface.Surface, file string) bool {
	return slices.ContainsFunc(s.Faults, func(fault report.Finding) bool {
		syntax := fault.Rule == project.YAMLSyntax || fault.Rule == project.UnreadableFile ||
			fault.Rule == project.JinjaSyntax && strings.HasSuffix(file, ".sql")
		return syntax && inPackage(s, fault.File) == inPackage(s, file)
	})
}

// inPackage makes paths comparable when the two versions lie in different folders.
func inPackage(s *surface.Surface, file string) string {
	return strings.TrimPrefix(file, strings.TrimSuffix(s.Name.File, tree.ProjectFile))
}

// A view is one model in one world, in both versions.
type view struct {
	when       world.World
	base, head *surface.Variant
	// shared is set when a consumer of the old release can be in this world and stays in it after upgrading.
	shared bool
	// live is set unless this world switches the model off.
	live bool
}

// views returns the model in every world that makes a difference to either version, the default first.
func (c *comparison) views(model pair[*surface.Model]) []view {
	views := c.knownViews[model]
	if views != nil {
		return views
	}
	for _, variant := range slices.Concat(model.base.Variants, model.head.Variants) {
		w := variant.When
		if slices.ContainsFunc(views, func(v view) bool { return slices.Equal(v.when, w) }) {
			continue
		}
		v := view{when: w, base: model.base.At(w), head: model.head.At(w), shared: c.shared(model, w)}
		v.live = !switchedOff(model.base, v.base, w) && !switchedOff(model.head, v.head, w)
		views = append(views, v)
	}
	c.knownViews[model] = views
	return views
}

func (c *comparison) shared(model pair[*surface.Model], w world.World) bool {
	return !slices.ContainsFunc(w, func(setting world.Setting) bool {
		switch setting.Kind {
		case world.Var:
			return c.base.Vars[setting.Name] == nil || c.head.Vars[setting.Name] == nil
		case world.Adapter:
			return !c.servedBefore(setting.Value)
		case world.Branch:
			return !branchesOn(model.base, setting) || !branchesOn(model.head, setting)
		}
		return false
	})
}

// servedBefore is false for a rare adapter that the old release did not name. Supporting one breaks nobody.
func (c *comparison) servedBefore(adapter string) bool {
	return c.base.Adapters[adapter] || slices.Contains(world.CommonAdapters(), adapter)
}

// adapterWorlds returns the default world and one for each adapter that the old release served.
func (c *comparison) adapterWorlds() []world.World {
	worlds := []world.World{nil}
	for _, adapter := range slices.Concat(world.CommonAdapters(), sortedKeys(c.base.Adapters)) {
		worlds = append(worlds, world.World{{Kind: world.Adapter, Value: adapter}})
	}
	return worlds
}

func branchesOn(model *surface.Model, setting world.Setting) bool {
	return slices.ContainsFunc(model.Variants, func(v *surface.Variant) bool { return slices.Contains(v.When, setting) })
}

// liveViews returns the shared views in which a consumer has the model before and after.
func (c *comparison) liveViews(model pair[*surface.Model]) iter.Seq[view] {
	return func(yield func(view) bool) {
		for _, v := range c.views(model) {
			if v.shared && v.live && !yield(v) {
				return
			}
		}
	}
}

// switchedOff is false for a model that is off by default, because a consumer's own config can enable it.
func switchedOff(m *surface.Model, variant *surface.Variant, w world.World) bool {
	return !variant.Enabled && m.At(w.Only(world.Adapter)).Enabled
}

func title(kind project.Kind) string { return strings.ToUpper(string(kind[:1])) + string(kind[1:]) }
