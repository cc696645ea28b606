// Package dbtrun drives real dbt on an in-memory DuckDB. A Session is one
// Python process that imports dbt once and parses once. It reports what dbt
// did and leaves every judgement to its caller.
package dbtrun

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/proc"
)

//go:embed *.py
var modules embed.FS

// A Session is a running dbt. It serves one goroutine. Its methods return an
// error only when the process has ended; what dbt refuses is in their results.
type Session struct {
	ctx       context.Context
	stop      context.CancelFunc
	process   *exec.Cmd
	requests  *json.Encoder
	replies   *json.Decoder
	output    tail
	warehouse Warehouse
	// home is dbt's own folder, and flags are those of the project last parsed.
	home  string
	flags []string
}

// Start launches dbt with home, a folder that it creates, as its home and
// temporary folder. It returns while dbt is still being imported. Cancelling
// ctx kills the process; Close must be called in any case.
func Start(ctx context.Context, dbt dbtenv.Install, warehouse Warehouse, home string) (*Session, error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	script := filepath.Join(home, "python", "driver.py")
	if err := os.CopyFS(filepath.Dir(script), modules); err != nil {
		return nil, err
	}
	s := &Session{home: home, warehouse: warehouse}
	s.ctx, s.stop = context.WithCancel(ctx)
	// -I keeps a package's files out of Python's imports, and -B keeps dbt's install unchanged.
	s.process = proc.Command(s.ctx, dbt.Python, "-I", "-B", "-X", "utf8", script)
	s.process.Dir, s.process.Env, s.process.Stderr = home, environment(home), &s.output
	if err := s.launch(); err != nil {
		s.stop()
		return nil, fmt.Errorf("start dbt: %w", err)
	}
	return s, nil
}

func (s *Session) launch() error {
	requests, err := s.process.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := s.process.StdoutPipe()
	if err != nil {
		return err
	}
	s.requests, s.replies = json.NewEncoder(requests), json.NewDecoder(replies)
	return s.process.Start()
}

// Close kills the process and its descendants and waits for it. Nothing is
// lost, since the database is in memory.
func (s *Session) Close() {
	s.stop()
	_ = s.process.Wait()
}

// A request is one of dbt's commands. Only narrows its selection to these node IDs.
type request struct {
	Args []string `json:"args"`
	Only []string `json:"only"`
}

// Warehouse is where the session builds.
func (s *Session) Warehouse() Warehouse { return s.warehouse }

// Call runs function, written as "module.name", from one of this package's Python files. It is
// called with the Driver and argument, and what it returns is decoded into reply.
func (s *Session) Call(function string, argument, reply any) error {
	err := s.requests.Encode(map[string]any{"function": function, "argument": argument})
	if err == nil {
		err = s.replies.Decode(reply)
	}
	if err == nil {
		return nil
	}
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	s.Close()
	return fmt.Errorf("dbt ended unexpectedly (%s): %s", s.process.ProcessState, s.output.lastLines(err))
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 2000
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(p), nil
}

func (t *tail) lastLines(otherwise error) string {
	if text := strings.TrimSpace(string(t.text)); text != "" {
		return text
	}
	return "it printed nothing (" + otherwise.Error() + "); check that the machine has enough memory"
}
