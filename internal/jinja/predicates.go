package jinja

const noSuchTest = "there is no test named `%s`: after `is` comes a name such as defined, none or string; to compare, write `==`"

func (s *State) test(name string, v Value, args Args) Value {
	if op := comparisonNamed(name); op != "" {
		return s.compare(op, v, s.required(args, 0, "other"))
	}
	if name == "undefined" {
		return s.not(s.test("defined", v, args))
	}
	if o, opaque := v.(*Opaque); opaque && o.present && (name == "none" || name == "defined") {
		return name == "defined"
	}
	op := testNamed(name)
	if op.run == nil {
		panic(s.faultf(noSuchTest, name))
	}
	return s.apply(name, op, v, args)
}

func isTest(name string) bool {
	return name == "undefined" || comparisonNamed(name) != "" || testNamed(name).run != nil
}

// comparisonNamed returns the operator that a test stands for, or "".
func comparisonNamed(name string) string {
	switch name {
	case "eq", "equalto", "==":
		return "=="
	case "ne", "!=":
		return "!="
	case "lt", "lessthan", "<":
		return "<"
	case "gt", "greaterthan", ">":
		return ">"
	case "le", "<=":
		return "<="
	case "ge", ">=":
		return ">="
	case "in":
		return name
	}
	return ""
}

func testNamed(name string) operation {
	var run operationFunc
	switch name {
	case "defined":
		run = func(_ *State, v Value, _ Args) Value { return !isUndefined(v) }
	case "none":
		run = func(_ *State, v Value, _ Args) Value { return v == nil }
	case "true":
		run = func(_ *State, v Value, _ Args) Value { return v == true }
	case "false":
		run = func(_ *State, v Value, _ Args) Value { return v == false }
	case "boolean":
		run = func(_ *State, v Value, _ Args) Value { return typeName(v) == "bool" }
	case "integer":
		run = func(_ *State, v Value, _ Args) Value { return typeName(v) == "int" }
	case "float":
		run = func(_ *State, v Value, _ Args) Value { return typeName(v) == "float" }
	case "string":
		run = func(_ *State, v Value, _ Args) Value { return typeName(v) == "str" }
	case "mapping":
		run = func(_ *State, v Value, _ Args) Value {
			_, isMapping := v.(Mapping)
			return isMapping || typeName(v) == "dict"
		}
	case "number":
		run = func(_ *State, v Value, _ Args) Value {
			_, isNumber := asFloat(v)
			return isNumber
		}
	case "callable":
		run = func(_ *State, v Value, _ Args) Value { return typeName(v) == "function" || isUndefined(v) }
	case "iterable":
		run = func(_ *State, v Value, _ Args) Value { return isIterable(v) }
	case "sequence":
		run = func(_ *State, v Value, _ Args) Value {
			l, isList := v.(*List)
			return isIterable(v) && (!isList || l.indexable())
		}
	case "sameas":
		run = sameAs
	default:
		return operation{run: valueTest(name)}
	}
	return operation{run, unknownInValue}
}

// valueTest returns the tests that look at more than a value's type.
func valueTest(name string) operationFunc {
	switch name {
	case "odd":
		return func(s *State, v Value, _ Args) Value { return s.compare("==", s.arithmetic("%", v, 2), 1) }
	case "even":
		return func(s *State, v Value, _ Args) Value { return s.compare("==", s.arithmetic("%", v, 2), 0) }
	case "divisibleby":
		return func(s *State, v Value, args Args) Value {
			return s.compare("==", s.arithmetic("%", v, s.required(args, 0, "num")), 0)
		}
	case "lower":
		return func(s *State, v Value, _ Args) Value { return classify("islower", s.str(v)) }
	case "upper":
		return func(s *State, v Value, _ Args) Value { return classify("isupper", s.str(v)) }
	case "filter":
		return func(s *State, v Value, _ Args) Value { return filterNamed(s.str(v)).run != nil }
	case "test":
		return func(s *State, v Value, _ Args) Value { return isTest(s.str(v)) }
	case "escaped":
		return unimplemented
	}
	return nil
}

func isIterable(v Value) bool {
	switch v.(type) {
	case string, *List, Tuple, *Dict, Undefined:
		return true
	}
	return false
}

func sameAs(s *State, v Value, args Args) Value {
	switch other := s.required(args, 0, "other"); v.(type) {
	case *List, *Dict:
		return v == other
	case Undefined:
		return false
	default:
		return typeName(v) == typeName(other) && s.equal(v, other) == yes
	}
}
