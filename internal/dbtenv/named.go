package dbtenv

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/dbtship/dbtship/internal/failure"
)

// `dbt --version` would ask the network for news, and takes seconds.
const describeDbt = `
import importlib.metadata, json, sys
found = {(d.metadata["Name"] or "").lower().replace("_", "-"): d.version for d in importlib.metadata.distributions()}
print(json.dumps({"python": sys.executable, "core": found.get("dbt-core"), "packages": found}))`

type description struct {
	Python, Core string
	Packages     map[string]string
}

const orUsePinned = "or leave out --dbt and DBTSHIP_DBT, and dbtship installs its own"

// launcherLimit covers the launchers that Python's installers write, which
// on Windows are small programs with the script at their end.
const launcherLimit = 1 << 20

// inspectNamed finds the interpreter behind the user's dbt, and never runs that dbt.
func inspectNamed(ctx context.Context, named, adapter string) (Install, error) {
	launcher, err := locate(ctx, named)
	if err != nil {
		return Install{}, refuse(ctx, "cannot find the dbt %q: %w; give the path of a dbt executable, %s", named, err, orUsePinned)
	}
	content, err := readLauncher(launcher)
	if err != nil {
		return Install{}, refuse(ctx, "cannot read the dbt %q: %w; name another, %s", named, err, orUsePinned)
	}
	python := interpreterOf(launcher, content)
	if python == "" {
		return Install{}, refuse(ctx, "%s is not a Python program, so it is not dbt Core 1.x (dbt 2, the dbt Cloud CLI and wrapper "+
			"scripts cannot be used); name the dbt that pip, pipx or uv installed, %s", launcher, orUsePinned)
	}

	var found description
	switch err := ask(ctx, "", []string{python}, describeDbt, &found); {
	case err != nil:
		return Install{}, refuse(ctx, "the Python of %s does not run: %w; reinstall that dbt, %s", launcher, err, orUsePinned)
	case found.Core == "":
		return Install{}, refuse(ctx, "%s runs on %s, which has no dbt-core (packages from `pip install --user` or PYTHONPATH "+
			"do not count); install dbt-core and dbt-%s in a virtual environment, %s", launcher, found.Python, adapter, orUsePinned)
	case !strings.HasPrefix(found.Core, "1."):
		return Install{}, refuse(ctx, "%s is dbt %s, and dbtship runs only dbt 1.x; name another, %s", launcher, found.Core, orUsePinned)
	case !hasAdapter(found.Packages, adapter):
		return Install{}, refuse(ctx, "%s lacks the adapter; install dbt-%s beside it (`%s -m pip install dbt-%[2]s`), %[4]s",
			launcher, adapter, found.Python, orUsePinned)
	}
	return Install{Python: found.Python, Version: found.Core}, nil
}

// hasAdapter also knows distributions such as dbt-athena-community.
func hasAdapter(packages map[string]string, adapter string) bool {
	for name := range packages {
		if strings.HasPrefix(name+"-", "dbt-"+strings.ReplaceAll(adapter, "_", "-")+"-") {
			return true
		}
	}
	return false
}

// refuse blames the user's choice, unless the real cause is a cancellation.
func refuse(ctx context.Context, format string, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return failure.Usagef(format, args...)
}

// locate follows PATH, a version manager's shim and links to the file that starts dbt.
func locate(ctx context.Context, named string) (string, error) {
	path, err := exec.LookPath(named)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if manager := shimManager(path); manager != "" {
		// It runs in the user's folder, which may select the version.
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if path, err = run(ctx, "", manager, "which", name); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(path)
}

// shimManager returns the program that can say what a shim stands for, if path is one.
func shimManager(path string) string {
	shims := filepath.Dir(path)
	if filepath.Base(shims) != "shims" {
		return ""
	}
	root := filepath.Dir(shims)
	for _, manager := range []string{"pyenv", "asdf", "mise"} {
		if own, err := exec.LookPath(filepath.Join(root, "bin", manager)); err == nil {
			return own
		}
		if strings.Contains(filepath.Base(root), manager) {
			return manager
		}
	}
	return ""
}

func readLauncher(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, launcherLimit))
	return string(content), err
}

// interpreterOf returns the Python that a launcher starts, or "" when it starts none.
func interpreterOf(launcher, content string) string {
	const python = `(?:python|pypy)[\d.]*`
	// A relocatable environment's launcher uses the Python beside it.
	if match := regexp.MustCompile(`\A#!/bin/sh\n'''exec' "\$\(dirname .*/'(` + python + `)' `).FindStringSubmatch(content); match != nil {
		return filepath.Join(filepath.Dir(launcher), match[1])
	}
	for _, form := range []string{
		`\A#! ?(?:/usr/bin/env +(?:-S +)?)?(\S*` + python + `)\s`,
		// Installers go through sh when the path is long or holds a space.
		`\A#!/bin/sh\n'''exec' ["']?(/.*?` + python + `)["']? "\$0"`,
		`\AMZ(?s:.*)#!"?([A-Za-z]:\\[^"\r\n]*` + python + `\.exe)`,
	} {
		if match := regexp.MustCompile(form).FindStringSubmatch(content); match != nil {
			return match[1]
		}
	}
	return ""
}
