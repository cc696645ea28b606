package airbyte

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// Find returns the catalogs that a package keeps, as one, or nil. It opens only JSON and YAML files that
// have "catalog" in their name, in the package's own folder, its test project's or beside a declared
// source, and those in a folder named airbyte, catalog or catalogs.
func Find(p *project.Project) (*Catalog, error) { return new(Cache).Find(p) }

// A Cache shares catalogs between the versions of a package that did not change them.
// The zero value is ready, and safe for concurrent use.
type Cache struct{ catalogs sync.Map }

// Find is the package's Find, sharing catalogs with earlier calls.
func (c *Cache) Find(p *project.Project) (*Catalog, error) {
	names, err := candidates(p)
	if err != nil {
		return nil, fmt.Errorf("looking for an Airbyte catalog: %w", err)
	}
	read := func() (*Catalog, error) { return readAll(p.Tree.FS, names) }
	var key strings.Builder
	for _, name := range names {
		id, known := p.Tree.ContentID(name)
		if !known {
			return read()
		}
		fmt.Fprintf(&key, "%q %x ", name, id)
	}
	once, _ := c.catalogs.LoadOrStore(key.String(), sync.OnceValues(read))
	return once.(func() (*Catalog, error))()
}

func readAll(fsys fs.FS, names []string) (*Catalog, error) {
	var files []string
	var streams []*stream
	for _, name := range names {
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, fmt.Errorf("looking for an Airbyte catalog: %w", err)
		}
		found, err := readIfCatalog(name, data)
		if err != nil {
			return nil, err
		} else if found != nil {
			files, streams = append(files, name), append(streams, found...)
		}
	}
	if files == nil {
		return nil, nil
	}
	return newCatalog(strings.Join(files, ", "), preferConfigured(streams)), nil
}

func candidates(p *project.Project) ([]string, error) {
	// The value says whether the folder is for catalogs, so that any name will do.
	folders := map[string]bool{p.Tree.Dir: false, path.Join(p.Tree.Dir, "integration_tests"): false}
	for _, source := range p.Sources {
		folders[path.Dir(source.Group.File)] = false
	}
	for _, name := range []string{"airbyte", "catalog", "catalogs"} {
		folders[path.Join(p.Tree.Dir, name)] = true
	}
	var names []string
	for folder, anyName := range folders {
		if info, err := fs.Stat(p.Tree.FS, folder); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			continue
		}
		entries, err := fs.ReadDir(p.Tree.FS, folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := strings.ToLower(entry.Name())
			isData := slices.Contains([]string{".json", ".jsonl", ".yml", ".yaml"}, path.Ext(name))
			if isData && entry.Type().IsRegular() && (anyName || strings.Contains(name, "catalog")) {
				names = append(names, path.Join(folder, entry.Name()))
			}
		}
	}
	slices.Sort(names)
	return names, nil
}

// readIfCatalog passes over other files of such a name, as dbt's catalog.json and catalogs.yml.
func readIfCatalog(name string, data []byte) ([]*stream, error) {
	stem := strings.TrimSuffix(strings.ToLower(path.Base(name)), strings.ToLower(path.Ext(name)))
	claimed := stem == "airbyte_catalog" || stem == "airbyte-catalog"
	text, fault := decode(data)
	if !claimed && !bytes.Contains(text, []byte("json_schema")) && !bytes.Contains(text, []byte("jsonSchema")) {
		return nil, nil
	}
	var documents []*yamldoc.Node
	if fault == nil {
		documents, fault = parse(text)
	}
	if fault != nil {
		return nil, inFile(name, fault)
	} else if !claimed && !slices.ContainsFunc(documents, hasStreams) {
		return nil, nil
	}
	streams, fault := readStreams(name, documents)
	if fault != nil {
		return nil, inFile(name, fault)
	}
	return streams, nil
}

// preferConfigured keeps one of each stream that a discovered and a configured catalog both hold:
// the configured one, unless it lists no fields.
func preferConfigured(streams []*stream) []*stream {
	rank := func(s *stream) int {
		switch {
		case len(s.fields) == 0:
			return 0
		case s.mode == "":
			return 1
		}
		return 2
	}
	best := map[[2]string]int{}
	for _, s := range streams {
		best[[2]string{s.namespace, s.name}] = max(best[[2]string{s.namespace, s.name}], rank(s))
	}
	return slices.DeleteFunc(streams, func(s *stream) bool { return rank(s) < best[[2]string{s.namespace, s.name}] })
}
