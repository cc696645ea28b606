// Package marker spells values that cannot be known from a package's files, so
// that they can travel inside strings from Jinja into the SQL reader.
//
// A marker is Open, a decimal ID and Close. Both ends are private-use
// characters, and no change of case alters any part of it.
package marker

import (
	"strconv"
	"strings"
)

// The two ends of a marker.
const (
	Open  = "\uE000"
	Close = "\uE001"
)

// Text returns the marker for id.
func Text(id uint64) string {
	return Open + strconv.FormatUint(id, 10) + Close
}

// Cut splits s around its first marker. Without one, before is all of s.
func Cut(s string) (before string, id uint64, after string, found bool) {
	for from := 0; ; {
		i := strings.Index(s[from:], Open)
		if i < 0 {
			return s, 0, "", false
		}
		start := from + i
		from = start + len(Open)
		end := from
		for end < len(s) && '0' <= s[end] && s[end] <= '9' {
			end++
		}
		if rest, closed := strings.CutPrefix(s[end:], Close); closed {
			if id, err := strconv.ParseUint(s[from:end], 10, 64); err == nil {
				return s[:start], id, rest, true
			}
		}
	}
}

// Contains reports whether s holds a marker.
func Contains(s string) bool {
	_, _, _, found := Cut(s)
	return found
}

// IDs returns the IDs of the markers in s, in order.
func IDs(s string) []uint64 {
	var ids []uint64
	for {
		_, id, rest, found := Cut(s)
		if !found {
			return ids
		}
		ids, s = append(ids, id), rest
	}
}

// Replace returns s with text in place of each marker, for people to read.
func Replace(s, text string) string {
	var replaced strings.Builder
	for {
		before, _, after, found := Cut(s)
		if replaced.WriteString(before); !found {
			return replaced.String()
		}
		replaced.WriteString(text)
		s = after
	}
}
