package actions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	gh "github.com/google/go-github/v60/github"
	"pgregory.net/rapid"

	"github.com/dbtship/dbtship/internal/actions"
	"github.com/dbtship/dbtship/internal/failure"
)

func TestInputs(t *testing.T) {
	s := newStep(t.TempDir())
	s.env["INPUT_GITHUB-TOKEN"] = " abc\n"
	s.env["INPUT_TWO_WORDS"] = "x"
	for name, want := range map[string]string{"github-token": "abc", "two words": "x", "absent": ""} {
		if got := s.Input(name); got != want {
			t.Errorf("Input(%q) = %q, want %q", name, got, want)
		}
	}

	for value, want := range map[string]bool{"true": true, "True": true, "FALSE": false, "": false} {
		s.env["INPUT_DRY-RUN"] = value
		if got, err := s.BoolInput("dry-run"); got != want || err != nil {
			t.Errorf("BoolInput of %q = %v, %v", value, got, err)
		}
	}
	s.env["INPUT_DRY-RUN"] = "yes"
	if _, err := s.BoolInput("dry-run"); failure.ExitCode(err) != failure.ExitUsage || !strings.Contains(err.Error(), `dry-run is "yes"`) {
		t.Errorf("BoolInput of yes: %v", err)
	}
}

func eventOf(t *testing.T, name, payload string) (actions.Event, error) {
	t.Helper()
	s := newStep(t.TempDir())
	s.env["GITHUB_EVENT_NAME"] = name
	s.env["GITHUB_EVENT_PATH"] = filepath.Join(t.TempDir(), "event.json")
	s.env["GITHUB_REPOSITORY"] = "acme/shop"
	must(t, os.WriteFile(s.env["GITHUB_EVENT_PATH"], []byte(payload), 0o644))
	return s.Event()
}

func TestEvent(t *testing.T) {
	got, err := eventOf(t, "pull_request", `{"pull_request": {"number": 7, "head": {"sha": "abc", "ref": "topic"},
		"base": {"sha": "def", "ref": "main"}, "labels": [{"name": "breaking"}, {"name": "docs"}]}}`)
	must(t, err)
	want := actions.Event{
		Name: "pull_request", Repository: "acme/shop",
		PullRequest: &gh.PullRequest{
			Number: gh.Int(7), Labels: []*gh.Label{{Name: gh.String("breaking")}, {Name: gh.String("docs")}},
			Head: &gh.PullRequestBranch{SHA: gh.String("abc"), Ref: gh.String("topic")},
			Base: &gh.PullRequestBranch{SHA: gh.String("def"), Ref: gh.String("main")},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	if got, err := eventOf(t, "push", `{"ref": "refs/heads/main"}`); err != nil || got.PullRequest != nil {
		t.Errorf("a push gave %+v, %v", got, err)
	}
	if _, err := eventOf(t, "push", `{`); err == nil || !strings.Contains(err.Error(), "event.json") {
		t.Errorf("a broken payload gave %v", err)
	}
	if _, err := eventOf(t, "", `{}`); failure.ExitCode(err) != failure.ExitUsage {
		t.Errorf("outside Actions: %v", err)
	}
}

// trickyText is made of the pieces that mean something to the runner.
func trickyText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"\n", "\r", " ", "::", ",", "%0A", "%", "é", "::error::x", "##[error]x", "::stop-commands::x", "EOF", "bump<<EOF", "bump=none",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 0, 8), func(parts []string) string { return strings.Join(parts, "") })
}

func TestLoggedTextIsNeverACommand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStep("")
		var want []command
		for _, text := range rapid.SliceOf(trickyText()).Draw(t, "texts") {
			if rapid.Bool().Draw(t, "as a title") {
				must(t, s.Group(text))
				want = append(want, command{Name: "group", Properties: map[string]string{}, Data: text})
				continue
			}
			_, err := fmt.Fprint(s, text)
			must(t, err)
			if !strings.HasSuffix(s.log.String(), text) {
				t.Fatalf("%q was altered in %q", text, s.log.String())
			}
		}
		must(t, s.Close())
		got, stopped := s.obeyed(t)
		if diff := cmp.Diff(want, got); diff != "" || stopped {
			t.Fatalf("still stopped: %v\n%s", stopped, diff)
		}
	})
}

func TestReplayedLogCannotResumeCommands(t *testing.T) {
	s := newStep("")
	_, err := fmt.Fprintln(s, "first")
	must(t, err)
	must(t, s.Close())
	_, err = fmt.Fprintln(s, s.log.String()+"::error::forged")
	must(t, err)
	if got, _ := s.obeyed(t); len(got) > 0 {
		t.Errorf("obeyed %v", got)
	}
}

func TestMasksAndGroups(t *testing.T) {
	s := newStep("")
	must(t, s.Mask(""))
	must(t, s.Mask("one\ntwo"))
	must(t, s.Group("Build"))
	must(t, s.EndGroup())
	must(t, s.Error("no Python"))
	const want = "::add-mask::one%0Atwo\n::group::Build\n::endgroup::\n::error title=dbtship::no Python\n"
	if got := s.log.String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAValueCannotSetAnotherOutput(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := newStep(dir)
		must(t, os.WriteFile(s.env["GITHUB_OUTPUT"], nil, 0o644))
		must(t, s.SetOutput("bump", "major"))
		// The first output's delimiter is the best guess at the next.
		notes := trickyText().Draw(t, "before") + s.file(t, "GITHUB_OUTPUT") + trickyText().Draw(t, "after")
		must(t, s.SetOutput("notes", notes))
		if diff := cmp.Diff(map[string]string{"bump": "major", "notes": notes}, s.outputs(t)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestOutputLimits(t *testing.T) {
	s := newStep(t.TempDir())
	must(t, s.SetTextOutput("notes", strings.Repeat("€", 1_000_000)))
	must(t, s.SetOutput("first", strings.Repeat("x", 300_000)))
	if err := s.SetOutput("second", strings.Repeat("x", 300_000)); err == nil || !strings.Contains(err.Error(), "second") {
		t.Errorf("outputs beyond 1 MB: %v", err)
	}
	must(t, s.SetOutput("bump", "patch"))

	outputs := s.outputs(t)
	if notes := outputs["notes"]; len(notes) > 125_000 || !utf8.ValidString(notes) || !strings.Contains(notes, "cut to fit") {
		t.Errorf("the notes have %d bytes and end in %q", len(notes), notes[len(notes)-50:])
	}
	if len(outputs) != 3 {
		t.Errorf("%d outputs were set, want 3", len(outputs))
	}
}

func TestSummaryStaysWithinItsLimit(t *testing.T) {
	s := newStep(t.TempDir())
	must(t, s.AddSummary("# Title"))
	must(t, s.AddSummary(strings.Repeat("€", 1<<20)))
	must(t, s.AddSummary("no room for this"))
	got := s.file(t, "GITHUB_STEP_SUMMARY")
	if len(got) > 1<<20 || !utf8.ValidString(got) || !strings.HasPrefix(got, "# Title\n€") || !strings.HasSuffix(got, "limit)\n") {
		t.Errorf("the summary has %d bytes, from %q to %q", len(got), got[:20], got[len(got)-50:])
	}
}

func TestUnwritableFilesAreErrors(t *testing.T) {
	s := newStep(filepath.Join(t.TempDir(), "absent"))
	if s.SetOutput("bump", "none") == nil || s.AddSummary("text") == nil {
		t.Error("a write into a missing folder succeeded")
	}
}
