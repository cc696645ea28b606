package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/tree/gitstore"
	"github.com/dbtship/dbtship/release/bump"
	"github.com/dbtship/dbtship/release/publish"
)

// A place is where a release goes. A dry run has no client and no default branch.
type place struct {
	publish.Remote
	publish.Line
	web           history.Remote
	defaultBranch string
}

// A pin is a version that an earlier step of the release has already given to the commit. It is zero otherwise.
type pin struct {
	tag     string
	version *semver.Version
	// prepared is set by a version commit or a release pull request, and tagged by a tag.
	prepared, tagged bool
	// merged is set by a release pull request, and overtaken when other changes came in while that was open.
	merged, overtaken bool
}

func openRelease(ctx context.Context, wishes ReleaseOptions) (*release, error) {
	switch git, _, err := gitstore.Find(wishes.Dir); {
	case err != nil:
		return nil, err
	case git == nil:
		return nil, failure.Usagef("a release is made from a commit, and %s is in no git repository; run this in a clone", wishes.Dir)
	case wishes.Base != "":
		return nil, failure.Usagef("a release is always compared with the last one of its line; leave `base` out")
	case wishes.Offline && !wishes.DryRun:
		return nil, failure.Usagef("a release cannot be published with --offline; add --dry-run to see its plan")
	}
	opts := wishes.Options
	opts.Head = cmp.Or(opts.Head, "HEAD")
	s, err := open(ctx, opts)
	if err != nil {
		return nil, err
	}
	r := &release{session: s, wishes: wishes, result: &report.Publication{DryRun: wishes.DryRun}}
	s.report.Package, _ = project.ReadName(s.headTree) // The step that reads the package reports its faults.
	r.commit, err = s.repo.HeadCommit(ctx)
	return r, err
}

// connect finds the repository and the branch, and checks the token before any slow work.
func (r *release) connect(ctx context.Context) (err error) {
	p := &r.place
	p.Line = publish.Line{Branch: cmp.Or(r.wishes.Branch, r.repo.Branch()), Dir: r.headTree.Dir}
	p.web = r.repo.Remote()
	if r.wishes.Repository != "" {
		if p.Repo, err = github.ParseRepo(r.wishes.Repository); err != nil {
			return err
		}
		p.web = history.Remote{URL: github.ServerURL() + "/" + p.String(), Owner: p.Owner, Name: p.Name}
	}
	if r.wishes.DryRun {
		return nil
	}
	if p.Repo, err = github.ParseRepo(p.web.Owner + "/" + p.web.Name); err != nil || !sameHost(p.web.URL, github.ServerURL()) {
		return failure.Usagef("the checkout's remote is no repository at %s; name one with --repo OWNER/NAME, set GITHUB_SERVER_URL for another server, or pass --dry-run", github.ServerURL())
	}
	if r.wishes.Token == "" {
		return failure.Usagef("publishing needs a token that can write to %s; set GITHUB_TOKEN (`gh auth token` prints yours), or pass --dry-run", p.Repo)
	}
	if p.Client, err = github.New(github.Options{APIURL: r.wishes.APIURL, Token: r.wishes.Token, Log: r.opts.Log}); err != nil {
		return err
	}
	if p.defaultBranch, err = p.CheckAccess(ctx); err != nil {
		return err
	}
	p.Branch = cmp.Or(p.Branch, p.defaultBranch)
	return p.CheckPushed(ctx, p.Branch, r.commit.Hash)
}

func sameHost(a, b string) bool {
	first, err := url.Parse(a)
	second, otherErr := url.Parse(b)
	return err == nil && otherErr == nil && strings.EqualFold(first.Hostname(), second.Hostname())
}

// findRequest pins the version of the release pull request whose merge is the commit.
func (r *release) findRequest(ctx context.Context) error {
	if r.wishes.DryRun {
		return nil
	}
	request, err := r.place.Requested(ctx, r.commit.Hash)
	if version := r.repo.TagVersion(request.Tag); version != nil {
		r.pin = pin{tag: request.Tag, version: version, prepared: true, merged: true, overtaken: request.Overtaken}
	}
	return err
}

// findPin makes a run on a version commit or a tag finish that release, where it would otherwise start another.
func (r *release) findPin(ctx context.Context) error {
	if tag := publish.TagOfCommit(r.commit.Subject + "\n" + r.commit.Body); r.pin.version == nil && r.repo.TagVersion(tag) != nil {
		r.pin = pin{tag: tag, version: r.repo.TagVersion(tag), prepared: true}
	}
	releases, err := r.repo.Releases(ctx)
	if err != nil {
		return err
	}
	for _, past := range releases {
		if past.Tree.Commit == r.commit.Hash {
			r.pin = pin{tag: past.Tag, version: past.Version, prepared: r.pin.prepared && r.pin.tag == past.Tag, tagged: true}
		}
	}
	// A word such as "minor" leads to the same version again, unless the tag has become the baseline.
	named := bump.Named(r.wishes.Bump)
	if r.pin.version == nil || named != nil && !named.Equal(r.pin.version) || named == nil && r.wishes.Bump != "" && !r.pin.tagged {
		r.pin = pin{}
		return nil
	}
	r.opts.Bump = r.pin.version.String()
	if r.pin.tagged {
		r.opts.Head = "refs/tags/" + r.pin.tag // The baseline of a tag is the release before it.
		r.session, err = open(ctx, r.opts)
	}
	return err
}

func (r *release) stopIfPublished(ctx context.Context) error {
	if !r.pin.tagged {
		return nil
	}
	r.report.Package, _ = project.ReadName(r.headTree)
	const again = "To release the same code under another version, pass `--bump VERSION`."
	if r.wishes.DryRun {
		r.result.Tag = r.pin.tag
		return r.finish("This commit is tagged as `%s`, so only its GitHub release would be made, if it has none. %s", r.pin.tag, again)
	}
	address, err := r.place.Published(ctx, r.pin.tag)
	if address == "" {
		return err
	}
	*r.result = report.Publication{Released: true, Tag: r.pin.tag, Commit: r.commit.Hash, ReleaseURL: address}
	return cmp.Or(r.listOnHub(ctx), r.finish("This commit is released already, as `%s`. %s", r.pin.tag, again))
}

// read takes in both versions, and the pull requests between them, whose labels can raise the bump.
func (r *release) read(ctx context.Context) error {
	if err := r.readBoth(ctx); err != nil {
		return err
	}
	r.report.Head = fmt.Sprintf("%.7s", r.commit.Hash)
	if err := r.warnOfCheckout(ctx); err != nil || r.wishes.DryRun {
		return err
	}
	commits, err := r.repo.Commits(ctx, r.baseline)
	if err != nil {
		return err
	}
	r.merged, err = r.place.Merged(ctx, commits)
	r.opts.Labels = slices.Concat(r.merged.Labels, r.wishes.Labels)
	return err
}

// warnOfCheckout says where the release differs from what the user has in front of them.
func (r *release) warnOfCheckout(ctx context.Context) error {
	if r.wishes.Head == "" && r.headTree.Disk != "" {
		working, err := tree.Folder(r.wishes.Dir)
		if err != nil {
			return err
		}
		if dirty, err := tree.Differ(r.headTree, working); err != nil {
			return err
		} else if dirty {
			r.warn("release-uncommitted", "The working tree has uncommitted changes, and the release is of commit `%.7s` without them. To include them, commit and push first.", r.commit.Hash)
		}
	}
	if !r.wishes.DryRun {
		return nil // GitHub has been asked.
	}
	unpushed, err := r.repo.Unpushed(ctx, r.place.Branch)
	if unpushed {
		r.warn("release-unpushed", "Commit `%.7s` has not been pushed to `%s`. Push it before you release.", r.commit.Hash, r.place.Branch)
	}
	return err
}

func (r *release) warn(rule, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if !r.wishes.DryRun {
		r.opts.Log.Stepf("%s", message) // While there is still time to interrupt.
	}
	r.report.Findings = append(r.report.Findings, report.Finding{Rule: rule, Severity: report.SeverityWarning, Message: message})
}
