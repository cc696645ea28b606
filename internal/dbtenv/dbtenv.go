// Package dbtenv provides a dbt to run: the pinned one, installed into the
// cache on first use, or the one that the user names.
package dbtenv

import (
	"cmp"
	"context"
	_ "embed"
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/progress"
)

// DbtVersion is the pinned dbt-core; requirements.txt names the same one.
const DbtVersion = "1.11.17"

//go:embed requirements.txt
var pinnedRequirements string

// Options says which dbt is wanted.
type Options struct {
	// CacheDir is dbtship's cache; empty means the default one.
	CacheDir string
	// Named is the user's dbt executable, as a path or a name on PATH.
	Named string
	// Version asks for another dbt than the pinned one: "1.8" is the newest 1.8.x, and "1.8.0" that release. It goes before Named.
	Version string
	// Adapter is the adapter that dbt must have; empty means "duckdb".
	Adapter string
	// Offline forbids installing.
	Offline bool
	Log     *progress.Log
}

// Unavailable is the error for a Version that cannot be installed or run here. It is no fault of the package.
type Unavailable struct{ Version, Reason string }

func (u *Unavailable) Error() string { return "dbt " + u.Version + " is not available: " + u.Reason }

// An Install is dbt-core with the wanted adapter.
type Install struct {
	// Python is the absolute path of an interpreter that can import dbt, also under -I.
	Python  string
	Version string
	// Native is set for dbt 2, which Python cannot import: it is the path of that program.
	Native string
}

// Ensure returns the wanted version, the named dbt, or else the pinned one. It installs
// when the cache holds no intact copy. Concurrent runs may share a cache.
func Ensure(ctx context.Context, opts Options) (Install, error) {
	adapter := cmp.Or(opts.Adapter, "duckdb")
	pinsAdapter := adapter == "duckdb" || adapter == "postgres"
	rest, isPrefix := strings.CutPrefix(DbtVersion, opts.Version)
	pinsVersion := isPrefix && (rest == "" || rest[0] == '.')
	switch {
	case opts.Version != "" && (!pinsAdapter || !pinsVersion):
		return ensureVersion(ctx, opts)
	case opts.Version == "" && opts.Named != "":
		return inspectNamed(ctx, opts.Named, adapter)
	case !pinsAdapter:
		return Install{}, failure.Usagef("dbtship's own dbt has only the DuckDB and Postgres adapters; "+
			"install dbt-core and dbt-%s in a virtual environment, and name that dbt with --dbt", adapter)
	}
	env, err := ensureCached(ctx, opts, pinned(pinnedRequirements))
	if err != nil {
		return Install{}, err
	}
	return Install{Python: env.python(), Version: DbtVersion}, nil
}
