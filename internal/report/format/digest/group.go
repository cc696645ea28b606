package digest

import (
	"strings"

	"github.com/dbtship/dbtship/internal/report"
)

// Two alike read better on their own lines.
const leastToFold = 3

// group puts each change under its cause, then folds those that differ only in
// their model, then a model's harmless changes that differ only in their column.
func group(changes []report.Change) []Entry {
	entries := fold(underCauses(changes), func(e Entry) string { return e.Model })
	return fold(entries, func(e Entry) string {
		if mustList(e.Change) || len(e.Others) > 0 {
			return ""
		}
		return column(e.Change)
	})
}

func underCauses(changes []report.Change) []Entry {
	roots := rootCauses(changes)
	var entries []Entry
	entryAt := make([]int, len(changes))
	for i, change := range changes {
		if roots[i] == i {
			entryAt[i] = len(entries)
			entries = append(entries, Entry{Change: change})
		}
	}
	for i, change := range changes {
		if roots[i] != i {
			entry := &entries[entryAt[roots[i]]]
			entry.Others = append(entry.Others, change)
		}
	}
	return entries
}

// rootCauses returns for each change the index of the one at the end of its
// chain of causes. A cause that is absent or closes a loop ends the chain.
func rootCauses(changes []report.Change) []int {
	type name struct{ rule, subject, accepted string }
	const unseen, onPath = -1, -2
	byName := make(map[name]int, len(changes))
	roots := make([]int, len(changes))
	for i, change := range changes {
		byName[name{change.Rule, change.Subject, change.Accepted}], roots[i] = i, unseen
	}
	var path []int
	for at := range changes {
		for path = path[:0]; roots[at] == unseen; {
			roots[at], path = onPath, append(path, at)
			if cause, ok := byName[name{changes[at].Rule, changes[at].Cause, changes[at].Accepted}]; ok && changes[at].Cause != "" {
				at = cause
			}
		}
		root := roots[at]
		if root == onPath {
			root = at
		}
		for _, i := range path {
			roots[i] = root
		}
	}
	return roots
}

// fold merges the entries that read the same but for one name, which varying
// picks. Comparing the words means that nothing is lost, however rules phrase them.
func fold(entries []Entry, varying func(Entry) string) []Entry {
	type likeness struct{ rule, accepted, subject, message, before, after string }
	likenesses := make([]likeness, len(entries))
	sizes := map[likeness]int{}
	for i, e := range entries {
		if name := varying(e); name != "" {
			likenesses[i] = likeness{e.Rule, e.Accepted, blank(e.Subject, name), blank(e.Message, name), blank(e.Before, name), blank(e.After, name)}
			sizes[likenesses[i]]++
		}
	}
	var folded []Entry
	firstAt := map[likeness]int{}
	for i, entry := range entries {
		if at, ok := firstAt[likenesses[i]]; ok {
			folded[at].Others = append(append(folded[at].Others, entry.Change), entry.Others...)
			continue
		}
		if sizes[likenesses[i]] >= leastToFold {
			firstAt[likenesses[i]] = len(folded)
		}
		folded = append(folded, entry)
	}
	return folded
}

// blank replaces name in text with a placeholder wherever it is a whole word.
func blank(text, name string) string {
	if name == "" {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, name)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if before != "" && isNamePart(rune(before[len(before)-1])) || after != "" && isNamePart(rune(after[0])) {
			out.WriteString(name)
		} else {
			out.WriteByte(0)
		}
		text = after
	}
}

func isNamePart(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// column is the column that a change is about, or "".
func column(change report.Change) string {
	if name, ok := strings.CutPrefix(change.Subject, change.Model+"."); ok && change.Model != "" {
		return name
	}
	return ""
}
