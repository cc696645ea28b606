package gitstore

import (
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// A content is an unpacked object. Its data is shared and never changed.
type content struct {
	kind plumbing.ObjectType
	data []byte
}

// A cacheKey is a place in a pack, which is how deltas name their base, or a loose object.
type cacheKey struct {
	pack   *pack
	offset int64
	loose  ID
}

// generationSize holds the sources of a few thousand models.
const generationSize = 12 << 20

// A cache keeps recent objects, so that a file that two refs share, or a base
// that many deltas share, is unpacked once. When the young generation is full,
// the old one is dropped.
type cache struct {
	mu         sync.Mutex
	young, old map[cacheKey]content
	size       int
}

func (c *cache) get(key cacheKey) (content, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, ok := c.young[key]
	if !ok {
		found, ok = c.old[key]
	}
	return found, ok
}

func (c *cache) put(key cacheKey, value content) {
	const entryOverhead = 100
	size := cap(value.data) + entryOverhead
	if size > generationSize/4 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.size+size > generationSize {
		c.old, c.young, c.size = c.young, map[cacheKey]content{}, 0
	}
	c.young[key] = value
	c.size += size
}
