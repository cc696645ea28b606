package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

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
