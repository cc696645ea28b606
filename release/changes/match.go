package changes

import (
	"maps"
	"slices"
	"strings"
)

// A pair is one item in both versions.
type pair[T any] struct{ base, head T }

// A matching sorts the items of two versions by what became of them.
type matching[T any] struct {
	kept, renamed  []pair[T]
	removed, added []T
}

// both returns the items that both versions have, under whatever name.
func (m matching[T]) both() []pair[T] { return slices.Concat(m.kept, m.renamed) }

// match pairs items by key. Of the rest, two are one item renamed when a
// signature, tried in order, is equal for them and for no other. An empty signature matches nothing.
func match[T any](base, head []T, key func(T) string, signatures ...func(T) string) matching[T] {
	var m matching[T]
	inHead := make(map[string]T, len(head))
	for _, item := range head {
		inHead[key(item)] = item
	}
	inBase := make(map[string]bool, len(base))
	for _, item := range base {
		inBase[key(item)] = true
		if other, found := inHead[key(item)]; found {
			m.kept = append(m.kept, pair[T]{item, other})
		} else {
			m.removed = append(m.removed, item)
		}
	}
	for _, item := range head {
		if !inBase[key(item)] {
			m.added = append(m.added, item)
		}
	}
	for _, signature := range signatures {
		if len(m.removed) > 0 && len(m.added) > 0 {
			m.pairUp(signature)
		}
	}
	return m
}

func (m *matching[T]) pairUp(signature func(T) string) {
	const ambiguous = -1
	index := func(items []T) map[string]int {
		positions := map[string]int{"": ambiguous}
		for i, item := range items {
			sign := signature(item)
			if _, taken := positions[sign]; taken {
				i = ambiguous
			}
			positions[sign] = i
		}
		return positions
	}
	partner, paired := map[int]int{}, map[int]bool{}
	added := index(m.added)
	for sign, i := range index(m.removed) {
		if j, found := added[sign]; found && i != ambiguous && j != ambiguous {
			partner[i], paired[j] = j, true
		}
	}
	var stillRemoved, stillAdded []T
	for i, item := range m.removed {
		if j, found := partner[i]; found {
			m.renamed = append(m.renamed, pair[T]{item, m.added[j]})
		} else {
			stillRemoved = append(stillRemoved, item)
		}
	}
	for j, item := range m.added {
		if !paired[j] {
			stillAdded = append(stillAdded, item)
		}
	}
	m.removed, m.added = stillRemoved, stillAdded
}

// inOrder returns a map's values by key, so that reports do not vary from run to run.
func inOrder[T any](items map[string]T) []T {
	values := make([]T, 0, len(items))
	for _, key := range sortedKeys(items) {
		values = append(values, items[key])
	}
	return values
}

func sortedKeys[T any](items map[string]T) []string { return slices.Sorted(maps.Keys(items)) }

func without[T any](items []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), drop)
}

// pairByPosition takes a removed and an added column as a rename when one
// stands where the other stood and their names share most of their words, or one holds the other.
func (m *matching[T]) pairByPosition(base, head []T, name func(T) string) {
	if len(m.added) == 0 || len(m.removed) == 0 {
		return
	}
	kept := map[string]bool{}
	for _, column := range m.kept {
		kept[name(column.base)] = true
	}
	// A column's slot is the last column before it that both versions have.
	slots := func(columns []T) map[string]string {
		slot, last := map[string]string{}, ""
		for _, column := range columns {
			if slot[name(column)] = last; kept[name(column)] {
				last = name(column)
			}
		}
		return slot
	}
	before, after := slots(base), slots(head)
	m.removed = slices.DeleteFunc(m.removed, func(old T) bool {
		alike := without(m.added, func(column T) bool {
			return after[name(column)] != before[name(old)] || !similarNames(name(old), name(column))
		})
		if len(alike) == 1 {
			m.renamed = append(m.renamed, pair[T]{old, alike[0]})
			m.added = without(m.added, func(column T) bool { return name(column) == name(alike[0]) })
		}
		return len(alike) == 1
	})
}

func similarNames(a, b string) bool {
	wordsA, wordsB := strings.Split(a, "_"), strings.Split(b, "_")
	common := len(without(wordsA, func(word string) bool { return !slices.Contains(wordsB, word) }))
	return 2*common > max(len(wordsA), len(wordsB)) || common == min(len(wordsA), len(wordsB))
}
