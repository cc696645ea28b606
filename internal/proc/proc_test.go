package proc_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/dbtship/dbtship/internal/proc"
)

// roleVar makes the test binary play a program instead of running tests.
const roleVar = "PROC_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVar) {
	case "sleeper":
		fmt.Println("ready")
		time.Sleep(time.Hour)
	case "plain parent":
		runSleeper(exec.Command(os.Args[0]))
	case "dbtship":
		runSleeper(proc.Command(context.Background(), os.Args[0]))
	default:
		m.Run()
	}
}

func runSleeper(cmd *exec.Cmd) {
	cmd.Env = append(os.Environ(), roleVar+"=sleeper")
	cmd.Stdout = os.Stdout
	if err := cmd.Run(); err != nil {
		panic(err)
	}
}

// start runs cmd in a role until its sleeper is up. The returned function
// blocks until no process of the family holds their common output open.
func start(t *testing.T, cmd *exec.Cmd, role string) (awaitFamilyDeath func()) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	cmd.Env = append(os.Environ(), roleVar+"="+role)
	cmd.Stdout = writer
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = writer.Close()
	if line, err := bufio.NewReader(reader).ReadString('\n'); line != "ready\n" {
		t.Fatalf("the sleeper said %q, %v", line, err)
	}
	return func() {
		t.Helper()
		if cmd.Wait() == nil {
			t.Error("a killed program reported success")
		}
		// The deadline only turns a hang into a failure.
		_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(reader); err != nil {
			t.Errorf("the sleeper lives on: %v", err)
		}
	}
}

func TestCancellingKillsDescendants(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	awaitFamilyDeath := start(t, proc.Command(ctx, os.Args[0]), "plain parent")
	cancel()
	awaitFamilyDeath()
}
