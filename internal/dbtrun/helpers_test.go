package dbtrun_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dbtship/dbtship/internal/dbtrun"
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

// writeIn unpacks an archive where the session can read it.
func writeIn(t *testing.T, session *dbtrun.Session, archive string) string {
	t.Helper()
	dir := must(os.MkdirTemp(session.Home(), "project-"))(t)
	return must(dir, txtar.Write(txtar.Parse([]byte(archive)), dir))(t)
}
