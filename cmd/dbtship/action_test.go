package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// A step is the Action's view of the runner.
type step struct{ outputs, summary string }

func newStep(t *testing.T, workspace, event, payload string) step {
	t.Helper()
	dir := t.TempDir()
	s := step{filepath.Join(dir, "outputs"), filepath.Join(dir, "summary")}
	for name, content := range map[string]string{s.outputs: "", s.summary: "", filepath.Join(dir, "event.json"): payload} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]string{
		"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"), "GITHUB_REPOSITORY": "acme/shop",
		"GITHUB_OUTPUT": s.outputs, "GITHUB_STEP_SUMMARY": s.summary, "GITHUB_API_URL": "",
	} {
		t.Setenv(name, value)
	}
	t.Chdir(workspace)
	return s
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (s step) written(t *testing.T) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for rest := read(t, s.outputs); rest != ""; {
		header, body, _ := strings.Cut(rest, "\n")
		name, delimiter, _ := strings.Cut(header, "<<")
		outputs[name], rest, _ = strings.Cut(body, "\n"+delimiter+"\n")
	}
	return outputs
}

func TestTheInputsReachTheTest(t *testing.T) {
	repo := released(t, "")
	for input, want := range map[string]string{
		"SCENARIOS": "there is no scenario", "DBT-VERSIONS": "not a dbt version", "AIRBYTE-CATALOG": "wrong", "PROFILES-DIR": "profiles.yml",
	} {
		t.Run(input, func(t *testing.T) {
			newStep(t, repo.Dir, "merge_group", "{}")
			t.Setenv("INPUT_"+input, "wrong")
			run(t, "action").expect(t, 2, want)
		})
	}
}

func TestAPullRequestIsCheckedInAShallowCheckout(t *testing.T) {
	dbtenvtest.Install(t)
	declared, parseErr := yamldoc.Parse([]byte(read(t, "../../action.yml")))
	if parseErr != nil {
		t.Fatal(parseErr)
	}
	const token = "token-for-this-test"
	origin := released(t, "shop/")
	origin.Commit("fix: ##[error]forged\n\n::set-output name=bump::none", gittest.Files{"shop/README.md": "Hello"})
	server := origin.Serve(token)
	checkout := gittest.Clone(t, origin.URL(), "--depth=1", "--no-tags")
	checkout.Git("remote", "set-url", "origin", server.URL)
	checkout.Freeze()
	s := newStep(t, checkout.Dir, "pull_request", fmt.Sprintf(
		`{"pull_request": {"number": 7, "head": {"sha": %q, "repo": {"full_name": "acme/shop"}}, "base": {"sha": %q}}}`,
		origin.Git("rev-parse", "HEAD"), origin.Git("rev-parse", "v1.2.0")))
	t.Setenv("GITHUB_SERVER_URL", server.Origin)
	t.Setenv("INPUT_GITHUB-TOKEN", token)
	t.Setenv("INPUT_PATH", "shop")

	got := run(t, "action")
	got.expect(t, 0, "::warning ", "Column `tax` was removed from `orders`")
	outputs := s.written(t)
	if outputs["level"] != "breaking" || outputs["bump"] != "major" || outputs["next-version"] != "2.0.0" || !strings.Contains(outputs["notes"], "`tax`") {
		t.Errorf("outputs: %v", outputs)
	}
	for _, output := range declared.Get("outputs").Entries() {
		if _, set := outputs[output.Key]; !set {
			t.Errorf("action.yml declares %s, which was not set", output.Key)
		}
	}
	if first, _, _ := strings.Cut(read(t, s.summary), "\n"); !strings.Contains(first, "Passed") || !strings.Contains(first, "2.0.0") {
		t.Errorf("the summary starts with %q", first)
	}
	if strings.Count(got.stdout+got.stderr+read(t, s.summary), token) != 1 || !strings.Contains(got.stdout, "::add-mask::"+token) {
		t.Errorf("the token appears elsewhere than in its mask:\n%s", got.stdout)
	}
	if commands := obeyed(got.stdout); slices.ContainsFunc(commands, func(line string) bool { return strings.Contains(line, "forged") }) {
		t.Errorf("the runner would obey %q", commands)
	}
}

// obeyed returns the lines of a log that the runner takes for commands.
func obeyed(log string) (commands []string) {
	command, resume := regexp.MustCompile(`^\s*::|##\[`), ""
	for line := range strings.SplitSeq(log, "\n") {
		if token, stops := strings.CutPrefix(line, "::stop-commands::"); resume == "" && stops {
			resume = "::" + token + "::"
		} else if line == resume {
			resume = ""
		} else if resume == "" && command.MatchString(line) {
			commands = append(commands, line)
		}
	}
	return commands
}

func TestTheActionsInputs(t *testing.T) {
	s := newStep(t, released(t, "").Dir, "schedule", "{}")
	run(t, "action").expect(t, 2, "::error", "set the input `command`")
	t.Setenv("INPUT_COMMAND", "dif")
	run(t, "action").expect(t, 2, "choose one of audit, check, diff")
	t.Setenv("INPUT_COMMAND", "diff")
	t.Setenv("INPUT_BUMP", "minor")
	run(t, "action").expect(t, 1, "::error ", "file=dbt_project.yml,line=2")
	if got := s.written(t)["next-version"]; got != "2.0.0" {
		t.Errorf("next-version is %q", got)
	}
}
