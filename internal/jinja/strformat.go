package jinja

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dbtship/dbtship/internal/marker"
)

// fieldSpec is how one value is laid out, by % or by str.format.
type fieldSpec struct {
	fill             string
	align, sign      byte
	width, precision int // a negative precision is none
	grouping         string
	verb             byte
}

// leadingInt reads digits; a number too large for any budget is cut down to one that is merely too large.
func leadingInt(s string) (n int, rest string) {
	for ; s != "" && isDigit(s[0]); s = s[1:] {
		n = min(n*10+int(s[0]-'0'), maxTextBytes+1)
	}
	return n, s
}

func (spec *fieldSpec) readPrecision(s string) (rest string) {
	spec.precision = -1
	if rest, found := strings.CutPrefix(s, "."); found {
		spec.precision, s = leadingInt(rest)
	}
	return s
}

// layout returns false for what it cannot tell.
func (s *State) layout(v Value, spec fieldSpec) (string, bool) {
	s.reserveText(1, spec.width+max(0, spec.precision))
	var sign, body string
	if spec.verb == 's' {
		body = s.str(v)
		if (spec.width > 0 || spec.precision >= 0) && marker.Contains(body) {
			return "", false
		}
		if spec.precision >= 0 && spec.precision < utf8.RuneCountInString(body) {
			body = string([]rune(body)[:spec.precision])
		}
	} else if isOpaque(v) {
		return Str(s.derive("format", v, int(spec.verb), spec.width, spec.precision)), true
	} else if body = s.digits(v, spec); body == "" {
		return "", false
	} else if body[0] == '-' {
		sign, body = "-", body[1:]
	} else if spec.sign == '+' || spec.sign == ' ' {
		sign = string(spec.sign)
	}
	missing := max(0, spec.width-len(sign)-utf8.RuneCountInString(body))
	switch pad := func(n int) string { return strings.Repeat(spec.fill, n) }; spec.align {
	case '<':
		return sign + body + pad(missing), true
	case '^':
		return pad(missing/2) + sign + body + pad(missing-missing/2), true
	case '=':
		return sign + pad(missing) + body, spec.grouping == ""
	default:
		return pad(missing) + sign + body, true
	}
}

// digits returns "" for a layout that it does not know.
func (s *State) digits(v Value, spec fieldSpec) (text string) {
	f, isNumber := asFloat(v)
	if !isNumber {
		panic(s.faultf("cannot format %s as a number", describe(v)))
	}
	switch {
	case math.IsInf(f, 0) || math.IsNaN(f):
	case strings.IndexByte("dxob", spec.verb) >= 0 && spec.precision < 0:
		text = strconv.FormatInt(int64(s.whole(v)), [...]int{10, 16, 8, 2}[strings.IndexByte("dxob", spec.verb)])
	case strings.IndexByte("feE%", spec.verb) >= 0:
		if spec.precision < 0 {
			spec.precision = 6
		}
		if spec.verb == '%' {
			text = strconv.FormatFloat(f*100, 'f', spec.precision, 64) + "%"
		} else {
			text = strconv.FormatFloat(f, spec.verb, spec.precision, 64)
		}
	}
	if spec.grouping != "" {
		start := len(text) - len(strings.TrimPrefix(text, "-"))
		for at := digitsEnd(text, start, decimalDigits) - 3; at > start; at -= 3 {
			text = text[:at] + spec.grouping + text[at:]
		}
	}
	return text
}

// percentFormat is Python's format % operand.
func (s *State) percentFormat(format string, operand Value) Value {
	values, isTuple := operand.(Tuple)
	if !isTuple {
		values = Tuple{operand}
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		if out.WriteString(before); !found {
			break
		}
		if after, literal := strings.CutPrefix(rest, "%"); literal {
			out.WriteByte('%')
			format = after
			continue
		}
		var v Value
		switch keyed, hasKey := strings.CutPrefix(rest, "("); {
		case hasKey:
			var key string
			key, rest, _ = strings.Cut(keyed, ")")
			v = s.index(operand, key)
			s.mustBeDefined(v)
		case len(values) > 0:
			v, values = values[0], values[1:]
		case isOpaque(operand):
			return undecided{}
		default:
			panic(s.faultf("not enough arguments for format string"))
		}
		text, told := "", false
		if text, format, told = s.percentField(rest, v); !told {
			return undecided{}
		}
		s.reserveText(1, len(text))
		if out.WriteString(text); out.Len() > maxTextBytes {
			s.reserveText(1, out.Len())
		}
	}
	switch operand.(type) {
	case *Dict, *List, *Opaque, Undefined:
	default:
		if len(values) > 0 {
			panic(s.faultf("not all arguments converted during string formatting"))
		}
	}
	return out.String()
}

func (s *State) percentField(format string, v Value) (text, rest string, told bool) {
	rest = strings.TrimLeft(format, "-+ 0")
	flags := format[:len(format)-len(rest)]
	spec := fieldSpec{fill: " "}
	spec.width, rest = leadingInt(rest)
	rest = spec.readPrecision(rest)
	switch spec.verb = byteAt(rest, 0); spec.verb {
	case 'r':
		v, spec.verb = string(s.appendRepr(nil, v)), 's'
	case 'd', 'i', 'u':
		if f, isFloat := v.(float64); isFloat {
			if v = truncate(f); v == (undecided{}) {
				return "", "", false
			}
		}
		spec.verb = 'd'
	case 's', 'x', 'o', 'f', 'e', 'E':
	default:
		if strings.IndexByte("#*acgGFXhlL", spec.verb) >= 0 {
			return "", "", false
		}
		panic(s.faultf("unsupported format character after %%: for a percent sign, write %%%%"))
	}
	if strings.Contains(flags, "-") {
		spec.align = '<'
	} else if strings.Contains(flags, "0") && spec.verb != 's' {
		spec.align, spec.fill = '=', "0"
	}
	if strings.Contains(flags, "+") {
		spec.sign = '+'
	} else if strings.Contains(flags, " ") {
		spec.sign = ' '
	}
	text, told = s.layout(v, spec)
	return text, rest[1:], told
}

func (s *State) justify(method, text string, width int, fill string) string {
	missing := max(0, max(width, 0)-utf8.RuneCountInString(text))
	s.reserveText(missing, max(1, len(fill)))
	left := missing
	switch method {
	case "ljust":
		left = 0
	case "center":
		left = missing/2 + missing&width&1
	case "zfill":
		if c := byteAt(text, 0); c == '-' || c == '+' {
			return text[:1] + strings.Repeat("0", missing) + text[1:]
		}
		fill = "0"
	}
	return strings.Repeat(fill, left) + text + strings.Repeat(fill, missing-left)
}
