package gitstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// An ID is an object's hash.
type ID = plumbing.Hash

// ErrMissing means that a shallow or partial clone lacks an object. It is
// deliberately not an fs.ErrNotExist: the file exists, only not here.
var ErrMissing = errors.New("not in this clone")

// maxObjectSize refuses what would exhaust memory; GitHub accepts 100 MB.
const maxObjectSize = 512 << 20

// A Store reads objects from one or more repositories and their alternates.
// It is safe for concurrent use.
type Store struct {
	cache cache

	mu      sync.Mutex
	dirs    []string
	packs   []*pack
	scanned bool
}

// NewStore returns the objects of the repository at gitDir. It reads nothing yet.
func NewStore(gitDir string) *Store {
	s := new(Store)
	s.Add(gitDir)
	return s
}

// Add makes another repository's objects readable, or those that one has gained.
func (s *Store) Add(gitDir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dir := filepath.Join(gitDir, "objects"); !slices.Contains(s.dirs, dir) {
		s.dirs = append(s.dirs, dir)
	}
	s.scanned = false
}

// places returns the object folders and their packs.
func (s *Store) places(rescan bool) ([]string, []*pack) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; (rescan || !s.scanned) && i < len(s.dirs); i++ {
		s.addAlternates(s.dirs[i])
		s.addPacks(filepath.Join(s.dirs[i], "pack"))
	}
	s.scanned = true
	return s.dirs, s.packs
}

func (s *Store) addAlternates(dir string) {
	list, _ := os.ReadFile(filepath.Join(dir, "info", "alternates"))
	for line := range strings.Lines(string(list)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		other, err := filepath.EvalSymlinks(relativeTo(dir, line))
		if err == nil && !slices.Contains(s.dirs, other) {
			s.dirs = append(s.dirs, other)
		}
	}
}

func (s *Store) addPacks(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		stem, isIndex := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".idx")
		if isIndex && !slices.ContainsFunc(s.packs, func(p *pack) bool { return p.stem == stem }) {
			s.packs = append(s.packs, &pack{stem: stem, cache: &s.cache})
		}
	}
}

// Has reports whether an object is present, without reading it.
func (s *Store) Has(id ID) bool {
	dirs, packs := s.places(false)
	return slices.ContainsFunc(packs, func(p *pack) bool { _, err := p.find(id); return err == nil }) ||
		slices.ContainsFunc(dirs, func(dir string) bool { return exists(dir, looseName(id)) })
}

// WithPrefix returns the objects whose hash starts with at least two lower-case
// hexadecimal digits.
func (s *Store) WithPrefix(prefix string) []ID {
	dirs, packs := s.places(false)
	var ids []ID
	for _, p := range packs {
		ids = append(ids, p.startingWith(plumbing.NewHash(prefix[:2])[0])...)
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, prefix[:2]))
		for _, entry := range entries {
			ids = append(ids, plumbing.NewHash(prefix[:2]+entry.Name()))
		}
	}
	ids = slices.DeleteFunc(ids, func(id ID) bool { return !strings.HasPrefix(id.String(), prefix) })
	plumbing.HashesSort(ids)
	return slices.Compact(ids)
}

func (s *Store) read(id ID) (content, error) {
	found, err := s.search(id, false)
	if errors.Is(err, ErrMissing) { // git gc may have just moved it
		found, err = s.search(id, true)
	}
	if err != nil {
		return content{}, fmt.Errorf("git object %.12s: %w", id, err)
	}
	return found, nil
}

func (s *Store) search(id ID, rescan bool) (content, error) {
	dirs, packs := s.places(rescan)
	for _, p := range packs {
		if found, err := p.read(id); !errors.Is(err, ErrMissing) {
			return found, err
		}
	}
	if found, ok := s.cache.get(cacheKey{loose: id}); ok {
		return found, nil
	}
	for _, dir := range dirs {
		found, err := readLoose(filepath.Join(dir, looseName(id)))
		if err == nil {
			s.cache.put(cacheKey{loose: id}, found)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return content{}, ErrMissing
}

func looseName(id ID) string {
	digits := id.String()
	return filepath.Join(digits[:2], digits[2:])
}

func readLoose(name string) (content, error) {
	file, err := os.Open(name)
	if err != nil {
		return content{}, err
	}
	defer func() { _ = file.Close() }()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return content{}, damaged(name, err)
	}
	defer func() { _ = reader.Close() }()
	kind, size, err := reader.Header()
	if err != nil {
		return content{}, damaged(name, err)
	}
	data, err := readSized(reader, size)
	return content{kind, data}, damaged(name, err)
}

var errTooLarge = fmt.Errorf("larger than %d MB; keep such a file out of the package", maxObjectSize>>20)

func readSized(from io.Reader, size int64) ([]byte, error) {
	if size < 0 || size > maxObjectSize {
		return nil, errTooLarge
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(from, data); err != nil {
		return nil, err
	}
	// zlib verifies its checksum when it is read to the end.
	_, err := io.Copy(io.Discard, from)
	return data, err
}

func damaged(name string, err error) error {
	if err == nil || errors.Is(err, errTooLarge) {
		return err
	}
	return fmt.Errorf("%s cannot be read (%s); run `git fsck`", name, err.Error())
}
