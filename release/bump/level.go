package bump

import (
	"fmt"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
)

// effectiveLevel returns the highest level that the changes, a commit or a
// label asks for, and the start of a sentence that says which.
func effectiveLevel(in Input) (report.Level, string) {
	level, cause := report.None, "Nothing changed that needs a version"
	if in.Level.Rank() > level.Rank() {
		level, cause = in.Level, "The largest change is "+describe(in.Level)
	}
	for _, commit := range in.Commits {
		if marked := ReadMessage(commit).Level(); marked.Rank() > level.Rank() {
			level, cause = marked, fmt.Sprintf("Commit %.7s is marked as %s", commit.Hash, describe(marked))
		}
	}
	for _, label := range in.Labels {
		if marked := labelLevel(label); marked.Rank() > level.Rank() {
			level, cause = marked, fmt.Sprintf("The label %q marks this as %s", label, describe(marked))
		}
	}
	return level, cause
}

func describe(level report.Level) string {
	if level == report.Breaking {
		return string(level)
	}
	return "a " + string(level)
}

// labelLevel reads labels such as "breaking", "type: feature" and "kind/bug".
// "major" and "minor" are left alone: they often grade a bug or a dependency's update.
func labelLevel(label string) report.Level {
	name := label[strings.LastIndexAny(label, ":/")+1:]
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "breaking", "breaking change", "breaking-change", "breaking_change":
		return report.Breaking
	case "feature", "enhancement":
		return report.Feature
	case "fix", "bug":
		return report.Fix
	default:
		return report.None
	}
}
