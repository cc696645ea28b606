package render

import (
	"errors"
	"slices"
	"strconv"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// maxValuesOfVar bounds the strings that are tried for one var, which a loop may compare with many.
const maxValuesOfVar = 8

type varFunction struct{ e *evaluation }

func (varFunction) String() string { return "var" }

func (f varFunction) Attr(_ *jinja.State, name string) (jinja.Value, bool) {
	return jinja.Func(func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
		value, err := f.e.readVar(s, text(args, 0, "var_name"), nil, true)
		return value != nil, err
	}), name == "has_var"
}

func (f varFunction) Call(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	fallback, hasFallback := args.Get(1, "default")
	return f.e.readVar(s, text(args, 0, "var_name"), fallback, hasFallback)
}

// envVar never reads the real environment: a variable is one more thing that a consumer may set.
func (e *evaluation) envVar(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	fallback, hasFallback := args.Get(1, "default")
	return e.readVar(s, surface.EnvPrefix+text(args, 0, "var"), fallback, hasFallback)
}

func (e *evaluation) readVar(s *jinja.State, name string, value jinja.Value, hasValue bool) (jinja.Value, error) {
	if name == "" {
		return nil, errors.New("var() needs a name")
	}
	if !jinja.Known(name) {
		return s.Opaque("a var whose name the files do not give", name), nil
	}
	read := VarRead{Name: name, Place: e.place()}
	if hasValue {
		described := e.describe(value, defaultText, read.Place)
		read.Default = &described
	}
	if scope := s.Scope().(*library); scope != e.root {
		read.Dependency = scope.Project
	}
	if declared, found := e.owner.Vars[name]; found && !e.inProjectFile {
		var err error
		if value, err = e.declaredVar(declared.Node); err != nil {
			return nil, err
		}
		hasValue = true
	}
	setting, isSet := e.setting(world.Var, name)
	read.Missing = !hasValue && !isSet
	e.Vars = append(e.Vars, read)
	switch {
	case isSet:
		return e.setVar(name, setting, value), nil
	case !hasValue:
		return s.Opaque(valueOf(name)), nil
	}
	e.offerOtherValue(name, value)
	return value, nil
}

func (e *evaluation) offerOtherValue(name string, value jinja.Value) {
	if text, isText := value.(string); isText {
		if e.stringVars == nil {
			e.stringVars = map[string][]string{}
		}
		if !slices.Contains(e.stringVars[text], name) {
			e.stringVars[text] = append(e.stringVars[text], name)
		}
	}
	switch value.(type) {
	case bool, string, nil:
		if value == true {
			e.offer(world.Var, name, world.Off)
		} else if !jinja.Truthy(value) {
			e.offer(world.Var, name, world.On)
		}
	default:
		_, isNumber := value.(int)
		if jinja.Known(value) && (!isNumber && !jinja.Truthy(value) || e.root.scanned().tested[name]) {
			e.offer(world.Var, name, world.On)
		}
	}
}

func (e *evaluation) setVar(name, setting string, usual jinja.Value) jinja.Value {
	if text, err := strconv.Unquote(setting); err == nil {
		return text
	}
	if setting == world.Off {
		return false
	}
	if isOn, isBool := usual.(bool); isBool && (isOn || !e.anyValue) {
		e.flippedBoolean = true
		return true
	}
	return e.state.Present(valueOf(name))
}

func valueOf(name string) string { return "the value of `" + name + "`" }

func (e *evaluation) comparedVar(value, other string) {
	for _, name := range e.stringVars[value] {
		tried := 0
		for _, offer := range e.Offers {
			if offer.Kind == world.Var && offer.Name == name {
				tried++
			}
		}
		if value == other {
			e.offer(world.Var, name, world.On)
		} else if tried < maxValuesOfVar {
			e.offer(world.Var, name, strconv.Quote(other))
		}
	}
}
