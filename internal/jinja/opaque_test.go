package jinja

import (
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/marker"
)

// masked shows each marker as a question mark.
func masked(text string) string {
	for _, id := range marker.IDs(text) {
		text = strings.ReplaceAll(text, marker.Text(id), "?")
	}
	return text
}

func TestOpaqueResults(t *testing.T) {
	for _, expr := range []string{
		"unknown.a[0](1)", "unknown[1:]", "[1][unknown]", "'ab'[unknown:]", "1 + unknown", "-unknown", "not unknown", "unknown == 1", "1 < unknown",
		"unknown | default(1)", "unknown is none", "unknown is undefined", "1 in unknown", "unknown in [1]", "'a' in ['b', unknown]",
		"{'a': 1}[unknown]", "{unknown: 1}.get('a')", "{unknown: 1}.a", "[1, unknown] | sort", "[unknown] | sum", "range(unknown)", "zip([1], unknown)",
		"tojson([unknown])", "local_md5('a' ~ unknown)", "('a' ~ unknown) == 'ab'", "('a' ~ unknown) | length", "('a' ~ unknown).split('_')",
		"('a' ~ unknown)[0]", "('a' ~ unknown)[1:]", "'1' in 'a' ~ unknown", "'ab'.replace(unknown, '')", "'%9s' % unknown", "'%s%s' % unknown",
		"','.join(unknown)", "([1] + unknown) | length", "([1] + unknown) | last", "set([1, unknown]) | length", "dict(**unknown).a",
	} {
		state := NewState(&testHost{choice: true})
		v, err := state.Eval(mustParse(t, "{{ "+expr+" }}").Body[0].(*Print).X, nil)
		if o, opaque := v.(*Opaque); !opaque || o.Why != "unknown" || state.Lookup(o.ID) != o || Known(v) {
			t.Errorf("%s = %#v, %v", expr, v, err)
		}
	}
}

func TestWhatIsNotImplementedIsOpaque(t *testing.T) {
	for _, expr := range []string{
		"'a' | urlencode", "'a'.encode()", "2 ** 64", "99999999999999999999", "9223372036854775807 + 1", "'%g' % 1.5", "toyaml({'a': 'b: c'})",
		"modules.datetime.date.today()", "modules.pytz.utc", "modules.re.match('(?=a)', 'a')", "modules.re.sub('a*', '-', 'baa')",
		`modules.re.findall('\\w', 'é')`, "modules.itertools.count()",
	} {
		if got, err := (&testHost{}).render("{{ " + expr + " }}"); masked(got) != "?" {
			t.Errorf("%s = %q, %v", expr, got, err)
		}
	}
}

func TestRenderingAroundUnknowns(t *testing.T) {
	const fill = "{% set l = ['a'] %}{% set d = {} %}{% for x in unknown %}{% do l.append(x) %}{% do d.update({'k': 1}) %}{% endfor %}"
	for _, c := range []struct {
		source, ifTrue, ifFalse string
		questions               int
	}{
		{"{{ (' a1_' ~ unknown ~ ' ') | trim | upper | replace('1', '2') | indent }}", "A2_?", "A2_?", 0},
		{"{{ 'a' + unknown }} {{ '%s.%s' % ('a', unknown) }} {{ '{}!'.format(unknown) }} {{ ['a', unknown] | join('-') }}", "a? a.? ?! a-?", "a? a.? ?! a-?", 0},
		{"{{ 'a' in [unknown, 'a'] }} {{ 'a' in 'ab' ~ unknown }} {{ [unknown] | length }} {{ ('a' ~ unknown) is string }}", "True True 1 True", "True True 1 True", 0},
		{"{{ nope | default(unknown) }}{{ 1 | default(unknown) }}{{ {'a': 1}.get('a', unknown) }}{{ 'y' if 'a' ~ unknown }}", "?11y", "?11y", 0},
		{"{{ 'a' if unknown else 'b' }}{{ 'c' if not unknown else 'd' }}{{ 'e' if not not unknown }}", "ade", "bc", 1},
		{"{{ 'a' if unknown == 1 }}{{ 'b' if unknown != 1 }}", "a", "b", 1},
		{"{{ 'a' if 1 in unknown }}{{ 'b' if 1 not in unknown }}", "a", "b", 1},
		{"{{ 'a' if unknown is defined }}{{ 'b' if unknown is not defined }}{{ 'c' if unknown is undefined }}", "a", "bc", 1},
		{"{{ unknown and 1 }}{{ unknown or 2 }}", "1?", "?2", 1},
		{"{{ 'a' if '' ~ unknown else 'b' }}", "a", "b", 1},
		{"{{ [1, 2] | select('eq', unknown) | list }}", "[1, 2]", "[]", 2},
		{"{% for x in [1] if unknown %}{{ x }}{% else %}none{% endfor %}", "1", "none", 1},
		{"{% for k, v in unknown %}{{ k }}{{ loop.first }}{{ loop.last }}{{ loop.index }}{{ loop.length }}{% else %}none{% endfor %}", "?TrueTrue??", "none", 1},
		{fill + "{{ l | length }} {{ l | join(',') }} {{ 'a' in l }} {{ 'z' in l }} {{ d | length }}", "? a,? True ? ?", "1 a True False 0", 1},
		{fill + "{% for k in d %}{{ k }}{{ loop.index }}{{ ',' if not loop.last }}{% endfor %}", "k1,??", "", 1},
		{fill + "{{ l | map('upper') | list | length }}", "?", "1", 1},
		{"{% for x in unknown %}{% set own = [] %}{% do own.append(1) %}{{ own | length }}{% endfor %}", "1", "", 1},
		{"{% set ns = namespace(n=0) %}{% for x in unknown %}{% set ns.n = ns.n + 1 %}{% endfor %}{{ ns.n }}", "?", "0", 1},
		{"{{ (['a'] + unknown) | join(',') }}", "a,?", "a", 1},
		{"{% set d = {'a': 1} %}{% do d.update(unknown) %}{{ d.a }}{{ d.b }}", "??", "??", 0},
		{"{% set l = ['a'] %}{% do l.remove(unknown) %}{{ 'a' in l }}", "?", "?", 0},
		{"{% macro m(a, b=1) %}{{ a }}{{ b }}{% endmacro %}{{ m(2, **unknown) }}", "2?", "2?", 0},
	} {
		for choice, want := range map[bool]string{true: c.ifTrue, false: c.ifFalse} {
			host := &testHost{choice: choice}
			if got, err := host.render(c.source); masked(got) != want || len(host.asked) != c.questions {
				t.Errorf("%s, choosing %v: got %q, %v after %d questions, want %q after %d", c.source, choice, masked(got), err, len(host.asked), want, c.questions)
			}
		}
	}
}

func TestIDsDependOnTheComputationAlone(t *testing.T) {
	ids := func(source string) []uint64 {
		text, err := (&testHost{}).render(source)
		if err != nil {
			t.Fatal(err)
		}
		return marker.IDs(text)
	}
	first := ids("{{ unknown.f('a', k=[1]) | upper }}")
	if moved := ids("{% do unknown2.g %}\n{% set a = \"a\" %}{{ unknown['f'](a, k=[1]) | upper }}"); !slices.Equal(first, moved) {
		t.Errorf("IDs %v became %v", first, moved)
	}
	if kept := ids("{{ ('x' ~ (unknown.f('a', k=[1]) | upper)) | replace('1', '') | replace('2', '') | title }}"); !slices.Equal(first, kept) {
		t.Errorf("replace changed %v to %v", first, kept)
	}
	all := ids("{{ unknown(1) }}{{ unknown('1') }}{{ unknown(true) }}{{ unknown([1]) }}{{ unknown(k=1) }}{{ unknown({'k': 1}) }}" +
		"{{ unknown[1] }}{{ unknown - 1 }}{{ 1 - unknown }}{{ unknown2(1) }}{{ unknown('a', 'b') }}{{ unknown('ab', '') }}")
	if slices.Sort(all); len(slices.Compact(all)) != 12 {
		t.Errorf("different computations share an ID: %v", all)
	}
}

// column is a host's object that prints as its name.
type column string

func (c column) Attr(*State, string) (Value, bool) { return string(c), true }
func (c column) String() string                    { return string(c) }

func TestOpenListYieldsOneStandIn(t *testing.T) {
	more := &Opaque{ID: 1, Why: "more columns"}
	for _, items := range [][]Value{{column("a")}, {column("a"), column(marker.Text(2))}} {
		host := &testHost{globals: map[string]Value{"columns": OpenList(items, more)}}
		got, err := host.render("{% for c in columns %}{{ c.name }}{{ loop.index }} {% endfor %}{{ columns | length }}")
		if masked(got) != "a1 ?? ?" {
			t.Errorf("%v: got %q, %v", items, masked(got), err)
		}
	}
}
