package infer

import (
	"cmp"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/usage"
	"github.com/dbtship/dbtship/internal/world"
)

func (b *builder) variable(name string, place report.Place) *surface.Var {
	v := b.Vars[name]
	if v == nil {
		v = &surface.Var{Name: name, Place: place, RequiredByMacros: map[string]report.Place{}, ReadBy: map[string]bool{}}
		b.Vars[name] = v
	}
	return v
}

func (b *builder) addDefault(v *surface.Var, value *surface.Default) {
	if value == nil {
		return
	}
	if key := [3]string{v.Name, value.File, value.Text}; !b.knownDefaults[key] {
		b.knownDefaults[key] = true
		v.Defaults = append(v.Defaults, *value)
	}
}

func varName(read usage.VarRead) string {
	if read.Env {
		return surface.EnvPrefix + read.Name
	}
	return read.Name
}

// noteScannedVar records a var that the code names literally, whether or not any render reaches it.
func (b *builder) noteScannedVar(code project.Code, read usage.VarRead) {
	place := code.Place(read.Line)
	v := b.variable(varName(read), place)
	b.scannedVars[v.Name] = true
	if read.Default != nil {
		b.addDefault(v, b.renderer.WrittenDefault(read.Default, place))
	} else if _, declared := b.project.Vars[v.Name]; code.Macro != nil && !read.Guarded && !declared {
		v.RequiredByMacros[code.Macro.Name] = place
	}
}

// noteRender records the vars whose names only a render shows: those built in loops or passed to macros.
func (b *builder) noteRender(result *render.Result, model string) {
	for _, read := range result.Vars {
		_, declared := b.project.Vars[read.Name]
		if read.Dependency != nil && !declared && !b.scannedVars[read.Name] && b.ownVars(read.Dependency)[read.Name] {
			continue
		}
		v := b.variable(read.Name, read.Place)
		if model != "" {
			v.ReadBy[model] = true
		}
		if read.Default != nil && !b.scannedVars[read.Name] {
			b.addDefault(v, &surface.Default{Value: *read.Default})
		}
	}
	for _, offer := range result.Offers {
		if offer.Kind == world.Adapter {
			b.Adapters[offer.Value] = true
		}
	}
	for _, call := range result.AbsentCalls {
		for _, text := range call.Strings {
			b.Mentioned[text] = true
		}
	}
}

// ownVars returns the vars that a dependency names itself, which are its surface and not this package's.
func (b *builder) ownVars(dependency *project.Project) map[string]bool {
	if b.dependencyVars[dependency] == nil {
		names := map[string]bool{}
		for code := range dependency.Code() {
			for _, read := range usage.Scan(code.Root).Vars {
				names[varName(read)] = true
			}
		}
		b.dependencyVars[dependency] = names
	}
	return b.dependencyVars[dependency]
}

// addDeclaredVars gives vars their defaults from dbt_project.yml. A declared var that nothing reads is no surface.
func (b *builder) addDeclaredVars() {
	for name, entry := range b.project.Vars {
		if b.Vars[name] != nil || b.Mentioned[name] {
			v := b.variable(name, entry.Place())
			v.Place = entry.Place()
			v.Declared = b.renderer.DeclaredDefault(entry)
		}
	}
}

type placedCall struct {
	usage.Call
	code project.Code
}

// noteWrappedVars finds the vars that macros read through a helper such as setting('name'),
// by running each such call. No model need ever reach them.
func (b *builder) noteWrappedVars(calls []placedCall, wrappers map[string]bool) {
	done := map[string]bool{}
	for _, call := range calls {
		name := cmp.Or(call.Member, call.Name)
		if !wrappers[name] && !wrappers["default__"+name] || !call.Literal() {
			continue
		}
		if text := jinja.Format(call.Node); !done[text] {
			done[text] = true
			b.noteRender(b.renderer.Call(call.Node, call.code.Place(call.Node.Line())), "")
		}
	}
}
