// Package dbtrun drives real dbt, on an in-memory DuckDB or in schemas of its
// own on a user's warehouse. A Session is one Python process that parses once;
// on Linux all are forked from one that has imported dbt. It reports what dbt
// did and leaves every judgement to its caller.
package dbtrun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/progress"
)

// A Session is a running dbt. It serves one goroutine. Its methods return an error only when the
// process has ended or the warehouse cannot be reached; what dbt refuses is in their results.
type Session struct {
	// Progress, if set, is told of each command and each finished node.
	Progress *progress.Task
	command  string

	ctx       context.Context
	dbt       dbtenv.Install
	warehouse Warehouse
	policy    *policy
	worker    *worker
	requests  *json.Encoder
	replies   *json.Decoder
	unwatch   func() bool
	// home is dbt's own folder, and flags are those of the project last parsed.
	home  string
	flags []string
	// schema is in the name of every schema that the session may write to. It is empty in memory.
	schema string
	// connected is set while the warehouse may hold such schemas.
	connected bool
	leftovers error
}

// Start launches dbt with home, a folder that it creates, as its home and temporary folder.
// dbt is confined to home, so projects must be in it, and other users must be able to pass
// through its parents. Start returns while dbt may still be being imported. Cancelling
// ctx kills the process; Close must be called in any case.
func Start(ctx context.Context, dbt dbtenv.Install, warehouse Warehouse, home string) (*Session, error) {
	s := &Session{dbt: dbt, warehouse: warehouse, home: home, schema: warehouse.newSchema()}
	return s, s.launch(ctx, startWorker)
}

func (s *Session) launch(ctx context.Context, start func(dbtenv.Install) (*worker, error)) error {
	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return err
	}
	if err := s.writeProfile(); err != nil {
		return err
	}
	var err error
	if s.policy, err = newPolicy(s.dbt, s.warehouse, s.home); err != nil {
		return err
	}
	if err := s.policy.handOver(s.home); err != nil {
		return err
	}
	w, err := start(s.dbt)
	if err != nil {
		return fmt.Errorf("start dbt: %w", err)
	}
	s.ctx, s.worker = ctx, w
	s.requests, s.replies = json.NewEncoder(w.requests), json.NewDecoder(w.replies)
	s.unwatch = context.AfterFunc(ctx, func() { w.end() })
	// If the process has ended already, the first call says why.
	_ = s.requests.Encode(map[string]any{
		"home": s.home, "env": slices.Concat(s.warehouse.env, environment(s.home)), "schema": s.schema, "policy": s.policy,
	})
	return nil
}

// Close kills the process and its descendants and waits for it. It then drops
// the session's schemas from a user's warehouse, even if ctx is cancelled.
func (s *Session) Close() {
	if s.connected {
		defer Warm(s.dbt)()
	}
	s.unwatch()
	s.worker.end()
	if s.connected {
		s.leftovers, s.connected = s.dropSchemas(), false
	}
}

// Home is the only folder in which dbt can read a project.
func (s *Session) Home() string { return s.home }

// Leftovers says, after Close, which schemas could not be dropped and why.
func (s *Session) Leftovers() error { return s.leftovers }

// Warehouse is where the session builds.
func (s *Session) Warehouse() Warehouse { return s.warehouse }

// Call runs function, written as "module.name", from one of this package's Python files. It is
// called with the Driver and argument, and what it returns is decoded into reply.
func (s *Session) Call(function string, argument, reply any) error {
	request, err := json.Marshal(map[string]any{"function": function, "argument": argument})
	if err != nil {
		return fmt.Errorf("write a request for dbt: %w", err)
	}
	err = s.requests.Encode(json.RawMessage(request))
	for finished := 1; err == nil; finished++ {
		var message struct{ Reply json.RawMessage }
		if err = s.replies.Decode(&message); message.Reply != nil {
			return json.Unmarshal(message.Reply, reply)
		}
		s.Progress.Set(fmt.Sprintf("%s (%d done)", s.command, finished))
	}
	status, output := s.worker.end()
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return fmt.Errorf("dbt ended unexpectedly (%s): %s", status,
		cmp.Or(s.warehouse.Redact(output), "it printed nothing ("+err.Error()+"); check that the machine has enough memory"))
}
