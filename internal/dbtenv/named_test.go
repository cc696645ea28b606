//go:build unix

package dbtenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
)

// userDbt makes a real environment that lists the given distributions, each
// as "name version", and returns its dbt, which fails if it is ever run.
func userDbt(t *testing.T, python string, distributions ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	env := venv{dir: dir}
	output(t, python, "-m", "venv", "--without-pip", env.dir)
	sites, _ := filepath.Glob(filepath.Join(env.dir, "lib/*/site-packages"))
	for _, distribution := range distributions {
		name, version, _ := strings.Cut(distribution, " ")
		writeFile(t, filepath.Join(sites[0], name+"-"+version+".dist-info/METADATA"), "Name: "+name+"\nVersion: "+version+"\n")
	}
	return writeFile(t, filepath.Join(env.dir, "bin/dbt"), "#!"+env.python()+"\nraise SystemExit(1)\n")
}

func TestNamedDbt(t *testing.T) {
	dbt := userDbt(t, realPython(t), "dbt_core 1.9.4", "dbt_duckdb 1.9.2")
	want := Install{Python: filepath.Join(filepath.Dir(dbt), "python"), Version: "1.9.4"}

	pyenv := filepath.Join(t.TempDir(), ".pyenv")
	writeFile(t, filepath.Join(pyenv, "bin/pyenv"), "#!/bin/sh\n[ \"$*\" = 'which dbt' ] && echo '"+dbt+"'\n")
	asdf := writeFile(t, filepath.Join(t.TempDir(), "asdf"), "#!/bin/sh\necho '"+dbt+"'\n")
	const shim = "#!/bin/sh\nexit 1\n"
	setPath(t, map[string]string{"dbt": dbt, "asdf": asdf})

	// A module in the user's folder must not run in place of Python's own.
	t.Chdir(filepath.Dir(filepath.Dir(dbt)))
	must(t, os.WriteFile("json.py", []byte("raise SystemExit(1)\n"), 0o644))

	for how, named := range map[string]string{
		"absolute path":                dbt,
		"relative path":                "bin/dbt",
		"link on PATH, as pipx leaves": "dbt",
		"pyenv shim":                   writeFile(t, filepath.Join(pyenv, "shims/dbt"), shim),
		"asdf shim":                    writeFile(t, filepath.Join(t.TempDir(), ".asdf/shims/dbt"), shim),
	} {
		if got, err := Ensure(t.Context(), Options{Named: named, Offline: true}); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", how, got, err, want)
		}
	}
}

func TestNamedDbtIsRefused(t *testing.T) {
	python := realPython(t)
	file := func(content string) string { return writeFile(t, filepath.Join(t.TempDir(), "dbt"), content) }
	for want, named := range map[string]string{
		"cannot find":               filepath.Join(t.TempDir(), "dbt"),
		"is a directory":            t.TempDir(),
		"not a Python program":      file("\x7fELF"),
		"does not run":              file("#!" + filepath.Join(t.TempDir(), "python") + "\n"),
		"has no dbt-core":           userDbt(t, python),
		"is dbt 2.0.0a1":            userDbt(t, python, "dbt_core 2.0.0a1", "dbt_duckdb 1.9.2"),
		"install dbt-duckdb beside": userDbt(t, python, "dbt_core 1.9.4"),
	} {
		_, err := Ensure(t.Context(), Options{Named: named})
		wantError(t, err, failure.ExitUsage, want, named, "leave out --dbt")
	}
}

func TestInterpreterOf(t *testing.T) {
	const viaShell = "#!/bin/sh\n'''exec' "
	for content, want := range map[string]string{
		"#!/env/bin/python3.12\n":                                   "/env/bin/python3.12",
		"#!/pipx/venvs/dbt/bin/python -E\n":                         "/pipx/venvs/dbt/bin/python",
		"#!/usr/bin/env python3\n":                                  "python3",
		"#!/python/bin/pypy3\r\n":                                   "/python/bin/pypy3",
		viaShell + `"/my python env/bin/python" "$0" "$@"`:          "/my python env/bin/python",
		viaShell + `'/my env/bin/python3' "$0" "$@"`:                "/my env/bin/python3",
		viaShell + `/long/bin/python "$0" "$@"`:                     "/long/bin/python",
		"MZ\x90\x00#!\x00#!\"C:\\My Env\\Scripts\\python.exe\"\nPK": `C:\My Env\Scripts\python.exe`,
		"MZ\x90\x00":                      "",
		"#!/bin/bash\npython -m dbt.cli ": "",
		"":                                "",

		viaShell + `"$(dirname -- "$(realpath -- "$0")")"/'python' "$0" "$@"`: "/moved/bin/python",
	} {
		if got := interpreterOf("/moved/bin/dbt", content); got != want {
			t.Errorf("interpreterOf(%q) = %q, want %q", content, got, want)
		}
	}
}
