package tree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"
)

// files is the fs.FS of every Snapshot.
type files struct{ root *node }

// wrap gives any fs.FS the package's rules for links.
func wrap(fsys fs.FS) *files {
	if own, ok := fsys.(*files); ok {
		return own
	}
	return &files{newRoot(foreign{fsys})}
}

var errIsFolder = errors.New("is a folder")

func (f *files) find(op, name string, followLast bool) (*node, error) {
	if !fs.ValidPath(name) {
		return nil, pathError(op, name, fs.ErrInvalid)
	}
	found, err := f.root.descend(name, followLast, new(int))
	return found, pathError(op, name, err)
}

// pathError names the path within the tree, in place of any on the machine.
func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

func (f *files) ReadFile(name string) ([]byte, error) {
	found, err := f.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if found.mode.IsDir() {
		return nil, pathError("read", name, errIsFolder)
	}
	data, err := found.source.read(found)
	return data, pathError("read", name, err)
}

func (f *files) ReadDir(name string) ([]fs.DirEntry, error) {
	found, err := f.find("open", name, true)
	if err != nil {
		return nil, err
	}
	if !found.mode.IsDir() {
		return nil, pathError("readdir", name, errNotFolder)
	}
	children, err := found.list()
	if err != nil {
		return nil, pathError("readdir", name, err)
	}
	entries := make([]fs.DirEntry, len(children))
	for i, child := range children {
		shown, err := child.follow(new(int))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, pathError("readlink", child.path, err)
		}
		if err != nil || shown.mode.IsDir() {
			shown = child
		}
		entries[i] = dirEntry{child.name, shown}
	}
	return entries, nil
}

func (f *files) Stat(name string) (fs.FileInfo, error)  { return f.stat(name, true) }
func (f *files) Lstat(name string) (fs.FileInfo, error) { return f.stat(name, false) }

func (f *files) stat(name string, followLast bool) (fs.FileInfo, error) {
	found, err := f.find("stat", name, followLast)
	if err != nil {
		return nil, err
	}
	return dirEntry{path.Base(name), found}.Info()
}

func (f *files) ReadLink(name string) (string, error) {
	found, err := f.find("readlink", name, false)
	if err != nil {
		return "", err
	}
	if !found.isLink() {
		return "", pathError("readlink", name, fs.ErrInvalid)
	}
	target, err := found.source.target(found)
	return target, pathError("readlink", name, err)
}

func (f *files) Open(name string) (fs.File, error) {
	info, err := f.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		entries, err := f.ReadDir(name)
		if err != nil {
			return nil, err
		}
		return &openFolder{opened{info}, entries}, nil
	}
	data, err := f.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return openFile{opened{info}, bytes.NewReader(data)}, nil
}

type dirEntry struct {
	name string
	node *node
}

func (e dirEntry) Name() string      { return e.name }
func (e dirEntry) IsDir() bool       { return e.node.mode.IsDir() }
func (e dirEntry) Type() fs.FileMode { return e.node.mode }

func (e dirEntry) Info() (fs.FileInfo, error) {
	if !e.node.mode.IsRegular() {
		return fileInfo{e, 0, true}, nil
	}
	size, executable, err := e.node.source.stat(e.node)
	if err != nil {
		return nil, pathError("stat", e.node.path, err)
	}
	return fileInfo{e, size, executable}, nil
}

type fileInfo struct {
	dirEntry
	size       int64
	executable bool
}

func (i fileInfo) Size() int64      { return i.size }
func (fileInfo) ModTime() time.Time { return time.Time{} }
func (fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	if i.executable {
		return i.Type() | 0o755
	}
	return i.Type() | 0o644
}

type opened struct{ info fs.FileInfo }

func (o opened) Stat() (fs.FileInfo, error) { return o.info, nil }
func (opened) Close() error                 { return nil }

type openFile struct {
	opened
	*bytes.Reader
}

type openFolder struct {
	opened
	unread []fs.DirEntry
}

func (d *openFolder) Read([]byte) (int, error) {
	return 0, pathError("read", d.info.Name(), errIsFolder)
}

func (d *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(d.unread) {
		count = len(d.unread)
	}
	entries := d.unread[:count:count]
	d.unread = d.unread[count:]
	return entries, nil
}
