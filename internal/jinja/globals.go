package jinja

import (
	"crypto/md5"
	"encoding/hex"
	"math"
	"slices"
	"strings"
)

// Builtin returns the global of Jinja's or dbt's that this package provides under name.
func Builtin(name string) (Value, bool) {
	var f builtin
	switch name {
	case "modules":
		return modules{}, true
	case "range":
		f = func(s *State, args Args) Value { return s.apply(name, operation{run: rangeOf}, nil, args) }
	case "dict":
		return dictType{}, true
	case "namespace":
		f = func(s *State, args Args) Value { return &namespace{newDictFrom(s, args).(*Dict)} }
	case "cycler":
		f = func(s *State, args Args) Value {
			s.required(Args{Pos: args.Pos}, 0, "items")
			return &cycler{items: args.Pos}
		}
	case "joiner":
		f = newJoiner
	case "zip", "set":
		f = func(s *State, args Args) Value { return s.collect(name, args, false) }
	case "zip_strict", "set_strict":
		f = func(s *State, args Args) Value { return s.collect(strings.TrimSuffix(name, "_strict"), args, true) }
	case "tojson":
		f = onKnown(name, "value", toJSON)
	case "fromjson":
		f = onKnown(name, "string", fromJSON)
	case "toyaml":
		f = onKnown(name, "value", toYAML)
	case "fromyaml":
		f = onKnown(name, "value", fromYAML)
	case "local_md5":
		f = onKnown(name, "value", func(s *State, v Value, _ Args) Value {
			sum := md5.Sum([]byte(s.text(v)))
			return hex.EncodeToString(sum[:])
		})
	case "lipsum":
		f = func(s *State, args Args) Value { return s.deriveCall(name, nil, args) }
	default:
		return nil, false
	}
	return f, true
}

// onKnown makes a function whose result is opaque unless all its arguments are known. run gets the first one as v.
func onKnown(name, first string, run operationFunc) builtin {
	return func(s *State, args Args) Value {
		return s.apply(name, operation{run: run}, s.required(args, 0, first), args)
	}
}

// dictType is the global dict, which makes dictionaries and has fromkeys.
type dictType struct{}

func (dictType) Call(s *State, args Args) (Value, error) { return builtin(newDictFrom).Call(s, args) }

func (dictType) Attr(s *State, name string) (Value, bool) {
	return s.attr(NewDict(), name), name == "fromkeys"
}

func rangeOf(s *State, _ Value, args Args) Value {
	start, stop, step := 0, s.whole(s.required(args, 0, "stop")), s.whole(args.or(2, "", 1))
	if len(args.Pos) > 1 {
		start, stop = stop, s.whole(args.Pos[1])
	}
	if step == 0 {
		panic(s.faultf("range's step cannot be zero"))
	}
	count := max(0, math.Ceil((float64(stop)-float64(start))/float64(step)))
	if count > maxRange {
		panic(s.overBudget("a range of more than %d numbers", maxRange))
	}
	s.spend(int(count))
	items := make([]Value, int(count))
	for i := range items {
		items[i] = start + i*step
	}
	return s.newList(rangeList, items, nil)
}

// collect is dbt's zip or set, which gives its default for what is not iterable unless it is strict.
func (s *State) collect(name string, args Args, strict bool) Value {
	sources, otherwise := args.Pos, args.or(-1, "default", nil)
	if name == "set" {
		sources, otherwise = []Value{s.required(args, 0, "value")}, args.or(1, "default", nil)
	}
	if slices.ContainsFunc(sources, isOpaque) {
		return s.deriveCall(name, nil, args)
	}
	for _, source := range sources {
		items, _ := sequence(source)
		unhashable := name == "set" && slices.ContainsFunc(items, func(v Value) bool { return typeName(v) == "list" || typeName(v) == "dict" })
		if !strict && (unhashable || !isIterable(source)) {
			return otherwise
		}
	}
	if name == "set" {
		return s.newSet(sources...)
	}
	columns, open := s.columns(sources)
	if open != nil {
		return s.derive(name, open)
	}
	length := 0
	if len(columns) > 0 {
		length = len(slices.MinFunc(columns, byLength))
	}
	return s.rows(columns, length, nil)
}

func byLength(a, b []Value) int { return len(a) - len(b) }

// columns returns the items of each source, and an unknown that stands for them all when any is open.
func (s *State) columns(sources []Value) (columns [][]Value, unknown *Opaque) {
	var all Tuple
	anyOpen := false
	for _, source := range sources {
		items, open := s.items(source)
		columns, all = append(columns, items), append(all, s.newList(plainList, items, open))
		anyOpen = anyOpen || open != nil
	}
	if anyOpen {
		return nil, s.derive("iter", all)
	}
	return columns, nil
}

func (s *State) rows(columns [][]Value, length int, fill Value) *List {
	s.reserveItems(length, len(columns))
	rows := make([]Value, length)
	for i := range rows {
		row := make(Tuple, len(columns))
		for j, column := range columns {
			if row[j] = fill; i < len(column) {
				row[j] = column[i]
			}
		}
		rows[i] = row
	}
	return s.newList(generator, rows, nil)
}

type namespace struct{ attrs *Dict }

func (n *namespace) Attr(s *State, name string) (Value, bool) {
	v, found := n.attrs.lookup(name)
	if !found && n.attrs.open != nil {
		return s.derive("item", n.attrs.open, name), true
	}
	return v, found
}

func (n *namespace) set(s *State, name string, v Value) {
	// A number set in a loop of unknown length is most likely a count of its rounds.
	if kind := typeName(v); n.attrs.born < s.loop.number && (kind == "int" || kind == "float") {
		v = s.derive("count", s.loop.over, v)
	}
	n.attrs.Set(name, v)
}

type cycler struct {
	items []Value
	next  int
}

func (c *cycler) Attr(_ *State, name string) (Value, bool) {
	switch name {
	case "current":
		return c.items[c.next], true
	case "next":
		return builtin(func(*State, Args) Value {
			item := c.items[c.next]
			c.next = (c.next + 1) % len(c.items)
			return item
		}), true
	case "reset":
		return builtin(func(*State, Args) Value {
			c.next = 0
			return nil
		}), true
	}
	return nil, false
}

func newJoiner(_ *State, args Args) Value {
	next := Value("")
	return builtin(func(*State, Args) Value {
		current := next
		next = args.or(0, "sep", ", ")
		return current
	})
}
