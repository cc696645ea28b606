package pipeline

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/checks/consumer"
	"github.com/dbtship/dbtship/checks/install"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/linediff"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/release/bump"
	"github.com/dbtship/dbtship/release/notes"
	"github.com/dbtship/dbtship/release/publish"
	"github.com/dbtship/dbtship/release/versionfiles"
)

// decided is the version to release.
type decided struct {
	*semver.Version
	prefix, tag string
	// past lists the releases that the clone knows.
	past  []history.Release
	notes notes.Input
}

func (r *release) withDbt(ctx context.Context, work step) error {
	switch {
	case r.wishes.DryRun:
		return nil
	case r.wishes.insteadOfDbt != nil:
		work = r.wishes.insteadOfDbt
	}
	return work(r.session, ctx)
}

func (r *release) testCommit(ctx context.Context) error {
	if err := r.withDbt(ctx, (*session).test); err != nil {
		return err
	}
	if r.report.HasProblem() {
		return r.finish("The release is refused: commit `%.7s` does not pass. Mend what this report lists, then release again.", r.commit.Hash)
	}
	message := fmt.Sprintf("Test commit `%.7s` in consumer projects.", r.commit.Hash)
	if r.wishes.DryRun {
		message += " What that shows, and the labels of merged pull requests, can raise the version."
	}
	r.did(report.Step{Message: message})
	return nil
}

func (r *release) decideVersion(ctx context.Context) (err error) {
	if err := r.compare(ctx); err != nil {
		return err
	}
	switch {
	case r.report.HasProblem():
		return r.finish("The release is refused. Mend what this report lists, then try again.")
	case r.report.Bump == report.NoBump:
		return r.finish("There is nothing to release: nothing that needs a version has changed since `%s`.", r.report.Base)
	}
	v := decided{prefix: "v"}
	if v.Version, err = semver.StrictNewVersion(r.report.NextVersion); err != nil {
		return err
	}
	if v.past, err = r.repo.Releases(ctx); err != nil {
		return err
	}
	switch {
	case r.pin.version != nil:
		v.prefix = strings.TrimSuffix(r.pin.tag, v.String())
	case r.baseline != nil:
		v.prefix = r.baseline.TagPrefix
	case len(v.past) > 0:
		v.prefix = v.past[len(v.past)-1].TagPrefix
	}
	v.tag = v.prefix + v.String()
	commits := slices.DeleteFunc(slices.Clone(r.commits), func(c history.Commit) bool { return publish.TagOfCommit(c.Subject+"\n"+c.Body) != "" })
	v.notes = notes.Input{Report: r.report, Commits: commits, Remote: r.place.web, TagPrefix: v.prefix, Subdirectory: r.headTree.Dir}
	r.version = v
	r.report.Notes = notes.Release(v.notes, r.wishes.JumpReason, r.merged.PullRequests, publish.MaxNotes)
	return nil
}

// checkVersion refuses what the files alone show to be unsafe. A version that is too small never gets here.
func (r *release) checkVersion(context.Context) error {
	base := r.baseVersion()
	if base == nil {
		return nil
	}
	safe := r.config.Bump.For(report.Breaking, base.Major() == 0)
	if len(r.report.Unknown) > 0 && safe.Rank() > r.report.Bump.Rank() && !r.chosen() {
		return publish.Refusef("release-undecided",
			"Some changes are undecided and could be breaking. Look at them, then pass `--bump %s` if they are, or `--bump %s` if they are not.", safe, r.report.Bump)
	}
	var taken []string
	for _, past := range r.version.past {
		taken = append(taken, past.Version.String())
	}
	if skipped := bump.Skipped(base, r.version.Version, taken); skipped != nil && strings.TrimSpace(r.wishes.JumpReason) == "" && !r.pin.prepared {
		return publish.Refusef("release-jump",
			"Version %s skips %s, and the Hub never forgets a version. Pass `--bump %[2]s`, or say why you skip it with `--jump-reason`.", r.version, skipped)
	}
	return nil
}

// chosen reports whether a person has settled the version for these very changes.
func (r *release) chosen() bool {
	return r.wishes.Bump != "" || r.pin.version != nil && !r.pin.overtaken
}

func (r *release) makePlan(ctx context.Context) error {
	v := r.version
	edits, err := versionfiles.Edits(r.headTree, versionfiles.Release{
		Version: v.Version, Tag: v.tag, Package: r.report.Package, Repository: r.place.web.Name,
		Entry: notes.Entry(v.notes, r.wishes.JumpReason), Date: time.Now().UTC(),
	})
	if err != nil {
		return err
	}
	r.plan = publish.Plan{
		Line: r.place.Line, Commit: r.commit.Hash, Tag: v.tag, Edits: versionfiles.Changed(edits), Notes: r.report.Notes, Prerelease: v.Prerelease() != "",
	}
	if r.pin.version != nil {
		if !r.pin.tagged && slices.ContainsFunc(r.plan.Edits, func(e versionfiles.Edit) bool { return path.Base(e.Path) == tree.ProjectFile }) {
			return publish.Refusef("release-mismatch",
				"This commit was prepared as `%s`, but its `version:` is `%s`. Push a commit that sets the one you mean, and release that.", v.tag, r.head.Version)
		}
		r.plan.Edits, edits = nil, nil // The files are as a person has approved them.
	}
	for _, edit := range edits {
		if edit.Skipped != "" {
			r.skipped(fmt.Sprintf("`%s` %s.", edit.Path, edit.Skipped))
		}
	}
	tags := map[string]string{}
	for _, past := range v.past {
		tags[past.Tag] = past.Tree.Commit
	}
	_, r.plan.Latest, err = r.surveyTags(ctx, tags)
	return err
}

// surveyTags refuses a version that is taken, or decided without knowing of a release.
// It returns the commit that has the plan's tag already, if any, and whether the version is the highest.
func (r *release) surveyTags(ctx context.Context, tags map[string]string) (tagged string, latest bool, err error) {
	v, base := r.version, r.baseVersion()
	latest = v.Prerelease() == ""
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		switch other := r.ownVersion(name); {
		case other == nil:
		case name == v.tag && (!r.wishes.DryRun || tags[name] == r.commit.Hash):
			tagged = tags[name]
		case other.Equal(v.Version):
			return "", false, publish.Taken(name)
		case other.Prerelease() == "" && (base == nil || other.GreaterThan(base)):
			latest = latest && other.LessThan(v.Version)
			if known, err := r.repo.Taken(ctx, other); err != nil {
				return "", false, err
			} else if known == "" {
				return "", false, publish.Refusef("release-stale-clone", "GitHub has the tag `%s`, which this clone lacks. Run `git pull --tags`, or start a new run, and release again.", name)
			}
		}
	}
	return tagged, latest, nil
}

// ownVersion is nil for a tag that is not the package's. Once its tags name its folder, plain ones are another's.
func (r *release) ownVersion(tag string) *semver.Version {
	version := r.repo.TagVersion(tag)
	if version != nil && len(r.version.prefix) > len("v") && strings.TrimPrefix(tag, "v") == version.String() {
		return nil
	}
	return version
}

func (r *release) proveInstall(ctx context.Context) error {
	err := r.withDbt(ctx, func(s *session, ctx context.Context) error {
		defer s.opts.Log.Group("Install from git")()
		dbt, err := consumer.ChooseDbt(ctx, s.head.Project, dbtenv.Options{Named: s.opts.Dbt, Log: s.opts.Log})
		if err != nil {
			return err
		}
		version := install.Version{Tree: s.headTree, Tag: r.plan.Tag, Replaced: map[string]string{}}
		for _, edit := range r.plan.Edits {
			version.Replaced[edit.Path] = edit.After
		}
		objection, err := install.Prove(ctx, dbt, version)
		if objection != "" {
			return publish.Refusef("release-not-installable", "`dbt deps` cannot install `%s` from git. Mend this, then release again: %s", r.plan.Tag, objection)
		}
		return err
	})
	if err == nil {
		r.did(report.Step{Message: fmt.Sprintf("Install `%s` with `dbt deps` from a scratch git repository.", r.plan.Tag)})
	}
	return err
}

func (r *release) recordEdits() {
	for _, edit := range r.plan.Edits {
		r.did(report.Step{Message: fmt.Sprintf("Update `%s`.", edit.Path), Diff: linediff.Show(edit.Before, edit.After)})
	}
}
