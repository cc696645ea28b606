package jinja

import (
	"strings"
	"unicode"

	"github.com/dbtship/dbtship/internal/marker"
)

func strMethod(name string) operation {
	switch name {
	case "lower":
		return operation{func(s *State, v Value, _ Args) Value { return s.mapText(v, strings.ToLower) }, unknownInValue}
	case "upper":
		return operation{func(s *State, v Value, _ Args) Value { return s.mapText(v, upper) }, unknownInValue}
	case "capitalize":
		return operation{func(s *State, v Value, _ Args) Value { return titled(s.str(v), func(rune) bool { return false }) }, unknownInValue}
	case "title":
		return operation{func(s *State, v Value, _ Args) Value { return titled(s.str(v), isUncased) }, unknownInValue}
	case "strip":
		return operation{func(s *State, v Value, a Args) Value { return strings.TrimFunc(s.str(v), s.cutset(a)) }, unknownInValue}
	case "lstrip":
		return operation{func(s *State, v Value, a Args) Value { return strings.TrimLeftFunc(s.str(v), s.cutset(a)) }, unknownInValue}
	case "rstrip":
		return operation{func(s *State, v Value, a Args) Value { return strings.TrimRightFunc(s.str(v), s.cutset(a)) }, unknownInValue}
	case "replace":
		return operation{func(s *State, v Value, a Args) Value { return s.replace(s.str(v), a, s.text) }, unknownAnywhere}
	case "join":
		return operation{func(s *State, v Value, a Args) Value { return s.join(s.required(a, 0, "iterable"), s.str(v), s.text) }, unknownAnywhere}
	case "format":
		return operation{braceFormat, unknownAnywhere}
	case "split":
		return operation{run: func(s *State, v Value, a Args) Value { return s.split(s.str(v), a, false) }}
	case "rsplit":
		return operation{run: func(s *State, v Value, a Args) Value { return s.split(s.str(v), a, true) }}
	case "splitlines":
		return operation{run: func(s *State, v Value, a Args) Value {
			return s.stringList(splitLines(s.str(v), Truthy(a.or(0, "keepends", false))))
		}}
	case "startswith", "endswith", "removeprefix", "removesuffix", "partition", "rpartition", "find", "rfind", "index", "rindex", "count":
		return operation{run: func(s *State, v Value, a Args) Value { return s.search(name, s.str(v), a) }}
	case "ljust", "rjust", "center", "zfill":
		return operation{run: func(s *State, v Value, a Args) Value {
			return s.justify(name, s.str(v), s.whole(s.required(a, 0, "width")), s.text(a.or(1, "fillchar", " ")))
		}}
	case "isdigit", "isdecimal", "isnumeric", "isalpha", "isalnum", "isspace", "islower", "isupper":
		return operation{run: func(s *State, v Value, _ Args) Value { return classify(name, s.str(v)) }}
	case "casefold", "swapcase", "encode", "expandtabs", "format_map", "isascii", "isidentifier", "isprintable", "istitle", "maketrans", "translate":
		return operation{run: unimplemented}
	}
	return operation{}
}

// mapText hands back v itself when nothing changes, which spares an allocation.
func (s *State) mapText(v Value, change func(string) string) Value {
	changed := change(s.str(v))
	if text, isString := v.(string); isString && text == changed {
		return v
	}
	return changed
}

func upper(s string) string { return strings.ReplaceAll(strings.ToUpper(s), "ß", "SS") }

func isUncased(r rune) bool { return !unicode.IsLower(r) && !unicode.IsUpper(r) && !unicode.IsTitle(r) }

// titled raises the first letter and each one after a boundary, and lowers the rest.
func titled(s string, isBoundary func(rune) bool) string {
	starts := true
	return strings.Map(func(r rune) rune {
		mapped := unicode.ToLower(r)
		if starts {
			mapped = unicode.ToTitle(r)
		}
		starts = isBoundary(r)
		return mapped
	}, s)
}

func classify(name, s string) bool {
	var fits func(rune) bool
	switch name {
	case "islower":
		return strings.ContainsFunc(s, unicode.IsLower) && !strings.ContainsFunc(s, unicode.IsUpper)
	case "isupper":
		return strings.ContainsFunc(s, unicode.IsUpper) && !strings.ContainsFunc(s, unicode.IsLower)
	case "isspace":
		fits = isSpace
	case "isalpha":
		fits = unicode.IsLetter
	case "isalnum":
		fits = func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	case "isnumeric":
		fits = unicode.IsNumber
	default:
		fits = unicode.IsDigit
	}
	return s != "" && strings.TrimLeftFunc(s, fits) == ""
}

func (s *State) cutset(args Args) func(rune) bool {
	chars := args.or(0, "chars", nil)
	if chars == nil {
		return isSpace
	}
	set := s.text(chars)
	return func(r rune) bool {
		s.spend(len(set) / bytesPerStep)
		return strings.ContainsRune(set, r)
	}
}

// outsideMarkers changes the text between markers, whose digits must stay as they are.
func outsideMarkers(text string, change func(string) string) string {
	var out strings.Builder
	for {
		before, _, after, found := marker.Cut(text)
		if !found && out.Len() == 0 {
			return change(text)
		}
		out.WriteString(change(before))
		if !found {
			return out.String()
		}
		out.WriteString(text[len(before) : len(text)-len(after)])
		text = after
	}
}

func (s *State) replace(text string, args Args, asText func(Value) string) Value {
	from, to, limit := asText(s.required(args, 0, "old")), asText(s.required(args, 1, "new")), args.or(2, "count", nil)
	if marker.Contains(from) || isOpaque(limit) {
		return undecided{}
	}
	left := len(text) + 1
	if limit != nil && s.whole(limit) >= 0 {
		left = s.whole(limit)
	}
	s.chargeText(len(text))
	s.reserveText(min(left, strings.Count(text, from)), len(to))
	return outsideMarkers(text, func(part string) string {
		count := min(left, strings.Count(part, from))
		left -= count
		return strings.Replace(part, from, to, count)
	})
}

func (s *State) join(v Value, separator string, asText func(Value) string) Value {
	if isOpaque(v) {
		return undecided{}
	}
	items, _ := s.standIns(v)
	parts, size := make([]string, len(items)), 0
	for i, item := range items {
		parts[i] = asText(item)
		if size += len(parts[i]) + len(separator); size > maxTextBytes {
			s.reserveText(1, size)
		}
	}
	return strings.Join(parts, separator)
}
