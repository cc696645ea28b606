package jinja

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/proc"
)

// idioms returns the templates of testdata/idioms.txt, one to a line, and some that need several lines.
func idioms(t testing.TB) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/idioms.txt")
	if err != nil {
		t.Fatal(err)
	}
	return append(splitLines(string(data), false), "a\r\nb\rc{{ 'd\r\ne' }}\n\n", "{{ 'a\\\nb' }}\u00a0{{- 1\n+\u00a02 }}", "{ {{ 1 }}{")
}

func TestRendersAsRealJinja(t *testing.T) {
	sources := append(idioms(t), generateTemplates(1000)...)
	input, err := json.Marshal(sources)
	if err != nil {
		t.Fatal(err)
	}
	oracle := proc.Command(t.Context(), dbtenvtest.Install(t).Python, "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), t.Output()
	output, err := oracle.Output()
	if err != nil {
		t.Fatal(err)
	}
	var results []struct{ Text, Error string }
	if err := json.Unmarshal(output, &results); err != nil {
		t.Fatal(err)
	}
	rendered := 0
	for i, source := range sources {
		got, err := (&testHost{}).render(source)
		if want := results[i]; got != want.Text || (err != nil) != (want.Error != "") {
			t.Errorf("%s\n got: %q, %v\nwant: %q, %s", strings.TrimPrefix(source, prelude), got, err, want.Text, want.Error)
		}
		if err == nil {
			rendered++
		}
	}
	if rendered < len(sources)/2 {
		t.Errorf("only %d of %d templates render: the comparison is mostly of errors", rendered, len(sources))
	}
}

func checkRoundTrip(t *testing.T, source string) {
	t.Helper()
	template, err := Parse("model.sql", source)
	if err != nil {
		return
	}
	formatted := Format(template)
	if again := Format(mustParse(t, formatted)); again != formatted {
		t.Errorf("%q\nformats as %q\nand then as %q", source, formatted, again)
	}
	want, wantErr := (&testHost{}).render(source)
	if got, err := (&testHost{}).render(formatted); got != want || (err == nil) != (wantErr == nil) {
		t.Errorf("%q renders %q, %v\n%q renders %q, %v", source, want, wantErr, formatted, got, err)
	}
}

func TestFormatKeepsMeaning(t *testing.T) {
	for _, source := range append(idioms(t), generateTemplates(1000)...) {
		checkRoundTrip(t, source)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, source := range idioms(f) {
		f.Add(source)
	}
	f.Add("{% for x in unknown if x.a %}{{ x[1:] | join(unknown2) ~ '%s' % x }}{% endfor %}")
	f.Add("{% test t(a: List[str]) %}{% endtest %}{% snapshot s -%} {{ 'x }}{% endsnapshot %}")
	f.Fuzz(func(t *testing.T, source string) {
		ParseBlocks("macros.sql", source)
		_, _ = (&testHost{choice: true}).render(source) // Any error is fine, and a panic is not.
		if template, err := Parse("model.sql", source); err == nil && utf8.ValidString(source) {
			mustParse(t, Format(template))
		}
	})
}
