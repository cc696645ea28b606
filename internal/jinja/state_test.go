package jinja

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLineAt(t *testing.T) {
	host := withMacros(t, "{% macro m() %}x\ny\nz{% endmacro %}")
	template := mustParse(t, "a\r\nb {#\n#} c {{ m() -}}\n\n{% set s %}\n{% endset %}{% for _ in 'ab' -%}\nd{% endfor %}\ne")
	output, err := NewState(host).Render(template, nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"a": 1, "b": 2, "c": 3, "x": 3, "z": 3, "d": 7, "e": 8} {
		if got := output.LineAt(strings.LastIndex(output.Text, text)); got != want {
			t.Errorf("%s is on line %d, want %d", text, got, want)
		}
	}
}

func TestHostFunctionsSeeWhereTheyAreCalled(t *testing.T) {
	host := withMacros(t, "\n\n\n{% macro m() %}{{ probe() }}{{ caller() }}{% endmacro %}")
	var got [][]any
	host.globals["probe"] = Func(func(s *State, _ Args) (Value, error) {
		file, line := s.Place()
		got = append(got, []any{s.Scope(), s.Line(), file, line})
		return "", nil
	})
	host.globals["again"] = Func(func(s *State, args Args) (Value, error) {
		source, _ := args.Get(0, "source")
		inner, _ := Parse("var", Str(source))
		output, err := s.Render(inner, "var")
		if err != nil {
			return "failed", nil
		}
		return output.Text, nil
	})
	text, err := host.render("{% call m() %}\n{{ probe() }}{% endcall %}\n<{{ again('{{ probe() }}a') }}{{ again(source='b{{ m(1) }}') }}>")
	if text != "\n\n<afailed>" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	want := [][]any{{"package", 1, "macros.sql", 4}, {nil, 2, "model.sql", 2}, {"var", 3, "var", 1}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestHostCallsAMacro(t *testing.T) {
	host := withMacros(t, "{% macro m(a, b=2) %}{{ 1 + return([a, b, range(1)]) }}{% endmacro %}")
	host.globals["range"] = Func(func(*State, Args) (Value, error) { return "the host's", nil })
	got, err := host.globals["m"].(Callable).Call(NewState(host), Args{Pos: []Value{1}})
	if newMeter().equal(got, &List{Items: []Value{1, 2.0, "the host's"}}) != yes || err != nil {
		t.Errorf("got %s, %v", Repr(got), err)
	}
}

func TestEvalErrors(t *testing.T) {
	host := withMacros(t, "{% macro bad() %}\n{{ nope.a }}{% endmacro %}\n{% macro typo() %}\n{{ 1 | nofilter }}{% endmacro %}")
	refused := errors.New("refused")
	host.globals["refuse"] = Func(func(*State, Args) (Value, error) { return nil, refused })
	for source, want := range map[string]string{
		"{{ bad() }}":       "macros.sql:2: 'nope' is undefined",
		"{{ typo() }}":      "macros.sql:4: there is no filter named `nofilter`",
		"{{ bad(k=1) }}":    "model.sql:5: macro 'bad' takes no keyword argument 'k'",
		"{{ missing() }}":   "model.sql:5: 'missing' is undefined",
		"{{ 'a' + none }}":  "model.sql:5: cannot apply `+` to a value of type str and None",
		"{{ return(1) }}":   "model.sql:5: return() only works inside a macro",
		"{% include 'a' %}": "model.sql:5: dbt cannot run `{% include %}`",
		"{{ refuse() }}":    "model.sql:5: refused",
	} {
		_, err := host.render("\n\n\n\n" + source)
		if placed, isEval := errors.AsType[*EvalError](err); !isEval || placed.OuterLine != 5 || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
	if _, err := host.render("{{ refuse() }}"); !errors.Is(err, refused) {
		t.Errorf("the host's error is lost in %v", err)
	}
}

func TestCompared(t *testing.T) {
	host := &testHost{}
	_, err := host.render("{{ 'a' == 'b' }}{{ 'c' != 'd' }}{{ 'e' in ['e', 1, 'f'] }}{{ 'g' in 'gh' }}{{ 'i' == 'j' ~ unknown }}")
	if diff := cmp.Diff([][2]string{{"a", "b"}, {"c", "d"}, {"e", "e"}, {"e", "f"}}, host.compared); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestEvalConvertsAsInYAML(t *testing.T) {
	for expr, want := range map[string]string{
		"'False' | as_bool": "False", "(1 == 1) | as_bool": "True", "'-12' | as_number": "-12", "12 | as_text": "'12'",
		"'[1, None]' | as_native": "[1, None]", "'a + 1' | as_native": "'a + 1'", "'1' | as_number | string": "'1'",
		"'false' | as_bool": "error", "'x' | as_number": "error",
	} {
		v, err := NewState(&testHost{}).Eval(mustParse(t, "{{ "+expr+" }}").Body[0].(*Print).X, nil)
		if got := Repr(v); err == nil && got != want || err != nil && want != "error" {
			t.Errorf("%s = %s, %v, want %s", expr, got, err, want)
		}
	}
}

func TestBudgets(t *testing.T) {
	const (
		cycle   = "{% set l = [] %}{% do l.extend([l, l]) %}"
		doubled = "{% set ns = namespace(v='x') %}{% for _ in range(99) %}{% set ns.v = "
	)
	for _, source := range []string{
		"{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
		"{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}",
		"{% set l = [1] %}{% for x in l %}{% do l.append(x) %}{% endfor %}",
		"{{ range(10 ** 9) }}", "{{ 'x' * 10 ** 12 }}", "{{ [1] * 10 ** 12 }}", "{{ 'x'.center(10 ** 12) }}", "{{ '%999999999999s' % 1 }}",
		"{{ ('x' * 9999).replace('', 'x' * 9999) }}", "{{ range(9999) | join('x' * 9999) }}", "{{ ('\n' * 9999) | indent(9999, blank=true) }}",
		"{{ modules.itertools.product(range(99), repeat=9) | list }}",
		cycle + "{{ l }}", cycle + "{{ tojson(l) }}", cycle + "{{ unknown(l) }}", cycle + "{{ l < [l] }}",
		doubled + "ns.v ~ ns.v %}{% endfor %}", doubled + "ns.v + ns.v %}{% endfor %}",
		doubled + "[ns.v, ns.v] %}{% endfor %}{{ ns.v }}", doubled + "(ns.v, ns.v) %}{% endfor %}{{ {ns.v: 1} }}",
	} {
		if _, err := (&testHost{}).render(source); !errors.Is(err, ErrBudget) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

const benchmarkMacros = `
{% macro staging_columns() %}
  {% set columns = [] %}
  {% for i in range(30) %}{% do columns.append({'name': 'column_' ~ i, 'type': type_text(), 'quoted': i is even}) %}{% endfor %}
  {{ return(columns) }}
{% endmacro %}
{% macro type_text() %}{{ return('text') }}{% endmacro %}
{% macro quoted(name, quote=false) %}{{ '"' ~ name ~ '"' if quote else name }}{% endmacro %}
{% macro fill(present, columns) %}
  {%- set names = present | map('lower') | list -%}
  {%- for column in columns %}
    {% if column.name | lower in names -%} {{ quoted(column.name, quote=column.get('quoted')) }}
    {%- else -%} cast(null as {{ column['type'] }}) {%- endif %} as {{ column.alias | default(column.name) }}{{ ',' if not loop.last }}
  {%- endfor %}
{% endmacro %}`

func BenchmarkParseBlocks(b *testing.B) {
	b.ReportAllocs()
	b.SetBytes(int64(len(benchmarkMacros)))
	for b.Loop() {
		ParseBlocks("macros.sql", benchmarkMacros)
	}
}

func BenchmarkRender(b *testing.B) {
	host := withMacros(b, benchmarkMacros)
	model := mustParse(b, "select {{ fill(['COLUMN_1', 'column_2'], staging_columns()) }} from {{ unknown('orders') }}")
	b.ReportAllocs()
	for b.Loop() {
		host.compared = host.compared[:0]
		if _, err := NewState(host).Render(model, nil); err != nil {
			b.Fatal(err)
		}
	}
}
