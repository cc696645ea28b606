package jinja

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSyntaxErrors(t *testing.T) {
	for source, want := range map[string]string{
		"select\n{% if a %}\n1\n":                      "line 2: the `{% if %}` on line 2 is never closed: add `{% endif %}`",
		"{% for a in b %}\r\n{% if a %}\r{% endfor %}": "line 3: unexpected `{% endfor %}`: the `{% if %}` opened on line 2 needs its `{% endif %}` first",
		"\n{% endif %}":                                "line 2: unexpected `{% endif %}`: no block is open",
		"{{ config(\n a=1\n}}":                         "line 3: unexpected `}`: the `(` opened on line 1 needs its `)` first",
		"{{ f(\n a=1\n b=2) }}":                        "line 3: expected `,` or `)`, found `b`, inside the `{{` opened on line 1",
		"{{ ref({{ a }}) }}":                           "cannot stand inside another tag",
		"{#\n#}{{ 'a\n}}":                              "line 2: the `'` on line 2 is never closed",
		"\n{# note":                                    "line 2: the `{#` on line 2 is never closed: add `#}`",
		"{% raw %}\n":                                  "add `{% endraw %}`",
		"{{ a\n":                                       "the `{{` on line 1 is never closed",
		"{% if a %}{% elseif b %}{% endif %}":          "write `elif`",
		"{% log('a') %}":                               "unknown tag `log`",
		"{% snapshot a %}{% endsnapshot %}":            "snapshots folder",
		"{% set a == 1 %}":                             "expected `=` or `%}`, found `==`",
		"{% set true = 1 %}":                           "cannot assign to `True`",
		"{{ f(a=1, 2) }}":                              "out of order",
		"{{ config(a=1,\na=2) }}":                      "line 2: the argument `a` is given twice",
		"{% macro m(a=1, b) %}{% endmacro %}":          "`b` has no default",
		"{% call m %}{% endcall %}":                    "needs a macro and its arguments",
		"{{ a is null }}":                              "no test named `null`",
		"{{ a is odd is odd }}":                        "cannot be chained",
		"{{ !a }}":                                     "`not` or `!=`",
		"{{ $a }}":                                     "unexpected character '$'",
		"{% materialization m, schema='a' %}":          "not `schema`",

		"{{ " + strings.Repeat("(", 1e5):             "nested more than",
		"{{ " + strings.Repeat("not ", 1e5) + "a }}": "nested more than",
		strings.Repeat("{% if a %}", 1e5):            "nested more than",
		"{{ a" + strings.Repeat(".b", 1e5) + " }}":   "more than 1000 steps",
		"{{ a" + strings.Repeat(" + b", 1e5) + " }}": "more than 1000 steps",
		"{{ " + strings.Repeat("9", 1e5) + " }}":     "digits",
	} {
		_, err := Parse("model.sql", source)
		if _, isSyntax := errors.AsType[*SyntaxError](err); !isSyntax || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", source, err, want)
		}
	}
}

func TestParseBlocks(t *testing.T) {
	const a, b = "{% macro a() %}{% endmacro %}\n", "{% macro b() %}{% endmacro %}\n"
	for _, c := range []struct{ name, source, blocks, faults string }{
		{"empty", "", "", ""},
		{"text and stray tags", "it's {{ 1 + }}" + a + "{% endmacro %}{% set = %}{% 1\n" + b, "a:1 b:3", ""},
		{"hidden blocks", "{#" + a + "#}{% raw %}" + a + "{% endraw %}{{ '" + a + "' }}" + b, "b:4", ""},
		{"plus is no tag to dbt", "{%+ macro a() %}{% endmacro %}", "", ""},
		{"end inside a string", "{% macro a() %}{{ '{% endmacro %}' }}{% endmacro %}", "a:1", ""},
		{"kinds", "{% test t(model: Dict[str, int]) %}{% endtest %}{% materialization m, default %}{% endmaterialization %}" +
			"{% materialization m, adapter='x', supported_languages=['sql'] %}{% endmaterialization %}\r\n{% snapshot s %}{% endsnapshot %}",
			"test_t:1 materialization_m_default:1 materialization_m_x:1 s:2", ""},
		{"compiled only when called", "{% macro a(x, x) %}{{ x | nofilter }}{% endmacro %}", "a:1", ""},
		{"two faulty blocks", "{% macro x( %}{% endmacro %}\n" + a + "{% macro y() %}\n{{ + }}{% endmacro %}" + b, "a:2 b:4", "1 4"},
		{"unclosed if", "{% macro x() %}{% if 1 %}\n{% endmacro %}" + a, "a:2", "2"},
		{"unclosed macro", "{% macro x() %}\n" + a + "{% macro y() %}\n", "a:2", "2 3"},
		{"unclosed quote", "{% macro x() %}{{ 'a }}{% endmacro %}\n" + a, "a:2", "1"},
		{"quote that swallows blocks", "{% macro x() %}{{ 'a }}{% endmacro %}\n" + a + "{% macro y() %}{{ 'b c }}{% endmacro %}", "a:2", "3 3"},
		{"block under a condition", "{% if 1 %}\n" + a + "{% endif %}" + b, "b:3", "2"},
		{"stray endif", a + "{% endif %}" + b, "a:1 b:2", "2"},
		{"unclosed comment", a + "{# " + b, "a:1 b:2", "2"},
		{"data_test", "{% data_test t() %}{% enddata_test %}", "test_t:1", "1"},
		{"faulty snapshot", "{% snapshot s -%}\n\n{{ + }}{% endsnapshot %}{% snapshot %}{% endsnapshot %}", "", "3 3"},
		{"docs.md", "{% macro x() %}\n{% docs a-b %}it's{% enddocs %}", "a:2", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			file, faults := ParseBlocks(c.name, c.source)
			var blocks, lines []string
			for _, stmt := range file.Body {
				if m, isMacro := stmt.(*Macro); isMacro {
					blocks = append(blocks, fmt.Sprint(m.Name, ":", m.Line()))
				} else {
					blocks = append(blocks, fmt.Sprint(stmt.(*Block).Name, ":", stmt.Line()))
				}
			}
			for _, fault := range faults {
				lines = append(lines, fmt.Sprint(fault.Line))
			}
			if strings.Join(blocks, " ") != c.blocks || strings.Join(lines, " ") != c.faults {
				t.Errorf("got %v and %v, want %q and faults on %q", blocks, faults, c.blocks, c.faults)
			}
		})
	}
}

func TestParseBlocksLooksOnlyForTheGivenKinds(t *testing.T) {
	file, faults := ParseBlocks("s.sql", "{% macro x( %}\n{% snapshot s -%}\n{% set a = 1 %}select {{ a }} {%- endsnapshot %}", "snapshot")
	if faults != nil || len(file.Body) != 1 {
		t.Fatalf("got %v, %v", file.Body, faults)
	}
	output, err := NewState(&testHost{}).Render(file.Body[0].(*Block).Template, nil)
	if err != nil || output.Text != "select 1" || output.LineAt(0) != 3 {
		t.Errorf("got %+v, %v", output, err)
	}
}

func TestMacroFacts(t *testing.T) {
	file, _ := ParseBlocks("m.sql", "{% macro a() %}\n{{ kwargs.x }}{% set varargs = 1 %}{{ varargs }}\n{% endmacro %}")
	if m := file.Body[0].(*Macro); m.EndLine != 3 || !m.UsesKwargs || m.UsesVarargs {
		t.Errorf("got %+v", m)
	}
}

func TestInspectMeetsEveryName(t *testing.T) {
	var got []string
	mustParse(t, "{% if a %}{{ b[c:d] }}{% else %}{% do e(f, k=g, *h) %}{% endif %}\n"+
		"{% for i in j if k %}{% set l | d(m) %}{{ n if o else {p: [q]} }}{% endset %}{% endfor %}\n"+
		"{% call(x=s) r() %}{{ -t ~ u < v.w }}{% endcall %}{{ skipped is odd }}").Inspect(func(node Node) bool {
		if name, isName := node.(*Name); isName {
			got = append(got, fmt.Sprint(name.Name, name.Line()))
		}
		_, isTest := node.(*Test)
		return !isTest
	})
	want := strings.Fields("a1 b1 c1 d1 e1 f1 g1 h1 i2 j2 k2 l2 n2 o2 p2 q2 m2 r3 s3 t3 u3 v3")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFormatIsCanonical(t *testing.T) {
	for source, want := range map[string]string{
		"{{ref( \"a\" 'b' ,\n v = 0x10, )}}":       "{{ ref('ab', v=16) }}",
		"a{# note #}b {{- ((1)+2)*3 }}":            "ab{{ (1 + 2) * 3 }}",
		"{{ a is not none and (b|trim()) }}":       "{{ not a is none and b | trim }}",
		"{{ 1 if (a is defined) else 2 }}":         "{{ 1 if a is defined else 2 }}",
		"{{ (a is defined) if b }}":                "{{ a is defined() if b }}",
		"{% raw %}{{ a }}{% endraw %}":             "{% raw %}{{% endraw %}{ a }}",
		"{%test t(a,b=true)%}x{%endtest%}":         "{% macro test_t(a, b=True) %}x{% endmacro %}",
		"{{ 99999999999999999999999 ~ (-a).b.0 }}": "{{ 99999999999999999999999 ~ (-a).b[0] }}",
	} {
		if got := Format(mustParse(t, source)); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}
