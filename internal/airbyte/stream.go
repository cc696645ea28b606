package airbyte

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/yamldoc"
)

// The sync modes that decide whether a key can repeat.
const (
	modeAppend    = "append"
	modeOverwrite = "overwrite"
)

type stream struct {
	file string
	line int
	// name and namespace are those that the destination gets.
	name, namespace string
	// alias is only another name to find the stream by: Airbyte stores it and names no table after it.
	alias       string
	description string
	fields      []Column
	// open is set when fields may not be all of them.
	open bool
	// key and cursor name top-level fields. A key that lies deeper is left out.
	key    []string
	cursor string
	// mode is the destination's sync mode, which a discovered catalog leaves empty.
	mode string
}

func (s *stream) deduplicated() bool { return strings.HasSuffix(s.mode, "_dedup") }

func readStream(entry *yamldoc.Node, schemas *schemaReader) (*stream, *yamldoc.Error) {
	definition, settings := cmp.Or(entry.Get("stream"), entry), cmp.Or(entry.Get("config"), entry)
	name := definition.Find("name")
	if name.Value.Text() == "" {
		return nil, faultf(entry.Line, "this stream has no `name`")
	}
	schema := either(definition, "json_schema", "jsonSchema")
	if schema == nil {
		return nil, faultf(name.Line, "stream %q has no `json_schema`. %s", name.Value.Text(), whereToGetOne)
	} else if !schema.Is(yamldoc.Map) {
		return nil, faultf(schema.Line, "the schema of stream %q must be an object", name.Value.Text())
	}
	record, fault := schemas.read(schema)
	if fault != nil {
		return nil, fault
	}
	s := &stream{
		line: name.Line, name: name.Value.Text(), namespace: definition.Get("namespace").Text(),
		alias: either(settings, "alias_name", "aliasName").Text(), description: record.Description,
		mode: either(settings, "destination_sync_mode", "destinationSyncMode").Text(), fields: record.Fields,
		// Mappers rename and drop fields on the way.
		open: len(record.Fields) == 0 || len(settings.Get("mappers").Elements())+len(settings.Get("hashedFields").Elements()) > 0,
	}
	s.selectFields(settings)

	cursor := firstList(either(settings, "cursor_field", "cursorField"), either(definition, "default_cursor_field", "defaultCursorField"))
	if len(cursor.Texts()) == 1 {
		s.cursor = cursor.Texts()[0]
	}
	key := firstList(either(settings, "primary_key", "primaryKey"), either(definition, "source_defined_primary_key", "sourceDefinedPrimaryKey"))
	for _, path := range key.Elements() {
		names := path.Texts()
		if len(names) != 1 || !slices.ContainsFunc(s.fields, func(field Column) bool { return field.Name == names[0] }) {
			s.key = nil
			break
		}
		s.key = append(s.key, names[0])
	}
	return s, nil
}

// firstList prefers the user's choice, unless it is empty, to the source's.
func firstList(chosen, suggested *yamldoc.Node) *yamldoc.Node {
	if len(chosen.Elements()) > 0 {
		return chosen
	}
	return suggested
}

func (s *stream) selectFields(settings *yamldoc.Node) {
	if !either(settings, "field_selection_enabled", "fieldSelectionEnabled").True() {
		return
	}
	selected := map[string]bool{}
	for _, field := range either(settings, "selected_fields", "selectedFields").Elements() {
		if path := either(field, "field_path", "fieldPath").Texts(); len(path) > 0 {
			selected[path[0]] = true
		}
	}
	s.fields = slices.DeleteFunc(s.fields, func(field Column) bool { return !selected[field.Name] })
}

// follow applies a connection's prefix and its choice of namespace.
func (s *stream) follow(connection *yamldoc.Node) {
	s.name = connection.Get("prefix").Text() + s.name
	switch either(connection, "namespace_definition", "namespaceDefinition").Text() {
	case "destination":
		s.namespace = ""
	case "customformat":
		format := either(connection, "namespace_format", "namespaceFormat").Text()
		s.namespace = strings.ReplaceAll(format, "${SOURCE_NAMESPACE}", s.namespace)
	}
}
