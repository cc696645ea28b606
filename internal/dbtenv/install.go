package dbtenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dbtship/dbtship/internal/progress"
)

// An installer is the pair of commands that make and fill an environment.
type installer struct {
	name string
	// indexSetting is the variable that points the installer at another package index.
	indexSetting string
	create, fill []string
}

func uvInstaller(uv, python string, env venv, requirementsFile string) installer {
	return installer{
		name:         "uv",
		indexSetting: "UV_DEFAULT_INDEX",
		create:       []string{uv, "venv", "--quiet", "--no-project", "--python", python, env.dir},
		// Copies, unlike links into uv's cache, cannot pass damage on to the next install.
		fill: []string{
			uv, "pip", "install", "--quiet", "--python", env.python(),
			"--compile-bytecode", "--link-mode", "copy", "--requirement", requirementsFile,
		},
	}
}

func pipInstaller(python string, env venv, requirementsFile string) installer {
	return installer{
		name:         "pip",
		indexSetting: "PIP_INDEX_URL",
		create:       []string{python, "-I", "-m", "venv", env.dir},
		fill: []string{
			env.python(), "-I", "-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check",
			"--no-user", "--compile", "--requirement", requirementsFile,
		},
	}
}

// install builds env afresh. The caller holds its lock.
func install(ctx context.Context, env venv, r recipe, log *progress.Log) error {
	// Commands run in the cache, where no file of the package under test configures them.
	workDir := filepath.Dir(env.dir)
	uv, _ := exec.LookPath("uv")
	python, err := findPython(ctx, workDir, uv, r)
	if err != nil {
		return err
	}
	requirementsFile := filepath.Join(env.dir, "requirements.txt")
	with := pipInstaller(python.Path, env, requirementsFile)
	if uv != "" {
		with = uvInstaller(uv, python.Path, env, requirementsFile)
	}

	if !r.open {
		with.fill = append(with.fill, "--no-deps")
	}

	if _, err := os.Lstat(env.dir); err == nil {
		log.Stepf("the cached dbt is unfinished or damaged; replacing it")
	}
	if err := os.RemoveAll(env.dir); err != nil {
		return unwritable(err)
	}
	log.Stepf("installing %s with %s and Python %s into %s (first use only)", r, with.name, python.version(), env.dir)
	if _, err := run(ctx, workDir, with.create...); err != nil {
		return fmt.Errorf("create a Python environment in %s: %w\nMend that, or name your own dbt with --dbt", env.dir, err)
	}
	if err := os.WriteFile(requirementsFile, []byte(r.requirements), 0o644); err != nil {
		return unwritable(err)
	}
	if _, err := run(ctx, workDir, with.fill...); err != nil {
		return fmt.Errorf("install %s with %s: %w\nCheck that the Python package index can be reached (%s names a mirror), "+
			"or name your own dbt with --dbt", r, with.name, err, with.indexSetting)
	}
	if _, err := run(ctx, workDir, env.python(), "-I", "-c", r.proof); err != nil {
		return fmt.Errorf("%s does not start with the dependencies that the package index offers: %w", r, err)
	}
	if err := env.seal(); err != nil {
		return unwritable(err)
	}
	log.Stepf("installed %s", r)
	return nil
}
