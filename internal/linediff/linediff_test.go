package linediff_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dbtship/dbtship/internal/linediff"
)

func TestAlignmentRebuildsTheNewLines(t *testing.T) {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"", "a", "b", "c"}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := lines.Draw(t, "before"), lines.Draw(t, "after")
		a := linediff.Align(before, after)
		var rebuilt []string
		for at, added := range a.Added {
			for _, i := range added {
				rebuilt = append(rebuilt, after[i])
			}
			if at < len(before) && a.Kept[at] {
				rebuilt = append(rebuilt, before[at])
			}
		}
		if !slices.Equal(rebuilt, after) {
			t.Fatalf("got %q", rebuilt)
		}
	})
}

func TestShow(t *testing.T) {
	if got, want := linediff.Show("a\r\nb\r\nc\r\n", "a\r\nB\r\nc\r\nd"), "@@ line 2 @@\n-b\n+B\n@@ line 4 @@\n+d\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
