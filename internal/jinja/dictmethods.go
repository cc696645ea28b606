package jinja

func dictMethod(name string) operation {
	var run operationFunc
	switch name {
	case "get":
		run = func(s *State, v Value, args Args) Value {
			item, found, sure := s.find(v.(*Dict), s.required(args, 0, "key"))
			if !sure {
				return undecided{}
			} else if !found {
				return args.or(1, "default", nil)
			}
			return item
		}
	case "keys":
		run = func(s *State, v Value, _ Args) Value { return s.view(v.(*Dict), keysView) }
	case "values":
		run = func(s *State, v Value, _ Args) Value { return s.view(v.(*Dict), valuesView) }
	case "items":
		run = func(s *State, v Value, _ Args) Value { return s.view(v.(*Dict), itemsView) }
	case "update":
		run = func(s *State, v Value, args Args) Value {
			s.mutate(&v.(*Dict).extent)
			s.update(v.(*Dict), args)
			return nil
		}
	case "copy":
		run = func(s *State, v Value, _ Args) Value { return newDictFrom(s, Args{Pos: []Value{v}}) }
	case "setdefault":
		run = dictSetDefault
	case "pop":
		run = dictPop
	case "popitem":
		run = func(s *State, v Value, _ Args) Value {
			d := v.(*Dict)
			if d.open != nil {
				return undecided{}
			} else if d.Len() == 0 {
				panic(s.faultf("popitem(): the dictionary is empty"))
			}
			key := d.entries[d.Len()-1].key
			return Tuple{key, dictPop(s, d, Args{Pos: []Value{key}})}
		}
	case "clear":
		run = func(_ *State, v Value, _ Args) Value {
			*v.(*Dict) = Dict{}
			return nil
		}
	case "fromkeys":
		run = func(s *State, _ Value, args Args) Value {
			keys, open := s.standIns(s.required(args, 0, "iterable"))
			d := s.newDict(len(keys))
			for _, key := range keys {
				d.Set(s.hashable(key), args.or(1, "value", nil))
			}
			d.open = open
			return d
		}
	}
	return operation{run, unknownAnywhere}
}

func (s *State) view(d *Dict, kind listKind) *List {
	s.spend(d.Len())
	items := make([]Value, d.Len())
	for i, e := range d.entries {
		switch kind {
		case keysView:
			items[i] = e.key
		case valuesView:
			items[i] = e.value
		default:
			items[i] = Tuple{e.key, e.value}
		}
	}
	return s.newList(kind, items, d.open)
}

func newDictFrom(s *State, args Args) Value {
	d := s.newDict(len(args.Kw))
	s.update(d, args)
	return d
}

func (s *State) update(d *Dict, args Args) {
	if len(args.Pos) > 0 {
		s.merge(d, args.Pos[0])
	}
	for _, kw := range args.Kw {
		if kw.Name == UnknownKeywords {
			s.merge(d, kw.Value)
		} else {
			d.Set(kw.Name, kw.Value)
		}
	}
}

// merge takes the entries of a dictionary, or of a list of pairs.
func (s *State) merge(d *Dict, source Value) {
	if other, isDict := source.(*Dict); isDict {
		s.spend(4 * other.Len())
		for _, e := range other.entries {
			d.Set(e.key, e.value)
		}
		s.extend(&d.extent, other.open)
		return
	}
	if o, opaque := source.(*Opaque); opaque {
		for i, e := range d.entries {
			d.entries[i].value = s.derive("update", o, e.key, e.value)
		}
	}
	s.mustBeDefined(source)
	pairs, open := s.items(source)
	s.extend(&d.extent, open)
	for _, pair := range pairs {
		switch parts, open := s.items(pair); {
		case open != nil:
			s.extend(&d.extent, open)
		case len(parts) != 2:
			panic(s.faultf("a dictionary is made of pairs, not of %d values each", len(parts)))
		default:
			d.Set(s.hashable(parts[0]), parts[1])
		}
	}
}

func dictSetDefault(s *State, v Value, args Args) Value {
	d, key := v.(*Dict), s.required(args, 0, "key")
	item, found, _ := s.find(d, key)
	if !found {
		item = args.or(1, "default", nil)
		s.mutate(&d.extent)
		d.Set(key, item)
	}
	return item
}

func dictPop(s *State, v Value, args Args) Value {
	d, key := v.(*Dict), s.required(args, 0, "key")
	item, found, sure := s.find(d, key)
	switch otherwise, given := args.Get(1, "default"); {
	case found:
		s.spend(d.Len())
		s.mutate(&d.extent)
		d.remove(d.find(keyID(key)))
		return item
	case !sure:
		s.extend(&d.extent, s.deriveCall("pop", d, args))
		return undecided{}
	case given:
		return otherwise
	}
	panic(s.faultf("pop(): the dictionary has no key %s", Repr(key)))
}
