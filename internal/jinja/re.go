package jinja

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Python's values for the flags that Go has too.
const (
	reIgnoreCase = 2
	reMultiline  = 8
	reDotAll     = 16
)

// reModule is modules.re or, with compiled set, what its compile returns.
type reModule struct {
	compiled       bool
	pattern, flags Value
}

func (m reModule) String() string {
	return "re.compile(" + Repr(m.pattern) + ", " + Repr(m.flags) + ")"
}

func (m reModule) Attr(s *State, name string) (Value, bool) {
	switch name {
	case "I", "IGNORECASE":
		return reIgnoreCase, true
	case "M", "MULTILINE":
		return reMultiline, true
	case "S", "DOTALL":
		return reDotAll, true
	case "compile":
		return onKnown("modules.re.compile", "pattern", func(_ *State, v Value, args Args) Value {
			return reModule{true, v, args.or(1, "flags", 0)}
		}), true
	case "escape":
		return onKnown("modules.re.escape", "pattern", reEscape), true
	case "match", "fullmatch", "search", "findall", "finditer", "split", "sub":
		return builtin(func(s *State, args Args) Value {
			if m.compiled {
				args = Args{append([]Value{m.pattern}, args.Pos...), append(args.Kw, KeyValue{"flags", m.flags})}
			}
			return onKnown("modules.re."+name, "pattern", func(s *State, v Value, args Args) Value {
				return s.runRegexp(name, v, args)
			})(s, args)
		}), true
	}
	return s.Opaque("modules.re."+name, m.pattern), true
}

func reEscape(s *State, v Value, _ Args) Value {
	var out strings.Builder
	for _, r := range s.text(v) {
		if strings.ContainsRune("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// compileRegexp returns nil where Go cannot read the pattern, or would not treat this subject as Python does.
func compileRegexp(function, pattern string, flags int, subject string) *regexp.Regexp {
	mentions := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(pattern, part) {
				return true
			}
		}
		return false
	}
	if flags&^(reIgnoreCase|reMultiline|reDotAll) != 0 || mentions("{,", "[:") ||
		mentions("$") && flags&reMultiline == 0 && strings.HasSuffix(subject, "\n") ||
		mentions(`\w`, `\W`, `\d`, `\D`, `\s`, `\S`, `\b`, `\B`) && utf8.RuneCountInString(subject) != len(subject) {
		return nil
	}
	letters := ""
	for i, flag := range [...]int{reIgnoreCase, reMultiline, reDotAll} {
		if flags&flag != 0 {
			letters += "ims"[i : i+1]
		}
	}
	pattern = "(?" + letters + ":" + pattern + ")"
	switch function {
	case "match":
		pattern = `\A` + pattern
	case "fullmatch":
		pattern = `\A` + pattern + `\z`
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	return re
}

func (s *State) runRegexp(function string, pattern Value, args Args) Value {
	subjectAt, flagsAt, limit := 1, 2, 0
	switch function {
	case "sub":
		subjectAt, flagsAt, limit = 2, 4, s.whole(args.or(3, "count", 0))
	case "split":
		flagsAt, limit = 3, s.whole(args.or(2, "maxsplit", 0))
	case "match", "fullmatch", "search":
		limit = 1
	}
	flags := args.or(flagsAt, "flags", 0)
	if compiled, isCompiled := pattern.(reModule); isCompiled {
		pattern, flags = compiled.pattern, compiled.flags
	}
	source, subject := s.text(pattern), s.text(s.required(args, subjectAt, "string"))
	s.spend((len(source) + 1) * (len(subject) + 128) / bytesPerStep)
	re := compileRegexp(function, source, s.whole(flags), subject)
	// After a match, Python also takes an empty one at the same place. Go does not.
	if re == nil || limit < 0 || limit != 1 && re.MatchString("") && !strings.ContainsAny(source, "^$") {
		return undecided{}
	}
	if limit == 0 {
		limit = maxItems
	}
	var matches []Value
	for _, spans := range re.FindAllStringSubmatchIndex(subject, limit) {
		s.spend(len(spans))
		matches = append(matches, &reMatch{re, subject, spans})
	}
	switch function {
	case "sub":
		return s.substitute(subject, matches, s.required(args, 1, "repl"))
	case "split":
		return s.newList(plainList, splitAround(subject, matches), nil)
	case "finditer":
		return s.newList(generator, matches, nil)
	case "findall":
		for i, match := range matches {
			matches[i] = match.(*reMatch).found()
		}
		return s.newList(plainList, matches, nil)
	}
	return append(matches, nil)[0]
}

func splitAround(subject string, matches []Value) (parts []Value) {
	from := 0
	for _, match := range matches {
		m := match.(*reMatch)
		parts = append(append(parts, subject[from:m.spans[0]]), m.groups(nil)...)
		from = m.spans[1]
	}
	return append(parts, subject[from:])
}

func (s *State) substitute(subject string, matches []Value, replacement Value) Value {
	template, isString := replacement.(string)
	if !isString {
		return undecided{}
	}
	var out strings.Builder
	from := 0
	for _, match := range matches {
		m := match.(*reMatch)
		out.WriteString(subject[from:m.spans[0]])
		from = m.spans[1]
		for rest, escaped := template, true; escaped; {
			var before string
			before, rest, escaped = strings.Cut(rest, `\`)
			out.WriteString(before)
			if i := strings.IndexByte(`\nrt`, byteAt(rest, 0)); i >= 0 {
				out.WriteByte("\\\n\r\t"[i])
				rest = rest[1:]
			} else if number, after := leadingInt(rest); number > 0 {
				out.WriteString(s.str(m.group(s, number, "")))
				rest = after
			} else if escaped {
				return undecided{}
			}
			if s.spend(1); out.Len() > maxTextBytes {
				s.reserveText(1, out.Len())
			}
		}
	}
	return out.String() + subject[from:]
}

type reMatch struct {
	re      *regexp.Regexp
	subject string
	spans   []int
}

func (m *reMatch) String() string {
	return "<re.Match " + strconv.Quote(m.subject[m.spans[0]:m.spans[1]]) + ">"
}

func (m *reMatch) numbered(i int, unmatched Value) Value {
	if m.spans[2*i] < 0 {
		return unmatched
	}
	return m.subject[m.spans[2*i]:m.spans[2*i+1]]
}

func (m *reMatch) group(s *State, which, unmatched Value) Value {
	i, isInt := asInt(which)
	if !isInt {
		i = m.re.SubexpIndex(s.text(which))
	}
	if i < 0 || i > m.re.NumSubexp() {
		panic(s.faultf("the pattern has no group %s", Repr(which)))
	}
	return m.numbered(i, unmatched)
}

func (m *reMatch) groups(unmatched Value) Tuple {
	groups := make(Tuple, m.re.NumSubexp())
	for i := range groups {
		groups[i] = m.numbered(i+1, unmatched)
	}
	return groups
}

// found is the match as findall lists it.
func (m *reMatch) found() Value {
	if count := m.re.NumSubexp(); count <= 1 {
		return m.numbered(count, "")
	}
	return m.groups("")
}

func (m *reMatch) Attr(_ *State, name string) (Value, bool) {
	if name == "string" {
		return m.subject, true
	}
	run := func(s *State, _ Value, args Args) Value {
		switch {
		case name == "group" && len(args.Pos) <= 1:
			return m.group(s, args.or(0, "", 0), nil)
		case name == "groups":
			return m.groups(args.or(0, "default", nil))
		case name == "start" && len(args.Pos) == 0:
			return utf8.RuneCountInString(m.subject[:m.spans[0]])
		case name == "end" && len(args.Pos) == 0:
			return utf8.RuneCountInString(m.subject[:m.spans[1]])
		}
		return undecided{}
	}
	return builtin(func(s *State, args Args) Value { return s.apply(name, operation{run: run}, m, args) }), true
}
