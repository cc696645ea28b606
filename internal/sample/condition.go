package sample

import (
	"strconv"
	"strings"
	"time"
)

// A literal is a constant in SQL or in a test.
type literal struct {
	text string
	// bare is set when it has no quotes to make it a string.
	bare bool
	end  int
}

func (l literal) suggests() (Type, weight) {
	_, notNumber := strconv.ParseFloat(l.text, 64)
	_, isDate := dateOf(l.text)
	switch {
	case isDate:
		return Timestamp, byName
	case l.bare && among(strings.ToLower(l.text), "true false"):
		return Boolean, byUse
	case l.bare && notNumber == nil && strings.Contains(l.text, "."):
		return Decimal, byCast
	case l.bare && notNumber == nil:
		return Bigint, byCast
	case notNumber == nil, among(strings.ToLower(l.text), "true false"):
		// A quoted number is compared with numbers and with text alike.
		return Text, byHint
	}
	return Text, byUse
}

func dateOf(text string) (time.Time, bool) {
	day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	return day, err == nil
}

// condition reads the operator beside an operand.
func (o *observer) condition(x operand) {
	operator, next := o.operatorAt(x.end)
	before := o.key(x.start - 1)
	filters := o.filters[x.start]
	switch {
	case operator == "is null":
		x.keptNull = x.keptNull || filters && o.key(next) != "or" && before != "or"
	case operator == "is not null":
		x.keptNotNull = x.keptNotNull || filters
	case among(operator, "in not-in") && o.key(next) == "(":
		o.membership(x, operator, next)
	case among(operator, "like ilike not-like not-ilike"):
		x.suggest(Text, byUse)
		if pattern, ok := o.literalAt(next); ok && !strings.HasPrefix(operator, "not") {
			x.compare("=", strings.ReplaceAll(pattern.text, "%", ""), filters)
		}
	case operator == "between":
		o.comparison(x, ">=", next)
		if low, ok := o.literalAt(next); ok && o.key(low.end) == "and" {
			o.comparison(x, "<=", low.end+1)
		}
	case among(operator, "= != < <= > >="):
		o.comparison(x, operator, next)
	case among(operator, "+ -"):
		o.sum(x, next)
	case among(operator, "* / %"), among(before, "* /"):
		x.suggest(Decimal, byCast)
	case operator == "||", before == "|":
		x.suggest(Text, byHint)
	case operator == "at" && o.key(next) == "time":
		x.suggest(Timestamp, byUse)
	case o.standsAlone(x):
		x.suggest(Boolean, byUse)
		x.compare("=", strconv.FormatBool(before != "not"), filters)
	default:
		if value, ok := o.literalAt(x.start - 2); ok && before == "=" && value.end == x.start-1 {
			o.comparison(x, "=", x.start-2)
		}
	}
}

// standsAlone reports whether an operand is a whole condition.
func (o *observer) standsAlone(x operand) bool {
	before, after := o.key(x.start-1), o.key(x.end)
	ends := x.end == len(o.list) || among(after, ") and or then as group order union limit qualify")
	return ends && (among(before, "where not or") || before == "and" && !o.closesBetween[x.start-1] || before == "when" && !o.simpleCase[x.start-1])
}

func (o *observer) membership(x operand, operator string, open int) {
	for _, start := range o.arguments(open) {
		if o.key(start) == "select" {
			start++
		}
		o.comparison(x, map[string]string{"in": "=", "not-in": "!="}[operator], start)
	}
}

func (o *observer) sum(x operand, next int) {
	other, isColumn := o.starting[next]
	_, isLiteral := o.literalAt(next)
	switch {
	case o.key(next) == "interval", o.key(next) == "(" && o.mentions(next, "interval"):
		x.suggest(Timestamp, byUse)
	case isColumn:
		x.suggest(Decimal, byHint)
		other.suggest(Decimal, byHint)
	case isLiteral:
		x.suggest(Bigint, byHint)
	}
}

// comparison reads the right side of a comparison, which starts at next.
func (o *observer) comparison(x operand, operator string, next int) {
	if other, isColumn := o.starting[next]; isColumn {
		following, _ := o.operatorAt(other.end)
		switch {
		case among(following, "+ - * / ||"):
		case operator == "=":
			x.join(other.subject)
		default:
			x.alike(other.subject)
		}
		return
	}
	if value, ok := o.literalAt(next); ok {
		x.suggest(value.suggests())
		if o.key(x.start-1) == "not" && operator == "=" {
			operator = "!="
		}
		x.compare(operator, value.text, o.filters[x.start])
	} else if o.mentions(next, "current_date current_timestamp now getdate sysdate today") {
		x.suggest(Timestamp, byCast)
		o.recent = o.recent || strings.HasPrefix(operator, ">")
	}
}

// compare notes a value that the SQL looks for or leaves out.
func (c *column) compare(operator, value string, filters bool) {
	switch {
	case operator == "=" && filters:
		c.wanted = append(c.wanted, value)
	case operator == "=":
		c.liked = append(c.liked, value)
	case !filters:
	case operator == "!=":
		c.unwanted = append(c.unwanted, value)
	case operator[0] == '>':
		c.after = append(c.after, value)
	default:
		c.before = append(c.before, value)
	}
}
