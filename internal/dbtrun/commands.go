package dbtrun

import (
	"fmt"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"
)

// A Stop is an error that ended a whole command. File is zero when dbt was reading none.
type Stop struct {
	Message string
	File
}

// A MissingVar was read without a default while nothing supplied it. File is
// zero when the read was in YAML.
type MissingVar struct {
	Name string
	File
}

// Parsed is the outcome of Parse. Exactly one of Manifest and Stop is set.
type Parsed struct {
	Manifest *Manifest
	Stop     *Stop
	Missing  []MissingVar
}

// Status is what became of a node.
type Status string

// The statuses that callers tell apart; dbt has a few more.
const (
	Success Status = "success"
	Pass    Status = "pass"
	Warn    Status = "warn"
	Fail    Status = "fail"
	Errored Status = "error"
	Skipped Status = "skipped"
)

// A Result is what became of one node. SQL is its compiled code, for an Errored node that has any.
type Result struct {
	ID      string
	Status  Status
	Message string
	SQL     string
}

// An Outcome is what one command did. Results are in the order in which nodes finished.
type Outcome struct {
	Results []Result
	Stop    *Stop
}

// Parse reads the project in dir, whose packages are already installed. The
// other commands use its manifest and its vars.
func (s *Session) Parse(dir string, vars map[string]any) (Parsed, error) {
	if err := writeProfile(s.home); err != nil {
		return Parsed{}, err
	}
	varsText, err := yaml.Marshal(vars)
	if err != nil {
		return Parsed{}, fmt.Errorf("write the vars for dbt: %w", err)
	}
	s.flags = []string{
		"--project-dir", dir, "--profiles-dir", s.home, "--profile", Profile,
		"--target-path", filepath.Join(s.home, "target"), "--vars", string(varsText),
	}
	var reply struct {
		Parsed
		Nodes []*Node
	}
	if err := s.Call("driver.parse", request{Args: s.commandLine("parse")}, &reply); err != nil {
		return Parsed{}, err
	}
	if reply.Stop == nil {
		reply.Manifest = NewManifest(reply.Nodes)
	}
	return reply.Parsed, nil
}

// Compile compiles every node. Unlike `dbt compile`, it goes on after a failure.
func (s *Session) Compile() (Outcome, error) { return s.run("compile", "compile", nil) }

// Seed loads every seed.
func (s *Session) Seed() (Outcome, error) { return s.run("invoke", "seed", nil) }

// Build builds the given models, snapshots and functions and runs no tests, so
// that a failing test hides nothing downstream. With no nodes it does nothing.
func (s *Session) Build(nodes []*Node) (Outcome, error) {
	if len(nodes) == 0 {
		return Outcome{}, nil
	}
	return s.run("invoke", "build", nodes)
}

// Test runs the given data tests and unit tests. With no nodes it does nothing.
func (s *Session) Test(nodes []*Node) (Outcome, error) {
	if len(nodes) == 0 {
		return Outcome{}, nil
	}
	return s.run("invoke", "test", nodes)
}

// run always selects, so that a project's default selector leaves nothing out.
func (s *Session) run(op, command string, only []*Node) (Outcome, error) {
	request := request{Args: append(s.commandLine(command), "--select", "fqn:*")}
	for _, node := range only {
		request.Only = append(request.Only, node.ID)
	}
	var outcome Outcome
	err := s.Call("driver."+op, request, &outcome)
	return outcome, err
}

// commandLine puts the global flags before the command, where every dbt 1.x takes them.
func (s *Session) commandLine(command string) []string {
	return slices.Concat([]string{
		"--log-level", "none", "--log-level-file", "none", "--log-path", s.home,
		"--no-write-json", "--no-partial-parse", "--no-use-colors", "--no-fail-fast",
		"--no-send-anonymous-usage-stats", command,
	}, s.flags)
}
