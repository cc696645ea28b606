package jinja

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

const noSuchFilter = "there is no filter named `%s`: check its spelling, and call a macro as name(value)"

func (s *State) filter(name string, v Value, args Args) Value {
	if isConversion(name) {
		return v
	}
	op := filterNamed(name)
	if op.run == nil {
		panic(s.faultf(noSuchFilter, name))
	}
	return s.apply(name, op, v, args)
}

// filterNamed returns the zero operation for a name that dbt does not know.
func filterNamed(name string) operation {
	switch name {
	case "default", "d":
		return operation{defaultFilter, unknownAnywhere}
	case "lower", "upper", "capitalize":
		return strMethod(name)
	case "trim":
		return strMethod("strip")
	case "title":
		return operation{func(s *State, v Value, _ Args) Value {
			return titled(s.str(v), func(r rune) bool { return isSpace(r) || strings.ContainsRune("-({[<", r) })
		}, unknownInValue}
	case "string", "safe":
		return operation{func(s *State, v Value, _ Args) Value { return s.str(v) }, unknownInValue}
	case "replace":
		return operation{func(s *State, v Value, a Args) Value { return s.replace(s.str(v), a, s.str) }, unknownAnywhere}
	case "format":
		return operation{formatFilter, unknownAnywhere}
	case "indent":
		return operation{indentFilter, unknownInValue}
	case "escape", "e", "forceescape":
		return operation{func(s *State, v Value, _ Args) Value {
			return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;").Replace(s.str(v))
		}, unknownInValue}
	case "length", "count":
		return operation{lengthFilter, unknownInValue}
	case "is_list":
		return operation{func(_ *State, v Value, _ Args) Value { return typeName(v) == "list" }, unknownInValue}
	case "attr":
		return operation{attrFilter, unknownInValue}
	case "center":
		return operation{run: func(s *State, v Value, a Args) Value {
			return s.justify(name, s.str(v), s.whole(a.or(0, "width", 80)), " ")
		}}
	case "truncate":
		return operation{run: truncateFilter}
	case "int":
		return operation{run: intFilter}
	case "float":
		return operation{run: floatFilter}
	case "round":
		return operation{run: roundFilter}
	case "abs":
		return operation{run: func(s *State, v Value, _ Args) Value {
			if f, _ := asFloat(v); math.Signbit(f) {
				return s.unary("-", v)
			}
			return s.unary("+", v)
		}}
	case "tojson":
		return operation{run: toJSONFilter}
	case "as_text", "as_bool", "as_number", "as_native", "filesizeformat", "pprint", "random", "striptags",
		"urlencode", "urlize", "wordcount", "wordwrap", "xmlattr":
		return operation{run: unimplemented}
	}
	return sequenceFilter(name)
}

func defaultFilter(s *State, v Value, args Args) Value {
	if isUndefined(v) || s.Truth(args.or(1, "boolean", false)) && !s.Truth(v) {
		return args.or(0, "default_value", "")
	}
	return v
}

func attrFilter(s *State, v Value, args Args) Value {
	name := s.text(s.required(args, 0, "name"))
	if _, isDict := v.(*Dict); isDict && dictMethod(name).run == nil {
		return Undefined{name}
	}
	return s.attr(v, name)
}

func formatFilter(s *State, v Value, args Args) Value {
	if len(args.Kw) > 0 {
		return s.percentFormat(s.str(v), newDictFrom(s, Args{Kw: args.Kw}))
	}
	return s.percentFormat(s.str(v), Tuple(args.Pos))
}

func lengthFilter(s *State, v Value, _ Args) Value {
	switch x := v.(type) {
	case Undefined:
		return 0
	case Tuple:
		return len(x)
	case string:
		if s.known(v) {
			return utf8.RuneCountInString(x)
		}
	case *List:
		switch {
		case x.kind == generator:
			panic(s.faultf("a generator has no length: put `| list` before `| length`"))
		case x.open == nil:
			return len(x.Items)
		case len(x.Items) > 0:
			length := s.derive("length", v)
			length.present, length.isLength = true, true
			return length
		}
	case *Dict:
		if x.open == nil {
			return x.Len()
		}
	case Object:
	default:
		panic(s.faultf("%s has no length", describe(v)))
	}
	return undecided{}
}

func indentFilter(s *State, v Value, args Args) Value {
	s.mustBeDefined(v)
	width := args.or(0, "width", 4)
	indent, isString := width.(string)
	if !isString {
		indent = s.repeat(" ", s.whole(width)).(string)
	}
	lines := splitLines(s.text(v)+"\n", false)
	s.reserveText(len(lines), len(indent)+bytesPerStep)
	first, blank := Truthy(args.or(1, "first", false)), Truthy(args.or(2, "blank", false))
	for i, line := range lines {
		if i == 0 && first || i > 0 && (blank || line != "") {
			lines[i] = indent + line
		}
	}
	return strings.Join(lines, "\n")
}

func truncateFilter(s *State, v Value, args Args) Value {
	text, isString := v.(string)
	if !isString {
		return undecided{}
	}
	runes, length, end := []rune(text), s.whole(args.or(0, "length", 255)), s.text(args.or(2, "end", "..."))
	kept := length - utf8.RuneCountInString(end)
	leeway := s.whole(args.or(3, "leeway", 5))
	if kept < 0 || length < 0 || leeway < 0 {
		panic(s.faultf("truncate needs a length of at least that of its ending, and no negative leeway"))
	}
	if len(runes)-length <= leeway {
		return v
	}
	text = string(runes[:kept])
	if space := strings.LastIndexByte(text, ' '); space >= 0 && !Truthy(args.or(1, "killwords", false)) {
		text = text[:space]
	}
	return text + end
}

// toFloat is Python's float(v).
func toFloat(v Value) (float64, bool) {
	text, isString := v.(string)
	if !isString {
		return asFloat(v)
	}
	text = strings.TrimFunc(text, isSpace)
	f, err := strconv.ParseFloat(text, 64)
	return f, (err == nil || math.IsInf(f, 0)) && !strings.ContainsAny(text, "xX")
}

// truncate is Python's int(f).
func truncate(f float64) Value {
	if math.Abs(f) < math.MaxInt {
		return int(f)
	}
	return undecided{}
}

func floatFilter(s *State, v Value, args Args) Value {
	s.mustBeDefined(v)
	if f, isNumber := toFloat(v); isNumber {
		return f
	}
	return args.or(0, "default", 0.0)
}

func intFilter(s *State, v Value, args Args) Value {
	s.mustBeDefined(v)
	if n, isInt := asInt(v); isInt {
		return n
	}
	if text, isString := v.(string); isString {
		base := s.whole(args.or(1, "base", 10))
		if n, err := strconv.ParseInt(strings.TrimFunc(text, isSpace), base, 0); err == nil {
			return int(n)
		} else if base != 10 {
			return undecided{}
		}
	}
	if f, isNumber := toFloat(v); isNumber && !math.IsNaN(f) {
		return truncate(f)
	}
	return args.or(0, "default", 0)
}

func roundFilter(s *State, v Value, args Args) Value {
	f, isNumber := asFloat(v)
	if !isNumber {
		panic(s.faultf("cannot round %s", describe(v)))
	}
	places := s.whole(args.or(0, "precision", 0))
	if places < 0 || places > 20 {
		return undecided{}
	}
	// Adding zero drops the sign of a negative zero, as Python's passage through int does.
	switch scale := math.Pow10(places); s.text(args.or(1, "method", "common")) {
	case "ceil":
		return math.Ceil(f*scale)/scale + 0
	case "floor":
		return math.Floor(f*scale)/scale + 0
	case "common":
		if n, isInt := asInt(v); isInt {
			return n
		}
		f, _ = toFloat(strconv.FormatFloat(f, 'f', places, 64))
		return f
	}
	panic(s.faultf("round's method must be common, ceil or floor"))
}
