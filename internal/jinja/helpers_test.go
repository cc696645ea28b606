package jinja

import (
	"strings"
	"testing"
)

// testHost knows `given`, and takes every name that starts with "unknown" for opaque.
type testHost struct {
	choice   bool
	globals  map[string]Value
	asked    []*Opaque
	compared [][2]string
}

func (h *testHost) Global(s *State, name string) (Value, bool) {
	if name == "given" {
		return "global", true
	}
	if strings.HasPrefix(name, "unknown") {
		return s.Opaque(name), true
	}
	v, found := h.globals[name]
	return v, found
}

func (h *testHost) Choose(_ *State, condition *Opaque) bool {
	h.asked = append(h.asked, condition)
	return h.choice
}

func (h *testHost) Compared(_ *State, a, b string) { h.compared = append(h.compared, [2]string{a, b}) }

func (h *testHost) render(source string) (string, error) {
	template, err := Parse("model.sql", source)
	if err != nil {
		return "", err
	}
	output, err := NewState(h).Render(template, nil)
	if err != nil {
		return "", err
	}
	return output.Text, nil
}

func mustParse(t testing.TB, source string) *Template {
	t.Helper()
	template, err := Parse("model.sql", source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return template
}

// withMacros returns a host whose globals are the macros of a file.
func withMacros(t testing.TB, source string) *testHost {
	t.Helper()
	file, faults := ParseBlocks("macros.sql", source)
	if faults != nil {
		t.Fatal(faults)
	}
	host := &testHost{globals: map[string]Value{}}
	for _, stmt := range file.Body {
		host.globals[stmt.(*Macro).Name] = Bind(file, stmt.(*Macro), "package")
	}
	return host
}
