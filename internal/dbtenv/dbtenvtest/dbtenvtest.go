// Package dbtenvtest gives tests a real dbt.
package dbtenvtest

import (
	"testing"

	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/progress"
)

// Install returns the pinned dbt from the user's real cache, so that all test
// packages and all runs share one install. Call it before changing HOME.
func Install(t testing.TB) dbtenv.Install {
	t.Helper()
	install, err := dbtenv.Ensure(t.Context(), dbtenv.Options{Log: progress.New(t.Output())})
	if err != nil {
		t.Fatal(err)
	}
	return install
}
