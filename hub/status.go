package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// An Arrival is the outcome of Status.
type Arrival struct {
	Arrived bool
	// Project and Version are empty when they cannot be known.
	Project, Version string
	// Message names the likely cause when the version has not arrived; names in it stand between backticks.
	Message        string
	PullRequestURL string
}

// Status tells whether a version has reached the Hub. An empty version means the highest tag.
// It waits for up to wait, but only when nothing is missing except hubcap's next run.
func (c *Client) Status(ctx context.Context, opts Options, version string, wait time.Duration) (Arrival, error) {
	if version != "" && versionOf(version) == nil {
		return Arrival{}, failure.Usagef("the Hub takes no version %q; give three numbers, such as 1.4.0 or 2.0.0-rc.1", version)
	}
	s, err := begin(ctx, opts)
	if err == nil && s.obstacle == "" {
		err = s.readPackage(ctx)
	}
	if err != nil {
		return Arrival{}, err
	}
	a := Arrival{Project: s.project, Version: strings.TrimPrefix(version, "v"), Message: s.obstacle}
	if version == "" {
		a.Version = highest(s.tags)
	}
	switch {
	case s.obstacle != "":
		return a, nil
	case !s.listed():
		return s.explainUnlisted(ctx, a)
	}

	name := s.entry.Owner + "/" + s.project
	cause, err := s.tagFault(ctx, a.Version)
	if err != nil {
		return Arrival{}, err
	}
	if cause != "" {
		wait = 0
	} else if wait > 0 {
		opts.Log.Stepf("Waiting up to %s for %s %s to reach the Hub", wait, name, a.Version)
	}
	var listing deps.Listing
	a.Arrived, err = s.api.Await(ctx, wait, func() (arrived bool, err error) {
		if listing, err = c.Listing(ctx, name); errors.As(err, new(*deps.NotListed)) {
			return false, nil
		}
		return slices.ContainsFunc(listing.Releases, func(r deps.Release) bool { return r.Version == a.Version }), err
	})
	switch {
	case err != nil:
		return Arrival{}, err
	case a.Arrived:
		a.Message = fmt.Sprintf("`%s` %s is on the Hub.", name, a.Version)
		if cause != "" {
			a.Message += " Its download may fail, though: the Hub serves the tag, which is gone or holds no package."
		}
	case cause != "":
		a.Message = cause
	case len(listing.Releases) == 0:
		a.Message = fmt.Sprintf("The Hub has no package `%s` yet: its entry is new, or the project was renamed, which starts a new package. ", name) + hourly
	default:
		a.Message = fmt.Sprintf("The tag of `%s` %s is in order. ", name, a.Version) + hourly
	}
	return a, nil
}

const hourly = "The Hub looks for new tags every hour, so wait, with `--wait 90m` if you like. " +
	"After some hours, look for its update among the pull requests of `dbt-labs/hub.getdbt.com`."

func highest(tags []string) string {
	var best *semver.Version
	for _, tag := range tags {
		if version := versionOf(tag); version != nil && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return ""
	}
	return best.String()
}

func (s *survey) explainUnlisted(ctx context.Context, a Arrival) (Arrival, error) {
	pull, err := s.openRequest(ctx)
	a.PullRequestURL = pull.GetHTMLURL()
	switch a.Message = fmt.Sprintf("`%s` is not in the Hub's index. ", s.repo); {
	case pull == nil:
		a.Message += "Run `dbtship hub submit`."
	case pull.GetDraft():
		a.Message += "A pull request to list it is open." + draftAdvice
	default:
		a.Message += "The pull request to list it awaits a review at dbt Labs."
	}
	return a, err
}

// tagFault says why hubcap cannot take the version, or is empty.
func (s *survey) tagFault(ctx context.Context, version string) (string, error) {
	const form = "The Hub takes only tags such as `1.4.0`, `v1.4.0` and `v2.0.0-rc.1`."
	if version == "" {
		return fmt.Sprintf("`%s` has no version tag. %s Run `dbtship release`.", s.repo, form), nil
	}
	for _, tag := range s.tags {
		if strings.TrimPrefix(tag, "v") != version {
			continue
		}
		text, err := s.file(ctx, s.repo, tag, projectFile)
		if settings, _ := yamldoc.Parse([]byte(text)); err != nil || settings.Get("name").Text() != "" {
			return "", err
		}
		return fmt.Sprintf("The tag `%s` holds no valid `%s` at its root. Mend that, and release a new version.", tag, projectFile), nil
	}
	for _, tag := range s.tags {
		if versionOf(tag) == nil && resembles(tag, version) {
			return fmt.Sprintf("The tag `%s` is ignored. %s Tag the same commit `v%s`.", tag, form, version), nil
		}
	}
	return fmt.Sprintf("`%s` has no tag for %s. The Hub reads tags, not releases or `version:`, and a draft release has none. Push the tag, or run `dbtship release`.",
		s.repo, version), nil
}

// resembles says whether a malformed tag, such as V1.4, release-1.4.0 or 2.0.0rc1, was meant as the version.
func resembles(tag, version string) bool {
	tag = strings.TrimLeftFunc(tag, func(r rune) bool { return r < '0' || r > '9' })
	bare := strings.NewReplacer("-", "", ".rc", "rc", "rc.", "rc").Replace
	return bare(tag) == bare(version) || tag+".0" == version
}
