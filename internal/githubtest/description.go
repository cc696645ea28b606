package githubtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
)

// An object is a JSON object.
type object = map[string]any

// description is GitHub's OpenAPI description, cut down to the endpoints that are served.
var description = sync.OnceValues(func() (*openapi3.T, error) {
	var operations []string
	for _, e := range endpoints {
		operations = append(operations, e.method+" "+e.path)
	}
	slices.Sort(operations)
	sum := sha256.Sum256([]byte(strings.Join(operations, "\n")))
	data, err := cached(fmt.Sprintf("%s-%x.json", openAPIFile.id(), sum[:8]), func() ([]byte, error) {
		whole, err := openAPIFile.read()
		if err != nil {
			return nil, err
		}
		return prune(whole, operations)
	})
	if err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(data)
})

// prune keeps the operations, and the components that they refer to.
func prune(data []byte, operations []string) ([]byte, error) {
	var whole struct {
		OpenAPI           string
		Info              object
		Paths, Components map[string]object
	}
	if err := json.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	paths, components := map[string]object{}, map[string]object{}
	keep := func(into map[string]object, group, name string, value any) {
		if into[group] == nil {
			into[group] = object{}
		}
		into[group][name] = value
	}
	var follow func(value any)
	follow = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				follow(item)
			}
		case object:
			delete(value, "examples")
			if ref, ok := value["$ref"].(string); ok {
				kind, name, _ := strings.Cut(strings.TrimPrefix(ref, "#/components/"), "/")
				if components[kind][name] == nil {
					keep(components, kind, name, whole.Components[kind][name])
					follow(whole.Components[kind][name])
				}
			}
			for _, member := range value {
				follow(member)
			}
		}
	}
	for _, operation := range operations {
		method, path, _ := strings.Cut(operation, " ")
		method = strings.ToLower(method)
		if whole.Paths[path][method] == nil {
			return nil, fmt.Errorf("GitHub's description has no %s", operation)
		}
		keep(paths, path, method, whole.Paths[path][method])
		follow(whole.Paths[path][method])
	}
	return json.Marshal(object{"openapi": whole.OpenAPI, "info": whole.Info, "paths": paths, "components": components})
}

// shape gives a value the members that its schema describes: it drops others, so that a list
// is as short of details as GitHub's, and fills the required ones that no test cares about.
func shape(schema *openapi3.Schema, value any) any {
	if value == nil && schema.Nullable {
		return nil
	}
	for _, option := range slices.Concat(schema.OneOf, schema.AnyOf) {
		if shaped := shape(option.Value, value); option.Value.VisitJSON(shaped) == nil {
			return shaped
		}
	}
	if value == nil {
		value = blank(schema)
	}
	switch value := value.(type) {
	case []any:
		if schema.Items != nil {
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = shape(schema.Items.Value, item)
			}
			return items
		}
	case object:
		if len(schema.Properties) > 0 {
			members := object{}
			for _, name := range schema.Required {
				members[name] = nil // Some are required without being described.
			}
			for name, property := range schema.Properties {
				if value[name] != nil || slices.Contains(schema.Required, name) {
					members[name] = shape(property.Value, value[name])
				}
			}
			return members
		}
	}
	return value
}

func blank(schema *openapi3.Schema) any {
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Format == "date-time":
		return epoch.Format("2006-01-02T15:04:05Z")
	case schema.Type.Is("string"):
		return ""
	case schema.Type.Is("boolean"):
		return false
	case schema.Type.Is("integer"), schema.Type.Is("number"):
		return 0.0
	case schema.Type.Is("array"):
		return []any{}
	}
	return object{}
}

// plain turns a Go value into what decoding its JSON gives.
func plain(value any) (decoded any) {
	check(json.Unmarshal(must(json.Marshal(value)), &decoded))
	return decoded
}
