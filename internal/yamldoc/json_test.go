package yamldoc

import "testing"

func TestParseJSON(t *testing.T) {
	values, fault := ParseJSON([]byte("{\"a\": 1,\n\t\"b\": [true, null, \"\\ud83d\\ude00\\/\"],\n\"a\":\n1e3}\n\n[]\n"))
	if fault != nil || len(values) != 2 {
		t.Fatalf("got %v, %v", values, fault)
	}
	if got, want := values[0].String(), "{a: 1e3, b: [true, null, 😀/]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	a := values[0].Find("a")
	if got, want := [3]int{a.Line, a.Value.Line, values[1].Line}, [3]int{3, 4, 6}; got != want {
		t.Errorf("lines %v, want %v", got, want)
	}
}
