package notes

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/markdown"
)

// installing gives the packages.yml entries. Capitals stand for what is not
// known, and a string that Go has quoted is a YAML string too.
func installing(in Input) []string {
	owner := cmp.Or(in.Remote.Owner, "OWNER")
	git := "packages:\n  - git: " + strconv.Quote(cloneURL(in.Remote.URL)) +
		"\n    revision: " + strconv.Quote(in.TagPrefix+cmp.Or(in.Report.NextVersion, "VERSION"))
	if in.Subdirectory != "" && in.Subdirectory != "." {
		git += "\n    subdirectory: " + strconv.Quote(in.Subdirectory)
	} else if in.Remote.URL == "" || strings.HasPrefix(in.Remote.URL, "https://github.com/") {
		// The Hub lists only a package at the root of a repository on github.com.
		hub := "packages:\n  - package: " + strconv.Quote(owner+"/"+cmp.Or(in.Report.Package, "NAME")) +
			"\n    version: " + hubRange(in.Report.NextVersion)
		return []string{"From the dbt Hub, in `packages.yml`:", markdown.Fence("yaml", hub), "Or from git:", markdown.Fence("yaml", git)}
	}
	return []string{"In `packages.yml`:", markdown.Fence("yaml", git)}
}

func cloneURL(remote string) string {
	return strings.TrimSuffix(cmp.Or(remote, "https://github.com/OWNER/REPOSITORY"), ".git") + ".git"
}

// hubRange allows the releases that cannot break a consumer of version.
func hubRange(version string) string {
	v, err := semver.StrictNewVersion(version)
	switch {
	case err != nil:
		return `"VERSION"`
	case v.Prerelease() != "":
		return strconv.Quote(version)
	case v.Major() == 0:
		return fmt.Sprintf(`[">=%s", "<0.%d.0"]`, v, v.Minor()+1)
	default:
		return fmt.Sprintf(`[">=%s", "<%d.0.0"]`, v, v.Major()+1)
	}
}
