package dbtenv

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
)

// oldestDbtMinor is the first dbt 1.x that can be called from Python.
const oldestDbtMinor = 5

// OldestVersion is the oldest dbt that dbtship can drive.
const OldestVersion = "1.5.0"

// A recipe says what an environment holds.
type recipe struct {
	program, version string
	requirements     string
	// open requirements leave their dependencies to the installer.
	open bool
	// newestMinor is the newest Python 3 that they work with.
	newestMinor int
	// proof is a script that must run before the install counts as finished.
	proof string
}

func (r recipe) String() string { return r.program + " " + r.version }

func pinned(requirements string) recipe {
	return recipe{program: "dbt", version: DbtVersion, requirements: requirements, newestMinor: newestMinor}
}

// pin returns the pinned requirement for a distribution.
func pin(name string) string {
	return regexp.MustCompile(`(?m)^` + name + `==.*$`).FindString(pinnedRequirements)
}

// recipeFor keeps DuckDB and sqlglot as pinned, so that only dbt differs between runs.
func recipeFor(version, adapter string) (recipe, error) {
	parts := regexp.MustCompile(`^(\d{1,2})(?:\.(\d{1,3})(\.\d{1,3}(?:(?:a|b|rc)\d+)?)?)?$`).FindStringSubmatch(version)
	if parts == nil {
		return recipe{}, failure.Usagef("%q is not a dbt version; write one like 1.8, 1.8.2 or 2", version)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	core := "dbt-core==" + version
	if parts[3] == "" {
		core += ".*"
	}
	// The source distributions of these two fetch a program from outside the package index.
	lines := []string{"--only-binary dbt-core", "--only-binary dbt-core-experimental-parser", core}
	r := recipe{program: "dbt", version: version, open: true, newestMinor: newestMinor}
	switch {
	case major >= 2:
		// Naming a pre-release lets installers take one while there is no other.
		lines[len(lines)-1] += fmt.Sprintf(",>=%d.0.0a0", major)
	case major < 1 || minor < oldestDbtMinor:
		return r, &Unavailable{version, "dbtship drives dbt " + OldestVersion + " and later"}
	case adapter != "duckdb" && adapter != "postgres":
		return r, &Unavailable{version, "dbtship installs other versions only for DuckDB and Postgres"}
	default:
		lines = append(lines, fmt.Sprintf("dbt-%s>=1.%d,<1.%d", adapter, minor-1, minor+1), pin("duckdb"), pin("sqlglot"))
		r.proof = "import dbt.cli.main, dbt.adapters." + adapter
		if minor < 7 {
			r.newestMinor = 11
		} else if minor < 10 {
			r.newestMinor = 12
		}
	}
	r.requirements = strings.Join(lines, "\n") + "\n"
	return r, nil
}

// ensureVersion installs a version with the dependencies that the index offers at the time, and then keeps it.
func ensureVersion(ctx context.Context, opts Options) (Install, error) {
	r, err := recipeFor(opts.Version, cmp.Or(opts.Adapter, "duckdb"))
	if err != nil {
		return Install{}, err
	}
	env, err := ensureCached(ctx, opts, r)
	var found description
	if err == nil {
		err = ask(ctx, env.dir, []string{env.python()}, describeDbt, &found)
	}
	switch {
	case ctx.Err() != nil:
		return Install{}, ctx.Err()
	case err != nil:
		return Install{}, &Unavailable{opts.Version, err.Error()}
	}
	install := Install{Python: env.python(), Version: found.Core}
	if !strings.HasPrefix(found.Core, "1.") {
		install.Native = filepath.Join(filepath.Dir(install.Python), "dbt")
		if runtime.GOOS == "windows" {
			install.Native += ".exe"
		}
	}
	return install, nil
}

// EnsureTool installs one pinned distribution, without its dependencies, into an environment
// of its own in the default cache, and returns that environment's folder.
func EnsureTool(ctx context.Context, name, version string) (string, error) {
	env, err := ensureCached(ctx, Options{}, recipe{
		program: name, version: version, requirements: "--only-binary :all:\n" + name + "==" + version + "\n", newestMinor: newestMinor,
	})
	return env.dir, err
}
