//go:build !linux

package dbtrun

import "github.com/dbtship/dbtship/internal/dbtenv"

// Confined reports whether dbt is kept from the user's files and processes, which takes Linux.
func Confined() bool { return false }

func newPolicy(dbtenv.Install, Warehouse, string) (*policy, error) { return nil, nil }
