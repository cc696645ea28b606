//go:build unix

package dbtenv

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/progress"
)

// realUV is the uv on PATH, or else one that is installed into the user's cache once.
func realUV(t *testing.T) string {
	t.Helper()
	if uv, err := exec.LookPath("uv"); err == nil {
		// A version manager's shim would not work on the tests' bare PATH.
		if uv, err = locate(t.Context(), uv); err == nil {
			return uv
		}
	}
	dir, err := EnsureTool(t.Context(), "uv", "0.14.0")
	must(t, err)
	return filepath.Join(dir, "bin", "uv")
}

func TestInstallsOnceAndHeals(t *testing.T) {
	python := realPython(t)
	for installer, programs := range map[string]map[string]string{
		"pip": {"python3": python},
		"uv":  {"python3": python, "uv": realUV(t)},
	} {
		t.Run(installer, func(t *testing.T) {
			setPath(t, programs)
			t.Setenv("UV_CACHE_DIR", t.TempDir())
			requirements := tinyRequirements(t)
			var log strings.Builder
			opts := Options{CacheDir: filepath.Join(t.TempDir(), "a cache"), Log: progress.New(&log)}
			wantInstalls := func(want int) {
				t.Helper()
				if got := strings.Count(log.String(), "installing dbt "+DbtVersion+" with "+installer); got != want {
					t.Fatalf("%d installs, want %d:\n%s", got, want, &log)
				}
			}

			var runs errgroup.Group
			for range 4 {
				runs.Go(func() error {
					_, err := ensureCached(t.Context(), opts, requirements)
					return err
				})
			}
			must(t, runs.Wait())
			wantInstalls(1)

			env, err := cachedVenv(opts.CacheDir, requirements)
			must(t, err)
			bytecode, _ := filepath.Glob(filepath.Join(env.dir, "lib/*/site-packages/__pycache__/tiny.*.pyc"))
			if len(bytecode) != 1 {
				t.Errorf("bytecode: %v", bytecode)
			}

			must(t, os.Remove(output(t, env.python(), "-c", "import tiny; print(tiny.__file__)")))
			healed, err := ensureCached(t.Context(), opts, requirements)
			must(t, err)
			wantInstalls(2)
			if got := output(t, healed.python(), "-I", "-c", "import tiny; print(tiny.answer)"); got != "42" {
				t.Errorf("the healed module says %q", got)
			}

			// With nothing to start and nothing to fetch, a warm cache still answers.
			setPath(t, nil)
			opts.Offline = true
			if warm, err := ensureCached(t.Context(), opts, requirements); err != nil || warm != healed {
				t.Errorf("warm: %+v, %v", warm, err)
			}
		})
	}
}

func TestFailedInstallIsExplainedAndRetried(t *testing.T) {
	setPath(t, map[string]string{"python3": realPython(t), "uv": realUV(t)})
	t.Setenv("UV_CACHE_DIR", t.TempDir())
	requirements := tinyRequirements(t)
	wheel := strings.Split(requirements.requirements, "\n")[1]
	var log strings.Builder
	opts := Options{CacheDir: t.TempDir(), Log: progress.New(&log)}

	must(t, os.Rename(wheel, wheel+".away"))
	_, err := ensureCached(t.Context(), opts, requirements)
	wantError(t, err, failure.ExitUnfinished, filepath.Base(wheel), "UV_DEFAULT_INDEX", "--dbt")

	must(t, os.Rename(wheel+".away", wheel))
	_, err = ensureCached(t.Context(), opts, requirements)
	must(t, err)
	if !strings.Contains(log.String(), "unfinished or damaged") {
		t.Errorf("the log does not say why it installs again:\n%s", &log)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	for _, c := range []struct {
		change string
		apply  func(env venv, system string) error
		intact bool
	}{
		{"file removed", func(env venv, _ string) error { return os.Remove(filepath.Join(env.dir, "lib/a.py")) }, false},
		{"file cut short", func(env venv, _ string) error { return os.Truncate(filepath.Join(env.dir, "lib/a.py"), 1) }, false},
		{"inventory cut short", func(env venv, _ string) error { return os.Truncate(env.inventoryFile(), 9) }, false},
		{"Python uninstalled", func(_ venv, system string) error { return os.Remove(system) }, false},
		{"Python patched", func(_ venv, system string) error { return os.Truncate(system, 1) }, true},
		{"bytecode removed", func(env venv, _ string) error { return os.RemoveAll(filepath.Join(env.dir, "lib/__pycache__")) }, true},
	} {
		t.Run(c.change, func(t *testing.T) {
			env := venv{dir: t.TempDir()}
			system := writeFile(t, filepath.Join(t.TempDir(), "python3"), "program")
			writeFile(t, filepath.Join(env.dir, "lib/a.py"), "source")
			writeFile(t, filepath.Join(env.dir, "lib/__pycache__/a.pyc"), "bytecode")
			must(t, os.Symlink(system, filepath.Join(env.dir, "python")))
			must(t, env.seal())
			must(t, c.apply(env, system))
			if got := env.intact(); got != c.intact {
				t.Errorf("intact = %v", got)
			}
		})
	}
}

func TestWaiterSaysSoAndCanBeCancelled(t *testing.T) {
	cache := t.TempDir()
	env, err := cachedVenv(cache, pinned(pinnedRequirements))
	must(t, err)
	held, err := acquire(t.Context(), env.lockFile(), recipe{}, nil)
	must(t, err)
	defer func() { _ = held.Close() }()

	ctx, cancel := context.WithCancel(t.Context())
	var log strings.Builder
	_, err = Ensure(ctx, Options{CacheDir: cache, Log: progress.New(io.MultiWriter(&log, onWrite(cancel)))})
	if !errors.Is(err, context.Canceled) || !strings.Contains(log.String(), "waiting for another dbtship") {
		t.Errorf("got %v after %q", err, &log)
	}
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestCannotInstall(t *testing.T) {
	python := realPython(t)
	// altered is the real Python, made to look like another.
	altered := func(statement string) string {
		return writeFile(t, filepath.Join(t.TempDir(), "python"), "#!/bin/sh\nexec '"+python+"' -I -c \"import sys; "+statement+"$3\"\n")
	}
	old, recent := altered("sys.version_info = (3, 9)"), altered("sys.version_info = (3, 14)")
	withoutVenv := altered("sys.modules['ensurepip'] = None")

	for _, c := range []struct {
		name     string
		programs map[string]string
		want     []string
	}{
		{"no Python", nil, []string{"3.10 to 3.13", "no Python 3 on PATH", "install one"}},
		{"too old", map[string]string{"python3": old}, []string{"3.10 to 3.13", "is Python 3.9"}},
		{"too new", map[string]string{"python": recent}, []string{"3.10 to 3.13", "is Python 3.14"}},
		{"no venv", map[string]string{"python3": withoutVenv, "python": old}, []string{"no venv module", "apt install python3."}},
	} {
		t.Run(c.name, func(t *testing.T) {
			setPath(t, c.programs)
			_, err := Ensure(t.Context(), Options{CacheDir: t.TempDir()})
			wantError(t, err, failure.ExitUnfinished, c.want...)
		})
	}
	t.Run("offline", func(t *testing.T) {
		_, err := Ensure(t.Context(), Options{CacheDir: t.TempDir(), Offline: true})
		wantError(t, err, failure.ExitUsage, "without --offline", "--dbt")
	})
	t.Run("cache is a file", func(t *testing.T) {
		_, err := Ensure(t.Context(), Options{CacheDir: old})
		wantError(t, err, failure.ExitUnfinished, old, "DBTSHIP_CACHE_DIR")
	})
	t.Run("but a later candidate can", func(t *testing.T) {
		setPath(t, map[string]string{"python3": recent, "python": withoutVenv, "python3.10": python})
		if got, err := findPython(t.Context(), "", "", pinned("")); err != nil || !got.HasVenv || got.Minor > newestMinor {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestRequirementsArePinned(t *testing.T) {
	pinned := regexp.MustCompile(`^(#.*|[a-z0-9-]+==[\w.]+( ; .+)?)$`)
	for line := range strings.Lines(pinnedRequirements) {
		if !pinned.MatchString(strings.TrimSpace(line)) || strings.Contains(line, "://") {
			t.Errorf("not a plain pin: %q", line)
		}
	}
}
