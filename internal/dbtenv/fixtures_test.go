//go:build unix

package dbtenv

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dbtship/dbtship/internal/failure"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

func output(t *testing.T, command ...string) string {
	t.Helper()
	out, err := run(t.Context(), "", command...)
	must(t, err)
	return out
}

func wantError(t *testing.T, err error, exitCode int, parts ...string) {
	t.Helper()
	if got := failure.ExitCode(err); got != exitCode {
		t.Fatalf("exit code %d (%v), want %d", got, err, exitCode)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

// realPython is a supported interpreter of this machine.
func realPython(t *testing.T) string {
	t.Helper()
	python, err := findPython(t.Context(), "", "", pinned(""))
	must(t, err)
	return python.Path
}

// setPath leaves nothing on PATH but the given programs, by name.
func setPath(t *testing.T, programs map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, target := range programs {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	t.Setenv("PATH", dir)
}

// tinyRequirements names a local wheel, which installs quickly and with no index.
func tinyRequirements(t *testing.T) recipe {
	t.Helper()
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	must(t, archive.AddFS(fstest.MapFS{
		"tiny.py":                     {Data: []byte("answer = 42\n"), Mode: 0o644},
		"tiny-1.0.dist-info/METADATA": {Data: []byte("Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n"), Mode: 0o644},
		"tiny-1.0.dist-info/WHEEL":    {Data: []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"), Mode: 0o644},
		"tiny-1.0.dist-info/RECORD":   {Data: []byte("tiny.py,,\ntiny-1.0.dist-info/METADATA,,\ntiny-1.0.dist-info/WHEEL,,\ntiny-1.0.dist-info/RECORD,,\n"), Mode: 0o644},
	}))
	must(t, archive.Close())
	return pinned("--no-index\n" + writeFile(t, filepath.Join(t.TempDir(), "tiny-1.0-py3-none-any.whl"), wheel.String()) + "\n")
}
