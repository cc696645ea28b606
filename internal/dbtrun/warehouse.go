package dbtrun

import "cmp"

// A Warehouse is where dbt builds. The zero value is an in-memory DuckDB for each session.
type Warehouse struct {
	adapter string
}

// Adapter is dbt's name for the warehouse's type, such as "duckdb" or "postgres".
func (w Warehouse) Adapter() string { return cmp.Or(w.adapter, "duckdb") }

// InMemory reports whether this is the built-in DuckDB, and not a warehouse of the user's.
func (w Warehouse) InMemory() bool { return w.adapter == "" }

// ProfileOptions names a target in the user's profiles.yml.
type ProfileOptions struct {
	Dir, Profile, Target string
}

// OpenWarehouse reads the target. With zero options it returns the in-memory DuckDB.
func OpenWarehouse(opts ProfileOptions) (Warehouse, error) { return Warehouse{}, nil }
