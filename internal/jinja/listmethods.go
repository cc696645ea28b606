package jinja

import "slices"

// methodNamed returns the zero operation when v has no such method.
func methodNamed(v Value, name string) operation {
	switch v := v.(type) {
	case string:
		return strMethod(name)
	case *Dict:
		return dictMethod(name)
	case Tuple:
		return sequenceMethod(name)
	case *List:
		switch v.kind {
		case setList:
			return setMethod(name)
		case plainList:
			return listMethod(name)
		case rangeList:
			return sequenceMethod(name)
		}
	}
	return operation{}
}

func sequenceMethod(name string) operation {
	switch name {
	case "count":
		return operation{run: func(s *State, v Value, args Args) Value {
			items, _ := s.items(v)
			wanted, count := s.required(args, 0, "value"), 0
			for _, item := range items {
				if s.equal(item, wanted) == yes {
					count++
				}
			}
			return count
		}}
	case "index":
		return operation{run: func(s *State, v Value, args Args) Value {
			if len(args.Pos) > 1 {
				return undecided{}
			}
			items, _ := s.items(v)
			i := s.position(items, s.required(args, 0, "value"))
			if i < 0 {
				panic(s.faultf("index(): the value is not in the %s", typeName(v)))
			}
			return i
		}}
	}
	return operation{}
}

func (s *State) position(items []Value, wanted Value) int {
	s.spend(len(items))
	return slices.IndexFunc(items, func(item Value) bool { return s.equal(item, wanted) == yes })
}

// changing returns the list that a method is about to change.
func (s *State) changing(v Value) *List {
	l := v.(*List)
	if s.mutate(&l.extent); len(l.Items) > maxItems {
		s.reserveItems(1, len(l.Items))
	}
	return l
}

// forget leaves nothing known of a list that was changed in a way that cannot be told.
func (s *State) forget(l *List, method string, args Args) Value {
	l.open, l.Items = s.deriveCall(method, l, args), nil
	return nil
}

func listMethod(name string) operation {
	var run operationFunc
	switch name {
	case "append":
		run = func(s *State, v Value, args Args) Value {
			if len(args.Pos) != 1 {
				panic(s.faultf("append() takes exactly one value"))
			}
			l := s.changing(v)
			l.Items = append(l.Items, args.Pos[0])
			return nil
		}
	case "extend":
		run = func(s *State, v Value, args Args) Value {
			s.appendAll(s.changing(v), s.required(args, 0, "iterable"))
			return nil
		}
	case "insert":
		run = listInsert
	case "pop":
		run = listPop
	case "remove":
		run = func(s *State, v Value, args Args) Value { return s.removeItem(v, args, true) }
	case "sort":
		run = listSort
	case "reverse":
		run = func(s *State, v Value, _ Args) Value {
			l := s.changing(v)
			s.spend(len(l.Items))
			slices.Reverse(l.Items)
			return nil
		}
	case "clear":
		run = func(s *State, v Value, _ Args) Value {
			l := s.changing(v)
			l.Items, l.open = nil, nil
			return nil
		}
	case "copy":
		run = func(s *State, v Value, _ Args) Value {
			items, open := s.items(v)
			return s.newList(v.(*List).kind, slices.Clone(items), open)
		}
	default:
		return sequenceMethod(name)
	}
	return operation{run, unknownAnywhere}
}

func listInsert(s *State, v Value, args Args) Value {
	l, where := s.changing(v), s.required(args, 0, "index")
	if isOpaque(where) {
		return s.forget(l, "insert", args)
	}
	i := s.whole(where)
	if i < 0 {
		i += len(l.Items)
	}
	s.spend(len(l.Items) / 8)
	l.Items = slices.Insert(l.Items, max(0, min(i, len(l.Items))), s.required(args, 1, "object"))
	return nil
}

func listPop(s *State, v Value, args Args) Value {
	l, where := s.changing(v), args.or(0, "index", -1)
	if isOpaque(where) || l.open != nil {
		s.forget(l, "pop", args)
		return undecided{}
	}
	i := s.whole(where)
	if i < 0 {
		i += len(l.Items)
	}
	if i < 0 || i >= len(l.Items) {
		panic(s.faultf("pop(): the %s has no such item", typeName(l)))
	}
	item := l.Items[i]
	s.spend((len(l.Items) - i) / 8)
	l.Items = slices.Delete(l.Items, i, i+1)
	return item
}

func (s *State) removeItem(v Value, args Args, mustExist bool) Value {
	l, wanted := s.changing(v), s.required(args, 0, "value")
	switch i := s.position(l.Items, wanted); {
	case i >= 0:
		l.Items = slices.Delete(l.Items, i, i+1)
	case !s.known(wanted):
		s.forget(l, "remove", args)
	case !s.known(l):
		s.extend(&l.extent, s.deriveCall("remove", l, args))
	case mustExist:
		panic(s.faultf("remove(): the value is not in the %s", typeName(l)))
	}
	return nil
}

func listSort(s *State, v Value, args Args) Value {
	l := s.changing(v)
	if args.or(-1, "key", nil) == nil && s.knownArgs(args) {
		if sorted, told := s.sorted(l.Items, Truthy(args.or(-1, "reverse", false)), func(v Value) Value { return v }); told {
			l.Items = sorted
			return nil
		}
	}
	return s.forget(l, "sort", args)
}

// sorted returns a stably sorted copy, or false when a key is unknown.
func (s *State) sorted(items []Value, reverse bool, key func(Value) Value) ([]Value, bool) {
	keyed := make([]entry, len(items))
	for i, item := range items {
		if keyed[i] = (entry{key: key(item), value: item}); len(items) > 1 && !s.known(keyed[i].key) {
			return nil, false
		}
	}
	slices.SortStableFunc(keyed, func(a, b entry) int {
		if s.spend(1); reverse {
			a, b = b, a
		}
		return s.order(a.key, b.key)
	})
	sorted := make([]Value, len(items))
	for i, e := range keyed {
		sorted[i] = e.value
	}
	return sorted, true
}
