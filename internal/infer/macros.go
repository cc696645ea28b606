package infer

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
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
		for _, read := range facts.Vars {
			b.noteScannedVar(code, read)
		}
		for _, call := range facts.Calls {
			b.noteCall(code, call)
			if code.Macro != nil && (call.Member == "" || call.Name == b.project.Name) {
				ownCalls = append(ownCalls, placedCall{call, code})
			}
		}
		for _, name := range facts.Dispatched {
			dispatched[name] = true
		}
		if macro := code.Macro; macro != nil {
			wrappers[macro.Name] = facts.ComputesVar
			b.Macros[macro.Name] = &surface.Macro{Name: macro.Name, Place: macro.Place, Params: params(macro.Definition, facts, needs), Code: macroCode(macro)}
		}
	}
	for _, macro := range b.Macros {
		if prefix, name, found := strings.Cut(macro.Name, "__"); found && prefix != "" && (dispatched[name] || b.Macros[name] != nil && b.Macros["default__"+name] != nil) {
			macro.Implements = name
		}
	}
	b.addForwardedKeywords()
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

func (b *builder) noteCall(code project.Code, call usage.Call) {
	if first, known := b.Undeclared[call.Name]; known && (call.Guarded || !first.Guarded) || call.Member == "" || call.Name == b.project.Name || render.Provides(call.Name) || isMethod(call.Member) {
		return
	}
	if slices.ContainsFunc(b.dependencies, func(p *project.Project) bool { return p.Name == call.Name }) ||
		slices.ContainsFunc(b.Absent, func(name string) bool { return project.SameName(name, call.Name) }) {
		return
	}
	use := surface.Use{By: code.Place(1).File, Guarded: call.Guarded, Place: code.Place(call.Node.Line())}
	if code.Macro != nil {
		use.By = code.Macro.Name
	} else if code.Node != nil {
		use.By = code.Node.Key()
	}
	b.Undeclared[call.Name] = use
}

// isMethod tells a variable that the code forgot to set from a package.
func isMethod(name string) bool {
	return slices.Contains([]string{
		"append", "extend", "update", "get", "items", "keys", "values", "pop", "lower", "upper", "strip", "split", "replace", "join", "format",
	}, name)
}
