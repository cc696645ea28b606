package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// A relation is what ref(), source() and `this` give. It prints as a table name that the SQL reader can look up.
type relation struct {
	e      *evaluation
	table  string
	isThis bool
	// A source table's location is evaluated in its owner's scope, when code asks for it.
	source *project.Source
	owner  *library
	// parts holds the database, schema and identifier, once they are known.
	parts []string
}

func (r *relation) String() string { return r.table }

// Mapping makes a relation one, as dbt's are. Macros check their arguments by it.
func (*relation) Mapping() {}

func (r *relation) Attr(s *jinja.State, name string) (jinja.Value, bool) {
	switch name {
	case "database", "project":
		return r.location()[0], true
	case "schema", "dataset":
		return r.location()[1], true
	case "identifier", "name", "table":
		return r.location()[2], true
	case "is_cte":
		return false, true
	case "include", "quote", "render":
		return constant(r), true
	case "metadata":
		metadata := jinja.NewDict()
		metadata.Set("type", "Relation")
		return metadata, true
	case "value":
		return nil, false
	case "get":
		return object{r.table, r.Attr}.Attr(s, name)
	}
	return s.Opaque("the warehouse's `"+name+"` of a table", r.table), true
}

func (r *relation) location() []string {
	if r.parts != nil {
		return r.parts
	}
	r.parts = []string{surface.TargetDatabase, surface.TargetSchema, r.table}
	if r.source != nil {
		quiet := r.e.quiet
		r.e.quiet = true
		location := r.e.locate(r.owner, r.source)
		r.e.quiet = quiet
		r.parts = []string{location.Database.Text, location.Schema.Text, location.Identifier.Text}
	}
	r.e.located = append(r.e.located, r)
	return r.parts
}

func (e *evaluation) ref(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	if arguments := values(args); len(args.Pos) == 0 || !jinja.Known(jinja.Tuple(arguments)) {
		return s.Opaque("a ref() whose name the files do not give", arguments...), nil
	}
	key := jinja.Str(args.Pos[len(args.Pos)-1])
	if version := cmp.Or(text(args, -1, "v"), text(args, -1, "version")); version != "" {
		key += ".v" + version
	}
	ref := Ref{Key: key, Place: e.place()}
	for _, l := range append([]*library{e.owner}, e.ordered...) {
		if node := l.nodes[key]; node != nil && (len(args.Pos) == 1 || l.Name == args.Pos[0]) {
			ref.Key, ref.Found = node.Key(), true
			break
		}
	}
	ref.Table = ModelTable(ref.Key)
	e.Refs = append(e.Refs, ref)
	return &relation{e: e, table: ref.Table}, nil
}

func (e *evaluation) source(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	key := text(args, 0, "source_name") + "." + text(args, 1, "table_name")
	if !jinja.Known(key) {
		return s.Opaque("a source() whose name the files do not give", key), nil
	}
	result := &relation{e: e, table: SourceTable(key)}
	for _, l := range append([]*library{e.owner}, e.ordered...) {
		if source := l.sources[key]; source != nil {
			result.source, result.owner = source, l
			break
		}
	}
	e.Refs = append(e.Refs, Ref{Key: key, Table: result.table, Source: true, Found: result.source != nil, Place: e.place()})
	return result, nil
}

// relationAt returns the relation with the given database, schema and identifier.
func (e *evaluation) relationAt(args jinja.Args) *relation {
	parts := []string{text(args, 0, "database"), text(args, 1, "schema"), text(args, 2, "identifier")}
	for _, known := range slices.Backward(e.located) {
		if slices.Equal(known.parts[1:], parts[1:]) {
			return known
		}
	}
	name := strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ".")
	return &relation{e: e, table: name, parts: parts}
}

// getRelation finds every table by default and none in the world that it offers, so both ways are seen.
func (e *evaluation) getRelation(_ *jinja.State, args jinja.Args) (jinja.Value, error) {
	found := e.relationAt(args)
	if found.isThis {
		if e.tableExists() {
			return found, nil
		}
		return nil, nil
	}
	if _, missing := e.setting(world.TablesMissing, ""); missing {
		return nil, nil
	}
	e.offer(world.TablesMissing, "", "")
	return found, nil
}

// tableExists reports whether the node's own table is there from an earlier run.
func (e *evaluation) tableExists() bool {
	e.offer(world.Incremental, "", "")
	_, exists := e.setting(world.Incremental, "")
	return exists
}
