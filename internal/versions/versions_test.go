package versions_test

import (
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/versions"
)

func mustRange(t *testing.T, bounds ...string) versions.Range {
	t.Helper()
	r, err := versions.ParseRange(bounds...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestCovers(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{">=1.0.0 <2.0.0", "<2.0.0 >=1.0.0", "same"},
		{">=1.0.0 <2.0.0", ">=1.0.0,<2.0.0", "same"},
		{">=1.0.0 >=0.5.0", ">=1.0.0", "same"},
		{"1.0.0", ">=1.0.0 <=1.0.0", "same"},
		{"1.0.0+a", "=1.0.0+b", "same"},
		{"<=0.9.9", "<0.9.10", "same"},
		{">0.9.9", ">=0.9.10-0", "same"},
		{">0.9.9", ">=1.0.0", "narrowed"},
		{">0.9.9", ">=0.9.10", "narrowed"},
		{">=1.0.0", ">1.0.0", "narrowed"},
		{"<=2.0.0", "<2.0.0", "narrowed"},
		{"<2.0.0-rc1", "<2.0.0", "narrowed"},
		{"", ">=1.0.0", "narrowed"},
		{"", "<99999999999999999999.0.0", "narrowed"},
		{"1.0.0", ">2.0.0 <1.0.0", "narrowed"},
		{"<=1.99.99", "<2.0.0", "widened"},
		{">1.0.0 <1.0.1", "5.0.0", "widened"},
		{">2.0.0 <1.0.0", "1.0.0 1.0.1", "same"},
		{">=1.0.0 <2.0.0", ">=1.5.0 <3.0.0", "moved"},
	} {
		before, after := mustRange(t, strings.Fields(c.before)...), mustRange(t, strings.Fields(c.after)...)
		got := map[[2]bool]string{
			{true, true}: "same", {true, false}: "narrowed", {false, true}: "widened", {false, false}: "moved",
		}[[2]bool{before.Covers(after), after.Covers(before)}]
		if got != c.want {
			t.Errorf("from [%s] to [%s]: %s, want %s", before, after, got, c.want)
		}
	}
}

func TestCommasJoinOnlyASingleString(t *testing.T) {
	if got := mustRange(t, ">=1.0.0,<2.0.0").String(); got != ">=1.0.0, <2.0.0" {
		t.Errorf("read as %q", got)
	}
	for _, bounds := range [][]string{{">=1.0.0, <2.0.0"}, {">=1.0.0,<2.0.0", "<3.0.0"}, {""}} {
		if _, err := versions.ParseRange(bounds...); err == nil {
			t.Errorf("ParseRange accepted %q", bounds)
		}
	}
	if _, err := versions.ParseBounds(">=1.0.0,<2.0.0"); err == nil || !strings.Contains(err.Error(), "write a list") {
		t.Errorf("ParseBounds: %v", err)
	}
}

func TestZeroRangeAllowsEveryVersionAndNothingElse(t *testing.T) {
	var all versions.Range
	if !all.Allows("0.0.0-0") || all.Allows("latest") || all.Allows(">=1.0.0") || all.String() != "any version" {
		t.Errorf("the zero range is %q and allows the wrong things", all)
	}
}
