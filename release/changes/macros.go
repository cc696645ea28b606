package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

var macroRules = slices.Concat([]Rule{
	{
		ID: "macro-removed", Level: report.Breaking,
		Summary: "A macro, generic test or materialization was removed, or now only raises an error.",
		Why:     "Consumers' calls fail. Every macro is public unless its name starts with `_` or the configuration lists it as private.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.macros.kept {
				if !isImplementation(m.head) && m.head.Raises && !m.base.Raises {
					f.touched[m.head.Name] = true
					f.change(report.Change{
						Subject: m.head.Name, Before: signature(m.base), Place: m.head.Place,
						Message: fmt.Sprintf("The %s now only raises an error.", describeMacro(m.head)), Upgrade: fmt.Sprintf("Stop using `%s`.", callName(m.head)),
					})
				}
			}
			for _, m := range without(c.macros.removed, isImplementation) {
				f.change(report.Change{
					Subject: m.Name, Before: signature(m), Place: m.Place, InBase: true,
					Message: fmt.Sprintf("The %s was removed.", describeMacro(m)),
					Upgrade: fmt.Sprintf("Stop using `%s`, or copy it into your project.", callName(m)),
				})
			}
		},
	},
	{
		ID: "macro-renamed", Level: report.Breaking,
		Summary: "A macro, generic test or materialization was renamed.",
		Why:     "Consumers' calls of the old name fail.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.macros.renamed {
				f.change(report.Change{
					Subject: m.base.Name, Before: callName(m.base), After: callName(m.head), Place: m.head.Place,
					Message: fmt.Sprintf("The %s was renamed to `%s`.", describeMacro(m.base), callName(m.head)),
					Upgrade: fmt.Sprintf("Use `%s` in place of `%s`.", callName(m.head), callName(m.base)),
				})
			}
		},
	},
	{
		ID: "macro-implementation-removed", Level: report.Breaking,
		Summary: "An adapter's implementation of a dispatched macro was removed, or no longer fits the macro's call.",
		Why:     "Consumers on that adapter fall back to other SQL, which may not run there, or get an error.",
		check: func(c *comparison, f *findings) {
			for _, m := range c.macros.kept {
				if problem := c.dispatchProblem(m); problem != "" {
					f.touched[m.head.Name] = true
					f.change(report.Change{
						Subject: m.head.Name, Place: m.head.Place, Message: fmt.Sprintf("The %s %s.", describeMacro(m.head), problem),
						Upgrade: fmt.Sprintf("If you rely on `%s`, write an implementation in your project.", m.head.Name),
					})
				}
			}
			for _, m := range c.macros.removed {
				if isImplementation(m) && (c.head.Macros[m.Implements] != nil || c.base.Macros[m.Implements] == nil) {
					f.change(report.Change{
						Subject: m.Name, Before: m.Name, Place: m.Place, InBase: true,
						Message: fmt.Sprintf("The %s was removed.", describeMacro(m)),
						Upgrade: fmt.Sprintf("If you rely on `%s`, copy it into your project.", m.Name),
					})
				}
			}
		},
	},
}, argumentRules, []Rule{
	{
		ID: "macro-added", Level: report.Feature,
		Summary: "A macro, a materialization or an adapter's implementation was added.",
		Why:     "Consumers can call it.",
		check:   addedMacros(false),
	},
	{
		ID: "generic-test-added", Level: report.Feature,
		Summary: "A generic test was added.",
		Why:     "Consumers can use it in their property files.",
		check:   addedMacros(true),
	},
})

// dispatchProblem says why a macro that is still there no longer works on some adapter, if so.
func (c *comparison) dispatchProblem(m pair[*surface.Macro]) string {
	before, after := c.base.Macros[m.base.Implements], c.head.Macros[m.base.Implements]
	switch {
	case m.head.Unfit && !m.base.Unfit:
		return "cannot take the arguments that it is now given"
	case m.head.Dispatches && !m.base.Dispatches && c.head.Macros["default__"+m.head.Name] == nil:
		return "now has implementations for some adapters and no default one"
	case isImplementation(m.head) && m.head.Raises && !m.base.Raises:
		return "now only raises an error"
	case before != nil && after != nil && before.Dispatches && !after.Dispatches && !strings.HasPrefix(m.head.Name, "default__"):
		return "is no longer dispatched to"
	}
	return ""
}

func addedMacros(tests bool) func(*comparison, *findings) {
	return func(c *comparison, f *findings) {
		for _, m := range c.macros.added {
			withItsMacro := c.head.Macros[m.Implements] != nil && c.base.Macros[m.Implements] == nil
			if isGenericTest(m) == tests && !withItsMacro {
				f.change(report.Change{Subject: m.Name, After: signature(m), Place: m.Place, Message: fmt.Sprintf("New %s.", describeMacro(m))})
			}
		}
	}
}

func matchMacros(base, head *surface.Surface, settings config.Config) matching[*surface.Macro] {
	private := func(name string) bool { return strings.HasPrefix(name, "_") || name != "" && settings.IsPrivate(name) }
	public := func(s *surface.Surface) []*surface.Macro {
		return without(inOrder(s.Macros), func(m *surface.Macro) bool {
			return private(m.Name) || private(callName(m)) || private(m.Implements)
		})
	}
	return match(public(base), public(head), func(m *surface.Macro) string { return m.Name }, func(m *surface.Macro) string {
		if isImplementation(m) {
			return "" // The same SQL under another adapter's prefix is no rename.
		}
		return m.Code.Canonical()
	})
}

func isImplementation(m *surface.Macro) bool { return m.Implements != "" }

func isGenericTest(m *surface.Macro) bool { return strings.HasPrefix(m.Name, "test_") }

// callName is the name that consumers write.
func callName(m *surface.Macro) string {
	return strings.TrimPrefix(strings.TrimPrefix(m.Name, "test_"), "materialization_")
}

// adapterPrefixes serve only to word a macro that implements another package's.
var adapterPrefixes = append(world.CommonAdapters(), "default", "duckdb", "athena", "clickhouse", "fabric", "oracle", "sqlserver", "synapse", "trino")

func describeMacro(m *surface.Macro) string {
	prefix, foreign, forAdapter := strings.Cut(m.Name, "__")
	kind := "macro"
	switch {
	case isImplementation(m):
		return fmt.Sprintf("implementation `%s` of `%s`", m.Name, m.Implements)
	case forAdapter && slices.Contains(adapterPrefixes, prefix):
		return fmt.Sprintf("implementation `%s` of `%s`", m.Name, foreign)
	case isGenericTest(m):
		kind = "generic test"
	case strings.HasPrefix(m.Name, "materialization_"):
		kind = "materialization"
	}
	return fmt.Sprintf("%s `%s`", kind, callName(m))
}

func signature(m *surface.Macro) string {
	var params []string
	for _, param := range m.Params {
		params = append(params, strings.TrimSuffix(param.Name+"="+param.Default, "="))
	}
	return callName(m) + "(" + strings.Join(params, ", ") + ")"
}
