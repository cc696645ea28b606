package config

import (
	"encoding/json"
	"strings"

	"gopkg.in/yaml.v3"
)

const maxVarsDepth = 32

// vars gives values that can be written as JSON and mean what they would in dbt_project.yml.
func (r *reader) vars(node *yaml.Node, where string) map[string]any {
	vars := map[string]any{}
	for key, valueNode := range r.pairs(node, where) {
		name := r.text(key, "a key of "+where)
		if bad := retag(valueNode, maxVarsDepth); bad != nil {
			r.faultf(bad, "the var %s uses a YAML alias or is nested more than %d deep. Write its value out plainly.", quote(name), maxVarsDepth)
			continue
		}
		var value any
		err := valueNode.Decode(&value)
		if err == nil {
			_, err = json.Marshal(value)
		}
		if err != nil {
			r.faultf(valueNode, "the var %s cannot be passed to dbt. Use text, finite numbers, booleans, lists and mappings with distinct keys.", quote(name))
		}
		vars[name] = value
	}
	return vars
}

// retag makes yes, no, on and off booleans, as dbt's YAML 1.1 does, and keeps
// dates and keys as text. It returns a node that could grow without bound.
func retag(node *yaml.Node, depth int) (bad *yaml.Node) {
	if node.Kind == yaml.AliasNode || depth == 0 {
		return node
	}
	if node.Kind == yaml.ScalarNode && node.Style == 0 {
		switch word := strings.ToLower(node.Value); {
		case word == "yes" || word == "on":
			node.Tag, node.Value = "!!bool", "true"
		case word == "no" || word == "off":
			node.Tag, node.Value = "!!bool", "false"
		case node.Tag == "!!timestamp":
			node.Tag = "!!str"
		}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			child.Tag = "!!str"
		} else if bad := retag(child, depth-1); bad != nil {
			return bad
		}
	}
	return nil
}
