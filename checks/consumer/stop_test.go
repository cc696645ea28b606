//go:build unix

package consumer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/project"
)

// endless returns a package whose model writes dbt's process ID to a listener and then never ends.
func endless(t *testing.T) (pkg *project.Project, listener net.Listener) {
	t.Helper()
	listener = must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	return readProject(t, unpack(t, txtar.Parse(fmt.Appendf(nil, `-- dbt_project.yml --
name: shop
-- models/endless.py --
import os, socket, threading
def model(dbt, session):
    with socket.create_connection(("127.0.0.1", %d)) as test:
        test.sendall(str(os.getpid()).encode())
    threading.Event().wait()
    return session.sql("select 1")
`, listener.Addr().(*net.TCPAddr).Port))), "."), listener
}

// watchScratch fails the test if it leaves anything in the temporary folder.
func watchScratch(t *testing.T) {
	t.Helper()
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Cleanup(func() {
		if left := must(os.ReadDir(scratch))(t); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestCancellingLeavesNothing(t *testing.T) {
	pkg, listener := endless(t)
	opts := optionsFor(t, t.TempDir())
	watchScratch(t)
	ctx, cancel := context.WithCancel(t.Context())
	running := make(chan int, 1)
	go func() {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		defer func() { _ = connection.Close() }()
		text, _ := io.ReadAll(connection)
		pid, _ := strconv.Atoi(string(text))
		running <- pid
		cancel()
	}()

	if result, err := Test(ctx, pkg, nil, opts); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %+v, %v; want the cancellation", result, err)
	}
	if err := syscall.Kill(<-running, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("dbt is still there: %v", err)
	}
}

func TestTimeoutLeavesNothing(t *testing.T) {
	pkg, _ := endless(t)
	opts := optionsFor(t, t.TempDir())
	opts.Timeout = time.Second
	watchScratch(t)

	if _, err := Test(t.Context(), pkg, nil, opts); err == nil || !strings.Contains(err.Error(), "did not finish within 1s") {
		t.Errorf("got %v, want the time-out", err)
	}
	// No other test runs beside this one, so any child would be its dbt.
	if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); !errors.Is(err, syscall.ECHILD) {
		t.Errorf("a child process is still there: %v", err)
	}
}
