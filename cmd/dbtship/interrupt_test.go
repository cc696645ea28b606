//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/gittest"
)

// processesUnder returns the processes that work in the folder.
func processesUnder(folder string) (found []string) {
	names, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, name := range names {
		if dir, _ := os.Readlink(name); strings.HasPrefix(dir, folder) {
			found = append(found, name)
		}
	}
	return found
}

func TestCtrlCLeavesNothingBehind(t *testing.T) {
	dbtenvtest.Install(t)
	repo, scratch := released(t, ""), t.TempDir()
	repo.Write(gittest.Files{"models/endless.sql": "{{ config(materialized='table') }} select sum(a.range + b.range) as n from range(1e9::bigint) a, range(1e9::bigint) b"})
	repo.Freeze()
	var output strings.Builder
	program := exec.Command(os.Args[0], "check", repo.Dir)
	program.Env, program.Stdout, program.Stderr = append(os.Environ(), asProgram+"=1", "TMPDIR="+scratch), &output, &output
	if err := program.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * time.Minute); len(processesUnder(scratch)) == 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("dbt never started", program.Process.Kill())
		}
	}
	if err := program.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = program.Wait()
	result{program.ProcessState.ExitCode(), output.String(), ""}.expect(t, 3, "interrupted")
	if left, _ := os.ReadDir(scratch); len(left) > 0 || len(processesUnder(scratch)) > 0 {
		t.Errorf("left behind: %v %q", left, processesUnder(scratch))
	}
}
