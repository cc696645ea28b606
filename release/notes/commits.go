package notes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/markdown"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/release/bump"
)

// commitLines holds the commits as list items, oldest first, by section.
type commitLines struct{ breaking, features, fixes, others []string }

func sortCommits(commits []history.Commit) commitLines {
	var sorted commitLines
	for _, message := range distinctMessages(commits) {
		section := &sorted.others
		switch message.Level() {
		case report.Breaking:
			section = &sorted.breaking
		case report.Feature:
			section = &sorted.features
		case report.Fix:
			section = &sorted.fixes
		}
		*section = append(*section, commitLine(message))
	}
	return sorted
}

// distinctMessages leaves out noise, and joins a commit with the pull request
// that merged it under the same title.
func distinctMessages(commits []history.Commit) []bump.Message {
	var messages []bump.Message
	latest := map[string]int{}
	for _, commit := range slices.Backward(commits) {
		message := bump.ReadMessage(commit)
		if isNoise(message, commit.Merge) {
			continue
		}
		title := string(message.Level()) + "\n" + message.Scope + "\n" + strings.ToLower(message.Description)
		if at, ok := latest[title]; ok && messages[at].PullRequest == "" && (message.BreakingNote == "" || message.BreakingNote == messages[at].BreakingNote) {
			messages[at].PullRequest = message.PullRequest
			continue
		}
		latest[title] = len(messages)
		messages = append(messages, message)
	}
	return messages
}

// isNoise reports whether a commit tells a consumer nothing.
func isNoise(message bump.Message, merge bool) bool {
	if message.Breaking {
		return false
	}
	title := strings.ToLower(message.Description)
	switch message.Type {
	case "chore", "ci", "build", "style", "test", "tests":
		return true
	case "":
		if merge && message.PullRequest == "" {
			return true
		}
		for _, prefix := range []string{"merge branch ", "merge remote-tracking branch ", "fixup!", "squash!", "wip:", "bump version", "update changelog", "apply suggestion"} {
			if strings.HasPrefix(title, prefix) {
				return true
			}
		}
	}
	return title == "" || title == "wip"
}

func commitLine(message bump.Message) string {
	text := cmp.Or(message.Description, "A breaking change")
	if message.Scope != "" {
		text = message.Scope + ": " + text
	}
	if message.Type == "revert" || message.Type == "docs" {
		text = message.Type + ": " + text
	}
	if message.PullRequest != "" {
		text += " (" + message.PullRequest + ")"
	}
	if message.BreakingNote != "" {
		text += ": " + message.BreakingNote
	}
	return markdown.Message(text)
}
