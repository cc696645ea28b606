package report

import "slices"

// Level is how much a change matters to a consumer.
type Level string

// The levels, lowest first.
const (
	None     Level = "none"
	Fix      Level = "fix"
	Feature  Level = "feature"
	Breaking Level = "breaking"
)

// Levels lists every level, lowest first.
var Levels = []Level{None, Fix, Feature, Breaking}

// Rank orders levels; the unset level ranks below None.
func (l Level) Rank() int { return slices.Index(Levels, l) }

// Bump is the part of a version that a release raises.
type Bump string

// The bumps, smallest first.
const (
	NoBump Bump = "none"
	Patch  Bump = "patch"
	Minor  Bump = "minor"
	Major  Bump = "major"
)

// Bumps lists every bump, smallest first.
var Bumps = []Bump{NoBump, Patch, Minor, Major}

// Rank orders bumps; the unset bump ranks below NoBump.
func (b Bump) Rank() int { return slices.Index(Bumps, b) }
