package versionfiles

import (
	"regexp"
	"strings"

	"github.com/dbtship/dbtship/internal/yamldoc"
)

// editProject trusts an edit only once YAML reads it back as the version, with every other key as it was.
func editProject(text string, r Release) (string, string) {
	version := r.Version.String()
	doc, _ := yamldoc.Parse([]byte(text)) // One that does not parse has no version.
	declared := doc.Find("version")
	switch {
	case declared.Value == nil:
		return text, "has no `version:`, which dbt does not need"
	case declared.Value.Text() == version:
		return text, "has this version already"
	}
	lines := splitLines(text)
	start := len(strings.Join(lines[:min(declared.Line-1, len(lines))], ""))
	value := regexp.MustCompile(`(?:^|[\s{,])["']?version["']?[ \t]*:(?:\s|#.*\n|[&!]\S*|[>|]-)*["']?([\w.+-]+)`)
	if at := value.FindStringSubmatchIndex(text[start:]); at != nil {
		edited := text[:start+at[2]] + version + text[start+at[3]:]
		if after, _ := yamldoc.Parse([]byte(edited)); after.Get("version").Text() == version && sameButVersion(doc, after) {
			return edited, ""
		}
	}
	return text, "has a `version:` that is not a plain value of its own, so it is left alone"
}

func sameButVersion(before, after *yamldoc.Node) bool {
	for _, entry := range before.Entries() {
		if entry.Key != "version" && before.Get(entry.Key).String() != after.Get(entry.Key).String() {
			return false
		}
	}
	return true
}
