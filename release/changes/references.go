package changes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

func checkReferences(c *comparison, f *findings) {
	// What seems missing may be in a file that cannot be read.
	if c.first || slices.ContainsFunc(c.head.Faults, func(fault report.Finding) bool { return unparsable(c.head, fault.File) }) {
		return
	}
	references := slices.SortedFunc(maps.Keys(c.head.Unresolved), func(a, b surface.Reference) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	for _, reference := range references {
		use, name := c.head.Unresolved[reference], reference.Name
		if _, known := c.base.Unresolved[reference]; known || !c.reachesConsumers(use) {
			continue
		}
		message := fmt.Sprintf("`%s` refers to the %s `%s`%s, which the package does not define or enable.", use.By, reference.Kind, name, use.When.Clause())
		if reference.Kind == surface.UnprefixedMacro {
			// It works in hooks and operations, so only a prefix that was dropped is certain to hurt.
			if !slices.Contains(c.base.Macros[use.By].Calls, name) {
				continue
			}
			message = fmt.Sprintf("`%s` calls `%s` without the prefix `%s.`, which fails in a consumer's project.", use.By, name, c.head.Name.Text)
		}
		switch {
		case c.certainlyUnresolved(reference, use):
			f.change(report.Change{Subject: name, Place: use.Place, Message: message, Upgrade: fmt.Sprintf("Do not use `%s` until the package is mended.", use.By)})
		case !c.buildsOnDependencies(reference.Kind):
			f.undecided(name, use.Place, "%s It may come from elsewhere, or stand where it never runs.", message)
		}
	}
}

// reachesConsumers is false for a use in a new macro, or under a new var: nobody relies on those yet.
func (c *comparison) reachesConsumers(use surface.Use) bool {
	if macro := c.head.Macros[use.By]; macro != nil && macro.File == use.File {
		return c.base.Macros[use.By] != nil
	}
	return c.shared(pair[*surface.Model]{}, use.When)
}

func (c *comparison) certainlyUnresolved(reference surface.Reference, use surface.Use) bool {
	name := reference.Name
	// What was the package's own is gone, unless it moved into a new dependency.
	gone := func(wasOwn bool) bool { return len(c.head.Absent) == 0 || wasOwn && len(c.dependencies.added) == 0 }
	switch reference.Kind {
	case surface.TableReference:
		owned := func(s *surface.Surface) bool { return s.Models[name] != nil || s.Sources[name] != nil }
		return owned(c.head) || gone(owned(c.base))
	case surface.DocReference:
		return gone(slices.Contains(c.base.Docs, name))
	case surface.MacroReference:
		return !use.Guarded || c.base.Macros[name] != nil
	}
	return !use.Guarded
}

// buildsOnDependencies reports whether the package is one that takes such things from dependencies, and so names new ones all the time.
func (c *comparison) buildsOnDependencies(kind surface.ReferenceKind) bool {
	if kind != surface.TableReference && kind != surface.DocReference {
		return false
	}
	for reference := range c.base.Unresolved {
		if reference.Kind == surface.TableReference {
			return true
		}
	}
	return len(c.dependencies.added) > 0
}
