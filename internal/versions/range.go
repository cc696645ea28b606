package versions

import (
	"fmt"
	"slices"
	"strings"
)

// A Range is the set of versions that satisfy a list of bounds. The zero Range
// allows any version.
type Range struct {
	bounds []string
	// Every operator is reduced to "at least from, and below until", so that
	// two spellings of one set compare equal. Nil is no limit.
	from, until     *Version
	namesPrerelease bool
}

// ParseRange reads require-dbt-version: a list of bounds that must all hold,
// or one string that joins them with commas.
func ParseRange(bounds ...string) (Range, error) {
	if len(bounds) == 1 {
		bounds = strings.Split(bounds[0], ",")
	}
	return ParseBounds(bounds...)
}

// ParseBounds is ParseRange without the comma-joined form, which dbt refuses
// in a dependency's version and in the Hub's metadata.
func ParseBounds(bounds ...string) (Range, error) {
	r := Range{bounds: slices.Clone(bounds)}
	for _, text := range bounds {
		bound, err := parseBound(text)
		if err != nil {
			return Range{}, err
		}
		r.narrow(bound)
	}
	return r, nil
}

func parseBound(text string) (Range, error) {
	number := strings.TrimLeft(text, "<>=")
	v, err := Parse(number)
	if err != nil {
		return Range{}, badBound(text)
	}
	r := Range{namesPrerelease: v.Prerelease()}
	switch operator := text[:len(text)-len(number)]; operator {
	case "", "=":
		r.from, r.until = &v, new(v.next())
	case ">=":
		r.from = &v
	case ">":
		r.from = new(v.next())
	case "<=":
		r.until = new(v.next())
	case "<":
		// dbt keeps 2.0.0-beta out of <2.0.0, although it is lower.
		if !v.Prerelease() {
			v = v.firstPrerelease()
		}
		r.until = &v
	default:
		return Range{}, badBound(text)
	}
	return r, nil
}

func badBound(text string) error {
	return fmt.Errorf(`dbt cannot read the version bound %.80q: write a list such as [">=1.2.0", "<2.0.0"], `+
		`each item one of =, >, >=, < or <= and three numbers, with no space or "v"`, text)
}

// Intersect returns the versions that all the ranges allow.
func Intersect(ranges ...Range) Range {
	var all Range
	for _, r := range ranges {
		all.bounds = append(all.bounds, r.bounds...)
		all.narrow(r)
	}
	return all
}

func (r *Range) narrow(other Range) {
	if other.from != nil && other.from.Compare(r.lowest()) > 0 {
		r.from = other.from
	}
	if other.until != nil && r.below(*other.until) {
		r.until = other.until
	}
	r.namesPrerelease = r.namesPrerelease || other.namesPrerelease
}

func (r Range) lowest() Version {
	if r.from == nil {
		return Version{core: [3]string{"0", "0", "0"}}.firstPrerelease()
	}
	return *r.from
}

func (r Range) below(v Version) bool { return r.until == nil || v.Compare(*r.until) < 0 }

// Contains reports whether v satisfies every bound.
func (r Range) Contains(v Version) bool { return v.Compare(r.lowest()) >= 0 && r.below(v) }

// Allows is Contains for a version's text. Text that is no version is in no range.
func (r Range) Allows(version string) bool {
	v, err := Parse(version)
	return err == nil && r.Contains(v)
}

// Empty reports whether no version at all can satisfy the bounds.
func (r Range) Empty() bool { return !r.below(r.lowest()) }

// Covers reports whether r allows every version that other allows, released or
// not. Prereleases count: >=1.0.1 does not cover >1.0.0, which allows 1.0.1-rc1.
func (r Range) Covers(other Range) bool {
	if other.Empty() {
		return true
	}
	return r.Contains(other.lowest()) &&
		(r.until == nil || other.until != nil && other.until.Compare(*r.until) <= 0)
}

// NamesPrerelease reports whether a bound is a prerelease, which makes dbt
// consider a package's prereleases for installation.
func (r Range) NamesPrerelease() bool { return r.namesPrerelease }

// String returns the bounds as they were written, or "any version".
func (r Range) String() string {
	if len(r.bounds) == 0 {
		return "any version"
	}
	return strings.Join(r.bounds, ", ")
}
