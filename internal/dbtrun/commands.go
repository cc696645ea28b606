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

// A request is one of dbt's commands. Only narrows its selection to these node IDs.
type request struct {
	Args []string `json:"args"`
	Only []string `json:"only"`
}

// Parsed is the outcome of Parse. Exactly one of Manifest and Stop is set.
type Parsed struct {
	Manifest *Manifest
	Stop     *Stop
	Missing  []MissingVar
	// Strays are the IDs of the nodes that would be written outside the session's schemas on a
	// user's warehouse. While there are any, every command stops before it starts.
	Strays []string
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

// Parse reads the project in dir, which is in Home and whose packages are already installed. The
// other commands use its manifest and its vars. On a user's warehouse, sources are moved into the session's schemas.
func (s *Session) Parse(dir string, vars map[string]any) (Parsed, error) {
	if !s.warehouse.InMemory() && !s.connected {
		if err := s.connect(); err != nil {
			return Parsed{}, err
		}
		s.connected = true
	}
	return s.parse(dir, vars)
}

func (s *Session) parse(dir string, vars map[string]any) (Parsed, error) {
	var err error
	if s.flags, err = projectFlags(s.home, dir, vars); err != nil {
		return Parsed{}, err
	}
	if err := s.policy.handOver(s.home); err != nil {
		return Parsed{}, err
	}
	var reply struct {
		Parsed
		Nodes []*Node
	}
	if err := s.Call("driver.parse", request{Args: s.commandLine("parse")}, &reply); err != nil {
		return Parsed{}, err
	}
	s.redact(reply.Stop)
	if reply.Stop == nil {
		reply.Manifest = NewManifest(reply.Nodes)
	}
	return reply.Parsed, nil
}

func projectFlags(home, dir string, vars map[string]any) ([]string, error) {
	if inside, err := filepath.Rel(home, dir); err != nil || !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("the project %s is outside %s, to which dbt is confined", dir, home)
	}
	varsText, err := yaml.Marshal(vars)
	if err != nil {
		return nil, fmt.Errorf("write the vars for dbt: %w", err)
	}
	return []string{
		"--project-dir", dir, "--profiles-dir", home, "--profile", Profile,
		"--target-path", filepath.Join(home, "target"), "--vars", string(varsText),
	}, nil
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

// Render returns the SQL of those of the given models that compile, by ID. It runs no hooks and changes nothing.
func (s *Session) Render(nodes []*Node) (rendered map[string]string, err error) {
	if len(nodes) > 0 {
		err = s.Call("driver.render", s.request("compile", nodes), &rendered)
	}
	return rendered, err
}

// request always selects, so that a project's default selector leaves nothing out.
func (s *Session) request(command string, only []*Node) request {
	request := request{Args: append(s.commandLine(command), "--select", "fqn:*")}
	for _, node := range only {
		request.Only = append(request.Only, node.ID)
	}
	return request
}

func (s *Session) run(op, command string, only []*Node) (Outcome, error) {
	var outcome Outcome
	err := s.Call("driver."+op, s.request(command, only), &outcome)
	s.redact(outcome.Stop)
	for i := range outcome.Results {
		result := &outcome.Results[i]
		result.Message, result.SQL = s.warehouse.Redact(result.Message), s.warehouse.Redact(result.SQL)
	}
	return outcome, err
}

func (s *Session) redact(stop *Stop) {
	if stop != nil {
		stop.Message = s.warehouse.Redact(stop.Message)
	}
}

// commandLine announces a command, and puts the global flags before it, where every dbt 1.x takes them.
func (s *Session) commandLine(command string) []string {
	s.command = command
	s.Progress.Set(command)
	return slices.Concat([]string{
		"--log-level", "none", "--log-level-file", "none", "--log-path", s.home,
		"--no-write-json", "--no-partial-parse", "--no-use-colors", "--no-fail-fast",
		"--no-send-anonymous-usage-stats", command,
	}, s.flags)
}
