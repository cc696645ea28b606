// Package pipeline runs dbtship's jobs from start to end. The terminal and the
// Action fill the same Options, call the same function and get the same report.
package pipeline

import (
	"context"
	"time"

	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/progress"
	"github.com/dbtship/dbtship/internal/report"
)

// Options say what to work on. Each job reads those that apply to it.
type Options struct {
	// Dir is the package's folder. Base, Head and Bump are the flags of those names.
	Dir, Base, Head, Bump string
	Offline               bool
	// Dbt is the user's own dbt; empty means the pinned one.
	Dbt     string
	Timeout time.Duration
	// Scenarios and DbtVersions ask for consumer runs besides the configured ones.
	Scenarios, DbtVersions []string
	// Profile names the warehouse to build on; zero means an in-memory DuckDB. It never comes from the package's files.
	Profile dbtrun.ProfileOptions
	// AirbyteCatalog is a file on disk, which takes the place of a catalog kept in the package.
	AirbyteCatalog string
	// Token lets a shallow checkout fetch its baseline from GitHub.
	Token string
	// Labels are the pull request's labels, which can raise the bump.
	Labels []string
	// Pull is set when the head belongs to a pull request.
	Pull *Pull
	Log  *progress.Log
}

// A Job is a command that gives a report.
type Job func(context.Context, Options) (*report.Report, error)

// A step adds its part to a session's report.
type step func(*session, context.Context) error

func run(ctx context.Context, opts Options, steps ...step) (*report.Report, error) {
	s, err := open(ctx, opts)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if err := step(s, ctx); err != nil {
			return nil, err
		}
	}
	if err := s.setPullApart(ctx); err != nil {
		return nil, err
	}
	return s.report, nil
}

// Check tests the package in consumer projects, compares it with its baseline and drafts the notes.
func Check(ctx context.Context, opts Options) (*report.Report, error) {
	return run(ctx, opts, (*session).readBoth, (*session).test, (*session).compare, (*session).draftNotes)
}

// Diff compares the package with its baseline from the files alone.
func Diff(ctx context.Context, opts Options) (*report.Report, error) {
	return run(ctx, opts, (*session).readBoth, (*session).compare)
}

// Notes drafts the release notes from the files alone.
func Notes(ctx context.Context, opts Options) (*report.Report, error) {
	return run(ctx, opts, (*session).readBoth, (*session).compare, (*session).draftNotes)
}

// Test builds the package in consumer projects. It uses a baseline only when opts names one.
func Test(ctx context.Context, opts Options) (*report.Report, error) {
	read := (*session).readHead
	if opts.Base != "" {
		read = (*session).readBoth
	}
	return run(ctx, opts, read, (*session).test)
}

// Audit compares every past release with the one before it.
func Audit(ctx context.Context, opts Options) (*report.Report, error) {
	return run(ctx, opts, (*session).audit)
}
