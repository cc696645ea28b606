package staging

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Postgres cuts names at 63 bytes, and dbt adds "__dbt_backup" to a model's.
const (
	maxColumnName = 63
	maxModelName  = 51
	maxSourceName = 40
)

// columnName turns a field's name into snake case. It drops the accents of Latin letters and keeps other scripts.
func columnName(field string) string {
	var name []rune
	runes := []rune(norm.NFC.String(field))
	gap := false
	for i, r := range runes {
		if r != '_' && !unicode.In(r, unicode.L, unicode.M, unicode.Nd) {
			gap = true
			continue
		}
		if len(name) > 0 && name[len(name)-1] != '_' && r != '_' && (gap || startsWord(runes, i)) {
			name = append(name, '_')
		}
		if base := []rune(norm.NFD.String(string(r)))[0]; base <= unicode.MaxASCII {
			r = base
		}
		name, gap = append(name, unicode.ToLower(r)), false
	}
	if len(name) > 0 && unicode.IsDigit(name[0]) {
		return "_" + string(name)
	}
	return cmp.Or(string(name), "field")
}

// startsWord finds the capitals of userId and HTTPCode that follow the first word.
func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	before := runes[i-1]
	return unicode.IsLower(before) || unicode.IsDigit(before) ||
		unicode.IsUpper(before) && i+1 < len(runes) && unicode.IsLower(runes[i+1])
}

// asciiName is columnName for a name that a file and a var get too. It may be empty.
func asciiName(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	words := strings.FieldsFunc(columnName(text), func(r rune) bool { return r > unicode.MaxASCII })
	return strings.Trim(strings.Join(words, "_"), "_")
}

// names hands out distinct names of a limited length. A later one of the same gets _2, _3 and so on.
type names struct {
	limit int
	// uses counts how often each name was asked for.
	uses map[string]int
}

func newNames(limit int) names { return names{limit, map[string]int{}} }

func (n names) take(wanted string) string {
	first := n.fit(wanted)
	name := first
	for n.uses[name] > 0 {
		n.uses[first]++
		name = n.fit(wanted + "_" + strconv.Itoa(n.uses[first]))
	}
	n.uses[name] = 1
	return name
}

// fit takes out the middle, since both ends tell long names apart.
func (n names) fit(name string) string {
	if len(name) <= n.limit {
		return name
	}
	half := (n.limit - 1) / 2
	return strings.ToValidUTF8(name[:half]+"_"+name[len(name)-half:], "")
}
