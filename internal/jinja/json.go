package jinja

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

// jsonWriter writes as Python's json.dumps does, which encoding/json cannot be made to.
type jsonWriter struct {
	*State
	buf      []byte
	sortKeys bool
	indent   Value  // a string, or nil for one line
	unsafe   string // ASCII characters to escape as well
	foreign  bool   // met an object of the host's
}

func toJSON(s *State, v Value, args Args) Value {
	return (&jsonWriter{State: s, sortKeys: Truthy(args.or(2, "sort_keys", false))}).dump(v)
}

func toJSONFilter(s *State, v Value, args Args) Value {
	indent := args.or(0, "indent", nil)
	if width, isInt := asInt(indent); isInt {
		indent = s.repeat(" ", width)
	}
	return (&jsonWriter{State: s, sortKeys: true, indent: indent, unsafe: "<>&'"}).dump(v)
}

func (w *jsonWriter) dump(v Value) Value {
	if w.value(v, 0); w.foreign {
		return undecided{}
	}
	return string(w.buf)
}

func (w *jsonWriter) value(v Value, depth int) {
	w.spend(1)
	switch kind := typeName(v); kind {
	case "None":
		w.buf = append(w.buf, "null"...)
	case "bool":
		w.buf = strconv.AppendBool(w.buf, v.(bool))
	case "int", "float":
		w.buf = w.appendRepr(w.buf, v)
	case "str":
		w.quote(v.(string))
	case "list", "tuple":
		items, _ := sequence(v)
		w.container("[]", items, depth, func(item Value) { w.value(item, depth+1) })
	case "dict":
		d := v.(*Dict)
		keys := d.Keys()
		if w.sortKeys {
			keys, _ = w.sorted(keys, false, func(key Value) Value { return key })
		}
		w.container("{}", keys, depth, func(key Value) {
			item, _ := d.Get(key)
			if _, isString := key.(string); !isString {
				key = w.str((&jsonWriter{State: w.State}).dump(key))
			}
			w.value(key, depth)
			w.buf = append(w.buf, ": "...)
			w.value(item, depth+1)
		})
	case "object", "function":
		w.foreign = true
	default:
		panic(w.faultf("%s cannot be written as JSON", describe(v)))
	}
}

func (w *jsonWriter) container(brackets string, items []Value, depth int, write func(Value)) {
	w.buf = append(w.buf, brackets[0])
	for i, item := range items {
		if w.indent == nil {
			w.buf = append(w.buf, comma(i)...)
		} else {
			w.buf = append(w.buf, strings.TrimSpace(comma(i))...)
			w.newLine(depth + 1)
		}
		write(item)
	}
	if w.indent != nil && len(items) > 0 {
		w.newLine(depth)
	}
	w.buf = append(w.buf, brackets[1])
}

func (w *jsonWriter) newLine(depth int) {
	w.buf = append(append(w.buf, '\n'), w.repeat(w.text(w.indent), depth).(string)...)
}

func (w *jsonWriter) quote(s string) {
	w.spend(len(s) / 4)
	w.buf = append(w.buf, '"')
	for _, r := range s {
		if i := strings.IndexRune("\"\\\n\r\t\b\f", r); i >= 0 {
			w.buf = append(w.buf, '\\', `"\nrtbf`[i])
		} else if ' ' <= r && r <= '~' && !strings.ContainsRune(w.unsafe, r) {
			w.buf = append(w.buf, byte(r))
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				w.buf = fmt.Appendf(w.buf, `\u%04x`, unit)
			}
		}
	}
	w.buf = append(w.buf, '"')
}

func fromJSON(s *State, v Value, args Args) Value {
	text := s.text(v)
	s.spend(len(text) / 4)
	last := lastJSON.Load()
	if last == nil || last.text != text {
		if !json.Valid([]byte(text)) {
			return args.or(1, "default", nil)
		}
		value := s.decodeJSON(gjson.Parse(text))
		if !Known(value) {
			return value
		}
		last = &decodedJSON{text, value}
		lastJSON.Store(last)
	}
	return s.copyJSON(last.value)
}

// lastJSON spares decoding the large table that a package keeps in a macro and reads in every model. Nothing changes its value.
var lastJSON atomic.Pointer[decodedJSON]

type decodedJSON struct {
	text  string
	value Value
}

func (s *State) copyJSON(v Value) Value {
	switch v := v.(type) {
	case *List:
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = s.copyJSON(item)
		}
		return s.newList(plainList, items, nil)
	case *Dict:
		d := s.newDict(len(v.entries))
		for _, e := range v.entries {
			d.entries = append(d.entries, entry{e.key, s.copyJSON(e.value), e.id})
		}
		d.index = maps.Clone(v.index)
		return d
	}
	return v
}

// decodeJSON converts valid JSON and keeps the order of its keys.
func (s *State) decodeJSON(value gjson.Result) Value {
	s.spend(len(value.Raw) / 64) // Each level of nesting reads its text again.
	switch {
	case value.Type == gjson.Number:
		return s.parseNumber(value.Raw)
	case value.IsArray():
		var items []Value
		for _, item := range value.ForEach {
			items = append(items, s.decodeJSON(item))
		}
		return s.newList(plainList, items, nil)
	case value.IsObject():
		d := s.newDict(0)
		for key, item := range value.ForEach {
			d.Set(key.Str, s.decodeJSON(item))
		}
		return d
	}
	return value.Value()
}

func (s *State) parseNumber(text string) Value {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	} else if !strings.ContainsAny(text, ".eE") {
		return s.eval(&BigInt{Digits: text})
	}
	f, _ := toFloat(text)
	return f
}
