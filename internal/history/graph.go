package history

import (
	"container/heap"
	"errors"
	"slices"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

type commit struct {
	id, tree        gitstore.ID
	parents         []gitstore.ID
	time            int64
	author, message string
}

// A graph remembers the commits that it has read. It goes by the parents that
// a commit names, so a shallow clone's history continues in the cache.
type graph struct {
	store *gitstore.Store
	known map[gitstore.ID]*commit
	// cut is set when a walk meets a parent that is nowhere at hand.
	cut bool
}

// commit also accepts an annotated tag.
func (g *graph) commit(id gitstore.ID) (*commit, error) {
	if c, ok := g.known[id]; ok {
		return c, nil
	}
	read, err := g.store.Commit(id)
	if err != nil {
		return nil, err
	}
	c, ok := g.known[read.Hash]
	if !ok {
		c = &commit{read.Hash, read.TreeHash, read.ParentHashes, read.Committer.When.Unix(), read.Author.Name, read.Message}
	}
	g.known[id], g.known[read.Hash] = c, c
	return c, nil
}

func (g *graph) parents(c *commit) ([]*commit, error) {
	parents := make([]*commit, 0, len(c.parents))
	for _, id := range c.parents {
		switch parent, err := g.commit(id); {
		case errors.Is(err, gitstore.ErrMissing):
			g.cut = true
		case err != nil:
			return nil, err
		default:
			parents = append(parents, parent)
		}
	}
	return parents, nil
}

// contains reports whether c is head or one of its ancestors.
func (g *graph) contains(head, c *commit) (bool, error) {
	only, err := g.since(c, head)
	return len(only) == 0, err
}

// since returns, newest first, the commits that head reaches and no base does.
// Like git, it walks by date, and so reads little beyond where the lines meet.
func (g *graph) since(head *commit, bases ...*commit) ([]*commit, error) {
	// A few steps more than the dates call for make up for a clock that was wrong.
	const extraSteps = 10
	w := walk{visits: map[*commit]*visit{}}
	w.reach(head, false)
	for _, base := range bases {
		w.reach(base, true)
	}
	var found []*commit
	oldest := head.time
	for extra := extraSteps; len(w.queue) > 0 && extra > 0; {
		next := w.next()
		if !next.excluded {
			found, oldest = append(found, next.commit), min(oldest, next.time)
		}
		var err error
		if next.parents, err = g.parents(next.commit); err != nil {
			return nil, err
		}
		for _, parent := range next.parents {
			w.reach(parent, next.excluded)
		}
		if w.wanted == 0 && next.excluded && (next.time < oldest || w.visits[head].excluded) {
			extra--
		}
	}
	return slices.DeleteFunc(found, func(c *commit) bool { return w.visits[c].excluded }), nil
}

type visit struct {
	*commit
	order            int
	excluded, queued bool
	parents          []*commit // set once it has left the queue
}

type walk struct {
	visits map[*commit]*visit
	queue  newestFirst
	wanted int // queued and not excluded
}

func (w *walk) reach(c *commit, excluded bool) {
	if w.visits[c] == nil {
		w.visits[c] = &visit{commit: c, order: len(w.visits), queued: true}
		w.wanted++
		heap.Push(&w.queue, w.visits[c])
	}
	for pending := []*commit{c}; excluded && len(pending) > 0; pending = pending[1:] {
		if v := w.visits[pending[0]]; !v.excluded {
			v.excluded = true
			pending = append(pending, v.parents...)
			if v.queued {
				w.wanted--
			}
		}
	}
}

func (w *walk) next() *visit {
	v := w.queue[0]
	heap.Pop(&w.queue)
	v.queued = false
	if !v.excluded {
		w.wanted--
	}
	return v
}

type newestFirst []*visit

func (q newestFirst) Len() int      { return len(q) }
func (q newestFirst) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *newestFirst) Push(v any)   { *q = append(*q, v.(*visit)) }

func (q newestFirst) Less(i, j int) bool {
	return q[i].time > q[j].time || q[i].time == q[j].time && q[i].order < q[j].order
}

func (q *newestFirst) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
