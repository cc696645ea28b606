package jinja

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// grammar maps a capital letter to its productions, in which $X stands for another.
// The first productions of each kind, up to the empty one, do not recurse.
var grammar = map[byte][]string{
	'N': {"0", "1", "2", "-3", "7", "2.5", "true", "n", "",
		"($N + $N)", "$N - $N", "$N * $N", "$N // 2", "$N % 3", "$N / 4", "(-$N)", "($L | length)", "($S | length)", "($A | int)",
		"($N) | abs", "($N) | round(1)", "($S).find($S)", "($S).count($S)", "($S | float)"},
	'S': {"''", "'a'", `"B c"`, "' x,y '", `'it\'s'`, `'é\n1'`, "'12'", "s", "given", "",
		"($S ~ $A)", "($S + $S)", "($S | upper)", "($S | title)", "($S | trim)", "($A | string)", "($S).replace($S, $S)", "($L | join($S))",
		"($S)[$I:$I]", "($S)[::-1]", "('%s-%5s' % ($A, $A))", "'{}:{!r}'.format($A, $A)", "($S * $I)", "($S).strip($S)", "($S | indent(2))",
		"($S).capitalize()", "($S).title()", "($S).center(6)", "tojson($A)", "m($A)", "m($A, b=$A)"},
	'I': {"0", "1", "2", "-1", "-2", "5", ""},
	'L': {"[]", "[1, 2, 3]", "['b', 'A', 'a']", "l", "",
		"[$A, $A]", "[$N, $N, $N]", "($L + $L)", "($L)[$I:]", "($L)[$I:$I:-1]", "($S).split()", "($S).rsplit(',', $I)", "($L | sort)",
		"($L | reverse | list)", "($L | map('string') | list)", "($L | select | list)", "($L | reject('eq', $A) | list)", "($L | unique | list)",
		"(($D).items() | list)", "($D | dictsort)", "(range($I) | list)", "(zip($L, $S) | list)", "($L | batch(2) | list)"},
	'D': {"{}", "{'a': 1, 'B': none}", "d", "", "{$S: $A, $S: $A}", "dict($D, k=$A)", "fromjson(tojson($D))"},
	'B': {"true", "false", "",
		"$N < $N", "$N <= $N < $N", "$S >= $S", "($A) == ($A)", "($A) != ($A)", "($A) in $L", "$S not in $S", "$S in $D", "not $A", "($A) is $T",
		"($A) is not $T", "($S).startswith($S)"},
	'T': {"defined", "none", "string", "number", "mapping", "iterable", "sequence", "boolean", "integer", "true", "undefined", ""},
	'V': {"x", "y", "given", ""},
	'A': {"none", "nope", "x", "y", "1", "'a'", "",
		"$N", "$S", "$L", "$D", "($B)", "($A or $A)", "($A and $A)", "($A if ($B) else $A)", "($A,)", "($L)[$I]", "($D).a", "($D).get($S, $A)",
		"($A | default($A))", "($L | first)", "($L | max)", "($A + $A)", "($A < $A)", "($A)[$I]", "r($A)"},
	'-': {"", "", "-"},
	'X': {"t", " \n ", "{{ $V }}", "{#$- c $-#}", "",
		"$X$X", "$X$X$X", "{{$- $A $-}}", "{{ $S }}", "{{ $N }}", "{{ $L }}", "{{ $B }}", "{%$- set $V = $A $-%}", "{% set $V %}$X{% endset %}",
		"{% if $A $-%}$X{%$- elif $B %}$X{% else %}$X{% endif %}", "{% if $B %}$X{% endif %}",
		"{% for $V in $L %}$X{{ loop.index }}{{ ',' if not loop.last }}{% endfor %}", "{% for $V in $S if $A %}$X{% else %}$X{% endfor %}",
		"{% for $V in [1, 2] %}$X{% if $B %}{% continue %}{% endif %}$X{% if $B %}{% break %}{% endif %}{% endfor %}",
		"{% with $V = $A %}$X{% endwith %}", "{% filter upper %}$X{% endfilter %}", "{% call($V) c() %}$X{% endcall %}",
		"{% macro k($V=1) %}$X{% endmacro %}{{ k() }}", "{% do out.append($S) %}", "{% set ns.v = $A %}"},
}

const (
	prelude = "{% set n, s, l, d, out, ns = 4, 'str', [2, 1], {'a': 'b'}, [], namespace(v=0) %}" +
		"{% macro m(a, b='d') %}<{{ a }}{{ b }}>{% endmacro %}{% macro r(a) %}x{{ return(a) }}{% endmacro %}" +
		"{% macro c() %}({{ caller(3) }}){% endmacro %}"
	postlude = "{{ x }}{{ out }}{{ ns.v }}"
)

// generateTemplates returns random templates, the same ones every time.
func generateTemplates(count int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	templates := make([]string, count)
	for i := range templates {
		var out strings.Builder
		expand(&out, random, "$X$X$X", 2+i%4)
		templates[i] = prelude + out.String() + postlude
	}
	return templates
}

func expand(out *strings.Builder, random *rand.Rand, production string, depth int) {
	for {
		before, rest, found := strings.Cut(production, "$")
		out.WriteString(before)
		if !found {
			return
		}
		choices := grammar[rest[0]]
		if leaves := slices.Index(choices, ""); leaves > 0 && (depth <= 0 || leaves == len(choices)-1) {
			choices = choices[:leaves]
		} else if leaves > 0 {
			choices = choices[leaves+1:]
		}
		expand(out, random, choices[random.IntN(len(choices))], depth-1-random.IntN(2))
		production = rest[1:]
	}
}
