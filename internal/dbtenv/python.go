package dbtenv

import (
	"context"
	"fmt"
	"runtime"
)

// The minor versions of Python 3 that the pinned dbt supports.
const (
	oldestMinor = 10
	newestMinor = 13
)

// The real path keeps the environment independent of shims, of other
// environments and of what "python3" may mean after an upgrade.
const describePython = `
import importlib.util, json, os, sys
print(json.dumps({
    "path": os.path.realpath(sys.executable),
    "minor": sys.version_info[1],
    "venv": all(importlib.util.find_spec(name) for name in ("venv", "ensurepip")),
}))`

type interpreter struct {
	Path    string `json:"path"`
	Minor   int    `json:"minor"`
	HasVenv bool   `json:"venv"`
}

func (i interpreter) version() string { return fmt.Sprintf("3.%d", i.Minor) }

// findPython returns the first interpreter that can hold the recipe.
// uv is uv's path, or empty; with uv, Python's venv module is not needed.
func findPython(ctx context.Context, dir, uv string, r recipe) (interpreter, error) {
	var unsupported, withoutVenv *interpreter
	for _, command := range pythonCommands(ctx, dir, uv, r.newestMinor) {
		var found interpreter
		switch err := ask(ctx, dir, command, describePython, &found); {
		case ctx.Err() != nil:
			return interpreter{}, ctx.Err()
		case err != nil:
			// Absent, Python 2, or a shim for a version that is not active.
		case found.Minor < oldestMinor || found.Minor > r.newestMinor:
			unsupported = &found
		case uv == "" && !found.HasVenv:
			withoutVenv = &found
		default:
			return found, nil
		}
	}
	if withoutVenv != nil {
		return interpreter{}, fmt.Errorf("cannot install dbt: %s has no venv module; add it (on Debian and Ubuntu, "+
			"`apt install python%s-venv`), install uv, or name your own dbt with --dbt", withoutVenv.Path, withoutVenv.version())
	}
	cause := "there is no Python 3 on PATH"
	if unsupported != nil {
		cause = fmt.Sprintf("%s is Python %s", unsupported.Path, unsupported.version())
	}
	return interpreter{}, fmt.Errorf("%s needs Python 3.%d to 3.%d, and %s; install one (with uv, `uv python install 3.%d`), "+
		"or name your own dbt with --dbt", r, oldestMinor, r.newestMinor, cause, r.newestMinor)
}

// pythonCommands lists the ways to start a Python, the user's default first.
func pythonCommands(ctx context.Context, dir, uv string, newest int) [][]string {
	commands := [][]string{{"python3"}, {"python"}}
	for minor := newest; minor >= oldestMinor; minor-- {
		if runtime.GOOS == "windows" {
			commands = append(commands, []string{"py", fmt.Sprintf("-3.%d", minor)})
		} else {
			commands = append(commands, []string{fmt.Sprintf("python3.%d", minor)})
		}
	}
	if uv != "" {
		// The Pythons that uv manages need not be on PATH.
		supported := fmt.Sprintf(">=3.%d,<3.%d", oldestMinor, newest+1)
		if path, err := run(ctx, dir, uv, "python", "find", "--no-project", "--managed-python", supported); err == nil {
			commands = append(commands, []string{path})
		}
	}
	return commands
}
