package bump

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/report"
)

// parseVersion accepts what the Hub accepts as a tag.
func parseVersion(text string) (*semver.Version, error) {
	return semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
}

// origin is what a first release counts from.
func origin() *semver.Version { return semver.New(0, 0, 0, "", "") }

// stable is the release that a prerelease leads to.
func stable(v *semver.Version) *semver.Version {
	return semver.New(v.Major(), v.Minor(), v.Patch(), "", "")
}

// raise returns the version after base. A prerelease has announced its bump
// already: 2.0.0-rc.1 leads to 2.0.0 whatever changed, and 1.3.0-rc.1 to 1.3.0
// unless the bump is major.
func raise(base *semver.Version, bump report.Bump) *semver.Version {
	switch {
	case bump == report.NoBump:
		return base
	case base.Prerelease() != "" && bump.Rank() <= announced(base).Rank():
		return stable(base)
	case bump == report.Major:
		return semver.New(base.Major()+1, 0, 0, "", "")
	case bump == report.Minor:
		return semver.New(base.Major(), base.Minor()+1, 0, "", "")
	default:
		return semver.New(base.Major(), base.Minor(), base.Patch()+1, "", "")
	}
}

// announced is the bump that a version's trailing zeros show.
func announced(v *semver.Version) report.Bump {
	switch {
	case v.Patch() != 0:
		return report.Patch
	case v.Minor() != 0:
		return report.Minor
	default:
		return report.Major
	}
}

// step is the bump from base to a higher version.
func step(base, next *semver.Version) report.Bump {
	switch {
	case next.Major() != base.Major():
		return report.Major
	case next.Minor() != base.Minor():
		return report.Minor
	default:
		return report.Patch
	}
}
