package deps

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path/filepath"

	"github.com/dbtship/dbtship/internal/deps/download"
)

// pinTarball fetches a tarball entry. What a URL serves can change, so the
// record holds the hash of its content, under which the files are cached.
func (s *resolution) pinTarball(ctx context.Context, req request) (*pin, error) {
	from := remote{what: req.source(), server: req.Tarball, key: []string{string(KindTarball), req.Tarball}}
	content := func(hash string) remote {
		return remote{what: from.what, server: from.server, key: []string{string(KindTarball), req.Tarball, hash}}
	}
	hash, err := remember(ctx, s, record[string]{remote: from, large: true, fetch: func(ctx context.Context) (hash string, err error) {
		s.sayOnce("fetching %s", from.what)
		err = withScratch(filepath.Dir(s.cachePath(from)), func(scratch string) error {
			if hash, err = unpackURL(ctx, req.Tarball, scratch); err != nil {
				return err
			}
			return publish(scratch, s.cachePath(content(hash)))
		})
		return hash, err
	}})
	if err != nil {
		return nil, err
	}
	files, err := s.files(ctx, content(hash), fillFromURL(req.Tarball))
	if err != nil {
		return nil, err
	}
	pinned, err := pinTree(req, files, "")
	if err != nil {
		return nil, err
	}
	pinned.folder = req.Name
	return pinned, nil
}

func fillFromURL(address string) func(ctx context.Context, dir string) error {
	return func(ctx context.Context, dir string) error {
		_, err := unpackURL(ctx, address, dir)
		return err
	}
}

// unpackURL writes the package in a .tar.gz file into dir and returns the hash of the archive.
func unpackURL(ctx context.Context, address, dir string) (hash string, err error) {
	shown := download.Redact(address)
	body, err := download.Get(ctx, address)
	if download.NotFound(err) {
		return "", faultf("%s does not exist; correct the URL or choose another version", shown)
	}
	if err != nil {
		return "", fmt.Errorf("%w; check the network and try again", err)
	}
	defer func() { _ = body.Close() }()
	archive, err := gzip.NewReader(body)
	if err != nil {
		return "", fmt.Errorf("unpack %s: %w; check that it is a .tar.gz file and try again", shown, err)
	}
	sum := sha256.New()
	if err := unpack(io.TeeReader(archive, sum), dir, shown); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
