package jinja

import (
	"slices"
	"strings"
)

func sequenceFilter(name string) operation {
	switch name {
	case "list":
		return operation{func(s *State, v Value, _ Args) Value {
			items, open := s.items(v)
			return s.newList(plainList, slices.Clone(items), open)
		}, unknownInValue}
	case "join":
		return operation{joinFilter, unknownAnywhere}
	case "map":
		return operation{mapFilter, unknownAnywhere}
	case "select", "reject", "selectattr", "rejectattr":
		return operation{func(s *State, v Value, args Args) Value { return s.selectItems(name, v, args) }, unknownAnywhere}
	case "first":
		return operation{firstFilter, unknownInValue}
	case "last":
		return operation{func(s *State, v Value, _ Args) Value {
			if typeName(v) == "generator" {
				panic(s.faultf("a generator has no last item: put `| list` before `| last`"))
			}
			if items, open := s.items(v); open == nil {
				return itemAt(items, -1)
			}
			return undecided{}
		}, unknownInValue}
	case "reverse":
		return operation{reverseFilter, unknownInValue}
	case "unique":
		return operation{uniqueFilter, unknownInValue}
	case "sort":
		return operation{sortFilter, unknownInValue}
	case "dictsort":
		return operation{dictSortFilter, unknownInValue}
	case "groupby":
		return operation{groupByFilter, unknownInValue}
	case "items":
		return operation{func(s *State, v Value, _ Args) Value {
			if isUndefined(v) {
				v = NewDict()
			}
			pairs := s.view(s.dictionary(v), itemsView)
			pairs.kind = generator
			return pairs
		}, unknownInValue}
	case "batch":
		return operation{batchFilter, unknownInValue}
	case "slice":
		return operation{run: sliceFilter}
	case "min", "max":
		return operation{run: func(s *State, v Value, args Args) Value { return s.extreme(v, args, name == "max") }}
	case "sum":
		return operation{run: func(s *State, v Value, args Args) Value {
			items, _ := s.items(v)
			total := args.or(1, "start", 0)
			for _, item := range items {
				total = s.arithmetic("+", total, s.follow(item, args.or(0, "attribute", nil), nil))
			}
			return total
		}}
	}
	return operation{}
}

func (s *State) dictionary(v Value) *Dict {
	d, isDict := v.(*Dict)
	if !isDict {
		s.mustBeDefined(v)
		panic(s.faultf("expected a dictionary, not %s", describe(v)))
	}
	return d
}

// follow reads a filter's attribute argument, such as 'a.0.b', from item.
func (s *State) follow(item, path, otherwise Value) Value {
	text, dotted := path.(string)
	if !dotted && path != nil {
		item = s.index(item, path)
	}
	for dotted {
		var step string
		step, text, dotted = strings.Cut(text, ".")
		if n, rest := leadingInt(step); rest == "" && step != "" {
			item = s.index(item, n)
		} else {
			item = s.index(item, step)
		}
		if s.spend(1); otherwise != nil && isUndefined(item) {
			item = otherwise
		}
	}
	return item
}

// sortKey is the key by which Jinja's filters compare items.
func (s *State) sortKey(path, caseSensitive, otherwise Value) func(Value) Value {
	return func(item Value) Value {
		key := s.follow(item, path, otherwise)
		if text, isString := key.(string); isString && !Truthy(caseSensitive) {
			s.chargeText(len(text))
			return strings.ToLower(text)
		}
		return key
	}
}

func joinFilter(s *State, v Value, args Args) Value {
	path := args.or(1, "attribute", nil)
	return s.join(v, s.str(args.or(0, "d", "")), func(item Value) string { return s.str(s.follow(item, path, nil)) })
}

// itemsIfAny is for the filters that take any false value for an empty list.
func (s *State) itemsIfAny(v Value) ([]Value, *Opaque) {
	if s.doubt(v) == nil && !Truthy(v) {
		return nil, nil
	}
	return s.items(v)
}

func mapFilter(s *State, v Value, args Args) Value {
	items, open := s.itemsIfAny(v)
	mapped := make([]Value, len(items))
	for i, item := range items {
		switch {
		case len(args.Pos) == 0:
			mapped[i] = s.follow(item, s.required(args, -1, "attribute"), args.or(-1, "default", nil))
		case s.known(args.Pos[0]):
			mapped[i] = s.filter(s.text(args.Pos[0]), item, Args{args.Pos[1:], args.Kw})
		default:
			return undecided{}
		}
	}
	if open != nil && s.firstUnknownOf(mapped) == nil {
		open = s.deriveCall("map", open, args)
	}
	return s.newList(generator, mapped, open)
}

func (s *State) selectItems(filter string, v Value, args Args) Value {
	items, open := s.itemsIfAny(v)
	var path Value
	if strings.HasSuffix(filter, "attr") && len(items) > 0 {
		path = s.required(Args{Pos: args.Pos}, 0, "attribute")
		args.Pos = args.Pos[1:]
	}
	if len(args.Pos) > 0 && !s.known(args.Pos[0]) {
		return undecided{}
	}
	var kept []Value
	for _, item := range items {
		result := s.follow(item, path, nil)
		if len(args.Pos) > 0 {
			result = s.test(s.text(args.Pos[0]), result, Args{args.Pos[1:], args.Kw})
		}
		if s.Truth(result) == strings.HasPrefix(filter, "select") {
			kept = append(kept, item)
		}
	}
	if open != nil {
		open = s.deriveCall(filter, Tuple{open, path}, args)
	}
	return s.newList(generator, kept, open)
}

func firstFilter(s *State, v Value, _ Args) Value {
	items, open := s.items(v)
	if len(items) == 0 && open != nil {
		return undecided{}
	}
	if l, isList := v.(*List); isList && l.kind == generator && len(items) > 0 {
		l.Items = items[1:]
	}
	return itemAt(items, 0)
}

func reverseFilter(s *State, v Value, _ Args) Value {
	if text, isString := v.(string); isString && s.known(v) {
		return reversed(text)
	}
	kind := generator
	if name := typeName(v); name == "generator" || name == "set" {
		kind = plainList
	}
	items, open := s.items(v)
	items = slices.Clone(items)
	slices.Reverse(items)
	return s.newList(kind, items, open)
}

func uniqueFilter(s *State, v Value, args Args) Value {
	items, open := s.items(v)
	return s.newList(generator, s.distinct(items, s.sortKey(args.or(1, "attribute", nil), args.or(0, "case_sensitive", false), nil)), open)
}

// sortedList is undecided when a key is unknown.
func (s *State) sortedList(v, reverse Value, key func(Value) Value) Value {
	items, open := s.items(v)
	if sorted, told := s.sorted(items, Truthy(reverse), key); told {
		return s.newList(plainList, sorted, open)
	}
	return undecided{}
}

func sortFilter(s *State, v Value, args Args) Value {
	paths := []Value{args.or(2, "attribute", nil)}
	if text, isString := paths[0].(string); isString {
		paths = s.stringList(strings.Split(text, ",")).Items
	}
	return s.sortedList(v, args.or(0, "reverse", false), func(item Value) Value {
		keys := make(Tuple, len(paths))
		for i, path := range paths {
			keys[i] = s.sortKey(path, args.or(1, "case_sensitive", false), nil)(item)
		}
		return keys
	})
}

func dictSortFilter(s *State, v Value, args Args) Value {
	part := slices.Index([]string{"key", "value"}, s.text(args.or(1, "by", "key")))
	if part < 0 {
		panic(s.faultf("dictsort sorts by 'key' or by 'value'"))
	}
	return s.sortedList(s.view(s.dictionary(v), itemsView), args.or(2, "reverse", false), s.sortKey(part, args.or(0, "case_sensitive", false), nil))
}

func groupByFilter(s *State, v Value, args Args) Value {
	path, otherwise := s.required(args, 0, "attribute"), args.or(1, "default", nil)
	key := s.sortKey(path, args.or(2, "case_sensitive", false), otherwise)
	sorted, told := s.sortedList(v, false, key).(*List)
	if !told || sorted.open != nil {
		return undecided{}
	}
	var groups []Value
	var members *List
	for i, item := range sorted.Items {
		if i == 0 || s.equal(key(item), key(sorted.Items[i-1])) != yes {
			members = s.newList(plainList, nil, nil)
			groups = append(groups, Tuple{s.follow(item, path, otherwise), members})
		}
		members.Items = append(members.Items, item)
	}
	return s.newList(plainList, groups, nil)
}

func (s *State) extreme(v Value, args Args, largest bool) Value {
	items, _ := s.items(v)
	key := s.sortKey(args.or(1, "attribute", nil), args.or(0, "case_sensitive", false), nil)
	if slices.ContainsFunc(items, func(item Value) bool { return !s.known(key(item)) }) {
		return undecided{}
	}
	best := itemAt(items, 0)
	for _, item := range items[min(1, len(items)):] {
		if order := s.order(key(item), key(best)); order != 0 && order > 0 == largest {
			best = item
		}
	}
	return best
}

func batchFilter(s *State, v Value, args Args) Value {
	items, open := s.items(v)
	size, fill := s.whole(s.required(args, 0, "linecount")), args.or(1, "fill_with", nil)
	if open != nil || size < 1 {
		return undecided{}
	}
	var batches []Value
	for batch := range slices.Chunk(slices.Clone(items), size) {
		if fill != nil {
			batch = append(batch, s.repeat(Tuple{fill}, size-len(batch)).(Tuple)...)
		}
		batches = append(batches, s.newList(plainList, batch, nil))
	}
	return s.newList(generator, batches, nil)
}

func sliceFilter(s *State, v Value, args Args) Value {
	items, open := s.items(v)
	count, fill := s.whole(s.required(args, 0, "slices")), args.or(1, "fill_with", nil)
	if open != nil || count < 1 {
		return undecided{}
	}
	s.reserveItems(count, 4)
	parts, size, longer := make([]Value, count), len(items)/count, len(items)%count
	for i := range parts {
		part := slices.Clone(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)])
		if fill != nil && i >= longer {
			part = append(part, fill)
		}
		parts[i] = s.newList(plainList, part, nil)
	}
	return s.newList(generator, parts, nil)
}
