package jinja

// operation is a filter, a test or a method. It must not keep args.Pos.
type operation struct {
	run     operationFunc
	accepts tolerance
}

type operationFunc func(s *State, v Value, args Args) Value

// tolerance says where an operation can work with unknowns. Any others make its result opaque.
type tolerance uint8

const (
	onlyKnown tolerance = iota
	unknownInValue
	unknownAnywhere
)

// undecided is what an operation returns for a result that it cannot tell.
type undecided struct{}

func unimplemented(*State, Value, Args) Value { return undecided{} }

func (s *State) apply(name string, op operation, v Value, args Args) Value {
	if !isOpaque(v) && (op.accepts >= unknownInValue || s.known(v)) && (op.accepts == unknownAnywhere || s.knownArgs(args)) {
		// An undecided result is named after a generator's items, which running uses up.
		list, isList := v.(*List)
		var items []Value
		if isList {
			items = list.Items
		}
		result := op.run(s, v, args)
		if text, isString := result.(string); isString {
			s.reserveText(1, len(text))
		}
		if _, unknown := result.(undecided); !unknown {
			return result
		}
		if isList && list.kind == generator {
			list.Items = items
		}
	}
	return s.deriveCall(name, v, args)
}

// describe names a value in a message.
func describe(v Value) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case Undefined:
		if v.Name != "" {
			return "the undefined '" + v.Name + "'"
		}
	}
	return "a value of type " + typeName(v)
}

func (s *State) mustBeDefined(v Value) {
	if u, undefined := v.(Undefined); undefined {
		panic(s.fault(&UndefinedError{u.Name}))
	}
}

func (s *State) required(args Args, index int, name string) Value {
	v, given := args.Get(index, name)
	if !given {
		panic(s.faultf("the argument `%s` is missing", name))
	}
	return v
}

// text is v where Python insists on a string.
func (s *State) text(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case *Opaque:
		return Str(v)
	}
	panic(s.faultf("expected a string, not %s", describe(v)))
}

// whole is v where Python insists on an int.
func (s *State) whole(v Value) int {
	n, isInt := asInt(v)
	if !isInt {
		panic(s.faultf("expected a whole number, not %s", describe(v)))
	}
	return n
}

// hashable is v where Python needs a key.
func (s *State) hashable(v Value) Value {
	switch x := v.(type) {
	case *List, *Dict:
		panic(s.faultf("%s cannot be a key or a member of a set", describe(v)))
	case string:
		s.chargeText(len(x))
	case Tuple:
		// Measured first, because a tuple's identity is its printed form.
		s.appendRepr(nil, v)
		s.spend(0)
		for _, item := range x {
			s.hashable(item)
		}
	}
	return v
}
