package bot

import (
	"io"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/actions"
)

func newSilentRunner() *actions.Runner {
	return actions.New(func(string) string { return "" }, io.Discard)
}

func TestOnlyWhatTheAuthorSaysIsACommand(t *testing.T) {
	for body, want := range map[string]int{
		"/dbtship test":                             1,
		"Thanks!\r\n/DBTSHIP test \r\n":             1,
		"> /dbtship release\n\n/dbtship test":       1,
		"```\ncode\n```\n/dbtship test":             1,
		"Use `x`.\n<pre>a</pre>\n\n/dbtship test":   1,
		"/dbtship bump minor\n/dbtship release":     2,
		"Try /dbtship release":                      0,
		"/dbtships release":                         0,
		"> /dbtship release":                        0,
		"> They wrote:\n/dbtship release":           0,
		"- > They wrote:\n/dbtship release":         0,
		"    /dbtship release":                      0,
		"`/dbtship release`":                        0,
		"`\n/dbtship release\n`":                    0,
		"``\n/dbtship release\n``":                  0,
		"```sh\n\n/dbtship release\n```":            0,
		"````\n```\n/dbtship release\n````":         0,
		"```\n    ```\n/dbtship release\n```":       0,
		"~~~\n```\n/dbtship release":                0,
		"<!--\n\n/dbtship release\n-->":             0,
		"<PRE>\n/dbtship release\n</PRE>":           0,
		"<blockquote>\n\n/dbtship release\n":        0,
		"a --> b <!--\n/dbtship release\n-->":       0,
		"</pre><code>\n/dbtship release\n</code>\n": 0,
	} {
		if got := commandLines(body); len(got) != want {
			t.Errorf("%q holds %q", body, got)
		}
	}
}

func TestCommandsAreReadOrExplained(t *testing.T) {
	for text, want := range map[string]command{
		"":                           {name: "help"},
		"Diff":                       {name: "diff"},
		"test ABCDEF1":               {name: "test", commit: "abcdef1"},
		"bump v2.0.0-rc.1":           {name: "bump", choice: "v2.0.0-rc.1"},
		"release 1234567890ab minor": {name: "release", choice: "minor", commit: "1234567890ab"},
	} {
		if got, err := parseCommand([]string{trigger + " " + text}); got != want || err != nil {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"relase":              "Did you mean `/dbtship release`?",
		"deploy":              "`/dbtship help` lists",
		"bump":                "Say which version",
		"bump 1.4":            "`1.4` is not `major`",
		"release tomorrow":    "`tomorrow` is not",
		"release minor later": "`later` does not belong",
		"hub abcdef1":         "Write `/dbtship hub`",
	} {
		if _, err := parseCommand([]string{trigger + " " + text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
