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

func ensureCached(ctx context.Context, opts Options, requirements string) (Install, error) {
	env, err := cachedVenv(opts.CacheDir, requirements)
	if err != nil {
		return Install{}, err
	}
	if !env.intact() {
		if err := installOnce(ctx, env, requirements, opts); err != nil {
			return Install{}, err
		}
	}
	return Install{Python: env.python(), Version: DbtVersion}, nil
}

// cachedVenv names the folder after all that decides its content, so that
// versions of dbtship, and machines that share a home folder, never collide.
func cachedVenv(cacheDir, requirements string) (venv, error) {
	var err error
	if cacheDir == "" {
		cacheDir, err = cachedir.Default()
	} else {
		cacheDir, err = filepath.Abs(cacheDir)
	}
	if err != nil {
		return venv{}, err
	}
	sum := sha256.Sum256([]byte(runtime.GOOS + runtime.GOARCH + requirements))
	return venv{dir: filepath.Join(cacheDir, "dbt", fmt.Sprintf("%s-%x", DbtVersion, sum[:4]))}, nil
}

// installOnce installs env unless another run does so first.
func installOnce(ctx context.Context, env venv, requirements string, opts Options) error {
	lock, err := acquire(ctx, env.lockFile(), opts.Log)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	if env.intact() {
		return nil
	}
	if opts.Offline {
		return failure.Usagef("the cache holds no complete dbt %s (%s), and --offline forbids installing it; "+
			"run once without --offline, or name your own dbt with --dbt", DbtVersion, env.dir)
	}
	return install(ctx, env, requirements, opts.Log)
}

// acquire takes a lock that the system releases if its holder dies.
func acquire(ctx context.Context, path string, log *progress.Log) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, unwritable(err)
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, unwritable(err)
	}
	if !locked {
		log.Stepf("waiting for another dbtship to finish installing dbt %s", DbtVersion)
		if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
			return nil, fmt.Errorf("wait for the lock %s: %w", path, err)
		}
	}
	return lock, nil
}

func unwritable(err error) error {
	return fmt.Errorf("write to the cache: %w; set %s to a folder that you can write to", err, cachedir.EnvVar)
}
