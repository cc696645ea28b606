package tree

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRules are .gitignore patterns, weakest first. go-git's matcher is not
// used because it applies a pattern to all that is below a match, so that
// "!models/" would bring back models/debug.log.
type ignoreRules []ignoreRule

type ignoreRule struct {
	glob       string
	base       string // the folder that an anchored glob starts in, with its slash
	anchored   bool
	negated    bool
	folderOnly bool
}

// with adds the patterns of an ignore file in dir, leaving the receiver as it is.
func (rules ignoreRules) with(dir string, text []byte) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob != "" && glob[0] != '#' {
			rules = append(rules, parseIgnoreRule(dir, glob))
		}
	}
	return rules
}

func parseIgnoreRule(dir, glob string) (rule ignoreRule) {
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.folderOnly = strings.CutSuffix(glob, "/")
	rule.anchored = strings.Contains(glob, "/")
	if dir != "." {
		rule.base = dir + "/"
	}
	// In git, unlike doublestar, "a/**" does not match a, and braces are ordinary.
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	glob = strings.ReplaceAll(strings.ReplaceAll(glob, "{", `\{`), "}", `\}`)
	rule.glob = strings.TrimPrefix(glob, "/")
	return rule
}

// ignores judges a node by itself; its folder has been judged before.
func (rules ignoreRules) ignores(n *node) bool {
	for _, rule := range slices.Backward(rules) {
		name := n.name
		if rule.anchored {
			name = n.path[len(rule.base):]
		}
		if (!rule.folderOnly || n.mode.IsDir()) && doublestar.MatchUnvalidated(rule.glob, name) {
			return !rule.negated
		}
	}
	return false
}
