package project

import (
	"bytes"
	"io/fs"
	"sync"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// ContentID is git's hash of a file.
type ContentID = [20]byte

// A Cache shares parsed files between versions of a package, so that a file
// that did not change is read once. The zero value is ready, and safe for concurrent use.
type Cache struct {
	files sync.Map
}

type syntax uint8

const (
	asYAML syntax = iota
	asTemplate
	asMacros
	asSnapshots
	asDocs
)

type fileKey struct {
	name    string
	content ContentID
	syntax  syntax
}

type parsedFile struct {
	content  ContentID
	document *yamldoc.Node
	snippets []Snippet
	template *jinja.Template
	faults   []report.Finding
	// varFaults are in values under `vars`, which dbt renders only when they are read.
	varFaults map[*yamldoc.Node]report.Finding
}

// identify returns a file's hash and a way to its bytes, which a git ref then need not read.
func identify(snapshot tree.Snapshot, name string) (ContentID, func() ([]byte, error)) {
	if id, ok := snapshot.ContentID(name); ok {
		return id, func() ([]byte, error) { return fs.ReadFile(snapshot.FS, name) }
	}
	data, err := fs.ReadFile(snapshot.FS, name)
	return plumbing.ComputeHash(plumbing.BlobObject, data), func() ([]byte, error) { return data, err }
}

func (c *Cache) parse(snapshot tree.Snapshot, name string, as syntax) (*parsedFile, error) {
	id, read := identify(snapshot, name)
	parse, _ := c.files.LoadOrStore(fileKey{name, id, as}, sync.OnceValues(func() (*parsedFile, error) {
		data, err := read()
		if err != nil {
			return nil, err
		}
		file := parseFile(name, data, as)
		file.content = id
		return file, nil
	}))
	return parse.(func() (*parsedFile, error))()
}

func parseFile(name string, data []byte, as syntax) *parsedFile {
	file := new(parsedFile)
	if !utf8.Valid(data) {
		before, _, _ := bytes.Cut(bytes.ToValidUTF8(data, []byte{0}), []byte{0})
		place := report.Place{File: name, Line: 1 + bytes.Count(before, []byte("\n"))}
		file.faults = append(file.faults, Faultf(UnreadableFile, place, "dbt reads only UTF-8. Save the file as UTF-8."))
		return file
	}
	var errs []*jinja.SyntaxError
	switch as {
	case asYAML:
		file.parseYAML(name, data)
	case asMacros:
		file.template, errs = jinja.ParseBlocks(name, string(data), "macro", "materialization", "test", "data_test")
	case asSnapshots:
		file.template, errs = jinja.ParseBlocks(name, string(data), "snapshot")
	case asDocs:
		file.template, errs = jinja.ParseBlocks(name, string(data), "docs")
	case asTemplate:
		var err *jinja.SyntaxError
		if file.template, err = parseTemplate(name, string(data)); err != nil {
			errs = append(errs, err)
		}
	}
	for _, err := range errs {
		file.faults = append(file.faults, jinjaFault(report.Place{File: name, Line: 1}, err))
	}
	return file
}
