package pipeline

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/dbtship/dbtship/checks/consumer"
	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/airbyte"
	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/release/bump"
	"github.com/dbtship/dbtship/release/changes"
)

// A session is one job on one package: what its steps share, and the report that they fill.
type session struct {
	opts     Options
	repo     *history.Repo
	headTree tree.Snapshot
	config   config.Config
	resolver *deps.Resolver
	files    project.Cache
	catalogs airbyte.Cache
	// catalog is the one that the user named, or else the head's own. It may be nil.
	catalog *airbyte.Catalog

	head *version
	// base and baseline are nil when there is no release yet.
	base     *version
	baseline *history.Release
	commits  []history.Commit
	tested   consumer.Result
	// pullStart is where a pull request's own changes start; it is nil when that is not known.
	pullStart *tree.Snapshot

	report *report.Report
}

// open checks all that the user gave before any slow work starts.
func open(ctx context.Context, opts Options) (*session, error) {
	if err := bump.CheckChoice(opts.Bump); err != nil {
		return nil, err
	}
	repo, err := history.Open(ctx, history.Options{
		Dir: opts.Dir, Base: opts.Base, Head: opts.Head, Offline: opts.Offline, Token: opts.Token, Log: opts.Log,
	})
	if err != nil {
		return nil, err
	}
	s := &session{
		opts: opts, repo: repo, report: new(report.Report),
		resolver: &deps.Resolver{Hub: hub.NewClient(hub.BaseURL()), Offline: opts.Offline, Log: opts.Log},
	}
	if opts.Pull != nil {
		err = s.openPull(ctx)
	} else if s.headTree, err = repo.Head(ctx); err == nil {
		s.config, err = config.Load(s.headTree)
	}
	if err != nil {
		return nil, err
	}
	if err := s.config.Test.Request(opts.Scenarios, opts.DbtVersions); err != nil {
		return nil, err
	}
	if opts.AirbyteCatalog != "" {
		if s.catalog, err = airbyte.ReadFile(opts.AirbyteCatalog); err != nil {
			return nil, err
		}
	}
	s.report.Dir = s.headTree.Dir
	return s, s.config.CheckRules(changes.IDs())
}

func (s *session) readHead(context.Context) error {
	var err error
	if s.head, err = s.read(s.headTree); err != nil {
		return err
	}
	s.report.Package, s.report.Head = s.head.Name, s.headTree.Label
	s.report.Findings = append([]report.Finding{}, s.head.Faults...)
	if s.catalog == nil {
		s.catalog, err = s.head.catalog()
	}
	return err
}

func (s *session) readBase(ctx context.Context) error {
	var err error
	if s.baseline, err = s.repo.Baseline(ctx); err != nil || s.baseline == nil {
		return err
	}
	s.report.Base = s.baseline.Tree.Label
	s.base, err = s.read(s.baseline.Tree)
	return err
}

func (s *session) readBoth(ctx context.Context) error {
	var base errgroup.Group
	base.Go(func() error { return s.readBase(ctx) })
	headErr := s.readHead(ctx)
	// A fault of the head explains one of the baseline, and not the other way.
	if baseErr := base.Wait(); headErr == nil {
		return baseErr
	}
	return headErr
}
