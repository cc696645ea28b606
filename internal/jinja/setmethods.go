package jinja

import (
	"slices"
	"strings"
)

// distinct keeps the first of the items that share a key.
func (s *State) distinct(items []Value, key func(Value) Value) (kept []Value) {
	seen := NewDict()
	for _, item := range items {
		if seen.Set(s.hashable(key(item)), nil); seen.Len() > len(kept) {
			kept = append(kept, item)
		}
	}
	return kept
}

func (s *State) newSet(sources ...Value) *List {
	set := s.newList(setList, nil, nil)
	for _, source := range sources {
		s.appendAll(set, source)
	}
	set.Items = s.distinct(set.Items, func(v Value) Value { return v })
	if len(set.Items) > 1 && !s.known(set) {
		// Unknown members may be equal, so the size is not known.
		s.extend(&set.extent, s.derive("set", set))
	}
	return set
}

func setMethod(name string) operation {
	var run operationFunc
	switch name {
	case "pop", "remove", "clear", "copy":
		return listMethod(name)
	case "discard":
		run = func(s *State, v Value, args Args) Value { return s.removeItem(v, args, false) }
	case "add":
		run = func(s *State, v Value, args Args) Value {
			if l, item := s.changing(v), s.hashable(s.required(args, 0, "item")); s.position(l.Items, item) < 0 {
				l.Items = append(l.Items, item)
			}
			return nil
		}
	case "union", "intersection", "difference", "symmetric_difference":
		run = func(s *State, v Value, args Args) Value { return s.combineSets(name, v, args.Pos) }
	case "update", "intersection_update", "difference_update", "symmetric_difference_update":
		run = func(s *State, v Value, args Args) Value {
			l := s.changing(v)
			result, told := s.combineSets(strings.TrimSuffix(name, "_update"), v, args.Pos).(*List)
			if !told {
				return s.forget(l, name, args)
			}
			l.Items, l.open = result.Items, result.open
			return nil
		}
	case "issubset", "issuperset", "isdisjoint":
		return operation{run: func(s *State, v Value, args Args) Value {
			other := s.newSet(s.required(args, 0, "other"))
			switch name {
			case "isdisjoint":
				return s.not(s.combineSets("intersection", v, []Value{other}))
			case "issubset":
				return s.compare("<=", v, other)
			}
			return s.compare(">=", v, other)
		}}
	}
	return operation{run, unknownAnywhere}
}

func (s *State) combineSets(how string, first Value, others []Value) Value {
	if how == "update" || how == "union" {
		return s.newSet(append([]Value{first}, others...)...)
	}
	if !s.known(first) || s.firstUnknownOf(others) != nil {
		return undecided{}
	}
	result := s.newSet(first)
	for _, other := range others {
		left, right := result.Items, s.newSet(other).Items
		keep := func(items, among []Value, found bool) []Value {
			return slices.DeleteFunc(slices.Clone(items), func(v Value) bool { return (s.position(among, v) >= 0) != found })
		}
		if result.Items = keep(left, right, how == "intersection"); how == "symmetric_difference" {
			result.Items = append(result.Items, keep(right, left, false)...)
		}
	}
	return result
}
