// Package bump turns a release's level of change into its version.
//
// From 1.0.0 a breaking change is major, a feature minor and a fix a patch.
// Before 1.0.0 a breaking change is minor and the rest a patch, and only a
// person chooses 1.0.0. Commit messages and labels can raise the level, and the
// maintainer can choose a larger bump; nothing here lowers either.
package bump

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/report"
)

// Input is all that decides a version.
type Input struct {
	// Base is the baseline's version; nil when it has none.
	Base         *semver.Version
	FirstRelease bool
	// Declared is `version:` in the head's dbt_project.yml.
	Declared string
	// Level is the highest level among the changes that were not accepted.
	Level   report.Level
	Commits []history.Commit
	// Labels are the pull request's labels.
	Labels []string
	// Choice is the value of --bump.
	Choice  string
	Mapping config.Mapping
	// Taken lists the versions that are already tagged, without a prefix.
	Taken []string
}

// A Decision is the next version and what led to it.
type Decision struct {
	// Level is Input.Level after commits and labels have raised it.
	Level report.Level
	Bump  report.Bump
	// Next has no prefix. It is empty when there is no version to count from.
	Next   string
	Reason string
	// Refusal says why Choice cannot be released and what to do. The other
	// fields then hold what the policy asks for.
	Refusal string
}

// Decide applies the version policy. It fails only when Choice is malformed.
func Decide(in Input) (Decision, error) {
	chosen, err := parseChoice(in.Choice)
	if err != nil {
		return Decision{}, err
	}
	var decision Decision
	base := in.Base
	if in.FirstRelease {
		decision, base = firstRelease(in), origin()
	} else {
		decision = byPolicy(in)
	}
	if in.Choice != "" {
		decision = chosen.apply(decision, base, in.FirstRelease)
	}
	if decision.Bump != report.NoBump && slices.Contains(in.Taken, decision.Next) {
		decision.Reason += fmt.Sprintf(" Version %s is already tagged.", decision.Next)
	}
	return decision, nil
}

func firstRelease(in Input) Decision {
	decision := Decision{Level: in.Level, Bump: report.Minor, Next: "0.1.0", Reason: "A first release is 0.1.0."}
	declared, err := parseVersion(in.Declared)
	switch {
	case err != nil || !declared.GreaterThan(origin()):
	case declared.Major() == 0:
		decision.Bump, decision.Next = step(origin(), declared), declared.String()
		decision.Reason = "A first release takes the version in dbt_project.yml."
	default:
		// `dbt init` writes 1.0.0, so it shows no intent.
		decision.Reason += fmt.Sprintf(" To start at %s as dbt_project.yml declares, pass `--bump %[1]s`.", declared)
	}
	return decision
}

func byPolicy(in Input) Decision {
	level, cause := effectiveLevel(in)
	beforeV1 := in.Base != nil && in.Base.Major() == 0
	decision := Decision{Level: level, Bump: in.Mapping.For(level, beforeV1)}

	var reason strings.Builder
	reason.WriteString(cause)
	if decision.Bump == report.NoBump {
		reason.WriteString(", so no release is needed.")
	} else {
		fmt.Fprintf(&reason, ", which needs a %s release", decision.Bump)
		switch {
		case decision.Bump != (config.Mapping{}).For(level, beforeV1):
			reason.WriteString(" by " + config.FileName)
		case beforeV1 && level != report.Fix:
			reason.WriteString(" before 1.0.0")
		}
		reason.WriteString(".")
	}
	if in.Base != nil {
		decision.Next = raise(in.Base, decision.Bump).String()
	} else if decision.Bump != report.NoBump {
		reason.WriteString(" The baseline has no version to count from.")
	}
	decision.Reason = reason.String()
	return decision
}
