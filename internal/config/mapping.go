package config

import (
	"cmp"

	"github.com/dbtship/dbtship/internal/report"
)

// A Mapping turns a level of change into a bump. The zero value is the default policy.
type Mapping struct {
	// BeforeV1 applies while the last release is below 1.0.0. Only a person chooses 1.0.0, so major is not allowed.
	BeforeV1 Bumps `yaml:"before-v1"`
	// FromV1 applies once the last release is 1.0.0 or later.
	FromV1 Bumps `yaml:"from-v1"`
}

// Bumps holds a bump for each level; an unset one keeps its default.
type Bumps struct {
	// Breaking is the bump for a change that can stop a consumer's project from working.
	Breaking report.Bump `yaml:"breaking"`
	// Feature is the bump for an addition.
	Feature report.Bump `yaml:"feature"`
	// Fix is the bump for any other change.
	Fix report.Bump `yaml:"fix"`
}

// For returns the bump that a level needs, before or from 1.0.0.
func (m Mapping) For(level report.Level, beforeV1 bool) report.Bump {
	set, defaults := m.FromV1, Bumps{Breaking: report.Major, Feature: report.Minor, Fix: report.Patch}
	if beforeV1 {
		// Consumers pin a 0.x package to one minor version.
		set, defaults = m.BeforeV1, Bumps{Breaking: report.Minor, Feature: report.Patch, Fix: report.Patch}
	}
	switch level {
	case report.Breaking:
		return cmp.Or(set.Breaking, defaults.Breaking)
	case report.Feature:
		return cmp.Or(set.Feature, defaults.Feature)
	case report.Fix:
		return cmp.Or(set.Fix, defaults.Fix)
	default:
		return report.NoBump
	}
}

func allowedBumps(beforeV1 bool) []report.Bump {
	if beforeV1 {
		return []report.Bump{report.Patch, report.Minor}
	}
	return []report.Bump{report.Patch, report.Minor, report.Major}
}
