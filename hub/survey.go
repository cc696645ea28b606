package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// hubcap is the repository whose index says what the Hub lists.
var hubcap = github.Repo{Owner: "dbt-labs", Name: "hubcap"}

const (
	indexFile      = "hub.json"
	exclusionsFile = "exclusions.json"
	templateFile   = ".github/pull_request_template.md"
	projectFile    = "dbt_project.yml"
)

// A survey is what GitHub says about the package and about hubcap.
type survey struct {
	opts Options
	api  *github.Client
	// repo is as GitHub spells it today.
	repo    github.Repo
	details *gh.Repository
	hubcap  *gh.Repository
	// start is the commit of hubcap that all is read from, and that the edit builds on.
	start *gh.RepositoryCommit
	index *Index
	// entry is the index's spelling, and zero when the repository is not in it.
	entry github.Repo
	// obstacle says why the Hub cannot list the package. When it is set, other fields may be unset.
	obstacle string
	// project is the name on the default branch, which the Hub takes.
	project string
	tags    []string
}

// isPublicGitHub keeps an enterprise server's tokens and names apart from github.com. Loopback is a stand-in or a proxy.
func isPublicGitHub(apiURL string) bool {
	address, err := url.Parse(apiURL)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Host == "api.github.com" || address.Hostname() == "localhost" || ip.IsLoopback()
}

func (o Options) client(token string) (*github.Client, error) {
	return github.New(github.Options{APIURL: o.APIURL, Token: token, Log: o.Log, Sleep: o.Sleep})
}

// begin finds out whether the index has the repository.
func begin(ctx context.Context, opts Options) (s *survey, err error) {
	s = &survey{opts: opts}
	if s.api, err = opts.client(cmp.Or(opts.ReadToken, opts.Token)); err != nil {
		return nil, err
	}
	switch {
	case !isPublicGitHub(s.api.BaseURL.String()):
		s.obstacle = "The Hub lists only repositories on github.com. Mirror the package there, and submit the mirror."
	case opts.Package.Dir != "" && opts.Package.Dir != ".":
		s.obstacle = "The Hub lists only a package at the root of its repository. Give it a repository of its own, or have it installed by `git:` with `subdirectory:`."
	default:
		err = s.readIndex(ctx)
	}
	return s, err
}

func (s *survey) readIndex(ctx context.Context) (err error) {
	if s.details, _, err = s.api.Repositories.Get(ctx, s.opts.Repo.Owner, s.opts.Repo.Name); err != nil {
		return github.Explain(err, "read "+s.opts.Repo.String(), github.ReadContents)
	}
	if s.repo, err = github.ParseRepo(s.details.GetFullName()); err != nil {
		return err
	}
	if s.details.GetPrivate() {
		s.obstacle = fmt.Sprintf("`%s` is private, and the Hub lists only public repositories. Make it public, or have it installed by `git:`.", s.repo)
		return nil
	}
	if s.hubcap, _, err = s.api.Repositories.Get(ctx, hubcap.Owner, hubcap.Name); err == nil {
		s.start, _, err = s.api.Repositories.GetCommit(ctx, hubcap.Owner, hubcap.Name, s.hubcap.GetDefaultBranch(), nil)
	}
	if err != nil {
		return github.Explain(err, "read "+hubcap.String(), github.ReadContents)
	}
	if s.index, err = s.indexAt(ctx, indexFile, ""); err != nil {
		return err
	}
	if s.entry, err = s.findEntry(ctx); err != nil {
		return err
	}
	exclusions, err := s.indexAt(ctx, exclusionsFile, "{}")
	if err != nil {
		return err
	}
	// Hubcap subtracts these by their exact spelling.
	if spelt := cmp.Or(s.entry, s.repo); slices.Contains(exclusions.entries(spelt.Owner), spelt) {
		s.obstacle = fmt.Sprintf("`%s` is in hubcap's `%s`, so the Hub ignores it. Ask at %s/issues to have it taken out.", spelt, exclusionsFile, s.hubcap.GetHTMLURL())
	}
	return nil
}

// findEntry also knows a renamed repository, which hubcap goes on cloning by its former name.
func (s *survey) findEntry(ctx context.Context) (github.Repo, error) {
	for _, name := range []github.Repo{s.repo, s.opts.Repo} {
		if entry, ok := s.index.find(name); ok {
			return entry, nil
		}
	}
	// Each costs a request, and nearly all owners have fewer.
	const mostSiblings = 5
	siblings := s.index.entries(s.repo.Owner)
	for _, entry := range siblings[:min(len(siblings), mostSiblings)] {
		other, _, err := s.api.Repositories.Get(ctx, url.PathEscape(entry.Owner), url.PathEscape(entry.Name))
		if err != nil && (github.Status(err) == 0 || github.Status(err) >= 500) {
			return github.Repo{}, github.Explain(err, "read "+entry.String(), github.ReadContents)
		}
		if other.GetID() == s.details.GetID() {
			return entry, nil
		}
	}
	return github.Repo{}, nil
}

func (s *survey) listed() bool { return s.entry != github.Repo{} }

func (s *survey) indexAt(ctx context.Context, file, whenMissing string) (*Index, error) {
	text, err := s.file(ctx, hubcap, s.start.GetSHA(), file)
	if err != nil {
		return nil, err
	}
	index, err := ParseIndex([]byte(cmp.Or(text, whenMissing)))
	if err != nil {
		return nil, fmt.Errorf("%s of %s is missing or unreadable: %w; try again later, or look for a newer dbtship", file, hubcap, err)
	}
	return index, nil
}

// file is empty when there is no such file.
func (s *survey) file(ctx context.Context, repo github.Repo, ref, path string) (text string, err error) {
	file, _, _, err := s.api.Repositories.GetContents(ctx, repo.Owner, repo.Name, path, &gh.RepositoryContentGetOptions{Ref: ref})
	if err == nil && file != nil {
		text, err = file.GetContent()
	}
	if github.IsNotFound(err) {
		return "", nil
	}
	return text, github.Explain(err, "read "+path+" of "+repo.String(), github.ReadContents)
}

// readPackage reads what hubcap would.
func (s *survey) readPackage(ctx context.Context) error {
	text, err := s.file(ctx, s.repo, s.details.GetDefaultBranch(), projectFile)
	if err != nil {
		return err
	}
	settings, _ := yamldoc.Parse([]byte(text))
	if s.project = settings.Get("name").Text(); s.project == "" {
		s.obstacle = fmt.Sprintf("The Hub needs a valid `%s` with a `name:` at the root of the branch `%s`, and skips a repository without one. Push it there.",
			projectFile, s.details.GetDefaultBranch())
		return nil
	}
	tags, err := github.All(func(page gh.ListOptions) ([]*gh.RepositoryTag, *gh.Response, error) {
		return s.api.Repositories.ListTags(ctx, s.repo.Owner, s.repo.Name, &page)
	})
	for _, tag := range tags {
		s.tags = append(s.tags, tag.GetName())
	}
	return github.Explain(err, "list the tags of "+s.repo.String(), github.ReadContents)
}

// versionOf is nil for a tag that hubcap ignores.
func versionOf(tag string) *semver.Version {
	version, _ := semver.StrictNewVersion(strings.TrimPrefix(tag, "v"))
	return version
}

// branch is the one that carries the edit in a fork.
func (s *survey) branch() string {
	// A repository's name may hold dots where a ref's may not.
	return "dbtship/add/" + strings.ReplaceAll(strings.ToLower(s.repo.String()), ".", "+")
}

// openRequest finds an open pull request that adds the repository, whoever opened it, or returns nil.
func (s *survey) openRequest(ctx context.Context) (*gh.PullRequest, error) {
	for pull, err := range github.Each(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return s.api.PullRequests.List(ctx, hubcap.Owner, hubcap.Name, &gh.PullRequestListOptions{State: "open", ListOptions: page})
	}) {
		if err != nil {
			return nil, github.Explain(err, "list the pull requests of "+hubcap.String(), github.ReadPulls)
		}
		words := strings.ToLower(pull.GetTitle() + " " + pull.GetBody())
		if pull.GetHead().GetRef() != s.branch() && !strings.Contains(words, strings.ToLower(s.repo.Name)) {
			continue
		}
		// Naming the repository proves nothing; the edit does.
		text, err := s.file(ctx, hubcap, pull.GetHead().GetSHA(), indexFile)
		if err != nil {
			return nil, err
		}
		if index, err := ParseIndex([]byte(text)); err == nil {
			if _, adds := index.find(s.repo); adds {
				return pull, nil
			}
		}
	}
	return nil, nil
}
