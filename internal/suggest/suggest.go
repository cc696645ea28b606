// Package suggest finds the name that a user probably meant to type.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice closest to word, whatever its case, and false when
// none is close enough to be a typo. Of equally close choices the first wins.
func Nearest(word string, choices []string) (string, bool) {
	word = strings.ToLower(word)
	// Two edits cover swapped letters; a very short word would then match anything.
	allowed := min(max(2, len(word)/3), len(word)-1)
	nearest, found := "", false
	for _, choice := range choices {
		if len(word)-len(choice) > allowed || len(choice)-len(word) > allowed {
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(choice)); distance <= allowed {
			nearest, found, allowed = choice, true, distance-1
		}
	}
	return nearest, found
}
