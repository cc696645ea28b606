// Package golden compares a test's output with a committed file.
package golden

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite golden files instead of comparing with them")

// Check fails the test when got differs from the file at path. Under
// `go test -update` it writes the file instead.
func Check(t testing.TB, path, got string) {
	t.Helper()
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run this package's tests with -update to write it", err)
	}
	// git may check text files out with CRLF on Windows.
	want := strings.ReplaceAll(string(stored), "\r\n", "\n")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s differs (-file +got); if that is right, run this package's tests with -update:\n%s", path, diff)
	}
}
