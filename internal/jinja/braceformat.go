package jinja

import (
	"strings"
	"unicode/utf8"
)

// braceFormat is Python's str.format.
func braceFormat(s *State, v Value, args Args) Value {
	var out strings.Builder
	format, next := s.str(v), 0
	for {
		at := strings.IndexAny(format, "{}")
		if at < 0 {
			return out.String() + format
		}
		out.WriteString(format[:at])
		if byteAt(format, at+1) == format[at] {
			out.WriteByte(format[at])
			format = format[at+2:]
			continue
		}
		field, rest, closed := strings.Cut(format[at+1:], "}")
		if !closed || format[at] == '}' {
			panic(s.faultf("single '%c' in format string: for a brace, write it twice", format[at]))
		}
		if format = rest; strings.ContainsAny(field, "{[") {
			return undecided{}
		}
		field, spec, _ := strings.Cut(field, ":")
		field, conversion, _ := strings.Cut(field, "!")
		value := s.formatArgument(args, field, &next)
		switch conversion {
		case "r":
			value = string(s.appendRepr(nil, value))
		case "s":
			value = s.str(value)
		}
		text, told := s.braceField(value, spec)
		if !told || conversion == "a" {
			return undecided{}
		}
		if out.WriteString(text); out.Len() > maxTextBytes {
			s.reserveText(1, out.Len())
		}
	}
}

func (s *State) formatArgument(args Args, field string, next *int) Value {
	name, path, nested := strings.Cut(field, ".")
	index, rest := leadingInt(name)
	if name == "" {
		index = *next
		*next++
	} else if rest != "" {
		index = -1
	}
	v, given := args.Get(index, name)
	if !given {
		if v, given = args.Get(-1, UnknownKeywords); given {
			return s.derive("item", v, field)
		}
		panic(s.faultf("format() has no value for {%s}", field))
	}
	for nested {
		name, path, nested = strings.Cut(path, ".")
		v = s.attr(v, name)
	}
	return v
}

func (s *State) braceField(v Value, text string) (string, bool) {
	if text == "" {
		return s.str(v), true
	}
	var spec fieldSpec
	if _, size := utf8.DecodeRuneInString(text); strings.IndexByte("<>^=", byteAt(text, size)) >= 0 {
		spec.fill, text = text[:size], text[size:]
	}
	take := func(set string) (c byte) {
		if c = byteAt(text, 0); strings.IndexByte(set, c) < 0 {
			return 0
		}
		text = text[1:]
		return c
	}
	spec.align, spec.sign = take("<>^="), take("+- ")
	zero := take("0") != 0
	spec.width, text = leadingInt(text)
	if c := take(",_"); c != 0 {
		spec.grouping = string(c)
	}
	text = spec.readPrecision(text)
	spec.verb = take("sdxobfeE%")
	_, isString := v.(string)
	_, isInt := asInt(v)
	switch {
	case text != "" || spec.verb == 0 && !isString && !isInt:
		return "", false
	case spec.verb == 0 && isString:
		spec.verb = 's'
	case spec.verb == 0:
		spec.verb = 'd'
	}
	if spec.align == 0 && isString {
		spec.align = '<'
	} else if spec.align == 0 && zero {
		spec.align = '='
	}
	if spec.fill == "" && zero {
		spec.fill = "0"
	} else if spec.fill == "" {
		spec.fill = " "
	}
	return s.layout(v, spec)
}
