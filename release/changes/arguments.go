package changes

import (
	"fmt"
	"slices"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

var argumentRules = []Rule{
	{
		ID: "macro-argument-removed", Level: report.Breaking,
		Summary: "An argument of a macro or generic test was removed.",
		Why:     "Calls that pass it fail.",
		check: eachSignature(func(s signatureDiff) {
			if rest := s.macro.base.Rest; rest != "" && s.macro.head.Rest == "" && !s.macro.head.Dispatches && len(s.added) == 0 {
				s.report(rest, "The further arguments, `%s`, of the %s were removed.", fmt.Sprintf("Pass `%s` only the arguments that it names.", callName(s.macro.head)))
			}
			for _, param := range s.removed {
				s.report(param.Name, "Argument `%s` of the %s was removed.", fmt.Sprintf("Stop passing `%s` to `%s`.", param.Name, callName(s.macro.head)))
			}
		}),
	},
	{
		ID: "macro-argument-renamed", Level: report.Breaking,
		Summary: "An argument was renamed.",
		Why:     "Calls that pass it by name fail.",
		check: eachSignature(func(s signatureDiff) {
			for _, param := range s.renamed {
				s.report(param.base.Name, "Argument `%s` of the %s was renamed to `"+param.head.Name+"`.",
					fmt.Sprintf("Pass `%s` in place of `%s` to `%s`.", param.head.Name, param.base.Name, callName(s.macro.head)))
			}
		}),
	},
	{
		ID: "macro-argument-reordered", Level: report.Breaking,
		Summary: "An argument has another position, also because a new one stands before it.",
		Why:     "Calls by position now pass values to other arguments. Generic tests count, because other tests can call them as macros.",
		check: eachSignature(func(s signatureDiff) {
			if len(s.removed) > 0 {
				return
			}
			for _, param := range s.kept {
				if !param.base.KeywordOnly && paramIndex(s.macro.base, param.base) != paramIndex(s.macro.head, param.head) {
					s.report(param.base.Name, "Argument `%s` of the %s has another position.", fmt.Sprintf("Pass the arguments of `%s` by name.", callName(s.macro.head)))
					return
				}
			}
		}),
	},
	{
		ID: "macro-argument-required", Level: report.Breaking,
		Summary: "A macro needs an argument that calls could leave out.",
		Why:     "Existing calls fail or render wrong SQL. An argument without a default is not needed when the macro only tests it or loops over it.",
		check: eachSignature(func(s signatureDiff) {
			needed := without(s.added, func(param surface.Param) bool { return !param.Needed })
			for _, param := range s.kept {
				if param.head.Needed && !param.base.Needed && (param.base.Default != "" || param.base.Optional) {
					needed = append(needed, param.head)
				}
			}
			for _, param := range needed {
				s.report(param.Name, "Argument `%s` of the %s is now required.", fmt.Sprintf("Pass `%s` to `%s`.", param.Name, callName(s.macro.head)))
			}
		}),
	},
	{
		ID: "macro-default-changed", Level: report.Breaking,
		Summary: "An argument's default changed.",
		Why:     "Calls that leave it out get other SQL. The empty values `none`, `''`, `[]` and `{}` count as one.",
		check: eachSignature(func(s signatureDiff) {
			for _, param := range s.kept {
				if before := param.base.Default; before != "" && !param.head.Needed && !sameDefault(before, param.head.Default) {
					s.report(param.base.Name, "The default of argument `%s` of the %s changed.",
						fmt.Sprintf("To keep the old result, pass `%s=%s` to `%s`.", param.base.Name, before, callName(s.macro.head)))
				}
			}
		}),
	},
	{
		ID: "macro-argument-added", Level: report.Feature,
		Summary: "An optional argument was added, or a required one got a default.",
		Why:     "Existing calls work as before.",
		check: eachSignature(func(s signatureDiff) {
			for _, param := range without(s.added, func(param surface.Param) bool { return param.Needed }) {
				s.report(param.Name, "New optional argument `%s` of the %s.", "")
			}
			for _, param := range s.kept {
				if param.base.Needed && !param.head.Needed && param.head.Default != "" {
					s.report(param.head.Name, "Argument `%s` of the %s is now optional.", "")
				}
			}
		}),
	},
}

// A signatureDiff is how one macro's arguments changed.
type signatureDiff struct {
	matching[surface.Param]
	macro    pair[*surface.Macro]
	findings *findings
}

func eachSignature(check func(signatureDiff)) func(*comparison, *findings) {
	return func(c *comparison, f *findings) {
		for _, m := range c.macros.both() {
			if c.followsItsMacro(m) || slices.Equal(m.base.Params, m.head.Params) && m.base.Rest == m.head.Rest {
				continue
			}
			params := match(m.base.Params, m.head.Params, func(param surface.Param) string { return param.Name }, func(param surface.Param) string {
				if param.KeywordOnly {
					return ""
				}
				return fmt.Sprint(max(paramIndex(m.base, param), paramIndex(m.head, param)))
			})
			check(signatureDiff{params, m, f})
		}
	}
}

// followsItsMacro reports whether an implementation's signature says nothing new. Its dispatching macro passes it
// everything by position, so it counts only when it takes fewer arguments: a consumer's own implementation then fails.
func (c *comparison) followsItsMacro(m pair[*surface.Macro]) bool {
	if !isImplementation(m.head) {
		return false
	}
	before, after := c.base.Macros[m.head.Implements], c.head.Macros[m.head.Implements]
	positions := func(m *surface.Macro) int {
		return len(without(m.Params, func(param surface.Param) bool { return param.KeywordOnly }))
	}
	return before == nil || after == nil || !slices.Equal(before.Params, after.Params) || positions(m.head) >= positions(m.base)
}

// report takes a format with a verb for the argument and one for the macro.
func (s signatureDiff) report(param, format, upgrade string) {
	s.findings.touched[s.macro.head.Name] = true
	s.findings.change(report.Change{
		Subject: s.macro.head.Name + "." + param, Place: s.macro.head.Place,
		Before: signature(s.macro.base), After: signature(s.macro.head),
		Message: fmt.Sprintf(format, param, describeMacro(s.macro.head)), Upgrade: upgrade,
	})
}

// paramIndex is the position at which a call can pass the argument, or -1.
func paramIndex(m *surface.Macro, param surface.Param) int {
	return slices.IndexFunc(m.Params, func(other surface.Param) bool { return other.Name == param.Name && !other.KeywordOnly })
}

// sameDefault keeps none apart from false, because code can tell them apart.
func sameDefault(a, b string) bool {
	return canonicalDefault(a) == canonicalDefault(b) && a+b != "NoneFalse" && a+b != "FalseNone"
}

// canonicalDefault takes all the ways of writing "nothing" as one.
func canonicalDefault(text string) string {
	if surface.IsEmptyDefault(text) {
		return ""
	}
	return text
}
