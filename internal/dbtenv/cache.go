package dbtenv

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/dbtship/dbtship/internal/cachedir"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/progress"
)

const lockPollInterval = 100 * time.Millisecond

func ensureCached(ctx context.Context, opts Options, r recipe) (venv, error) {
	env, err := cachedVenv(opts.CacheDir, r)
	if err == nil && !env.intact() {
		err = installOnce(ctx, env, r, opts)
	}
	return env, err
}

// cachedVenv names the folder after all that decides its content, so that
// versions of dbtship, and machines that share a home folder, never collide.
func cachedVenv(cacheDir string, r recipe) (venv, error) {
	var err error
	if cacheDir == "" {
		cacheDir, err = cachedir.Default()
	} else {
		cacheDir, err = filepath.Abs(cacheDir)
	}
	if err != nil {
		return venv{}, err
	}
	sum := sha256.Sum256([]byte(runtime.GOOS + runtime.GOARCH + r.requirements))
	return venv{dir: filepath.Join(cacheDir, r.program, fmt.Sprintf("%s-%x", r.version, sum[:4]))}, nil
}

// installOnce installs env unless another run does so first.
func installOnce(ctx context.Context, env venv, r recipe, opts Options) error {
	lock, err := acquire(ctx, env.lockFile(), r, opts.Log)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	if env.intact() {
		return nil
	}
	if opts.Offline {
		return failure.Usagef("the cache holds no complete %s (%s), and --offline forbids installing it; "+
			"run once without --offline, or name your own dbt with --dbt", r, env.dir)
	}
	return install(ctx, env, r, opts.Log)
}

// acquire takes a lock that the system releases if its holder dies.
func acquire(ctx context.Context, path string, r recipe, log *progress.Log) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, unwritable(err)
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unwritable(err)
	}
	if !locked {
		log.Stepf("waiting for another dbtship to finish installing %s", r)
		if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
			return nil, fmt.Errorf("wait for the lock %s: %w", path, err)
		}
	}
	return lock, nil
}

func unwritable(err error) error {
	return fmt.Errorf("write to the cache: %w; set %s to a folder that you can write to", err, cachedir.EnvVar)
}
