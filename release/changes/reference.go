package changes

import (
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/suggest"
)

// Listing returns each rule's ID and level, for a terminal.
func Listing() string {
	var text strings.Builder
	for _, group := range Groups() {
		fmt.Fprintf(&text, "%s\n", group.Title)
		for _, rule := range group.Rules {
			fmt.Fprintf(&text, "  %-30s %s\n", rule.ID, rule.Level)
		}
		text.WriteString("\n")
	}
	return text.String() + "Run \"dbtship rules ID\" to have one explained.\n"
}

// Explain describes one rule, for a terminal.
func Explain(id string) (string, error) {
	for _, rule := range Rules() {
		if rule.ID == id {
			return fmt.Sprintf("%s (%s)\n\n%s\n%s\n", rule.ID, rule.Level, rule.Summary, rule.Why), nil
		}
	}
	if near, found := suggest.Nearest(id, IDs()); found {
		return "", failure.Usagef("there is no rule %q; did you mean %q?", id, near)
	}
	return "", failure.Usagef("there is no rule %q; run \"dbtship rules\" for the list", id)
}

// Reference returns the manual's page on the rules.
func Reference() string {
	var page markdown.Document
	page.Add("# Rules",
		"<!-- Generated from the rules in release/changes: go test ./release/changes -run Reference -update -->",
		"Each change in a report names one of these rules, and `dbtship rules ID` explains it in the terminal. "+
			"[The version policy](version-policy.md) turns levels into versions. "+
			"[The configuration](configuration.md) can give a rule another level, or accept one change.")
	for _, group := range Groups() {
		var rows [][]string
		for _, rule := range group.Rules {
			rows = append(rows, []string{"`" + rule.ID + "`", string(rule.Level), rule.Summary, rule.Why})
		}
		page.Add("## "+group.Title, markdown.Table([]string{"Rule", "Level", "Reports", "For a consumer"}, rows))
	}
	return page.String()
}
