package bot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/suggest"
	"github.com/dbtship/dbtship/release/bump"
)

const trigger = "/dbtship"

// A command is what a comment asks for.
type command struct {
	name string
	// choice is a bump or a version, and commit a hash or its start. Either may be empty.
	choice, commit string
}

// String is the command without its commit.
func (c command) String() string { return strings.TrimSpace(trigger + " " + c.name + " " + c.choice) }

// A verb is one line of the help.
type verb struct{ name, arguments, does string }

func verbs() []verb {
	return []verb{
		{"diff", "[COMMIT]", "Lists the changes and the next version"},
		{"notes", "[COMMIT]", "Shows the draft release notes"},
		{"test", "[COMMIT]", "Builds the package with dbt, and updates the report"},
		{"bump", "VERSION [COMMIT]", "Chooses the version with which this pull request is released"},
		{"release", "[VERSION] [COMMIT]", "Releases this pull request, or does so once it is merged"},
		{"hub", "", "Has the package listed on the dbt Hub"},
		{"help", "", "Shows this"},
	}
}

func help() string {
	var rows [][]string
	for _, v := range verbs() {
		rows = append(rows, []string{markdown.CodeCell(v.usage()), v.does})
	}
	return markdown.Table([]string{"Command", "What it does"}, rows) + "\n\n" +
		"`VERSION` is `major`, `minor`, `patch` or a version such as `2.0.0-rc.1`. " +
		"`COMMIT` defaults to the one in the report; to test or release a fork's, give all 40 digits. " +
		"Every command but `help` needs write access."
}

func (v verb) usage() string { return strings.TrimSpace(trigger + " " + v.name + " " + v.arguments) }

// A refusal is an answer that is no fault of the job. Names in it stand between backticks.
type refusal string

func (r refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// parseCommand reads the lines that commandLines found. Its error is a refusal.
func parseCommand(lines []string) (command, error) {
	if len(lines) != 1 {
		return command{}, refusef("Write one command in a comment. To choose a version and release it, write `%s release minor`.", trigger)
	}
	words := strings.Fields(lines[0])[1:]
	if len(words) == 0 {
		return command{name: "help"}, nil
	}
	c := command{name: strings.ToLower(words[0])}
	var names []string
	for _, v := range verbs() {
		names = append(names, v.name)
	}
	at := slices.Index(names, c.name)
	if at < 0 {
		advice := fmt.Sprintf("`%s help` lists the commands.", trigger)
		if nearest, ok := suggest.Nearest(markdown.Clip(c.name, 40), names); ok {
			advice = fmt.Sprintf("Did you mean `%s %s`?", trigger, nearest)
		}
		return command{}, refusef("There is no command %s. %s", quote(words[0]), advice)
	}
	v := verbs()[at]
	for _, word := range words[1:] {
		switch {
		case c.commit == "" && strings.Contains(v.arguments, "COMMIT") && isHash(word):
			c.commit = strings.ToLower(word)
		case c.choice == "" && strings.Contains(v.arguments, "VERSION"):
			if err := bump.CheckChoice(word); err != nil {
				return command{}, refusef("%s is not `major`, `minor`, `patch` or a version such as `1.4.0`.", quote(word))
			}
			c.choice = word
		default:
			return command{}, refusef("%s does not belong here. Write `%s` on a line of its own.", quote(word), v.usage())
		}
	}
	if c.name == "bump" && c.choice == "" {
		return command{}, refusef("Say which version, as in `%s bump minor` or `%[1]s bump 2.0.0`.", trigger)
	}
	return c, nil
}

func quote(word string) string {
	return "`" + markdown.Clip(strings.ReplaceAll(word, "`", "'"), 40) + "`"
}

func isHash(word string) bool {
	return len(word) >= 7 && len(word) <= 40 && strings.Trim(word, "0123456789abcdefABCDEF") == ""
}
