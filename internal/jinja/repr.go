package jinja

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dbtship/dbtship/internal/marker"
)

// Str is Python's str(v), which is how {{ v }} prints.
func Str(v Value) string { return newMeter().str(v) }

// Repr is Python's repr(v). A value that is too large or holds itself is cut short.
func Repr(v Value) string { return string(newMeter().appendRepr(nil, v)) }

func (m *meter) str(v Value) string {
	if text, isString := v.(string); isString {
		return text
	}
	return string(m.appendStr(nil, v))
}

func (m *meter) appendStr(buf []byte, v Value) []byte {
	switch v := v.(type) {
	case string:
		m.chargeText(len(v))
		return append(buf, v...)
	case Undefined:
		return buf
	}
	return m.appendRepr(buf, v)
}

func (m *meter) appendRepr(buf []byte, v Value) []byte {
	switch v := v.(type) {
	case nil:
		return append(buf, "None"...)
	case bool:
		if v {
			return append(buf, "True"...)
		}
		return append(buf, "False"...)
	case int:
		return strconv.AppendInt(buf, int64(v), 10)
	case float64:
		return appendFloat(buf, v)
	case string:
		m.charge(len(v) / 4)
		return appendQuoted(buf, v)
	case Undefined:
		return append(buf, "Undefined"...)
	case *Opaque:
		return append(buf, marker.Text(v.ID)...)
	case *List:
		return m.appendList(buf, v)
	case Tuple:
		if len(v) == 1 {
			return m.appendItems(buf, "(", v, ",)")
		}
		return m.appendItems(buf, "(", v, ")")
	case *Dict:
		return m.appendDict(buf, v)
	case *namespace:
		return append(m.appendDict(append(buf, "<Namespace "...), v.attrs), '>')
	case fmt.Stringer:
		return append(buf, v.String()...)
	}
	return append(buf, "<"+typeName(v)+">"...)
}

func (m *meter) appendList(buf []byte, l *List) []byte {
	items := l.Items
	if l.open != nil {
		items = append(items[:len(items):len(items)], l.open)
	}
	switch {
	case l.kind == rangeList:
		return appendRange(buf, items)
	case l.kind == plainList:
		return m.appendItems(buf, "[", items, "]")
	case l.kind == generator:
		return append(buf, "<generator object>"...)
	case l.kind == setList && len(items) == 0:
		return append(buf, "set()"...)
	case l.kind == setList:
		return m.appendItems(buf, "{", items, "}")
	}
	return m.appendItems(buf, typeName(l)+"([", items, "])")
}

// appendRange writes the tightest range that yields items.
func appendRange(buf []byte, items []Value) []byte {
	if len(items) == 0 {
		return append(buf, "range(0, 0)"...)
	}
	first, _ := asInt(items[0])
	last, _ := asInt(items[len(items)-1])
	if step := (last - first) / max(1, len(items)-1); step != 0 && step != 1 {
		return fmt.Appendf(buf, "range(%d, %d, %d)", first, last+step, step)
	}
	return fmt.Appendf(buf, "range(%d, %d)", first, last+1)
}

func (m *meter) appendItems(buf []byte, opener string, items []Value, closer string) []byte {
	buf = append(buf, opener...)
	if m.enter(len(items)) {
		for i := 0; i < len(items) && !m.spent(); i++ {
			buf = m.appendRepr(append(buf, comma(i)...), items[i])
		}
		m.leave()
	}
	return append(buf, closer...)
}

func (m *meter) appendDict(buf []byte, d *Dict) []byte {
	buf = append(buf, '{')
	if m.enter(d.Len()) {
		for i := 0; i < d.Len() && !m.spent(); i++ {
			buf = m.appendRepr(append(buf, comma(i)...), d.entries[i].key)
			buf = m.appendRepr(append(buf, ": "...), d.entries[i].value)
		}
		m.leave()
	}
	if d.open != nil {
		buf = m.appendRepr(append(buf, comma(d.Len())...), d.open)
	}
	return append(buf, '}')
}

func appendFloat(buf []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(buf, "nan"...)
	case math.IsInf(f, 1):
		return append(buf, "inf"...)
	case math.IsInf(f, -1):
		return append(buf, "-inf"...)
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.AppendFloat(buf, f, 'e', -1, 64)
	}
	start := len(buf)
	if buf = strconv.AppendFloat(buf, f, 'f', -1, 64); bytes.IndexByte(buf[start:], '.') < 0 {
		buf = append(buf, ".0"...)
	}
	return buf
}

func isMarkerEnd(r rune) bool { return strings.ContainsRune(marker.Open+marker.Close, r) }

func appendQuoted(buf []byte, s string) []byte {
	quote := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	buf = append(buf, byte(quote))
	for _, r := range s {
		switch {
		case r == quote || r == '\\':
			buf = append(buf, '\\', byte(r))
		case unicode.IsPrint(r) || isMarkerEnd(r):
			buf = append(buf, string(r)...)
		case r == '\n' || r == '\r' || r == '\t':
			buf = append(buf, '\\', "nrt"[strings.IndexRune("\n\r\t", r)])
		case r <= 0xff:
			buf = fmt.Appendf(buf, `\x%02x`, r)
		case r <= 0xffff:
			buf = fmt.Appendf(buf, `\u%04x`, r)
		default:
			buf = fmt.Appendf(buf, `\U%08x`, r)
		}
	}
	return append(buf, byte(quote))
}
