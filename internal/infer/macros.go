package infer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/usage"
)

// scanCode records what shows without rendering: macros, literal vars and calls into other packages.
func (b *builder) scanCode() {
	definitions := make([]*jinja.Macro, len(b.project.Macros))
	for i, macro := range b.project.Macros {
		definitions[i] = macro.Definition
	}
	needs := usage.NewNeeds(b.project.Name, definitions)
	dispatched, wrappers := map[string]bool{}, map[string]bool{}
	var ownCalls []placedCall
	for code := range b.project.Code() {
		if code.Node != nil && code.Node.Kind == project.Analysis {
			continue // dbt builds nothing from an analysis.
		}
		facts := usage.Scan(code.Root)
		b.scanned = append(b.scanned, scannedCode{code, facts})
		for _, read := range facts.Vars {
			b.noteScannedVar(code, read)
		}
		for _, call := range facts.Calls {
			if code.Macro != nil && (call.Member == "" || call.Name == b.project.Name) {
				ownCalls = append(ownCalls, placedCall{call, code})
			}
		}
		for _, name := range facts.Dispatched {
			dispatched[name] = true
		}
		if macro := code.Macro; macro != nil {
			wrappers[macro.Name] = facts.ComputesVar
			b.Macros[macro.Name] = &surface.Macro{
				Name: macro.Name, Place: macro.Place, Params: params(macro.Definition, facts, needs), Code: macroCode(macro),
				Dispatches: slices.Contains(facts.Dispatched, macro.Name), Rest: rest(macro.Definition, facts), Raises: usage.AlwaysRaises(macro.Definition),
			}
		}
	}
	for _, macro := range b.Macros {
		if prefix, name, found := strings.Cut(macro.Name, "__"); found && prefix != "" && (dispatched[name] || b.Macros[name] != nil && b.Macros["default__"+name] != nil) {
			macro.Implements = name
		}
	}
	b.addForwardedKeywords()
	b.noteUnfitImplementations()
	b.noteWrappedVars(ownCalls, wrappers)
}

// addForwardedKeywords gives a macro that hands its kwargs to an implementation the names which that takes.
func (b *builder) addForwardedKeywords() {
	for _, definition := range b.project.Macros {
		macro, implementation := b.Macros[definition.Name], b.Macros["default__"+definition.Name]
		if !definition.Definition.UsesKwargs || implementation == nil {
			continue
		}
		for _, param := range implementation.Params[min(len(definition.Definition.Params), len(implementation.Params)):] {
			macro.Params = addKeyword(macro.Params, param.Name, param.Default)
		}
	}
}

func addKeyword(params []surface.Param, name, fallback string) []surface.Param {
	if slices.ContainsFunc(params, func(param surface.Param) bool { return param.Name == name }) {
		return params
	}
	return append(params, surface.Param{Name: name, Default: fallback, KeywordOnly: true})
}

func params(macro *jinja.Macro, facts usage.Facts, needs *usage.Needs) []surface.Param {
	var params []surface.Param
	for i, declared := range macro.Params {
		param := surface.Param{Name: declared.Name}
		if declared.Default != nil {
			param.Default = jinja.Format(declared.Default)
		}
		param.Needed = declared.Default == nil && needs.Needed(macro, param.Name) || surface.IsEmptyDefault(param.Default) && needs.Refuses(macro, i)
		param.Optional = declared.Default == nil && !param.Needed && needs.Optional(macro, param.Name)
		params = append(params, param)
	}
	for _, keyword := range facts.Keywords {
		fallback := ""
		if constant, ok := keyword.Default.(*jinja.Const); ok {
			fallback = jinja.Format(constant)
		}
		params = addKeyword(params, keyword.Name, fallback)
	}
	return params
}

func rest(macro *jinja.Macro, facts usage.Facts) string {
	switch {
	case macro.UsesVarargs:
		return "varargs"
	case macro.UsesKwargs && len(facts.Keywords)+len(facts.Dispatched) == 0:
		return "kwargs"
	}
	return ""
}

func (b *builder) noteUnfitImplementations() {
	passed := map[string]int{}
	for _, code := range b.scanned {
		for _, pass := range code.Passes {
			if code.Macro != nil && code.Macro.Name == pass.Macro {
				passed[pass.Macro] = pass.Arguments
			}
		}
	}
	for _, declared := range b.project.Macros {
		macro, taken := b.Macros[declared.Name], len(declared.Definition.Params)
		if count, known := passed[macro.Implements]; known {
			lacking := slices.ContainsFunc(macro.Params[min(count, len(macro.Params)):], func(param surface.Param) bool { return param.Needed })
			macro.Unfit = lacking || count > taken && !declared.Definition.UsesVarargs
		}
	}
}
