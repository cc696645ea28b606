package infer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/usage"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

type scannedCode struct {
	project.Code
	usage.Facts
}

func (c scannedCode) use(line int, guarded bool) surface.Use {
	use := surface.Use{By: c.Place(1).File, Guarded: guarded, Place: c.Place(line)}
	if c.Macro != nil {
		use.By = c.Macro.Name
	} else if c.Node != nil {
		use.By = c.Node.Key()
	}
	return use
}

// noteLateUses goes over the scanned code once the models are known.
func (b *builder) noteLateUses() {
	varValues := map[*yamldoc.Node]bool{}
	for _, entry := range b.project.Vars {
		varValues[entry.Node] = true
	}
	for _, code := range b.scanned {
		for _, call := range code.Calls {
			b.noteCall(code, call)
		}
		if code.Macro == nil && !varValues[code.Value] {
			b.noteOutsideModels(code)
		}
	}
	for _, test := range b.project.DataTests {
		if namespace, _, found := strings.Cut(test.Test, "."); found && (b.Models[test.Target] != nil || b.Sources[test.Target] != nil) {
			b.noteNamespace(namespace, surface.Use{By: test.Target, Place: test.Place})
		}
	}
	b.spreadRequiredVars()
}

func (b *builder) noteCall(code scannedCode, call usage.Call) {
	use := code.use(call.Node.Line(), call.Guarded)
	switch {
	case call.Name == "doc" && len(call.Node.Args) == 1:
		b.noteDoc(call.Node.Args[0], use)
	case render.Provides(call.Name), isMethod(call.Member):
	case call.Name == b.project.Name && call.Member != "":
		if b.Macros[call.Member] == nil {
			b.unresolved(surface.MacroReference, call.Member, use)
		} else if code.Macro != nil {
			b.Macros[code.Macro.Name].Calls = append(b.Macros[code.Macro.Name].Calls, call.Member)
		}
	case call.Member != "":
		b.noteNamespace(call.Name, use)
	case code.Value != nil, render.IsDbtMacro(call.Name), strings.Contains(call.Name, "__") && b.Macros[call.Name] == nil:
		// YAML has functions of its own, and dbt's implementations are too many to list.
	case b.Macros[call.Name] == nil:
		use.Guarded = true // An adapter may define it.
		b.unresolved(surface.MacroReference, call.Name, use)
	case code.Macro != nil:
		b.unresolved(surface.UnprefixedMacro, call.Name, use)
	}
}

func (b *builder) noteDoc(argument jinja.Expr, use surface.Use) {
	constant, ok := argument.(*jinja.Const)
	if !ok {
		return
	}
	name := jinja.Str(constant.Value)
	if b.docs == nil {
		b.docs = map[string]bool{}
		for _, p := range append([]*project.Project{b.project}, b.dependencies...) {
			for _, doc := range p.Docs {
				b.docs[doc] = true
			}
		}
	}
	if !b.docs[name] {
		b.unresolved(surface.DocReference, name, use)
	}
}

func (b *builder) noteNamespace(name string, use surface.Use) {
	provided := name == b.project.Name || name == "dbt" ||
		slices.ContainsFunc(b.dependencies, func(p *project.Project) bool { return p.Name == name }) ||
		slices.ContainsFunc(b.Absent, func(absent string) bool { return project.SameName(absent, name) })
	if first, known := b.Undeclared[name]; !provided && (!known || first.Guarded && !use.Guarded) {
		b.Undeclared[name] = use
	}
}

// isMethod tells a variable that the code forgot to set from a package.
func isMethod(name string) bool {
	return slices.Contains([]string{
		"append", "extend", "update", "get", "items", "keys", "values", "pop", "lower", "upper", "strip", "split", "replace", "join", "format",
	}, name)
}

// noteOutsideModels records what hooks, dbt_project.yml and test files need, which no model's render shows.
func (b *builder) noteOutsideModels(code scannedCode) {
	always := code.Node == nil && code.Place(1).File == b.project.Settings.File
	if code.Node != nil && code.Node.Kind == project.SingularTest {
		always = len(code.Vars) > 0 && b.renderer.Node(render.Request{Owner: b.project, Node: code.Node}).Enabled
	}
	for _, read := range code.Vars {
		v := b.Vars[varName(read)]
		if _, declared := b.project.Vars[v.Name]; declared || read.Guarded || read.Default != nil || v.Required != nil {
			continue
		}
		if always || read.InHook && code.Node != nil && code.Node.Referable() && b.Models[code.Node.Key()].Default().Enabled {
			v.Required = new(code.use(read.Line, false))
		}
	}
}

// spreadRequiredVars makes a macro need the vars that the macros which it always calls need.
func (b *builder) spreadRequiredVars() {
	callers := map[string][]string{}
	for _, code := range b.scanned {
		if code.Macro == nil {
			continue
		}
		for _, call := range code.Calls {
			if !call.Guarded && (call.Member == "" || call.Name == b.project.Name) {
				callee := cmp.Or(call.Member, call.Name)
				callers[callee] = append(callers[callee], code.Macro.Name)
			}
		}
		for _, name := range code.Dispatched {
			callers["default__"+name] = append(callers["default__"+name], code.Macro.Name)
		}
	}
	for _, v := range b.Vars {
		for queue := slices.Sorted(maps.Keys(v.RequiredByMacros)); len(queue) > 0; queue = queue[1:] {
			for _, caller := range callers[queue[0]] {
				if _, known := v.RequiredByMacros[caller]; !known {
					v.RequiredByMacros[caller] = v.RequiredByMacros[queue[0]]
					queue = append(queue, caller)
				}
			}
		}
	}
}
