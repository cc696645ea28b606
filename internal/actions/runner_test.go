package actions_test

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/dbtship/dbtship/internal/actions"
)

// testingT is what *testing.T and *rapid.T share.
type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A step plays the runner's side of the protocol.
type step struct {
	*actions.Runner
	env map[string]string
	log strings.Builder
}

func newStep(dir string) *step {
	s := &step{env: map[string]string{
		"GITHUB_OUTPUT":       filepath.Join(dir, "output"),
		"GITHUB_STEP_SUMMARY": filepath.Join(dir, "summary"),
	}}
	s.Runner = actions.New(func(name string) string { return s.env[name] }, &s.log)
	return s
}

type command struct {
	Name       string
	Properties map[string]string
	Data       string
}

// obeyed returns the commands that the runner would act on, and whether it still ignores them at the end.
func (s *step) obeyed(t testingT) (commands []command, stopped bool) {
	t.Helper()
	current := regexp.MustCompile(`^\s*::([^ :]+) ?(.*?)::(.*)$`)
	legacy := regexp.MustCompile(`##\[([^ \]]+) ?(.*?)\](.*)$`)
	token := ""
	for _, line := range strings.FieldsFunc(s.log.String(), func(r rune) bool { return r == '\n' || r == '\r' }) {
		match := current.FindStringSubmatch(line)
		if match == nil {
			match = legacy.FindStringSubmatch(line)
		}
		switch {
		case match == nil:
		case token != "":
			if match[1] == token {
				token = ""
			}
		case match[1] == "stop-commands":
			token = match[3]
		default:
			c := command{Name: match[1], Properties: map[string]string{}, Data: unescape(t, match[3])}
			for property := range strings.SplitSeq(match[2], ",") {
				if key, value, ok := strings.Cut(property, "="); ok {
					c.Properties[key] = unescape(t, value)
				}
			}
			commands = append(commands, c)
		}
	}
	return commands, token != ""
}

func unescape(t testingT, text string) string {
	t.Helper()
	plain, err := url.PathUnescape(text)
	must(t, err)
	return plain
}

func (s *step) file(t testingT, variable string) string {
	t.Helper()
	data, err := os.ReadFile(s.env[variable])
	must(t, err)
	return string(data)
}

func (s *step) outputs(t testingT) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for rest := s.file(t, "GITHUB_OUTPUT"); rest != ""; {
		header, body, _ := strings.Cut(rest, "\n")
		name, delimiter, _ := strings.Cut(header, "<<")
		var closed bool
		if outputs[name], rest, closed = strings.Cut(body, "\n"+delimiter+"\n"); !closed {
			t.Fatalf("the output that starts with %q never ends", header)
		}
	}
	return outputs
}

func must(t testingT, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
