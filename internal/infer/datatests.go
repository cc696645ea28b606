package infer

import (
	"strings"

	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/yamldoc"
)

func (b *builder) addDataTests() {
	names := map[string]bool{}
	for _, model := range b.Models {
		names[model.Name] = true
	}
	// Several tests of one name on one column are one test with all their arguments.
	index := map[[3]string]int{}
	var arguments []string
	for _, test := range b.project.DataTests {
		key := [3]string{test.Target, strings.ToLower(test.Column), test.Test}
		i, found := index[key]
		if !found {
			i, index[key] = len(arguments), len(arguments)
			arguments = append(arguments, "")
			b.DataTests = append(b.DataTests, surface.DataTest{
				Target: key[0], Column: key[1], Name: key[2], Place: test.Place,
				Orphan: !names[test.Target] && b.Sources[test.Target] == nil,
				Code:   surface.Code{Canonical: func() string { return arguments[i] }},
			})
		}
		arguments[i] += testArguments(test.Arguments)
	}
	for _, node := range b.project.Nodes {
		if node.Kind == project.SingularTest {
			b.DataTests = append(b.DataTests, surface.DataTest{Name: node.Name, Code: nodeCode(node), Place: node.Place})
		}
	}
}

// testArguments is the same for the old and the new way of nesting a test's arguments and config.
func testArguments(arguments *yamldoc.Node) string {
	var parts []string
	for _, pair := range arguments.Entries() {
		if pair.Key == "arguments" || pair.Key == "config" {
			parts = append(parts, testArguments(pair.Value))
		} else if pair.Key != "description" {
			parts = append(parts, pair.Key+"="+pair.Value.String()+";")
		}
	}
	return strings.Join(parts, "")
}
