package jinja

import "slices"

// modules is dbt's global of that name.
type modules struct{}

func (modules) Attr(s *State, name string) (Value, bool) {
	switch name {
	case "re":
		return reModule{}, true
	case "itertools":
		return itertoolsModule{}, true
	case "datetime", "pytz":
		return s.Opaque("modules." + name), true
	}
	return nil, false
}

type itertoolsModule struct{}

func (itertoolsModule) Attr(s *State, name string) (Value, bool) {
	switch name {
	case "chain", "product", "zip_longest", "combinations", "combinations_with_replacement", "permutations":
		return builtin(func(s *State, args Args) Value {
			result, told := s.iterate(name, args).(*List)
			if !told {
				return s.deriveCall("modules.itertools."+name, nil, args)
			}
			return result
		}), true
	case "count", "cycle", "repeat", "accumulate", "compress", "islice", "starmap", "tee":
		return s.Opaque("modules.itertools." + name), true
	}
	return nil, false
}

func (s *State) iterate(name string, args Args) Value {
	sources, count := args.Pos, args.or(-1, "repeat", 1)
	switch name {
	case "chain":
		chained := s.newList(generator, nil, nil)
		for _, source := range sources {
			s.appendAll(chained, source)
		}
		return chained
	case "combinations", "combinations_with_replacement", "permutations":
		sources, count = []Value{s.required(args, 0, "iterable")}, args.or(1, "r", nil)
	}
	columns, open := s.columns(sources)
	if open != nil || isOpaque(count) || len(columns) == 0 {
		return undecided{}
	}
	if name == "zip_longest" {
		return s.rows(columns, len(slices.MaxFunc(columns, byLength)), args.or(-1, "fillvalue", nil))
	}
	if count == nil {
		count = len(columns[0])
	}
	times := s.whole(count)
	if times < 0 || times > maxValueDepth/len(columns) {
		return undecided{}
	}
	return s.newList(generator, s.selections(name, slices.Repeat(columns, times), nil, nil), nil)
}

// selections appends every way to go on from the indexes chosen so far, taking one item from each column.
func (s *State) selections(name string, columns [][]Value, chosen []int, out []Value) []Value {
	at := len(chosen)
	if s.spend(1 + at); at == len(columns) {
		row := make(Tuple, at)
		for i, index := range chosen {
			row[i] = columns[i][index]
		}
		return append(out, row)
	}
	from := 0
	if at > 0 && name == "combinations" {
		from = chosen[at-1] + 1
	} else if at > 0 && name == "combinations_with_replacement" {
		from = chosen[at-1]
	}
	for i := from; i < len(columns[at]); i++ {
		if s.spend(1); name != "permutations" || !slices.Contains(chosen, i) {
			out = s.selections(name, columns, append(chosen, i), out)
		}
	}
	return out
}
