package deps

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
)

// An archive beyond these limits is no dbt package.
const (
	maxUnpackedBytes = 1 << 30
	maxEntries       = 200_000
	maxDepth         = 64
)

// An unpacker writes the one folder in a tar archive, and nothing outside its root.
type unpacker struct {
	root *os.Root
	// source names the archive in messages.
	source string
	top    string
	bytes  int64
	// links maps each symbolic link to its target.
	links map[string]string
}

// unpack writes the contents of the archive's single top-level folder into dir.
func unpack(archive io.Reader, dir, source string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return cacheError(err)
	}
	defer func() { _ = root.Close() }()
	u := unpacker{root: root, source: source, links: map[string]string{}}
	// Headers and padding count too, and the size of a sparse file is counted in add.
	stream := io.LimitReader(archive, 2*maxUnpackedBytes)
	if err = u.addAll(tar.NewReader(stream)); err == nil {
		// A compressed stream is checked only at its end.
		_, err = io.Copy(io.Discard, stream)
	}
	if err != nil {
		return fmt.Errorf("unpack %s: %w", source, err)
	}
	// Links come last, so that no entry is written through one. A Snapshot follows
	// only those that stay inside. Windows lets few users make links at all.
	for name, target := range u.links {
		_ = root.Symlink(target, name)
	}
	return nil
}

func (u *unpacker) addAll(entries *tar.Reader) error {
	for range maxEntries {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := u.add(header, entries); err != nil {
			return err
		}
	}
	return u.tooLarge()
}

func (u *unpacker) tooLarge() error {
	return &Unsupported{Message: fmt.Sprintf("%s holds more than %d MiB, %d files or %d levels of folders; depend on a smaller archive",
		u.source, maxUnpackedBytes>>20, maxEntries, maxDepth)}
}

func (u *unpacker) add(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader || path.Clean(header.Name) == "." {
		return nil
	}
	if header.Size > maxUnpackedBytes-u.bytes || strings.Count(header.Name, "/") > maxDepth {
		return u.tooLarge()
	}
	u.bytes += header.Size
	name, err := u.inside(header.Name, header.Typeflag == tar.TypeDir)
	if err != nil {
		return err
	}
	if err := u.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return u.root.MkdirAll(name, 0o755)
	case tar.TypeReg, tar.TypeGNUSparse:
		return u.write(name, content)
	case tar.TypeLink:
		original, err := u.inside(header.Linkname, false)
		if err != nil {
			return err
		}
		return u.root.Link(original, name)
	case tar.TypeSymlink:
		u.links[name] = header.Linkname
	}
	return nil
}

// inside returns an entry's path below the top-level folder.
func (u *unpacker) inside(entry string, isDir bool) (string, error) {
	top, rest, _ := strings.Cut(path.Clean(entry), "/")
	if u.top == "" {
		u.top = top
	}
	if top != u.top || top == "" || top == ".." || rest == "" && !isDir {
		return "", faultf("%s has %.200q outside the package's folder; the archive must hold one folder, with dbt_project.yml in it",
			u.source, entry)
	}
	return path.Clean(rest), nil
}

func (u *unpacker) write(name string, content io.Reader) error {
	file, err := u.root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
