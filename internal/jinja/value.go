package jinja

import "fmt"

// Value is nil (None), bool, int, float64, string, *List, Tuple, *Dict,
// Undefined, *Opaque, a Callable or an Object.
type Value = any

// List is Python's list. Sets, ranges, dict views and generators are Lists too.
type List struct {
	Items []Value
	kind  listKind
	extent
}

// OpenList returns a list that holds items and, because of more, perhaps others: its length is opaque.
func OpenList(items []Value, more *Opaque) *List {
	return &List{Items: items, extent: extent{open: more}}
}

type listKind uint8

const (
	plainList listKind = iota
	setList            // without duplicates, in order of insertion
	rangeList
	keysView
	valuesView
	itemsView
	generator // always true, has no length, and is used up by iterating
)

// extent tells whether all of a container's items are known to be there.
type extent struct {
	open *Opaque // why it may hold more, or nil
	born int     // how many loops of unknown length had begun when it was made
}

// Tuple is Python's tuple.
type Tuple []Value

// Undefined is the value of a name, an attribute or an argument that does not exist.
type Undefined struct {
	Name string // what was asked for, when that is known
}

// UndefinedError is the use of an Undefined for more than printing, testing or iterating.
type UndefinedError struct{ Name string }

func (e *UndefinedError) Error() string {
	if e.Name == "" {
		return "a value is undefined"
	}
	return fmt.Sprintf("'%s' is undefined", e.Name)
}

// Callable is a value that templates can call.
type Callable interface {
	Call(*State, Args) (Value, error)
}

// Func is a Callable written in Go. It may keep its Args.
type Func func(*State, Args) (Value, error)

// Call calls f.
func (f Func) Call(s *State, args Args) (Value, error) { return f(s, args) }

// Object is a value of the host's that answers x.name and x['name'].
// It prints through fmt.Stringer, and may be Callable too.
type Object interface {
	Attr(*State, string) (Value, bool)
}

// Args are the arguments of a call.
type Args struct {
	Pos []Value
	Kw  []KeyValue
}

// KeyValue is a named argument.
type KeyValue struct {
	Name  string
	Value Value
}

// Get returns the argument at index, or else the one called name. A negative index is no position.
func (a Args) Get(index int, name string) (Value, bool) {
	if 0 <= index && index < len(a.Pos) {
		return a.Pos[index], true
	}
	for _, kw := range a.Kw {
		if kw.Name == name {
			return kw.Value, true
		}
	}
	return nil, false
}

// or is Get with a default.
func (a Args) or(index int, name string, otherwise Value) Value {
	if v, given := a.Get(index, name); given {
		return v
	}
	return otherwise
}

// Truthy is Python's bool(v). An Opaque counts as true: State.Truth asks the host instead.
func Truthy(v Value) bool {
	switch v := v.(type) {
	case nil, Undefined:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case *List:
		return len(v.Items) > 0 || v.kind == generator
	case Tuple:
		return len(v) > 0
	case *Dict:
		return v.Len() > 0
	}
	return true
}

// typeName is what Python calls v's type.
func typeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		return "bool"
	case int:
		return "int"
	case float64:
		return "float"
	case string:
		return "str"
	case *List:
		return [...]string{"list", "set", "range", "dict_keys", "dict_values", "dict_items", "generator"}[v.kind]
	case Tuple:
		return "tuple"
	case *Dict:
		return "dict"
	case Undefined:
		return "undefined"
	case Callable:
		return "function"
	}
	return "object"
}

// asInt accepts what Python counts as an int.
func asInt(v Value) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func asFloat(v Value) (float64, bool) {
	if f, isFloat := v.(float64); isFloat {
		return f, true
	}
	n, isInt := asInt(v)
	return float64(n), isInt
}

func isUndefined(v Value) bool {
	_, undefined := v.(Undefined)
	return undefined
}

func isOpaque(v Value) bool {
	_, opaque := v.(*Opaque)
	return opaque
}

// sequence returns the items of a List or a Tuple.
func sequence(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// Mapping is an Object that passes the test `is mapping`.
type Mapping interface {
	Object
	Mapping()
}
