package jinja

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// verdict is ordered so that min is "and" and max is "or".
type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

func verdictOf(b bool) verdict {
	if b {
		return yes
	}
	return no
}

func (m *meter) surelyFalse(v Value) bool { return !Truthy(v) && m.known(v) }

func (m *meter) equal(a, b Value) verdict {
	x, aOpaque := a.(*Opaque)
	y, bOpaque := b.(*Opaque)
	switch {
	case aOpaque && bOpaque && x.ID == y.ID:
		return yes
	case aOpaque && x.present && m.surelyFalse(b), bOpaque && y.present && m.surelyFalse(a):
		return no
	case aOpaque || bOpaque:
		return maybe
	}
	switch x := a.(type) {
	case nil:
		return verdictOf(b == nil)
	case Undefined:
		return verdictOf(isUndefined(b))
	case bool, int, float64:
		order, numbers := compareNumbers(a, b)
		return verdictOf(numbers && order == 0)
	case string:
		y, isString := b.(string)
		if isString && x != y && (!m.known(a) || !m.known(b)) {
			return maybe
		}
		m.chargeText(len(x))
		return verdictOf(isString && x == y)
	case Tuple:
		if y, isTuple := b.(Tuple); isTuple {
			return m.equalItems(x, y)
		}
	case *List:
		if y, isList := b.(*List); isList {
			return m.equalLists(x, y)
		}
	case *Dict:
		if y, isDict := b.(*Dict); isDict {
			return m.equalDicts(x, y)
		}
	default:
		return m.equalObjects(a, b)
	}
	return no
}

// equalObjects takes objects of one type that print alike for equal, as dbt does with relations.
func (m *meter) equalObjects(a, b Value) verdict {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return no
	}
	if x, prints := a.(fmt.Stringer); prints {
		return m.equal(x.String(), b.(fmt.Stringer).String())
	}
	return verdictOf(reflect.ValueOf(a).Comparable() && a == b)
}

func (m *meter) equalItems(a, b []Value) verdict {
	if len(a) != len(b) || !m.enter(len(a)) {
		return no
	}
	defer m.leave()
	result := yes
	for i := 0; i < len(a) && result != no; i++ {
		result = min(result, m.equal(a[i], b[i]))
	}
	return result
}

func (l *List) unordered() bool {
	return l.kind == setList || l.kind == keysView || l.kind == itemsView
}

func (m *meter) equalLists(a, b *List) verdict {
	switch {
	case a == b:
		return yes
	case a.open != nil || b.open != nil:
		return maybe
	case a.unordered() && b.unordered():
		return min(m.subset(a.Items, b.Items), m.subset(b.Items, a.Items))
	case a.kind == b.kind && a.indexable():
		return m.equalItems(a.Items, b.Items)
	}
	return no
}

func (m *meter) subset(part, whole []Value) verdict {
	result := yes
	for i := 0; i < len(part) && result != no; i++ {
		result = min(result, m.holds(whole, part[i]))
	}
	return result
}

func (m *meter) holds(items []Value, wanted Value) verdict {
	if !m.enter(len(items)) {
		return no
	}
	defer m.leave()
	result := no
	for i := 0; i < len(items) && result != yes; i++ {
		result = max(result, m.equal(items[i], wanted))
	}
	return result
}

func (m *meter) equalDicts(a, b *Dict) verdict {
	if a == b {
		return yes
	}
	if a.open != nil || b.open != nil || m.firstUnknownOf(append(a.Keys(), b.Keys()...)) != nil {
		return maybe
	}
	if a.Len() != b.Len() || !m.enter(a.Len()) {
		return no
	}
	defer m.leave()
	result := yes
	for _, e := range a.entries {
		other, found := b.lookup(e.id)
		if result = min(result, m.equal(e.value, other)); !found || result == no {
			return no
		}
	}
	return result
}

func compareNumbers(a, b Value) (order int, numbers bool) {
	i, aInt := asInt(a)
	j, bInt := asInt(b)
	if aInt && bInt {
		return cmp.Compare(i, j), true
	}
	x, aNumber := asFloat(a)
	y, bNumber := asFloat(b)
	return cmp.Compare(x, y), aNumber && bNumber
}

// order compares known values as Python's < does.
func (s *State) order(a, b Value) int {
	if order, numbers := compareNumbers(a, b); numbers {
		return order
	}
	s.spend(1)
	if typeName(a) == typeName(b) {
		if x, isString := a.(string); isString {
			s.chargeText(len(x))
			return strings.Compare(x, b.(string))
		}
		x, isSequence := sequence(a)
		if list, isList := a.(*List); isSequence && (!isList || list.kind == plainList) {
			y, _ := sequence(b)
			for i := range min(len(x), len(y)) {
				if s.equal(x[i], y[i]) == no {
					return s.order(x[i], y[i])
				}
			}
			return cmp.Compare(len(x), len(y))
		}
	}
	s.mustBeDefined(a)
	s.mustBeDefined(b)
	panic(s.faultf("cannot order %s and %s", describe(a), describe(b)))
}

func (s *State) answer(v verdict, operation string, a, b Value) Value {
	if v == maybe {
		return s.derive(operation, a, b)
	}
	return v == yes
}

func (s *State) compare(op string, a, b Value) Value {
	switch op {
	case "==":
		s.reportCompared(a, b)
		return s.answer(s.equal(a, b), op, a, b)
	case "!=":
		return s.not(s.compare("==", a, b))
	case "in":
		return s.answer(s.contains(b, a), op, a, b)
	case "not in":
		return s.not(s.compare("in", a, b))
	}
	// The length of a list that has items is at least one, however many more there are.
	if length, opaque := a.(*Opaque); opaque && length.isLength && (b == 0 || b == 1 && (op == "<" || op == ">=")) {
		return op[0] == '>'
	}
	if !s.known(a) || !s.known(b) {
		return s.derive(op, a, b)
	}
	var less, greater bool
	x, aList := a.(*List)
	if y, bList := b.(*List); aList && bList && x.unordered() && y.unordered() {
		less, greater = s.subset(y.Items, x.Items) == no, s.subset(x.Items, y.Items) == no
	} else {
		order := s.order(a, b)
		less, greater = order < 0, order > 0
	}
	if op[0] == '>' {
		less, greater = greater, less
	}
	return !greater && (less || len(op) == 2)
}

func (s *State) reportCompared(a, b Value) {
	x, aString := a.(string)
	if y, bString := b.(string); aString && bString && s.known(a) && s.known(b) {
		s.host.Compared(s, x, y)
	}
}

func (s *State) contains(container, wanted Value) verdict {
	switch c := container.(type) {
	case string:
		if !s.known(wanted) {
			return maybe
		}
		part, found := s.text(wanted), false
		outsideMarkers(c, func(text string) string {
			found = found || strings.Contains(text, part)
			return text
		})
		if known := s.known(container); !found && !known {
			return maybe
		}
		return verdictOf(found)
	case *Dict:
		_, found, sure := s.find(c, wanted)
		if !sure {
			return maybe
		}
		return verdictOf(found)
	}
	items, open := s.items(container)
	for _, item := range items {
		s.reportCompared(wanted, item)
	}
	if open != nil {
		return max(maybe, s.holds(items, wanted))
	}
	return s.holds(items, wanted)
}
