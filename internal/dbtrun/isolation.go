package dbtrun

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dbtship/dbtship/internal/failure"
)

// dropTimeout bounds the clean-up, which Ctrl-C does not.
const dropTimeout = 2 * time.Minute

// newSchema returns a name that nothing in the warehouse has. It is short, since dbt appends to it.
func (w Warehouse) newSchema() string {
	if w.InMemory() {
		return ""
	}
	return "dbtship_" + strings.ToLower(rand.Text()[:10])
}

// connect tries the profile in an empty project, so that its faults are never taken for a package's.
func (s *Session) connect() error {
	dir, err := os.MkdirTemp(s.home, "empty-")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "dbt_project.yml"), []byte("{name: dbtship_empty, version: 1.0.0, config-version: 2}"), 0o600); err != nil {
		return err
	}
	parsed, err := s.parse(dir, nil)
	if err != nil {
		return err
	}
	if parsed.Stop != nil {
		return failure.Usagef("dbt refuses %s: %s", s.warehouse.label, parsed.Stop.Message)
	}
	answers, err := s.Query("select 1")
	if err == nil && answers[0].Error != "" {
		return fmt.Errorf("connect to %s: %s\nCheck that the warehouse is up, and the target's host and credentials",
			s.warehouse.label, strings.TrimSpace(answers[0].Error))
	}
	return err
}

// dropSchemas uses a new process and an empty project: the session's own may be dead, and a package can replace dbt's macros.
func (s *Session) dropSchemas() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), dropTimeout)
	defer cancel()
	cleaner := &Session{dbt: s.dbt, warehouse: s.warehouse, home: s.home, schema: s.schema}
	err := cleaner.launch(ctx, startWorker)
	if err == nil {
		defer cleaner.Close()
		err = cleaner.connect()
	}
	var refusal string
	if err == nil {
		err = cleaner.Call("isolation.drop", nil, &refusal)
	}
	if refusal != "" {
		err = errors.New(s.warehouse.Redact(refusal))
	}
	if err != nil {
		return fmt.Errorf("the schemas with %s in their names are still in the warehouse, so drop them yourself: %w", s.schema, err)
	}
	return nil
}
