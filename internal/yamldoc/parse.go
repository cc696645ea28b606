package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// MaxValues limits a document's values with its aliases expanded.
const MaxValues = 5_000_000

// An Error is a fault in a document.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse reads one document. An empty one gives a nil Node.
func Parse(data []byte) (*Node, *Error) {
	decoder := yaml.NewDecoder(bytes.NewReader(hideFromLibrary(data)))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, syntaxError(err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, &Error{second.Line, "a second document starts here, and dbt reads only one per file"}
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(err)
	}
	c := converter{anchors: map[*yaml.Node]*Node{}}
	return c.convert(document.Content[0])
}

func syntaxError(err error) *Error {
	line, message := Locate(err)
	return &Error{max(line, 1), message}
}

// Locate recovers the line of the library's error, which it gives only inside its text. It is 0 when there is none.
func Locate(err error) (line int, message string) {
	message = strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &line); err != nil {
		return 0, message
	}
	_, message, _ = strings.Cut(message, ": ")
	// The library counts from zero for faults of structure, and from one for faults of spelling.
	if strings.HasPrefix(message, "did not find expected ") && isStructural(message) {
		line++
	}
	return line, message
}

func isStructural(message string) bool {
	for _, expected := range []string{"key", "node content", "'-' indicator", "',' or", "<document start>"} {
		if strings.Contains(message, "expected "+expected) {
			return true
		}
	}
	return false
}

type converter struct {
	// anchors holds nil for an anchor whose value is still being read.
	anchors map[*yaml.Node]*Node
}

func (c converter) convert(raw *yaml.Node) (*Node, *Error) {
	if raw.Kind == yaml.AliasNode {
		if node := c.anchors[raw.Alias]; node != nil {
			return node, nil
		}
		return nil, &Error{raw.Line, fmt.Sprintf("the alias *%s refers to a value that contains it", raw.Value)}
	}
	node := &Node{Line: raw.Line, size: 1}
	var err *Error
	switch raw.Kind {
	case yaml.SequenceNode:
		err = c.fillList(node, raw)
	case yaml.MappingNode:
		err = c.fillMap(node, raw)
	default:
		fillScalar(node, raw)
	}
	if err != nil {
		return nil, err
	}
	if node.size > MaxValues {
		return nil, &Error{raw.Line, fmt.Sprintf("its aliases expand to more than %d values", MaxValues)}
	}
	if raw.Anchor != "" {
		c.anchors[raw] = node
	}
	return node, nil
}

func (c converter) fillList(node *Node, raw *yaml.Node) *Error {
	node.Kind, node.Items = List, make([]*Node, len(raw.Content))
	for i, rawItem := range raw.Content {
		item, err := c.convert(rawItem)
		if err != nil {
			return err
		}
		node.Items[i] = item
		node.size += item.size
	}
	return nil
}

func (c converter) fillMap(node *Node, raw *yaml.Node) *Error {
	node.Kind = Map
	var merged []Pair
	own := make([]Pair, 0, len(raw.Content)/2)
	for i := 0; i < len(raw.Content); i += 2 {
		rawKey := raw.Content[i]
		key, err := c.convert(rawKey)
		if err != nil {
			return err
		}
		if key.Kind == List || key.Kind == Map {
			return &Error{rawKey.Line, "a key must be plain text; put quotes around a value that starts with {{"}
		}
		value, err := c.convert(raw.Content[i+1])
		if err != nil {
			return err
		}
		node.size += value.size
		switch {
		case rawKey.Tag != "!!merge":
			own = append(own, Pair{key.text, rawKey.Line, value})
		case value.Kind == Map:
			merged = append(merged, value.Pairs...)
		case value.Kind == List:
			// Of several merged maps the first wins, so it goes in last.
			for j := len(value.Items) - 1; j >= 0; j-- {
				merged = append(merged, value.Items[j].Pairs...)
			}
		default:
			return &Error{rawKey.Line, "the merge key << needs a mapping or a list of mappings"}
		}
	}
	if merged != nil {
		own = append(merged, own...)
	}
	node.Pairs = lastWins(own)
	return nil
}

func lastWins(pairs []Pair) []Pair {
	index := make(map[string]int, len(pairs))
	unique := pairs[:0]
	for _, pair := range pairs {
		if i, seen := index[pair.Key]; seen {
			unique[i] = pair
			continue
		}
		index[pair.Key] = len(unique)
		unique = append(unique, pair)
	}
	return unique
}

func fillScalar(node *Node, raw *yaml.Node) {
	raw.Value = restoreHidden(raw)
	node.Kind, node.text = Scalar, raw.Value
	if raw.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		node.Line++ // The text starts below the | or >.
	}
	if raw.Style&^yaml.TaggedStyle != 0 || raw.Style == yaml.TaggedStyle && raw.Tag == "!!str" {
		node.Value = raw.Value
		return
	}
	if node.Value = plainValue(raw); node.Value == nil {
		node.Kind = Null
	}
}

// plainValue types an unquoted scalar by the rules of YAML 1.1, where the library follows 1.2.
func plainValue(raw *yaml.Node) any {
	switch raw.Value {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return false
	}
	if raw.Tag != "!!int" && raw.Tag != "!!float" {
		return raw.Value
	}
	digits := strings.ReplaceAll(raw.Value, "_", "")
	if value, err := strconv.ParseInt(digits, 0, 0); err == nil {
		return int(value)
	}
	if value, err := strconv.ParseFloat(digits, 64); err == nil && strings.Contains(digits, ".") {
		return value
	}
	return raw.Value
}
