package bump

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/suggest"
)

// A choice is the value of --bump: a bump or a version.
type choice struct {
	bump    report.Bump
	version *semver.Version
}

// CheckChoice returns the usage error that Decide would, so that a command can
// refuse a malformed --bump before its slow work.
func CheckChoice(text string) error {
	_, err := parseChoice(text)
	return err
}

func parseChoice(text string) (choice, error) {
	words := []string{string(report.Major), string(report.Minor), string(report.Patch)}
	if text == "" || slices.Contains(words, text) {
		return choice{bump: report.Bump(text)}, nil
	}
	if version, err := parseVersion(text); err == nil {
		return choice{version: version}, nil
	}
	advice := "Use major, minor, patch or a whole version such as 1.4.0 or 2.0.0-rc.1."
	if nearest, ok := suggest.Nearest(text, words); ok {
		advice = fmt.Sprintf("Did you mean %q?", nearest)
	}
	return choice{}, failure.Usagef("--bump cannot be %.80q. %s", text, advice)
}

// apply puts the choice in the place of the policy's decision, or refuses it.
func (c choice) apply(policy Decision, base *semver.Version, firstRelease bool) Decision {
	needed := policy.Bump
	if firstRelease {
		needed = report.NoBump
	}
	chosen := Decision{Level: policy.Level, Bump: c.bump}
	label, version := string(c.bump), c.version
	if version != nil {
		label = version.String()
	}
	chosen.Reason = fmt.Sprintf("Chosen with `--bump %s`.", label)
	refuse := func(cause, next string) Decision {
		policy.Refusal = fmt.Sprintf("`--bump %s` %s %s", label, cause, next)
		return policy
	}
	tooSmall := func(least string) Decision {
		return refuse("is too small. "+policy.Reason, fmt.Sprintf("Pass `--bump %s`, or undo or accept what needs it.", least))
	}

	if base == nil {
		switch {
		case version != nil:
			chosen.Bump, chosen.Next = needed, label
			chosen.Reason += " The baseline has no version to check it against."
		case c.bump.Rank() < needed.Rank():
			return tooSmall(string(needed))
		}
		return chosen
	}

	if version == nil {
		version = raise(base, c.bump)
	} else if chosen.Bump = step(base, version); chosen.Bump.Rank() < needed.Rank() {
		// From a prerelease, the numbers need not move for the bump to be large enough.
		chosen.Bump = needed
	}
	least := raise(base, needed)
	switch {
	case !version.GreaterThan(base):
		return refuse(fmt.Sprintf("is not above %s.", base), "Choose a higher version, or leave `--bump` out.")
	case stable(version).LessThan(stable(least)):
		return tooSmall(least.String())
	}
	chosen.Next = version.String()
	// The Hub never forgets a version, so a slip such as 1.3.0 for 0.3.0 is worth a word.
	if usual := Skipped(base, version, nil); !firstRelease && usual != nil {
		chosen.Reason += fmt.Sprintf(" It skips %s.", usual)
	}
	return chosen
}
