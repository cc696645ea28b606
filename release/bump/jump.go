package bump

import (
	"slices"

	"github.com/Masterminds/semver/v3"
)

// Named returns the version that a value of --bump names, or nil.
func Named(choice string) *semver.Version {
	version, _ := parseVersion(choice) // A word names none.
	return version
}

// Skipped returns the lowest version that a release of next after base leaves out, or nil.
// One that is taken cannot be used, so to pass over it is no jump.
func Skipped(base, next *semver.Version, taken []string) *semver.Version {
	size := step(base, next)
	usual := raise(base, size)
	for slices.Contains(taken, usual.String()) {
		usual = raise(usual, size)
	}
	if stable(next).GreaterThan(usual) {
		return usual
	}
	return nil
}
