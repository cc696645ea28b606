package render

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

// configureNode applies the weaker layers of config; calls of config() follow as the node renders.
func (e *evaluation) configureNode() {
	section, materialized := "models", "view"
	switch e.node.Kind {
	case project.Seed, project.Snapshot:
		section, materialized = string(e.node.Kind)+"s", string(e.node.Kind)
	}
	e.configureFromProject(section, e.node.Path)
	for _, properties := range e.node.Properties {
		if access := properties.Key("access"); access.Node != nil {
			e.setConfig("access", access.Text(), access.Place())
		}
		e.configureFrom(properties.Key("config"), false)
	}
	if _, set := e.Config["materialized"]; !set || e.node.Kind != project.Model {
		e.setConfig("materialized", materialized, e.node.Place)
	}
}

func (e *evaluation) configureFromProject(section string, path []string) {
	e.inProjectFile = true
	level := e.owner.Settings.Key(section)
	e.configureFrom(level, true)
	for _, folder := range append([]string{e.owner.Name}, path...) {
		if level = level.Key(folder); level.Node == nil {
			break
		}
		e.configureFrom(level, true)
	}
	e.inProjectFile = false
}

// configureFrom applies a mapping of config. In a tree of folders, a mapping under a key without + is a folder.
func (e *evaluation) configureFrom(entry project.Entry, tree bool) {
	for _, pair := range entry.Entries() {
		key, marked := strings.CutPrefix(pair.Key, "+")
		isFolder := tree && !marked && (pair.Value.Is(yamldoc.Map) || pair.Value.Empty())
		if key = strings.TrimSpace(key); !isFolder && !isHook(key) {
			e.setConfig(key, e.evaluateYAML(e.owner, pair.Value), report.Place{File: entry.File, Line: pair.Line})
		}
	}
}

// isHook reports whether dbt renders the key only when it runs it.
func isHook(key string) bool { return strings.HasSuffix(key, "hook") || key == "loaded_at_query" }

func (e *evaluation) setConfig(key string, value jinja.Value, place report.Place) {
	switch key {
	case jinja.UnknownKeywords:
		key = surface.UnknownConfig
	case "dataset":
		key = "schema"
	case "project", "catalog":
		key = "database"
	case "target_dataset":
		key = "target_schema"
	case "target_project":
		key = "target_database"
	}
	if e.Config == nil {
		e.Config, e.configValues = map[string]surface.Value{}, map[string]jinja.Value{}
	}
	if old, isDict := e.configValues[key].(*jinja.Dict); isDict && (key == "meta" || key == "column_types") {
		value = merge(old, value)
	}
	if key == "database" && value == surface.TargetDatabase || key == "incremental_strategy" && value == "default" {
		value = nil
	}
	format := configText
	if key == "unique_key" {
		format = keyText
	}
	e.configValues[key], e.Config[key] = value, e.describe(value, format, place)
}

func merge(old *jinja.Dict, value jinja.Value) jinja.Value {
	update, isDict := value.(*jinja.Dict)
	if !isDict {
		return value
	}
	merged := jinja.NewDict()
	for _, dict := range []*jinja.Dict{old, update} {
		for _, key := range dict.Keys() {
			item, _ := dict.Get(key)
			merged.Set(key, item)
		}
	}
	return merged
}

// configText is equal for values that mean the same to dbt, such as 'id' and ['id'].
func configText(value jinja.Value) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return ""
	case jinja.Tuple:
		return configText(&jinja.List{Items: v})
	case *jinja.List:
		for _, item := range v.Items {
			parts = append(parts, configText(item))
		}
		return strings.Join(parts, ", ")
	case *jinja.Dict:
		for _, key := range v.Keys() {
			item, _ := v.Get(key)
			// How BigQuery copies partitions is no part of the partitioning, and a day is its default.
			if key != "copy_partitions" && (key != "granularity" || item != "day") {
				parts = append(parts, jinja.Str(key)+": "+configText(item))
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return strings.TrimSpace(jinja.Str(value))
}

// keyText is configText for a set of column names.
func keyText(value jinja.Value) string {
	columns := strings.Split(strings.ToLower(strings.Join(strings.Fields(configText(value)), "")), ",")
	slices.Sort(columns)
	return strings.Join(columns, ", ")
}

func (e *evaluation) isEnabled() bool {
	value, set := e.configValues["enabled"]
	if text, isText := value.(string); isText && jinja.Known(text) {
		return !slices.Contains([]string{"false", "none", "0", ""}, strings.ToLower(strings.TrimSpace(text)))
	}
	if !set || jinja.Known(value) {
		return !set || jinja.Truthy(value)
	}
	// This branch has no line of its own, and must not follow another's choice.
	e.siteChoices = nil
	return e.state.Truth(value)
}

type configFunction struct{ e *evaluation }

func (configFunction) String() string { return "config" }

func (f configFunction) Call(_ *jinja.State, args jinja.Args) (jinja.Value, error) {
	for _, argument := range args.Pos {
		dict, isDict := argument.(*jinja.Dict)
		if !isDict {
			args.Kw = append(args.Kw, jinja.KeyValue{Name: jinja.UnknownKeywords, Value: argument})
			continue
		}
		for _, key := range dict.Keys() {
			value, _ := dict.Get(key)
			args.Kw = append(args.Kw, jinja.KeyValue{Name: jinja.Str(key), Value: value})
		}
	}
	for _, argument := range args.Kw {
		if !isHook(argument.Name) {
			f.e.setConfig(argument.Name, argument.Value, f.e.place())
		}
	}
	return "", nil
}

func (f configFunction) Attr(_ *jinja.State, name string) (jinja.Value, bool) {
	return jinja.Func(func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
		key := text(args, 0, "name")
		value, found := f.e.configValues[key]
		switch name {
		case "get", "require":
		case "meta_get", "meta_require":
			found = false
			if meta, isDict := f.e.configValues["meta"].(*jinja.Dict); isDict {
				value, found = meta.Get(key)
			}
		case "set":
			return "", nil
		default:
			return s.Opaque("dbt's `config."+name+"`", values(args)...), nil
		}
		if !found {
			value, _ = args.Get(1, "default")
		}
		return value, nil
	}), true
}

// ColumnTypes returns a seed's column_types by lower-case column name.
func (r *Result) ColumnTypes() map[string]string {
	types := map[string]string{}
	if dict, isDict := r.configValues["column_types"].(*jinja.Dict); isDict {
		for _, key := range dict.Keys() {
			value, _ := dict.Get(key)
			types[strings.ToLower(jinja.Str(key))] = configText(value)
		}
	}
	return types
}

// Delimiter returns a seed's delimiter, which may be white space, or "".
func (r *Result) Delimiter() string {
	delimiter, _ := r.configValues["delimiter"].(string)
	return delimiter
}

// Source evaluates where the root package looks for a source table.
func (r *Renderer) Source(source *project.Source, w world.World) (surface.Location, *Result) {
	e := r.newEvaluation(r.root, w)
	location := e.locate(r.root, source)
	e.configureFromProject("sources", source.Path)
	e.configureFrom(source.Group.Key("config"), false)
	e.configureFrom(source.Properties.Key("config"), false)
	location.When, location.Enabled = w, e.isEnabled()
	e.finish()
	return location, &e.Result
}

func (e *evaluation) locate(owner *library, source *project.Source) surface.Location {
	property := func(entry project.Entry, fallback string, keys ...string) surface.Value {
		for _, key := range keys {
			// dbt takes an empty value as unset.
			if value := e.describe(e.evaluateYAML(owner, entry.Get(key)), configText, entry.KeyPlace(key)); value.Text != "" {
				return value
			}
		}
		return surface.Value{Text: fallback, Place: entry.Place()}
	}
	return surface.Location{
		Database:   property(source.Group, surface.TargetDatabase, "database", "project", "catalog"),
		Schema:     property(source.Group, source.Name, "schema", "dataset"),
		Identifier: property(source.Properties, source.Table, "identifier"),
	}
}
