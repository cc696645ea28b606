package jinja

import (
	"fmt"
	"math"
)

// digest is 64-bit FNV-1a, kept by hand because hash.Hash would allocate for every value.
type digest uint64

func (d digest) word(w uint64) digest {
	for range 8 {
		d, w = (d^digest(w&0xff))*1099511628211, w>>8
	}
	return d
}

func (d digest) text(s string) digest {
	for i := range len(s) {
		d = (d ^ digest(s[i])) * 1099511628211
	}
	return d.word(uint64(len(s)))
}

func (m *meter) fingerprint(operation string, from []Value) uint64 {
	return uint64(m.digestAll(digest(14695981039346656037).text(operation), from))
}

func (m *meter) digestAll(d digest, items []Value) digest {
	if m.enter(len(items)) {
		for i := 0; i < len(items) && !m.spent(); i++ {
			d = m.digest(d, items[i])
		}
		m.leave()
	}
	return d.word(uint64(len(items)))
}

func (m *meter) digest(d digest, v Value) digest {
	if o, opaque := v.(*Opaque); opaque {
		return d.text("?").word(o.ID)
	}
	d = d.text(typeName(v))
	var open *Opaque
	switch v := v.(type) {
	case bool, int:
		n, _ := asInt(v)
		d = d.word(uint64(n))
	case float64:
		d = d.word(math.Float64bits(v))
	case string:
		m.chargeText(len(v))
		d = d.text(v)
	case Tuple:
		d = m.digestAll(d, v)
	case *List:
		d, open = m.digestAll(d, v.Items), v.open
	case *Dict:
		for i := 0; i < v.Len() && !m.spent(); i++ {
			d = m.digestAll(d, []Value{v.entries[i].key, v.entries[i].value})
		}
		open = v.open
	case *namespace:
		d = m.digest(d, v.attrs)
	case fmt.Stringer:
		d = d.text(v.String())
	}
	if open != nil {
		d = d.word(open.ID)
	}
	return d
}
