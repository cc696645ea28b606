package suggest_test

import (
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/suggest"
)

func TestNearest(t *testing.T) {
	choices := []string{"private", "rules", "test", "text", "model-removed", "model-renamed"}
	for word, want := range map[string]string{
		"privat":                   "private",
		"RULES":                    "rules",
		"tset":                     "test",
		"tent":                     "test",
		"text":                     "text",
		"model_renamed":            "model-renamed",
		"warehouse":                "",
		"t":                        "",
		"":                         "",
		strings.Repeat("x", 1<<20): "",
	} {
		got, ok := suggest.Nearest(word, choices)
		if got != want || ok != (want != "") {
			t.Errorf("Nearest(%.20q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}
