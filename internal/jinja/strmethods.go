package jinja

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dbtship/dbtship/internal/marker"
)

func strMethod(name string) operation {
	switch name {
	case "lower":
		return operation{func(s *State, v Value, _ Args) Value { return strings.ToLower(s.str(v)) }, unknownInValue}
	case "upper":
		return operation{func(s *State, v Value, _ Args) Value { return upper(s.str(v)) }, unknownInValue}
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

func (s *State) stringList(parts []string) *List {
	s.reserveItems(1, len(parts))
	items := make([]Value, len(parts))
	for i, part := range parts {
		items[i] = part
	}
	return s.newList(plainList, items, nil)
}

func reversed(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func (s *State) split(text string, args Args, fromRight bool) Value {
	separator, limit := args.or(0, "sep", nil), s.whole(args.or(1, "maxsplit", -1))
	if limit < 0 || limit > maxItems {
		limit = maxItems
	}
	turn := func(s string) string { return s }
	if fromRight {
		turn = reversed
	}
	var parts []string
	switch text = turn(text); {
	case separator == "":
		panic(s.faultf("cannot split on an empty separator"))
	case separator != nil:
		parts = strings.SplitN(text, turn(s.text(separator)), limit+1)
	default:
		for text = strings.TrimLeftFunc(text, isSpace); text != ""; text = strings.TrimLeftFunc(text, isSpace) {
			end := strings.IndexFunc(text, isSpace)
			if end < 0 || len(parts) == limit {
				end = len(text)
			}
			parts, text = append(parts, text[:end]), text[end:]
		}
	}
	if fromRight {
		slices.Reverse(parts)
		for i, part := range parts {
			parts[i] = reversed(part)
		}
	}
	return s.stringList(parts)
}

func splitLines(text string, keepEnds bool) (lines []string) {
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		next := end + size
		if strings.HasPrefix(text[end:], "\r\n") {
			next++
		}
		if keepEnds {
			end = next
		}
		lines, text = append(lines, text[:end]), text[next:]
	}
	return lines
}

func (s *State) search(method, text string, args Args) Value {
	wanted := s.required(args, 0, "sub")
	if len(args.Pos) > 1 {
		return undecided{}
	}
	if choices, isTuple := wanted.(Tuple); isTuple && strings.HasSuffix(method, "with") {
		return slices.ContainsFunc(choices, func(c Value) bool { return s.search(method, text, Args{Pos: []Value{s.text(c)}}) == true })
	}
	part := s.text(wanted)
	switch method {
	case "startswith":
		return strings.HasPrefix(text, part)
	case "endswith":
		return strings.HasSuffix(text, part)
	case "removeprefix":
		return strings.TrimPrefix(text, part)
	case "removesuffix":
		return strings.TrimSuffix(text, part)
	case "count":
		return strings.Count(text, part)
	}
	at, missed := strings.Index(text, part), Tuple{text, "", ""}
	if method[0] == 'r' {
		at, missed = strings.LastIndex(text, part), Tuple{"", "", text}
	}
	switch partitions := strings.HasSuffix(method, "partition"); {
	case partitions && at < 0:
		return missed
	case partitions:
		return Tuple{text[:at], part, text[at+len(part):]}
	case at >= 0:
		return utf8.RuneCountInString(text[:at])
	case strings.HasSuffix(method, "index"):
		panic(s.faultf("substring not found"))
	}
	return -1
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
