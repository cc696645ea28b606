// Package cachedir names the folder for dbtship's disposable files.
package cachedir

import (
	"os"
	"path/filepath"

	"github.com/dbtship/dbtship/internal/failure"
)

// EnvVar moves the cache.
const EnvVar = "DBTSHIP_CACHE_DIR"

// Default returns the cache's absolute path without creating it.
func Default() (string, error) {
	if dir := os.Getenv(EnvVar); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", failure.Usagef("no folder for the cache: %w; set %s", err, EnvVar)
	}
	return filepath.Join(dir, "dbtship"), nil
}
