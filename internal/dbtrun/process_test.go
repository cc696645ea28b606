//go:build unix

package dbtrun_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtenv/dbtenvtest"
	"github.com/dbtship/dbtship/internal/dbtrun"
)

// The model and a child of its own hold a pipe open for as long as either lives.
const holdsPipe = `-- dbt_project.yml --
name: shop
-- models/endless.py --
import os, subprocess
def model(dbt, session):
    pipe = open(os.path.expanduser("~/pipe"), "w")
    child = subprocess.Popen(["sleep", "600"], stdout=pipe)
    print("running", file=pipe, flush=True)
    child.wait()
    return session.sql("select 1")
`

func buildEndlessly(ctx context.Context, t *testing.T, dir string) {
	session := must(dbtrun.Start(ctx, dbtenvtest.Install(t), dbtrun.Warehouse{}, dir))(t)
	defer session.Close()
	if outcome, err := session.Build(must(session.Parse(dir, nil))(t).Manifest.Of(dbtrun.Model)); err == nil {
		t.Errorf("the build ended: %+v", outcome)
	}
}

// whenRunning returns a project, and calls stop once its model runs. It closes gone when all its processes are.
func whenRunning(t *testing.T, stop func()) (dir string, gone chan struct{}) {
	dir, gone = write(t, holdsPipe), make(chan struct{})
	pipe := filepath.Join(dir, "pipe")
	must(0, syscall.Mkfifo(pipe, 0o600))(t)
	go func() {
		defer close(gone)
		if file, err := os.Open(pipe); err == nil {
			_, _ = bufio.NewReader(file).ReadString('\n')
			stop()
			_, _ = io.Copy(io.Discard, file)
			_ = file.Close()
		}
	}()
	return dir, gone
}

func TestNoProcessOutlivesAKilledCaller(t *testing.T) {
	const variable = "DBTRUN_TEST_PROJECT"
	if dir := os.Getenv(variable); dir != "" {
		buildEndlessly(t.Context(), t, dir)
		return
	}
	ctx, kill := context.WithCancel(t.Context())
	dir, gone := whenRunning(t, kill)
	caller := exec.CommandContext(ctx, os.Args[0], "-test.run="+t.Name())
	caller.Env = append(os.Environ(), variable+"="+dir)
	if output, _ := caller.CombinedOutput(); ctx.Err() == nil {
		t.Fatalf("the caller ended by itself:\n%s", output)
	}
	<-gone
}

func TestCancellingEndsOneSessionAlone(t *testing.T) {
	other := must(dbtrun.Start(t.Context(), dbtenvtest.Install(t), dbtrun.Warehouse{}, t.TempDir()))(t)
	defer other.Close()
	ctx, cancel := context.WithCancel(t.Context())
	dir, gone := whenRunning(t, cancel)
	buildEndlessly(ctx, t, dir)
	<-gone
	if parsed := must(other.Parse(writeIn(t, other, holdsPipe), nil))(t); parsed.Stop != nil {
		t.Error(parsed.Stop)
	}
}

func TestADbtThatCannotBeImportedSaysWhy(t *testing.T) {
	python := must(filepath.EvalSymlinks(dbtenvtest.Install(t).Python))(t)
	dir := t.TempDir()
	must(exec.Command(python, "-m", "venv", "--without-pip", dir).Output())(t)
	session := must(dbtrun.Start(t.Context(), dbtenv.Install{Python: filepath.Join(dir, "bin", "python")}, dbtrun.Warehouse{}, t.TempDir()))(t)
	defer session.Close()
	if _, err := session.Parse(session.Home(), nil); err == nil || !strings.Contains(err.Error(), "dbt-core") {
		t.Errorf("got %v, want Python's complaint", err)
	}
}
