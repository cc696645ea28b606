// Package airbyte reads Airbyte catalogs and works out the tables that a sync
// would make, so that a package can be tested and compared without one.
package airbyte

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

const whereToGetOne = "Give the output of the connector's `discover` command, a configured catalog, or a connection from Airbyte's Config API"

// A Catalog is the streams that a connection syncs. It is safe for concurrent use.
type Catalog struct {
	// File names the catalog in messages. A package may keep several, and then it lists them.
	File string

	streams []*stream
	origins []*origin
	// index holds the origins under each name that they may have, in lower case.
	index func() map[string][]*origin
	// names holds, for each warehouse asked about, the name of each origin.
	names sync.Map
}

func newCatalog(file string, streams []*stream) *Catalog {
	c := &Catalog{File: file, streams: streams}
	for _, s := range streams {
		c.addOrigins(s)
	}
	c.index = sync.OnceValue(c.buildIndex)
	return c
}

// ReadFile reads a catalog from disk.
func ReadFile(name string) (*Catalog, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, failure.Usagef("cannot read the Airbyte catalog: %w", err)
	}
	return Read(filepath.ToSlash(name), data)
}

// Read reads a catalog in JSON or YAML: a discovered or a configured one, a connector's
// CATALOG message among its others, or an answer of the Config API. Its errors are usage errors.
func Read(name string, data []byte) (*Catalog, error) {
	text, fault := decode(data)
	if fault != nil {
		return nil, inFile(name, fault)
	}
	documents, fault := parse(text)
	if fault != nil {
		return nil, inFile(name, fault)
	}
	streams, fault := readStreams(name, documents)
	if fault != nil {
		return nil, inFile(name, fault)
	}
	return newCatalog(name, streams), nil
}

func inFile(name string, fault *yamldoc.Error) error {
	return failure.Usagef("%s:%d: cannot read the Airbyte catalog: %s", name, fault.Line, fault.Message)
}

func faultf(line int, format string, args ...any) *yamldoc.Error {
	return &yamldoc.Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// decode returns a file's text, or with a fault all of its bytes.
func decode(data []byte) ([]byte, *yamldoc.Error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return data, faultf(bytes.Count(text, []byte("\n"))+1, "this line is not UTF-8. Save the file in that encoding")
	}
	return text, nil
}

func parse(data []byte) ([]*yamldoc.Node, *yamldoc.Error) {
	if text := bytes.TrimSpace(data); len(text) == 0 {
		return nil, faultf(1, "the file is empty. %s", whereToGetOne)
	} else if text[0] == '{' || text[0] == '[' {
		documents, fault := yamldoc.ParseJSON(data)
		if fault != nil {
			return nil, faultf(fault.Line, "it is not valid JSON: %s", fault.Message)
		}
		return documents, nil
	}
	document, fault := yamldoc.Parse(data)
	if fault != nil {
		return nil, faultf(fault.Line, "it does not start like JSON, and is not valid YAML: %s", fault.Message)
	}
	return []*yamldoc.Node{document}, nil
}

// locate returns a document's list of streams, and the mapping that may hold a connection's settings.
func locate(document *yamldoc.Node) (streams, connection *yamldoc.Node) {
	connection = cmp.Or(document.Get("configuration"), document)
	for _, holder := range []*yamldoc.Node{either(connection, "sync_catalog", "syncCatalog"), connection.Get("catalog"), connection} {
		if streams = holder.Get("streams"); streams != nil {
			break
		}
	}
	return streams, connection
}

func hasStreams(document *yamldoc.Node) bool {
	streams, _ := locate(document)
	return streams != nil
}

func fromPublicAPI(document *yamldoc.Node) bool {
	isStream := func(node *yamldoc.Node) bool { return node.Get("streamName") != nil }
	return document.Get("configurations").Get("streams") != nil ||
		slices.ContainsFunc(document.Elements(), isStream) || slices.ContainsFunc(document.Get("streams").Elements(), isStream)
}

func readStreams(file string, documents []*yamldoc.Node) ([]*stream, *yamldoc.Error) {
	if slices.ContainsFunc(documents, fromPublicAPI) {
		return nil, faultf(1, "it comes from Airbyte's Public API, which gives no types. %s", whereToGetOne)
	}
	first := slices.IndexFunc(documents, hasStreams)
	if first < 0 {
		return nil, faultf(1, "it has no `streams`. %s", whereToGetOne)
	}
	if second := slices.IndexFunc(documents[first+1:], hasStreams); second >= 0 {
		return nil, faultf(documents[first+1+second].Line, "a second catalog starts here. Keep each in a file of its own")
	}
	list, connection := locate(documents[first])
	if len(list.Elements()) == 0 {
		return nil, faultf(list.Line, "`streams` must be a list of at least one stream")
	}

	var streams []*stream
	var schemas schemaReader
	lines := map[[2]string]int{}
	for _, entry := range list.Items {
		if selected := entry.Get("config").Get("selected"); selected.Is(yamldoc.Scalar) && !selected.True() {
			continue
		}
		s, fault := readStream(entry, &schemas)
		if fault != nil {
			return nil, fault
		}
		key := [2]string{s.namespace, s.name}
		if line, seen := lines[key]; seen {
			return nil, faultf(s.line, "stream %q is already on line %d. Remove one of them", s.name, line)
		}
		lines[key], s.file = s.line, file
		s.follow(connection)
		streams = append(streams, s)
	}
	if len(streams) == 0 {
		return nil, faultf(list.Line, "no stream is selected. Set `selected` to true for those that the package reads")
	}
	return streams, nil
}

// either reads a key that the protocol and the Config API spell differently.
func either(node *yamldoc.Node, protocolKey, apiKey string) *yamldoc.Node {
	return cmp.Or(node.Get(protocolKey), node.Get(apiKey))
}
