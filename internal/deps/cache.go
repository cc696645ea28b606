package deps

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dbtship/dbtship/internal/cachedir"
	"github.com/dbtship/dbtship/internal/tree"
)

// cacheLayout changes whenever older entries would be misread.
const cacheLayout = "v1"

// How long AtHand trusts a record, and how long it waits for one or for files.
const (
	freshFor       = time.Hour
	briefLookup    = 2 * time.Second
	briefDownload  = 15 * time.Second
	lookupPatience = 30 * time.Second
	// downloadPatience only ends a transfer that has stalled.
	downloadPatience = 5 * time.Minute
)

// A remote is something that is fetched and cached.
type remote struct {
	// what names it in messages.
	what string
	// server groups the things that are out of reach together.
	server string
	// key identifies it. Only its hash reaches the disk, as it may hold credentials.
	key []string
}

func (s *resolution) cachePath(r remote) string {
	sum := sha256.Sum256([]byte(strings.Join(r.key, "\x00")))
	return filepath.Join(s.cacheDir, "deps", cacheLayout, hex.EncodeToString(sum[:16]))
}

// A record is a cached answer that the server may change, such as a listing or a branch's commit.
type record[T any] struct {
	remote
	fetch func(context.Context) (T, error)
	// final, if set, picks out the answers that never change.
	final func(T) bool
	// large is set when fetch downloads a whole package.
	large bool
}

// remember returns a record's value: the cached one when it can be trusted or
// the server is out of reach, and otherwise a new one.
func remember[T any](ctx context.Context, s *resolution, r record[T]) (T, error) {
	file := s.cachePath(r.remote) + ".json"
	cached, written, found := readRecord[T](file)
	_, refreshed := s.refreshed.Load(file)
	if found && (s.Offline || refreshed || r.final != nil && r.final(cached) ||
		s.bestEffort && time.Since(written).Abs() < freshFor) {
		return cached, nil
	}
	var value T
	err := s.outage(r.remote)
	if err == nil || !found {
		err = s.contact(ctx, r.remote, r.large, func(ctx context.Context) (err error) {
			value, err = r.fetch(ctx)
			return err
		})
	}
	switch {
	case err == nil:
		err = writeRecord(file, value)
	case found && !isFault(err) && ctx.Err() == nil:
		if s.bestEffort {
			return cached, nil
		}
		s.sayOnce("using the cached copy of %s from %s, because it could not be refreshed: %v",
			r.what, written.Format(time.DateOnly), err)
		value, err = cached, nil
	}
	if err == nil {
		s.refreshed.Store(file, true)
	}
	return value, err
}

// contact runs a fetch within the time that this resolution can spare.
func (s *resolution) contact(ctx context.Context, r remote, large bool, fetch func(context.Context) error) error {
	if s.Offline {
		return fmt.Errorf("%s is not in the cache; run once without --offline to fetch it", r.what)
	}
	if err := s.outage(r); err != nil && s.bestEffort {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, s.patience(large))
	defer cancel()
	err := fetch(limited)
	if err != nil && !isFault(err) && ctx.Err() == nil {
		if _, known := s.outages.LoadOrStore(attempt{r.server, s.bestEffort}, err); !known && s.bestEffort {
			s.Log.Stepf("going on with the dependencies that are cached: %v", err)
		}
	}
	return err
}

// An attempt keeps AtHand's brief tries apart from the patient ones, which a slow server may still answer.
type attempt struct {
	server string
	brief  bool
}

// outage returns the error with which r's server has already failed, if any.
func (s *resolution) outage(r remote) error {
	known, _ := s.outages.Load(attempt{r.server, s.bestEffort})
	err, _ := known.(error)
	return err
}

func (s *resolution) patience(large bool) time.Duration {
	switch {
	case s.bestEffort && large:
		return briefDownload
	case s.bestEffort:
		return briefLookup
	case large:
		return downloadPatience
	default:
		return lookupPatience
	}
}

// readRecord treats a damaged record as absent, so that it is fetched again.
func readRecord[T any](file string) (value T, written time.Time, found bool) {
	info, err := os.Stat(file)
	if err != nil {
		return value, written, false
	}
	data, err := os.ReadFile(file)
	found = err == nil && json.Unmarshal(data, &value) == nil
	return value, info.ModTime(), found
}

func writeRecord(file string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode a cache record: %w", err)
	}
	return withScratch(filepath.Dir(file), func(scratch string) error {
		draft := filepath.Join(scratch, "record")
		if err := os.WriteFile(draft, data, 0o600); err != nil {
			return cacheError(err)
		}
		return publish(draft, file)
	})
}

// files returns a package that never changes, and has fill write it into an empty folder if it is not cached.
func (s *resolution) files(ctx context.Context, r remote, fill func(ctx context.Context, dir string) error) (tree.Snapshot, error) {
	dir := s.cachePath(r)
	if !exists(dir) {
		err := s.contact(ctx, r, true, func(ctx context.Context) error {
			s.sayOnce("fetching %s", r.what)
			return withScratch(filepath.Dir(dir), func(scratch string) error {
				if err := fill(ctx, scratch); err != nil {
					return err
				}
				return publish(scratch, dir)
			})
		})
		if err != nil {
			return tree.Snapshot{}, err
		}
	}
	return tree.FromFS(os.DirFS(dir), r.what), nil
}

// withScratch lends work a new folder inside parent, from where a rename is atomic.
func withScratch(parent string, work func(scratch string) error) error {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return cacheError(err)
	}
	scratch, err := os.MkdirTemp(parent, "partial-")
	if err != nil {
		return cacheError(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	return work(scratch)
}

// publish makes a finished entry visible. Losing the race to another run is no
// failure, since that run wrote the same.
func publish(draft, entry string) error {
	if err := os.Rename(draft, entry); err != nil && !exists(entry) {
		return cacheError(err)
	}
	return nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func cacheError(err error) error {
	return fmt.Errorf("write to the cache: %w; set %s to a writable folder", err, cachedir.EnvVar)
}
