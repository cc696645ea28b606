package yamldoc

import (
	"bytes"
	"strings"

	"gopkg.in/yaml.v3"
)

// Python reads two things that the library refuses: a "?" inside {url: https://a.example/?b},
// and the escape \/ between double quotes. Private-use characters stand for them while it reads.
const (
	questionMark = "\uE002"
	escapedSlash = "\uE003"
)

func hideFromLibrary(data []byte) []byte {
	if !bytes.ContainsRune(data, '?') && !bytes.Contains(data, []byte(`\/`)) {
		return data
	}
	hide := strings.NewReplacer("?", questionMark, `\\`, `\\`, `\/`, escapedSlash)
	var hidden []byte
	for line := range strings.Lines(string(data)) {
		// At the start of a line the question mark is syntax.
		text := strings.TrimLeft(line, " -?")
		hidden = append(append(hidden, line[:len(line)-len(text)]...), hide.Replace(text)...)
	}
	return hidden
}

func restoreHidden(raw *yaml.Node) string {
	slash := `\/`
	if raw.Style&yaml.DoubleQuotedStyle != 0 {
		slash = "/"
	}
	return strings.ReplaceAll(strings.ReplaceAll(raw.Value, questionMark, "?"), escapedSlash, slash)
}
