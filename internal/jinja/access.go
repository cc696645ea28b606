package jinja

import (
	"slices"
	"unicode/utf8"
)

// attr is v.name: a method or an attribute first, then an item.
func (s *State) attr(v Value, name string) Value {
	switch x := v.(type) {
	case *Opaque:
		return s.derive("item", x, name)
	case Object:
		if found, has := x.Attr(s, name); has {
			return found
		}
		return Undefined{name}
	case Undefined:
		s.mustBeDefined(v)
	}
	if method := methodNamed(v, name); method.run != nil {
		return builtin(func(s *State, args Args) Value { return s.apply(name, method, v, args) })
	}
	// The pairs that groupby makes have these names for their parts.
	if pair, isTuple := v.(Tuple); isTuple && len(pair) == 2 && (name == "grouper" || name == "list") {
		return pair[slices.Index([]string{"grouper", "list"}, name)]
	}
	if d, isDict := v.(*Dict); isDict {
		if found, has := d.lookup(name); has {
			return found
		}
		if !s.knownKeys(d) {
			return s.derive("item", v, name)
		}
	}
	return Undefined{name}
}

func (s *State) knownKeys(d *Dict) bool {
	s.charge(d.Len() / 4)
	return d.open == nil && !slices.ContainsFunc(d.entries, func(e entry) bool { return !s.known(e.key) })
}

// find looks key up in d. When it is not found, sure says that it cannot be there.
func (s *State) find(d *Dict, key Value) (v Value, found, sure bool) {
	if v, found = d.Get(s.hashable(key)); found {
		return v, true, true
	}
	return nil, false, (d.Len() == 0 || s.known(key)) && s.knownKeys(d)
}

// index is v[key]: an item first, then an attribute.
func (s *State) index(v, key Value) Value {
	s.mustBeDefined(v)
	if d, isDict := v.(*Dict); isDict {
		switch key.(type) {
		case *List, *Dict:
			return Undefined{}
		}
		if item, found, sure := s.find(d, key); found {
			return item
		} else if !sure {
			return s.derive("item", v, key)
		}
	} else if isOpaque(v) || !s.known(key) {
		return s.derive("item", v, key)
	}
	if name, isString := key.(string); isString {
		return s.attr(v, name)
	}
	i, isInt := asInt(key)
	if !isInt {
		return Undefined{}
	}
	switch x := v.(type) {
	case string:
		if !s.known(v) {
			return s.derive("item", v, key)
		}
		if runes := []rune(x); -len(runes) <= i && i < len(runes) {
			return string(runes[(i+len(runes))%len(runes)])
		}
	case Tuple:
		return itemAt(x, i)
	case *List:
		if x.open != nil && (i < 0 || i >= len(x.Items)) {
			return s.derive("item", v, key)
		} else if x.indexable() {
			return itemAt(x.Items, i)
		}
	case Object:
		return s.derive("item", v, key)
	}
	return Undefined{}
}

func (l *List) indexable() bool { return l.kind == plainList || l.kind == rangeList }

func itemAt(items []Value, i int) Value {
	if i < 0 {
		i += len(items)
	}
	if i < 0 || i >= len(items) {
		return Undefined{}
	}
	return items[i]
}

func (s *State) slice(v, start, stop, step Value) Value {
	s.mustBeDefined(v)
	if s.known(start) && s.known(stop) && s.known(step) {
		switch x := v.(type) {
		case Tuple:
			return Tuple(sliceOf(s, x, start, stop, step))
		case string:
			if !s.known(v) {
				break
			}
			if utf8.RuneCountInString(x) == len(x) {
				return string(sliceOf(s, []byte(x), start, stop, step))
			}
			return string(sliceOf(s, []rune(x), start, stop, step))
		case *List:
			if !x.indexable() {
				panic(s.faultf("cannot slice %s: put `| list` after it", describe(v)))
			}
			if x.open == nil {
				return s.newList(x.kind, sliceOf(s, x.Items, start, stop, step), nil)
			}
		case *Opaque, Object:
		default:
			panic(s.faultf("cannot slice %s", describe(v)))
		}
	}
	return s.derive("slice", v, start, stop, step)
}

func sliceOf[T any](s *State, items []T, start, stop, step Value) []T {
	size, stride := len(items), 1
	if step != nil {
		if stride = max(-size-1, min(s.whole(step), size+1)); stride == 0 {
			panic(s.faultf("a slice's step cannot be zero"))
		}
	}
	first, last := 0, size
	if stride < 0 {
		first, last = size-1, -1
	}
	bound := func(v Value, otherwise int) int {
		if v == nil {
			return otherwise
		}
		i := s.whole(v)
		if i < 0 {
			i += size
		}
		return max(min(first, last), min(i, max(first, last)))
	}
	from, to := bound(start, first), bound(stop, last)
	out := make([]T, 0, max(0, (to-from)/stride+1))
	for i := from; (to-i)*stride > 0; i += stride {
		out = append(out, items[i])
	}
	s.spend(len(out))
	return out
}
