package yamldoc

import (
	"fmt"
	"strings"
	"testing"
)

func TestValuesAreReadAsPythonReadsThem(t *testing.T) {
	for source, want := range map[string]any{
		"a: yes": true, "a: Off": false, "a: 'yes'": "yes", "a: y": "y",
		"a: 1_000": 1000, "a: 010": 8, "a: 1.10": 1.1, "a: 1e3": "1e3", "a: 1.2.3": "1.2.3",
		"a: 2020-01-01": "2020-01-01", "a: !!str 3": "3", "a:": nil, "a: ~": nil,
		"{a: https://b.example/c?d=e#f}": "https://b.example/c?d=e#f", "? a\n: why?": "why?", `a: "b\/c\\/"`: `b/c\/`, `a: b\/c`: `b\/c`,
		"a: 1\na: 2":                               2,
		"\ufeffb: 1\r\na: x\r\n":                   "x",
		"b: &b {a: 1}\n<<: *b":                     1,
		"a: 3\nb: &b {a: 1}\n<<: *b":               3,
		"b: &b {a: 1}\nc: &c {a: 2}\n<<: [*b, *c]": 1,
	} {
		document, err := Parse([]byte(source))
		if err != nil {
			t.Errorf("%q: %v", source, err)
		} else if got := document.Get("a").Value; got != want {
			t.Errorf("%q: a = %#v, want %#v", source, got, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		aliases += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for _, c := range []struct {
		source, message string
		line            int
	}{
		{"a: 1\nb: c: d\n", "mapping values are not allowed", 2},
		{"a: 1\n\tb: 2\n", "tab", 2},
		{"a: 1\nb: 2\nc: [1, 2\n", "did not find expected ',' or ']'", 3},
		{"a: 1\nb: {{ var('x') }}\n", "put quotes around", 2},
		{"a: 1\n---\nb: 2\n", "second document", 2},
		{"a: 1\nb: &b [*b]\n", "contains it", 2},
		{aliases, "expand to more than", 7},
	} {
		_, err := Parse([]byte(c.source))
		if err == nil || err.Line != c.line || !strings.Contains(err.Message, c.message) {
			t.Errorf("%q: got %v, want line %d: %s", c.source, err, c.line, c.message)
		}
	}
}

func TestEmptyDocumentsAreAbsent(t *testing.T) {
	for _, source := range []string{"", "# only a comment\n", "---\n"} {
		if document, err := Parse([]byte(source)); err != nil || !document.Empty() {
			t.Errorf("%q: got %v, %v", source, document, err)
		}
	}
}
