// Package versions reads versions and version ranges the way dbt does, which
// differs from most SemVer libraries: there are only five operators, the hyphen
// before a prerelease is optional, and a prerelease lies inside any range that
// surrounds it.
package versions

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Version is a point in dbt's version order. Build metadata plays no part in it.
type Version struct {
	// Numbers stay text because dbt puts no limit on their size.
	core       [3]string
	prerelease string
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		number = `(0|[1-9]\d*)`
		label  = `(?:0|[1-9]\d*|\d*[A-Za-z-][\dA-Za-z-]*)`
	)
	// The line break is that of a YAML block scalar, which dbt lets pass.
	return regexp.MustCompile(`^` + number + `\.` + number + `\.` + number +
		`(?:-?(` + label + `(?:\.` + label + `)*))?(?:\+[\dA-Za-z.-]*)?\n?$`)
})

// Parse reads a version such as 1.2.0, 1.2.0-rc.1 or 1.2.0rc1.
func Parse(text string) (Version, error) {
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("%.80q is not a version: write three numbers, as in 1.2.0", text)
	}
	return Version{core: [3]string(parts[1:4]), prerelease: parts[4]}, nil
}

// Prerelease reports whether v comes before the release with the same numbers.
func (v Version) Prerelease() bool { return v.prerelease != "" }

// Compare returns -1, 0 or 1 as v is lower than, equal to or higher than other.
func (v Version) Compare(other Version) int {
	if order := slices.CompareFunc(v.core[:], other.core[:], compareNumbers); order != 0 {
		return order
	}
	if !v.Prerelease() || !other.Prerelease() {
		// The release, whose label is empty, follows its prereleases.
		return cmp.Compare(len(other.prerelease), len(v.prerelease))
	}
	return slices.CompareFunc(strings.Split(v.prerelease, "."), strings.Split(other.prerelease, "."), compareLabels)
}

// next returns the lowest version above v.
func (v Version) next() Version {
	if v.Prerelease() {
		v.prerelease += ".0"
		return v
	}
	patch, _ := new(big.Int).SetString(v.core[2], 10)
	v.core[2] = patch.Add(patch, big.NewInt(1)).String()
	return v.firstPrerelease()
}

// firstPrerelease returns the lowest version with v's numbers.
func (v Version) firstPrerelease() Version {
	v.prerelease = "0"
	return v
}

func compareNumbers(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

func compareLabels(a, b string) int {
	switch aNumeric, bNumeric := numeric(a), numeric(b); {
	case aNumeric && bNumeric:
		return compareNumbers(a, b)
	case aNumeric:
		return -1
	case bNumeric:
		return 1
	default:
		return strings.Compare(a, b)
	}
}

func numeric(label string) bool { return strings.Trim(label, "0123456789") == "" }
