package consumer

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A job is a plan to execute and the place for its build.
type job struct {
	plan plan
	into **build
	// excuse, when it is set, takes an error that would otherwise end the whole test.
	excuse *string
}

// A queue gives each core one job at a time, in the order in which jobs were begun.
type queue struct {
	cores chan struct{}
	// admitted is closed once the latest job has a core.
	admitted chan struct{}
	running  sync.WaitGroup
}

func newQueue() *queue {
	q := &queue{cores: make(chan struct{}, runtime.GOMAXPROCS(0)), admitted: make(chan struct{})}
	close(q.admitted)
	return q
}

// begin queues jobs, the longest first so that they end together. Only one goroutine may call it.
func (t *tester) begin(ctx context.Context, jobs ...job) (wait func() error) {
	slices.SortStableFunc(jobs, func(a, b job) int { return b.plan.weight() - a.plan.weight() })
	q := t.queue
	group, ctx := errgroup.WithContext(ctx)
	for _, job := range jobs {
		turn, admitted := q.admitted, make(chan struct{})
		q.admitted = admitted
		q.running.Add(1)
		group.Go(func() error {
			defer q.running.Done()
			<-turn
			q.cores <- struct{}{}
			close(admitted)
			defer func() { <-q.cores }()
			return t.do(ctx, job)
		})
	}
	return group.Wait
}

// gather makes builds that serve only as evidence. One that cannot be made stays nil.
func (t *tester) gather(ctx context.Context, jobs ...job) { _ = t.begin(ctx, jobs...)() }

func (t *tester) do(ctx context.Context, job job) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	built, err := t.execute(ctx, job.plan)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && job.excuse != nil:
		*job.excuse = err.Error()
	case err != nil && job.plan.evidenceOnly:
		t.Log.Stepf("going on without the run %q: %v", job.plan.name, err)
	case err != nil:
		return fmt.Errorf("run %q: %w", job.plan.name, err)
	default:
		if job.plan.evidenceOnly && built.manifest == nil && len(built.problems) > 0 {
			t.Log.Stepf("going on without the run %q: %s", job.plan.name, built.problems[0].Message)
		}
		*job.into = built
	}
	return nil
}
