package hubtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"path"
	"testing"
	"testing/fstest"
)

// Tarball returns a .tar.gz file that holds the files, keyed by path, in one folder.
func Tarball(t testing.TB, folder string, files map[string]string) []byte {
	t.Helper()
	content := fstest.MapFS{}
	for name, text := range files {
		content[path.Join(folder, name)] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		for dir := path.Dir(path.Join(folder, name)); dir != "."; dir = path.Dir(dir) {
			// The folders that MapFS makes up are read-only.
			content[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
		}
	}
	var buffer bytes.Buffer
	compressed := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(compressed)
	if err := errors.Join(archive.AddFS(content), archive.Close(), compressed.Close()); err != nil {
		t.Fatalf("write a tarball: %v", err)
	}
	return buffer.Bytes()
}
