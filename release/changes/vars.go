package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

var varRules = []Rule{
	{
		ID: "var-removed", Level: report.Breaking,
		Summary: "A var or environment variable is no longer read.",
		Why:     "A consumer's value is ignored from now on, with no warning from dbt.",
		check: func(c *comparison, f *findings) {
			for _, v := range c.vars.removed {
				if macro := c.newAbsentMacro(v); macro != "" {
					f.undecided(v.Name, c.head.Name.Place, "The package no longer reads the %s itself. `%s` may, but is not at hand.", describeVar(v), macro)
					continue
				}
				f.change(report.Change{
					Subject: v.Name, Before: defaultText(v), Place: v.Place, InBase: true,
					Message: fmt.Sprintf("The %s is no longer read.", describeVar(v)),
					Upgrade: fmt.Sprintf("If you set the %s, check the result without it.", describeVar(v)),
				})
			}
		},
	},
	{
		ID: "var-renamed", Level: report.Breaking,
		Summary: "A var or environment variable was renamed.",
		Why:     "A consumer's value under the old name is ignored from now on.",
		check: func(c *comparison, f *findings) {
			for _, v := range c.vars.renamed {
				f.change(report.Change{
					Subject: v.base.Name, Before: v.base.Name, After: v.head.Name, Place: v.head.Place,
					Message: fmt.Sprintf("The %s was renamed to `%s`.", describeVar(v.base), v.head.Name),
					Upgrade: fmt.Sprintf("If you set `%s`, set `%s` in its place.", v.base.Name, v.head.Name),
				})
			}
		},
	},
	{
		ID: "var-required", Level: report.Breaking,
		Summary: "A default build, or a macro that existed, reads a var or environment variable that has no default and was not needed before.",
		Why:     "dbt stops until the consumer sets it.",
		check: func(c *comparison, f *findings) {
			for _, v := range inOrder(c.head.Vars) {
				if use := c.newlyRequired(v); use != nil {
					f.change(report.Change{
						Subject: v.Name, Before: defaultText(c.base.Vars[v.Name]), After: "required", Place: use.Place,
						Message: fmt.Sprintf("The %s is now required: `%s` reads it%s, and it has no default.", describeVar(v), use.By, use.When.Clause()),
						Upgrade: fmt.Sprintf("Set the %s.", describeVar(v)),
					})
				} else if old := c.base.Vars[v.Name]; v.Possibly != nil && !c.first && (old == nil || old.Need == surface.Need{}) {
					f.undecided(v.Name, v.Possibly.Place, "`%s` may now need the %s, which has no default: that depends on %s.", v.Possibly.By, describeVar(v), v.Reason)
				}
			}
		},
	},
	{
		ID: "var-default-changed", Level: report.Breaking,
		Summary: "The default of a var or environment variable changed.",
		Why:     "Consumers who do not set it get other results. The empty values `none`, `''`, `[]` and `{}` count as one.",
		check: func(c *comparison, f *findings) {
			adapters := c.adapterWorlds()
			for _, v := range c.vars.kept {
				for _, w := range adapters {
					adapter, named := w.Get(world.Adapter, "")
					if named && !variesByAdapter(v.base) && !variesByAdapter(v.head) {
						break
					}
					if before, after, changed := c.changedDefault(v, adapter); changed && !c.followsRename(before.Text, after.Text) {
						f.value(before, after, "The default of the "+describeVar(v.head)+w.Clause(), report.Change{
							Subject: v.head.Name,
							Upgrade: fmt.Sprintf("To keep the old behaviour, set the %s to `%s`.", describeVar(v.head), before.Text),
						})
					}
				}
			}
		},
	},
	{
		ID: "var-added", Level: report.Feature,
		Summary: "A var or environment variable was added that consumers need not set.",
		Why:     "Consumers can configure more.",
		check: func(c *comparison, f *findings) {
			for _, v := range c.vars.added {
				if c.newlyRequired(v) == nil {
					f.change(report.Change{Subject: v.Name, After: defaultText(v), Place: v.Place, Message: fmt.Sprintf("New %s.", describeVar(v))})
				}
			}
		},
	},
}

func matchVars(base, head *surface.Surface) matching[*surface.Var] {
	// A var whose name goes to an absent dependency's macro is taken to be read there.
	own := func(s, other *surface.Surface) []*surface.Var {
		return without(inOrder(s.Vars), func(v *surface.Var) bool { return other.Vars[v.Name] == nil && other.Mentioned[v.Name] })
	}
	return match(own(base, head), own(head, base), func(v *surface.Var) string { return v.Name }, func(v *surface.Var) string {
		s := head
		if base.Vars[v.Name] == v {
			s = base
		}
		return fmt.Sprint(inPackage(s, v.File), defaultText(v), sortedKeys(v.ReadBy))
	})
}

func describeVar(v *surface.Var) string {
	if name, found := strings.CutPrefix(v.Name, surface.EnvPrefix); found {
		return "environment variable `" + name + "`"
	}
	return "var `" + v.Name + "`"
}

func defaults(v *surface.Var) []surface.Default {
	if v.Declared != nil {
		return []surface.Default{*v.Declared}
	}
	return v.Defaults
}

func variesByAdapter(v *surface.Var) bool {
	return slices.ContainsFunc(defaults(v), func(value surface.Default) bool { return len(value.ByAdapter) > 0 })
}

func defaultText(v *surface.Var) string {
	switch {
	case v == nil:
		return ""
	case len(defaults(v)) == 0:
		return "no default"
	case defaults(v)[0].Unknown != "":
		return "computed"
	}
	return defaults(v)[0].Text
}

// changedDefault finds a default that is gone. Where a package reads a var with
// several defaults, one that went away together with its file is no change.
func (c *comparison) changedDefault(v pair[*surface.Var], adapter string) (before, after surface.Value, changed bool) {
	old, current := defaults(v.base), defaults(v.head)
	if len(old) == 0 || len(current) == 0 {
		return before, after, false
	}
	texts, byFile := map[string]bool{}, map[string][]surface.Value{}
	for _, item := range current {
		value, file := item.On(adapter), inPackage(c.head, item.File)
		texts[canonicalDefault(value.Text)], byFile[file] = true, append(byFile[file], value)
	}
	anyKept := false
	for _, item := range old {
		before = item.On(adapter)
		same := func(value surface.Value) bool { return sameDefault(value.Text, before.Text) }
		inFile := byFile[inPackage(c.base, item.File)]
		if v.head.Declared != nil {
			inFile = []surface.Value{v.head.Declared.On(adapter)}
		}
		if len(inFile) > 0 && !slices.ContainsFunc(inFile, same) {
			return before, inFile[0], true
		}
		anyKept = anyKept || texts[canonicalDefault(before.Text)]
	}
	return old[0].On(adapter), current[0].On(adapter), !anyKept
}

// followsRename tells whether two defaults name one relation, whose new name is reported already.
func (c *comparison) followsRename(before, after string) bool {
	source := func(t *surface.SourceTable) string { return fmt.Sprintf("source('%s', '%s')", t.Source, t.Table) }
	ref := func(m *surface.Model) string { return fmt.Sprintf("ref('%s')", m.Key) }
	return slices.ContainsFunc(c.sources.renamed, func(t pair[*surface.SourceTable]) bool {
		return source(t.base) == before && source(t.head) == after
	}) || slices.ContainsFunc(c.models.renamed, func(m pair[*surface.Model]) bool {
		return ref(m.base) == before && ref(m.head) == after && !c.private(m.base) && !c.private(m.head)
	})
}

func (c *comparison) newlyRequired(v *surface.Var) *surface.Use {
	old := c.base.Vars[v.Name]
	if old == nil {
		old = new(surface.Var)
	}
	if c.first || old.Required != nil || old.Possibly != nil {
		return nil
	}
	if v.Required != nil {
		return v.Required
	}
	if use, found := c.newlyMissing[v.Name]; found {
		return &use
	}
	for _, macro := range sortedKeys(v.RequiredByMacros) {
		if _, known := old.RequiredByMacros[macro]; !known && c.base.Macros[macro] != nil {
			return &surface.Use{By: macro, Place: v.RequiredByMacros[macro]}
		}
	}
	return nil
}

// missingVars finds the vars that a model did without and now needs, in a world that a consumer can be in.
func (c *comparison) missingVars() map[string]surface.Use {
	uses := map[string]surface.Use{}
	for _, m := range slices.Backward(c.models.both()) {
		for name, use := range m.head.MissingVars {
			old := c.base.Vars[name]
			neededBefore := old != nil && len(defaults(old)) == 0
			if _, known := m.base.MissingVars[name]; !known && !neededBefore && len(use.When) > 0 && c.shared(m, use.When) && m.base.At(use.When).Enabled {
				uses[name] = use
			}
		}
	}
	return uses
}

// newAbsentMacro names a macro that a former reader of the var now calls, whose code is not at hand, and
// which could know the var's name: it is passed a part of it, or its package's name starts like it.
func (c *comparison) newAbsentMacro(v *surface.Var) string {
	firstWord := func(name string) string { return name[:strings.IndexAny(name+"_", "_:.")] }
	partOfName := func(text string) bool { return len(text) > 2 && strings.Contains(v.Name, text) }
	for _, key := range sortedKeys(v.ReadBy) {
		model := c.head.Models[key]
		if model == nil {
			continue
		}
		for _, macro := range sortedKeys(model.AbsentMacros) {
			_, calledBefore := c.base.Models[key].AbsentMacros[macro]
			if !calledBefore && (firstWord(macro) == firstWord(v.Name) || slices.ContainsFunc(model.AbsentMacros[macro], partOfName)) {
				return macro
			}
		}
	}
	return ""
}
