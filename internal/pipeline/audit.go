package pipeline

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/Masterminds/semver/v3"
	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/release/changes"
)

// A pastRelease is read when a comparison first needs it, and forgotten when the last one ends.
type pastRelease struct {
	history.Release
	read func() (*version, error)
}

func (s *session) audit(ctx context.Context) error {
	releases, err := s.repo.Releases(ctx)
	if err != nil {
		return err
	}
	if len(releases) == 0 {
		return failure.Usagef("no release to audit: %s has no version tag such as v1.0.0 that holds a dbt project", s.opts.Dir)
	}
	// A name that cannot be read only leaves the report's title empty.
	s.report.Package, _ = project.ReadName(releases[len(releases)-1].Tree)

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	rows := make([]report.Release, len(releases))
	var stable *pastRelease
	for i, release := range releases {
		current := &pastRelease{release, sync.OnceValues(func() (*version, error) { return s.read(release.Tree) })}
		if base := stable; base != nil {
			group.Go(func() (err error) { rows[i], err = s.auditRelease(ctx, base, current); return err })
		}
		if release.Version.Prerelease() == "" {
			stable = current
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	s.report.Releases, s.report.Findings = []report.Release{}, []report.Finding{}
	for _, row := range rows {
		if row.Tag != "" {
			s.report.Releases = append(s.report.Releases, row)
		}
		if row.Undersized() {
			s.report.Findings = append(s.report.Findings, undersized(row))
		}
	}
	return nil
}

func (s *session) auditRelease(ctx context.Context, from, to *pastRelease) (report.Release, error) {
	row := report.Release{Tag: to.Tag, BaseTag: from.Tag, Shipped: shippedBump(from.Version, to.Version)}
	head, err := to.read()
	if err != nil {
		return row, err
	}
	base, err := from.read()
	if err != nil {
		return row, err
	}
	before, after, err := s.surfaces(ctx, base, head)
	if err != nil {
		return row, err
	}
	before, after = withCatalogs(base, head, before, after)
	result := changes.Compare(before, after, s.config, from.Version.String())
	row.Changes, row.Unknown = result.Changes, result.Unknown
	var level report.Level
	row.Level, level, err = levels(result, base, head)
	row.Needed = s.config.Bump.For(level, from.Version.Major() == 0)
	return row, err
}

func shippedBump(from, to *semver.Version) report.Bump {
	switch {
	case to.Major() != from.Major():
		return report.Major
	case to.Minor() != from.Minor():
		return report.Minor
	}
	return report.Patch
}

// undersized names the first of the largest changes as the reason.
func undersized(row report.Release) report.Finding {
	var reasons []report.Change
	for _, change := range row.Changes {
		if change.Accepted == "" && (len(reasons) == 0 || change.Level == reasons[0].Level) {
			reasons = append(reasons, change)
		}
	}
	finding := report.Finding{Rule: "release-undersized", Severity: report.SeverityError}
	finding.Message = fmt.Sprintf("`%s` shipped as a %s release and needed a %s one.", row.Tag, row.Shipped, row.Needed)
	if len(reasons) > 0 {
		finding.Place = reasons[0].Place
		finding.Message += " " + reasons[0].Message
	}
	if len(reasons) > 1 {
		finding.Message += fmt.Sprintf(" For all %d such changes, run `dbtship diff --base %s --head %s`.", len(reasons), row.BaseTag, row.Tag)
	}
	return finding
}
