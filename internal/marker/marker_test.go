package marker

import (
	"math"
	"slices"
	"testing"
)

func TestIDs(t *testing.T) {
	for text, want := range map[string][]uint64{
		"select 1": nil,
		"a_" + Text(0) + Text(math.MaxUint64) + "_b": {0, math.MaxUint64},
		Open + "12":                           nil,
		Open + Close:                          nil,
		Open + "x" + Close + Open + Text(7):   {7},
		Open + "99999999999999999999" + Close: nil,
	} {
		if got := IDs(text); !slices.Equal(got, want) || Contains(text) != (want != nil) {
			t.Errorf("%q: IDs = %v, Contains = %v, want %v", text, got, Contains(text), want)
		}
	}
}

func TestCut(t *testing.T) {
	before, id, after, found := Cut("a" + Text(4) + "b" + Text(5))
	if before != "a" || id != 4 || after != "b"+Text(5) || !found {
		t.Errorf("Cut = %q, %d, %q, %v", before, id, after, found)
	}
}
