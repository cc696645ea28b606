package dbtrun_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// write unpacks an archive into a new folder.
func write(t *testing.T, archive string) string {
	t.Helper()
	dir := t.TempDir()
	return must(dir, txtar.Write(txtar.Parse([]byte(archive)), dir))(t)
}
