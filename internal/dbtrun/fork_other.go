//go:build !linux

package dbtrun

import "github.com/dbtship/dbtship/internal/dbtenv"

// Warm does nothing here: Windows cannot fork, and the libraries of macOS do not survive it.
func Warm(dbtenv.Install) (release func()) { return func() {} }

func startWorker(dbt dbtenv.Install) (*worker, error) { return spawn(dbt) }
