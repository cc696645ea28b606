package consumer

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var patterns sync.Map

// pattern compiles a constant expression on first use, so that commands which run no dbt start quickly.
func pattern(expression string) *regexp.Regexp {
	compiled, ok := patterns.Load(expression)
	if !ok {
		compiled, _ = patterns.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return compiled.(*regexp.Regexp)
}

// capture returns the text of whichever group matched.
func capture(expression, text string) string {
	if match := pattern(expression).FindStringSubmatch(text); match != nil {
		return strings.Join(match[1:], "")
	}
	return ""
}

func wordPattern(word string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|\W)` + regexp.QuoteMeta(word) + `($|\W)`)
}

func wordCount(text, word string) int { return len(wordPattern(word).FindAllStringIndex(text, -1)) }

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func count(n int, noun string) string { return fmt.Sprintf("%d %s", n, plural(n, noun)) }

// list quotes the first few names.
func list(names []string) string {
	const shown = 8
	text := "`" + strings.Join(names[:min(len(names), shown)], "`, `") + "`"
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}

func needs(vars, envVars []string) string {
	var parts []string
	if len(vars) > 0 {
		parts = append(parts, "the "+plural(len(vars), "var")+" "+list(vars))
	}
	if len(envVars) > 0 {
		parts = append(parts, "the "+plural(len(envVars), "environment variable")+" "+list(envVars))
	}
	return "A consumer must set " + strings.Join(parts, " and ") + "."
}

// tidy puts one of dbt's messages on a line, without what the failure's place
// and node already say, and with the repository's paths for the scratch folder's.
func (b *build) tidy(message string) string {
	for _, rewrite := range [][2]string{
		{`\x1b\[[\d;]*m`, ""},
		{`(?m)(^\s*|\s)(Runtime|Compilation|Database|Parsing|Dependency) Error( in .*)?$`, ""},
		{`(?m)^\s*(compiled (code|Code|SQL) at .*|\^|> (in|called by) .*|Error encountered in .*)\s*$`, ""},
		{`(?m)^\s*(LINE \d+:|line \d+$)`, " Near:"},
		// dbt prints a whole YAML entry before its fault, and DuckDB lists all that it tried.
		{`(?s) @ \w+: \{(?:'name': ('[^']*'))?.*\} - `, ", entry $1, "},
		{`(?s)\s*Candidate functions:.*?( Near:|$)`, "$1"},
		{`(?s)(CSV Error.*?)\n\s*(Column \S+ is being converted|Possible (fixes|Solution)|file ?=).*`, "$1"},
	} {
		message = pattern(rewrite[0]).ReplaceAllString(message, rewrite[1])
	}
	message = strings.Join(strings.Fields(b.withoutScratch(message)), " ")
	const limit = 600
	if runes := []rune(message); len(runes) > limit {
		message = string(runes[:limit]) + "…"
	}
	return message
}

func (b *build) withoutScratch(message string) string {
	// Installed packages lie within the test project, so they are replaced before it.
	members := slices.Clone(b.members)
	slices.SortFunc(members, func(x, y *member) int { return len(y.dir) - len(x.dir) })
	var pairs []string
	for _, member := range members {
		folder := member.tree.Dir
		if member.read == nil {
			folder = "dbt_packages/" + member.name
		}
		pairs = append(pairs, member.dir+string(filepath.Separator), strings.TrimPrefix(folder+"/", "./"), member.dir, folder)
	}
	message = strings.NewReplacer(pairs...).Replace(message)
	scratch := regexp.MustCompile(regexp.QuoteMeta(b.dir) + `([/\\]project)?[/\\]?`)
	return scratch.ReplaceAllString(message, "")
}
