package pipeline

import (
	"context"

	"github.com/Masterminds/semver/v3"
	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/release/bump"
	"github.com/dbtship/dbtship/release/changes"
	"github.com/dbtship/dbtship/release/notes"
)

// compare fills in the changes and the next version.
func (s *session) compare(ctx context.Context) error {
	var log errgroup.Group
	log.Go(func() (err error) { s.commits, err = s.repo.Commits(ctx, s.baseline); return err })
	before, after, err := s.surfaces(ctx, s.base, s.head)
	if logErr := log.Wait(); err == nil {
		err = logErr
	}
	if err != nil {
		return err
	}
	refine(before, after, s.tested)
	s.report.Findings = append(s.report.Findings, after.Faults[len(s.head.Faults):]...)
	s.report.Findings = append(s.report.Findings, airbyte.Missing(s.catalog, after)...)
	before, after = withCatalogs(s.base, s.head, before, after)

	baseVersion := s.baseVersion()
	r := s.report
	if r.FirstRelease = s.base == nil; baseVersion != nil {
		r.BaseVersion = baseVersion.String()
	}
	result := changes.Compare(before, after, s.config, r.BaseVersion)
	r.Changes, r.Unknown = result.Changes, result.Unknown
	var level report.Level
	if r.Level, level, err = levels(result, s.base, s.head); err != nil {
		return err
	}
	return s.decide(ctx, bump.Input{
		Base: baseVersion, FirstRelease: r.FirstRelease, Declared: s.head.Version, Level: level,
		Commits: s.commits, Labels: s.opts.Labels, Choice: s.opts.Bump, Mapping: s.config.Bump,
	})
}

// baseVersion is the baseline's tag. A folder has none, so there its own `version:` serves.
func (s *session) baseVersion() *semver.Version {
	switch {
	case s.baseline == nil:
		return nil
	case s.baseline.Version == nil && s.baseline.Tree.Commit == "":
		declared, _ := semver.StrictNewVersion(s.base.Version) // Without a valid one there is a bump and no next version.
		return declared
	}
	return s.baseline.Version
}

// levels returns the level of all changes and of those that were not accepted. Files that differ make each at least a fix.
func levels(result changes.Result, base, head *version) (all, toRelease report.Level, err error) {
	all, toRelease = result.Level(), result.LevelToRelease()
	if toRelease != report.None {
		return all, toRelease, nil
	}
	differ := base == nil || len(result.Changes) > 0
	if !differ {
		differ, err = tree.Differ(base.Tree, head.Tree)
	}
	if differ {
		toRelease = report.Fix
	}
	if all == report.None {
		all = toRelease
	}
	return all, toRelease, err
}

func (s *session) decide(ctx context.Context, input bump.Input) error {
	releases, err := s.repo.Releases(ctx)
	if err != nil && s.opts.Base == "" {
		return err // With --base, a clone that lacks its tags can still be compared.
	}
	for _, release := range releases {
		input.Taken = append(input.Taken, release.Version.String())
	}
	decision, err := bump.Decide(input)
	if err != nil {
		return err
	}
	r := s.report
	r.Bump, r.NextVersion, r.BumpReason = decision.Bump, decision.Next, decision.Reason
	if decision.Refusal != "" {
		r.Findings = append(r.Findings, report.Finding{
			Rule: "bump-too-small", Severity: report.SeverityError, Message: decision.Refusal, Place: s.head.Settings.KeyPlace("version"),
		})
	}
	return nil
}

func (s *session) draftNotes(context.Context) error {
	input := notes.Input{Report: s.report, Commits: s.commits, Remote: s.repo.Remote(), TagPrefix: "v", Subdirectory: s.headTree.Dir}
	if s.baseline != nil && s.baseline.Tag != "" {
		input.TagPrefix = s.baseline.TagPrefix
	}
	s.report.Notes = notes.Draft(input)
	return nil
}
