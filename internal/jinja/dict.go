package jinja

import (
	"math"
	"slices"
)

// Dict is Python's dict: it keeps the order of insertion. Reading one is safe from many goroutines.
type Dict struct {
	entries []entry
	index   map[any]int // only once searching the entries would be slow
	extent
}

type entry struct {
	key, value Value
	id         any
}

const searchedEntries = 8

// printedKey identifies a key that Go cannot compare as Python does.
type printedKey string

// keyID returns a comparable value that is the same for keys that are equal in Python.
func keyID(key Value) any {
	switch k := key.(type) {
	case nil, string, int:
		return key
	case bool:
		n, _ := asInt(k)
		return n
	case float64:
		if k == math.Trunc(k) && math.Abs(k) < math.MaxInt {
			return int(k)
		}
		return key
	}
	return printedKey(Repr(key))
}

// NewDict returns an empty Dict.
func NewDict() *Dict { return &Dict{} }

// Len is the number of keys.
func (d *Dict) Len() int { return len(d.entries) }

func (d *Dict) find(id any) int {
	if d.index != nil {
		if i, found := d.index[id]; found {
			return i
		}
		return -1
	}
	for i := range d.entries {
		if d.entries[i].id == id {
			return i
		}
	}
	return -1
}

// Get returns the value under key.
func (d *Dict) Get(key Value) (Value, bool) { return d.lookup(keyID(key)) }

func (d *Dict) lookup(id any) (Value, bool) {
	if i := d.find(id); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// Set puts value under key. A key that is there already keeps its place.
func (d *Dict) Set(key, value Value) {
	id := keyID(key)
	if i := d.find(id); i >= 0 {
		d.entries[i].value = value
		return
	}
	d.entries = append(d.entries, entry{key, value, id})
	if d.index != nil {
		d.index[id] = len(d.entries) - 1
	} else {
		d.reindex()
	}
}

// Keys returns the keys in order, in a slice of the caller's own.
func (d *Dict) Keys() []Value {
	keys := make([]Value, len(d.entries))
	for i, e := range d.entries {
		keys[i] = e.key
	}
	return keys
}

func (d *Dict) remove(i int) {
	d.entries = slices.Delete(d.entries, i, i+1)
	d.reindex()
}

func (d *Dict) reindex() {
	if d.index = nil; len(d.entries) > searchedEntries {
		d.index = make(map[any]int, 2*len(d.entries))
		for i, e := range d.entries {
			d.index[e.id] = i
		}
	}
}
