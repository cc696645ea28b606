package jinja

import (
	"math"
	"slices"
	"strings"
)

func (s *State) unary(op string, v Value) Value {
	if op == "not" {
		return s.not(v)
	}
	if isOpaque(v) {
		return s.derive(op, v)
	}
	s.mustBeDefined(v)
	if _, isNumber := asFloat(v); !isNumber {
		panic(s.faultf("cannot put `%s` before %s", op, describe(v)))
	}
	if op == "-" {
		return s.arithmetic("*", v, -1)
	}
	return s.arithmetic("*", v, 1)
}

func (s *State) arithmetic(op string, a, b Value) Value {
	result := s.combine(op, a, b)
	if _, unknown := result.(undecided); unknown {
		return s.derive(op, a, b)
	}
	return result
}

func (s *State) combine(op string, a, b Value) Value {
	i, aInt := asInt(a)
	j, bInt := asInt(b)
	x, aNumber := asFloat(a)
	y, bNumber := asFloat(b)
	if aNumber && bNumber {
		if y == 0 && (op[0] == '/' || op == "%") || op == "**" && x == 0 && y < 0 {
			panic(s.faultf("division by zero"))
		}
		if aInt && bInt && op != "/" && (op != "**" || j >= 0) {
			return intArithmetic(op, i, j)
		}
		return floatArithmetic(op, x, y)
	}
	if format, isString := a.(string); isString && op == "%" {
		return s.percentFormat(format, b)
	}
	s.mustBeDefined(a)
	s.mustBeDefined(b)
	var result Value
	switch {
	case op == "+":
		result = s.concatenate(a, b)
	case op == "*" && aInt:
		result = s.repeat(b, i)
	case op == "*" && bInt:
		result = s.repeat(a, j)
	case op == "-":
		if set, isList := a.(*List); isList && set.unordered() {
			result = s.apply("difference", setMethod("difference"), a, Args{Pos: []Value{b}})
		}
	}
	if result != nil {
		return result
	}
	if isOpaque(a) || isOpaque(b) {
		return undecided{}
	}
	panic(s.faultf("cannot apply `%s` to %s and %s", op, describe(a), describe(b)))
}

// intArithmetic is undecided where Python would go beyond an int's size.
func intArithmetic(op string, a, b int) Value {
	switch op {
	case "+":
		if sum := a + b; (sum > a) == (b > 0) {
			return sum
		}
	case "-":
		if difference := a - b; (difference < a) == (b > 0) {
			return difference
		}
	case "*":
		if math.Abs(float64(a)*float64(b)) < math.MaxInt/2 {
			return a * b
		}
	case "**":
		if math.Abs(math.Pow(float64(a), float64(b))) < math.MaxInt/2 {
			power := 1
			for ; b > 0; a, b = a*a, b/2 {
				if b%2 == 1 {
					power *= a
				}
			}
			return power
		}
	default:
		quotient, rest := a/b, a%b
		if rest != 0 && (rest < 0) != (b < 0) {
			quotient, rest = quotient-1, rest+b
		}
		if op == "%" {
			return rest
		} else if a != math.MinInt {
			return quotient
		}
	}
	return undecided{}
}

func floatArithmetic(op string, a, b float64) Value {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "**":
		if power := math.Pow(a, b); !math.IsNaN(power) && !math.IsInf(power, 0) {
			return power
		}
		return undecided{}
	}
	rest := math.Mod(a, b)
	if rest != 0 && (rest < 0) != (b < 0) {
		rest += b
	}
	if op == "%" {
		return math.Copysign(rest, b)
	}
	return math.Copysign(math.Round((a-rest)/b), a/b)
}

// concatenate returns nil for values that + cannot join. An unknown that is
// added to a string or a list must be one too, so the known part is kept.
func (s *State) concatenate(a, b Value) Value {
	kind := typeName(a)
	if isOpaque(a) {
		kind = typeName(b)
	} else if !isOpaque(b) && kind != typeName(b) {
		return nil
	}
	switch {
	case kind == "str":
		x, y := s.text(a), s.text(b)
		s.reserveText(1, len(x)+len(y))
		return x + y
	case kind == "list":
		sum := s.newList(plainList, nil, nil)
		s.appendAll(sum, a)
		s.appendAll(sum, b)
		return sum
	case kind == "tuple" && !isOpaque(a) && !isOpaque(b):
		s.reserveItems(1, len(a.(Tuple))+len(b.(Tuple)))
		return slices.Concat(a.(Tuple), b.(Tuple))
	}
	return nil
}

func (s *State) appendAll(l *List, more Value) {
	items, open := s.standIns(more)
	if len(l.Items)+len(items) > maxItems {
		s.reserveItems(1, len(l.Items)+len(items))
	}
	if l.Items = append(l.Items, items...); len(items) > 0 {
		s.extend(&l.extent, open)
	}
}

// repeat returns nil for a value that * cannot repeat.
func (s *State) repeat(v Value, count int) Value {
	count = max(count, 0)
	switch x := v.(type) {
	case string:
		s.reserveText(count, len(x))
		return strings.Repeat(x, count)
	case Tuple:
		s.reserveItems(count, len(x))
		return slices.Repeat(x, count)
	case *List:
		if x.kind == plainList {
			s.reserveItems(count, len(x.Items))
			return s.newList(plainList, slices.Repeat(x.Items, count), x.open)
		}
	}
	return nil
}
