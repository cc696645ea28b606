//go:build unix

// Package pgtest gives tests a real PostgreSQL server on loopback.
package pgtest

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/proc"
)

// The server's one user, who owns the database.
const (
	User     = "tester"
	Database = "postgres"
)

// A Server is a new, empty cluster, which ends with the test.
type Server struct {
	Port     int
	Password string
	// ProfilesDir holds a profiles.yml with one profile and one target, for this server.
	ProfilesDir string

	dir, bin string
	// account is who runs the server, which refuses to run as root.
	account *syscall.Credential
}

// Start takes about a second.
func Start(t testing.TB) *Server {
	t.Helper()
	// The folders of t.TempDir are closed to other accounts.
	dir, err := os.MkdirTemp("/tmp", "pgtest-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{Password: rand.Text(), ProfilesDir: t.TempDir(), dir: dir}
	if os.Geteuid() == 0 {
		const nobody = 65534
		s.account = &syscall.Credential{Uid: nobody, Gid: nobody}
		check(t, os.Chown(dir, nobody, nobody))
	}
	s.bin, err = findPrograms(t.Context(), dir)
	check(t, err)

	check(t, os.WriteFile(filepath.Join(dir, "password"), []byte(s.Password), 0o644))
	output, err := s.command(t.Context(), "initdb", "--pgdata=data", "--username="+User, "--pwfile=password",
		"--auth=password", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	// Another process may take the port between its choice and its use.
	for range 5 {
		if err = s.serve(t); err == nil {
			break
		}
	}
	check(t, err)
	check(t, os.WriteFile(filepath.Join(s.ProfilesDir, "profiles.yml"), fmt.Appendf(nil,
		"tests: {outputs: {postgres: {type: postgres, host: 127.0.0.1, port: %d, user: %s, password: %q, dbname: %s, schema: public}}}\n",
		s.Port, User, s.Password, Database), 0o600))
	return s
}

func (s *Server) serve(t testing.TB) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	s.Port = listener.Addr().(*net.TCPAddr).Port
	check(t, listener.Close())

	ctx, stop := context.WithCancel(context.Background())
	server := s.command(ctx, "postgres", "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", "",
		"-c", "fsync=off", "-c", "jit=off", "-c", "shared_buffers=16MB", "-c", "timezone=UTC")
	// On this signal the server ends its children, which have left its process group, and frees its shared memory.
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGQUIT) }
	log, err := server.StderrPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() {
		stop()
		_ = server.Wait()
	})
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return nil
		}
		said.WriteString(lines.Text() + "\n")
	}
	return fmt.Errorf("postgres did not start:\n%s", &said)
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := proc.Command(ctx, filepath.Join(s.bin, program), args...)
	command.Dir, command.SysProcAttr.Credential = s.dir, s.account
	command.Env = []string{"LC_ALL=C", "PATH=/usr/bin:/bin", "PGPASSWORD=" + s.Password}
	return command
}

// Warehouse opens the server's profile.
func (s *Server) Warehouse(t testing.TB) dbtrun.Warehouse {
	t.Helper()
	warehouse, err := dbtrun.OpenWarehouse(dbtrun.ProfileOptions{Dir: s.ProfilesDir})
	check(t, err)
	return warehouse
}

// SQL runs statements, and returns a line for each row with | between its values.
func (s *Server) SQL(t testing.TB, statements string) string {
	t.Helper()
	output, err := s.command(context.Background(), "psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align",
		"--host=127.0.0.1", "--port="+strconv.Itoa(s.Port), "--username="+User, "--command="+statements, Database).CombinedOutput()
	if err != nil {
		t.Fatalf("psql: %v\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
