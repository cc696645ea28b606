package gitstore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// maxDeltaChain is above the 4,095 that git writes, and ends a damaged chain that loops.
const maxDeltaChain = 10_000

// A pack is one packfile. It is opened on first use and stays open; each
// goroutine reads it through a scanner of its own.
type pack struct {
	stem  string // the path without .pack or .idx
	cache *cache

	opening  sync.Once
	openErr  error
	index    *idxfile.MemoryIndex
	scanners sync.Pool
}

func (p *pack) open() error {
	p.opening.Do(func() {
		err := p.load()
		if p.openErr = damaged(p.stem+".idx", err); errors.Is(err, fs.ErrNotExist) {
			p.openErr = ErrMissing // git gc has replaced the pack
		}
	})
	return p.openErr
}

func (p *pack) load() error {
	indexFile, err := os.Open(p.stem + ".idx")
	if err != nil {
		return err
	}
	defer func() { _ = indexFile.Close() }()
	p.index = idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(indexFile).Decode(p.index); err != nil {
		return err
	}
	file, err := os.Open(p.stem + ".pack")
	p.scanners.New = func() any { return packfile.NewScanner(io.NewSectionReader(file, 0, math.MaxInt64)) }
	return err
}

func (p *pack) find(id ID) (offset int64, err error) {
	if err := p.open(); err != nil {
		return 0, err
	}
	if offset, err = p.index.FindOffset(id); errors.Is(err, plumbing.ErrObjectNotFound) {
		return 0, ErrMissing
	}
	return offset, err
}

func (p *pack) startingWith(first byte) (ids []ID) {
	if p.open() != nil || p.index.FanoutMapping[first] < 0 {
		return nil
	}
	for name := range slices.Chunk(p.index.Names[p.index.FanoutMapping[first]], len(ID{})) {
		ids = append(ids, ID(name))
	}
	return ids
}

func (p *pack) read(id ID) (content, error) {
	offset, err := p.find(id)
	if err != nil {
		return content{}, err
	}
	found, err := p.readAt(offset, 0)
	if err != nil {
		return content{}, damaged(p.stem+".pack", err)
	}
	return found, nil
}

func (p *pack) readAt(offset int64, depth int) (content, error) {
	key := cacheKey{pack: p, offset: offset}
	if found, ok := p.cache.get(key); ok {
		return found, nil
	}
	header, data, err := p.inflate(offset)
	if err != nil {
		return content{}, err
	}
	found := content{header.Type, data}
	if header.Type.IsDelta() {
		if found, err = p.applyDelta(header, data, depth); err != nil {
			return content{}, err
		}
	}
	p.cache.put(key, found)
	return found, nil
}

func (p *pack) inflate(offset int64) (*packfile.ObjectHeader, []byte, error) {
	scanner := p.scanners.Get().(*packfile.Scanner)
	defer p.scanners.Put(scanner)
	header, err := scanner.SeekObjectHeader(offset)
	if err != nil {
		return nil, nil, err
	}
	reader, err := scanner.ReadObject()
	if err != nil {
		return nil, nil, err
	}
	data, err := readSized(reader, header.Length)
	return header, data, errors.Join(err, reader.Close())
}

func (p *pack) applyDelta(header *packfile.ObjectHeader, delta []byte, depth int) (base content, err error) {
	if depth > maxDeltaChain {
		return content{}, packfile.ErrInvalidDelta
	}
	// A delta opens with the sizes of its base and of its result.
	sizes := bytes.NewReader(delta)
	for range 2 {
		if size, _ := binary.ReadUvarint(sizes); size > maxObjectSize {
			return content{}, errTooLarge
		}
	}
	offset := header.OffsetReference
	if header.Type == plumbing.REFDeltaObject {
		if offset, err = p.find(header.Reference); err != nil {
			return content{}, err
		}
	}
	if base, err = p.readAt(offset, depth+1); err != nil {
		return content{}, err
	}
	data, err := packfile.PatchDelta(base.data, delta)
	return content{base.kind, data}, err
}
