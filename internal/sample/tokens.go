package sample

import (
	"strings"

	"github.com/dbtship/dbtship/internal/sqlcols"
)

// tokens is a query's text with what surrounds each token.
type tokens struct {
	list []sqlcols.Token
	// around is the index of the bracket that a token stands in, or -1.
	around []int
	// filters is set for the tokens of a condition that decides which rows are kept.
	filters []bool
	// closesBetween marks the AND of a BETWEEN, and simpleCase a WHEN that is followed by a value.
	closesBetween, simpleCase map[int]bool
}

func index(list []sqlcols.Token) tokens {
	t := tokens{list, make([]int, len(list)), make([]bool, len(list)), map[int]bool{}, map[int]bool{}}
	type level struct {
		open                     int
		filters, between, simple bool
	}
	levels := []level{{open: -1}}
	for i, token := range list {
		at := &levels[len(levels)-1]
		switch key := t.key(i); key {
		case "where", "on", "having", "qualify":
			at.filters = true
		case "select", "group", "order", "join":
			at.filters = false
		case "between":
			at.between = true
		case "and":
			t.closesBetween[i], at.between = at.between, false
		case "case":
			at.simple = t.key(i+1) != "when"
		case "when":
			t.simpleCase[i] = at.simple
		}
		t.around[i], t.filters[i] = at.open, at.filters
		if token.Close > 0 {
			levels = append(levels, level{open: i, filters: at.filters})
		} else if at.open >= 0 && list[at.open].Close == i {
			levels = levels[:len(levels)-1]
		}
	}
	return t
}

// key is the text of a word or a symbol, and empty for anything else.
func (t tokens) key(i int) string {
	if i < 0 || i >= len(t.list) || t.list[i].Quoted || t.list[i].String || t.list[i].Number {
		return ""
	}
	return t.list[i].Text
}

func (t tokens) endsItem(i int) bool { return i == len(t.list) || among(t.key(i), "as , from )") }

// isCall reports whether a bracket holds arguments or a list, and does not merely group.
func (t tokens) isCall(open int) bool {
	before := t.key(open - 1)
	return before != "" && 'a' <= before[0] && before[0] <= 'z' && !among(before, "select where on and or not when then else by distinct")
}

// arguments returns where each entry of a bracket starts.
func (t tokens) arguments(open int) []int {
	starts := []int{open + 1}
	for i := open + 1; i < t.list[open].Close; i = max(i, t.list[i].Close) + 1 {
		if t.key(i) == "," {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// mentions reports whether the expression that starts at i has one of the words.
func (t tokens) mentions(i int, words string) bool {
	const reach = 40
	for depth, end := 0, min(i+reach, len(t.list)); i < end && depth >= 0; i++ {
		switch key := t.key(i); {
		case among(key, words):
			return true
		case key == "(":
			depth++
		case key == ")":
			depth--
		case depth == 0 && among(key, ", and or then from group order"):
			return false
		}
	}
	return false
}

// typeAt reads a type's name.
func (t tokens) typeAt(i int) (kind Type, end int) {
	if i >= len(t.list) {
		return "", len(t.list)
	}
	name := t.key(i)
	for end = i + 1; among(t.key(end), "( [ with without time zone precision varying"); end = max(end, t.list[end].Close) + 1 {
		name += " " + strings.Replace(t.key(end), "[", "[]", 1)
	}
	return TypeOf(name), end
}

// literalAt reads a constant, with the cast or the type's name that may stand before it.
func (t tokens) literalAt(i int) (literal, bool) {
	sign := ""
	switch key := t.key(i); {
	case among(key, "true false"):
		return literal{key, true, i + 1}, true
	case among(key, "cast date timestamp to_date") && t.key(i+1) == "(":
		inner, ok := t.literalAt(i + 2)
		inner.end = t.list[i+1].Close + 1
		return inner, ok
	case key == "-":
		sign, i = key, i+1
	case among(key, "date timestamp"):
		i++
	}
	if i < 0 || i >= len(t.list) || !t.list[i].String && !t.list[i].Number {
		return literal{}, false
	}
	return literal{sign + t.list[i].Text, t.list[i].Number, i + 1}, true
}

// operatorAt reads an operator, and returns it in one spelling with the index of what follows.
func (t tokens) operatorAt(i int) (operator string, next int) {
	first, second := t.key(i), t.key(i+1)
	switch pair := first + second; {
	case pair == "<>":
		return "!=", i + 2
	case second != "" && among(pair, "!= <= >= ||"):
		return pair, i + 2
	case first == "not":
		return "not-" + second, i + 2
	case first != "is":
		return first, i + 1
	case second == "null":
		return "is null", i + 2
	case second == "not" && t.key(i+2) == "null":
		return "is not null", i + 3
	case second == "not":
		return "!=", i + 2
	case second == "distinct":
		return "!=", i + 3
	}
	return "=", i + 1
}
