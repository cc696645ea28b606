package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const maxJSONDepth = 1000

// ParseJSON reads one JSON value, or several in a row. JSON is nearly YAML, but the
// YAML library is much slower and refuses an escaped character beyond U+FFFF.
func ParseJSON(data []byte) ([]*Node, *Error) {
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, line: 1}
	r.UseNumber()
	var values []*Node
	for len(bytes.TrimLeft(data[r.InputOffset():], jsonSpace)) > 0 {
		value, err := r.value(0)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, &Error{r.lineAt(len(bytes.TrimRight(data, jsonSpace))), "the text ends in the middle of a value"}
		} else if err != nil {
			rest := bytes.TrimLeft(data[r.InputOffset():], jsonSpace)
			return nil, &Error{r.lineAt(len(data) - len(rest)), err.Error()}
		}
		values = append(values, value)
	}
	return values, nil
}

const jsonSpace = " \t\r\n"

type jsonReader struct {
	*json.Decoder
	data []byte
	// line is that of the offset counted.
	line, counted int
}

func (r *jsonReader) lineAt(offset int) int {
	if offset > r.counted {
		r.line += bytes.Count(r.data[r.counted:offset], []byte("\n"))
		r.counted = offset
	}
	return r.line
}

func (r *jsonReader) value(depth int) (*Node, error) {
	if depth > maxJSONDepth {
		return nil, fmt.Errorf("values are nested more than %d deep", maxJSONDepth)
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	node := &Node{Kind: Scalar, Line: r.lineAt(int(r.InputOffset())), Value: token}
	switch token := token.(type) {
	case nil:
		node.Kind = Null
	case string:
		node.text = token
	case bool:
		node.text = fmt.Sprint(token)
	case json.Number:
		node.text = token.String()
		node.Value, _ = token.Float64() // One that is out of range keeps its text.
	case json.Delim:
		node.Kind, node.Value = List, nil
		if token == '{' {
			node.Kind = Map
		}
		err = r.fill(node, depth)
	}
	return node, err
}

func (r *jsonReader) fill(node *Node, depth int) error {
	for r.More() {
		item, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		if node.Kind == List {
			node.Items = append(node.Items, item)
			continue
		}
		value, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		node.Pairs = append(node.Pairs, Pair{item.text, item.Line, value})
	}
	if len(node.Pairs) > 1 {
		node.Pairs = lastWins(node.Pairs)
	}
	_, err := r.Token()
	return err
}
