package bump

import (
	"strings"

	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/report"
)

// A Message is a commit message read by the Conventional Commits rules.
type Message struct {
	// Type is lower-case, such as "feat"; it is empty for an ordinary message.
	Type        string
	Scope       string
	Description string
	Breaking    bool
	// BreakingNote is the text of a BREAKING CHANGE footer.
	BreakingNote string
	// PullRequest is "#12" when the commit merges or squashes that pull request.
	PullRequest string
}

// ReadMessage reads a commit's message. The merge of a pull request is read as
// that request's title, which GitHub puts first in the body.
func ReadMessage(commit history.Commit) Message {
	var m Message
	title := strings.TrimSpace(commit.Subject)
	if rest, ok := strings.CutPrefix(title, "Merge pull request #"); ok {
		number, _, _ := strings.Cut(rest, " ")
		m.PullRequest = pullRequest(number)
		title, _, _ = strings.Cut(strings.TrimSpace(commit.Body), "\n")
	} else if at := strings.LastIndex(title, " (#"); at > 0 && strings.HasSuffix(title, ")") {
		if m.PullRequest = pullRequest(title[at+len(" (#") : len(title)-1]); m.PullRequest != "" {
			title = title[:at]
		}
	}
	m.readTitle(strings.TrimSpace(title))
	m.readFooter(commit.Body)
	return m
}

// Level is the least level of a release that holds the commit.
func (m Message) Level() report.Level {
	switch {
	case m.Breaking:
		return report.Breaking
	case m.Type == "feat" || m.Type == "feature":
		return report.Feature
	case m.Type == "fix" || m.Type == "bugfix" || m.Type == "perf":
		return report.Fix
	default:
		return report.None
	}
}

func pullRequest(number string) string {
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return ""
	}
	return "#" + number
}

func (m *Message) readTitle(title string) {
	m.Description = title
	prefix, description, ok := strings.Cut(title, ":")
	if !ok {
		return
	}
	prefix, breaking := strings.CutSuffix(prefix, "!")
	kind, scope, scoped := strings.Cut(prefix, "(")
	scope, closed := strings.CutSuffix(scope, ")")
	if scoped != closed {
		return
	}
	// Only known types count, because "orders: add a total" names a model.
	switch kind = strings.ToLower(kind); kind {
	case "breaking", "breaking change", "breaking-change":
		breaking = true
	case "feat", "feature", "fix", "bugfix", "perf", "refactor", "revert", "docs", "style", "test", "tests", "build", "ci", "chore":
	default:
		m.Breaking = breaking && !strings.Contains(kind, " ")
		return
	}
	m.Type, m.Scope, m.Description, m.Breaking = kind, scope, strings.TrimSpace(description), breaking
}

// readFooter takes the note from the footer's line to the end of its paragraph.
func (m *Message) readFooter(body string) {
	var note []string
	for line := range strings.Lines(body) {
		if note == nil {
			if token, text, ok := strings.Cut(line, ":"); ok && (token == "BREAKING CHANGE" || token == "BREAKING-CHANGE") {
				m.Breaking, note = true, []string{strings.TrimSpace(text)}
			}
			continue
		}
		if line = strings.TrimSpace(line); line == "" {
			break
		}
		note = append(note, line)
	}
	m.BreakingNote = strings.TrimSpace(strings.Join(note, " "))
}
