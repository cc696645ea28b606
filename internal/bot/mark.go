package bot

import (
	"encoding/json"
	"strings"
	"time"
)

// markVersion changes only with the meaning of a key. A mark of another version is not read.
const markVersion = 1

const markStart, markEnd = "<!-- dbtship ", " -->\n"

// The kinds of comment that carry state. Other replies have the kind "reply".
const (
	reportKind  = "report"
	bumpKind    = "bump"
	releaseKind = "release"
)

// A mark is the state that one of our comments keeps, hidden, in its very first
// bytes, where no text that a comment merely repeats can stand.
type mark struct {
	Version int    `json:"v"`
	Kind    string `json:"kind"`
	// Path is the package's folder.
	Path   string `json:"path"`
	Commit string `json:"commit,omitempty"`

	// Since is when, by GitHub's clock, the report first showed Commit. Zero means at its last edit.
	Since  time.Time `json:"since,omitzero"`
	Run    int64     `json:"run,omitempty"`
	Tested bool      `json:"tested,omitempty"`

	// Command is the comment that a reply grants, and Branch the pull request's target at the time.
	Command int64  `json:"command,omitempty"`
	Branch  string `json:"branch,omitempty"`
}

func (m mark) String() string {
	m.Version = markVersion
	text, _ := json.Marshal(m) // It escapes ">", and cannot fail on these types.
	return markStart + string(text) + markEnd
}

func readMark(body string) (m mark, ok bool) {
	rest, starts := strings.CutPrefix(body, markStart)
	// An edit in the browser changes the line ends.
	text, _, ends := strings.Cut(rest, strings.TrimSpace(markEnd))
	return m, starts && ends && json.Unmarshal([]byte(text), &m) == nil && m.Version == markVersion
}
