package pipeline

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/history"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/release/bump"
	"github.com/dbtship/dbtship/release/changes"
	"github.com/dbtship/dbtship/release/pull"
)

// A Pull is the pull request that the head belongs to.
type Pull struct {
	history.Pull
	Trust Trust
}

// Trust says how far a pull request's own files are believed.
type Trust int

// Each degree adds its limits to those before it.
const (
	// Trusted is a branch of the repository itself.
	Trusted Trust = iota
	// Fork is a fork's in a job without secrets. The target branch's configuration decides the version.
	Fork
	// NamedFork is a commit that a maintainer named, in a job with secrets. All
	// configuration is the target branch's, and no path leads out of the repository.
	NamedFork
	// UnseenFork is any other fork's in a job with secrets. It must not be run,
	// and fetches only from the Hub and from where the target branch does.
	UnseenFork
)

// openPull takes the place of reading the head and its configuration.
func (s *session) openPull(ctx context.Context) (err error) {
	trust := s.opts.Pull.Trust
	target, start, err := s.repo.EnterPull(ctx, s.opts.Pull.Pull)
	switch {
	case err == nil:
		s.pullStart = &start
	case trust > Fork:
		return fmt.Errorf("a fork is judged by its target branch's configuration, but %w", err)
	default:
		s.opts.Log.Stepf("this pull request's changes cannot be told from earlier ones: %v", err)
	}
	if s.headTree, err = s.repo.Head(ctx); err != nil {
		return err
	}
	if trust <= Fork {
		// A mistake in a fork's file is reported now, and not after the merge.
		if s.config, err = config.Load(s.headTree); err != nil || trust == Trusted {
			return err
		}
	}
	own := s.config
	if s.pullStart == nil {
		s.config = config.Config{} // The defaults excuse nothing.
	} else if s.config, err = config.Load(target); err != nil {
		return fmt.Errorf("on the target branch: %w", err)
	}
	if trust == Fork {
		s.config.Test = own.Test
		return nil
	}
	s.headTree.Disk = ""
	if trust == UnseenFork {
		known := map[string]bool{}
		for _, dependency := range s.resolver.AtHand(ctx, target) {
			if dependency.Kind == deps.KindGit || dependency.Kind == deps.KindTarball {
				known[dependency.Source] = true
			}
		}
		s.resolver.OnlyFrom = known
	}
	return nil
}

// setPullApart tells the pull request's changes from those that its target branch already has.
func (s *session) setPullApart(ctx context.Context) error {
	if s.pullStart == nil || s.report.Changes == nil {
		return nil
	}
	var start *version
	if _, err := fs.Stat(s.pullStart.FS, path.Join(s.pullStart.Dir, tree.ProjectFile)); err == nil {
		if start, err = s.read(*s.pullStart); err != nil {
			return err
		}
	}
	sides := pull.Sides{Differ: true}
	var err error
	if sides.Own, sides.Start, sides.Head, err = s.changesBetween(ctx, start, s.head); err != nil {
		return err
	}
	if start != nil {
		if sides.Earlier, _, _, err = s.changesBetween(ctx, s.base, start); err != nil {
			return err
		}
		if sides.Differ, err = tree.Differ(start.Tree, s.head.Tree); err != nil {
			return err
		}
	}
	r := s.report
	level := pull.SetApart(r, sides)
	r.Pull.ConfigIgnored = s.opts.Pull.Trust > Trusted && !bytes.Equal(configText(*s.pullStart), configText(s.headTree))

	commits, err := s.repo.Commits(ctx, &history.Release{Tree: *s.pullStart})
	if err != nil {
		return err
	}
	decision, err := bump.Decide(bump.Input{Base: s.baseVersion(), Level: level, Commits: commits, Labels: s.opts.Labels, Mapping: s.config.Bump})
	if r.Pull.Bump = decision.Bump; r.FirstRelease && decision.Bump != report.NoBump {
		r.Pull.Bump = r.Bump
	}
	return err
}

func (s *session) changesBetween(ctx context.Context, from, to *version) (_ changes.Result, before, after *surface.Surface, err error) {
	if before, after, err = s.surfaces(ctx, from, to); err != nil {
		return changes.Result{}, nil, nil, err
	}
	before, after = withCatalogs(from, to, before, after)
	return changes.Compare(before, after, s.config, s.report.BaseVersion), before, after, nil
}

func configText(files tree.Snapshot) []byte {
	text, _ := fs.ReadFile(files.FS, path.Join(files.Dir, config.FileName)) // An absent file is an empty one.
	return text
}
