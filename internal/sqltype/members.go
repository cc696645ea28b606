package sqltype

import (
	"strconv"
	"strings"
)

// maxDepth bounds the work on nested types, each level of which is read anew.
const maxDepth = 32

// compareMembers compares two arrays, structs or maps by what they hold.
func compareMembers(before, after parsed, depth int) Shift {
	had, has := before.members(), after.members()
	if len(had) == 0 || len(has) == 0 || depth == maxDepth {
		return Unknown
	}
	shift := Same
	if len(has) > len(had) {
		shift = Widened
	}
	for name, member := range had {
		if now, kept := has[name]; kept {
			shift = worse(shift, compare(member, now, depth+1))
		} else {
			shift = worse(shift, Narrowed)
		}
	}
	return shift
}

// members gives a struct's fields by name, and other members by position.
func (t parsed) members() map[string]parsed {
	if element, ok := strings.CutSuffix(t.text, " array"); ok {
		return map[string]parsed{"0": parse("", element)}
	}
	if open := strings.LastIndexByte(t.text, '['); open > 0 && strings.HasSuffix(t.text, "]") {
		return map[string]parsed{"0": parse("", t.text[:open])}
	}
	open := strings.IndexAny(t.text, "(<")
	if open < 0 || open == len(t.text)-1 {
		return nil
	}
	members := map[string]parsed{}
	for i, member := range splitList(t.text[open+1 : len(t.text)-1]) {
		name := strconv.Itoa(i)
		if t.family == structure {
			if field, rest := cutField(member); rest != "" {
				name, member = field, rest
			}
		}
		members[name] = parse("", member)
	}
	return members
}

func cutField(member string) (name, rest string) {
	if strings.HasPrefix(member, `"`) || strings.HasPrefix(member, "`") {
		name, rest, _ = strings.Cut(member[1:], member[:1])
		return name, strings.TrimLeft(rest, " :")
	}
	if end := strings.IndexAny(member, " :(<"); end >= 0 && (member[end] == ' ' || member[end] == ':') {
		return member[:end], member[end+1:]
	}
	return "", ""
}

// splitList cuts at the commas that stand outside all brackets.
func splitList(list string) []string {
	var parts []string
	depth, start := 0, 0
	for i := range len(list) {
		switch list[i] {
		case '(', '<':
			depth++
		case ')', '>':
			depth--
		case ',':
			if depth == 0 {
				parts, start = append(parts, list[start:i]), i+1
			}
		}
	}
	return append(parts, list[start:])
}
