package deps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/project"
)

// render evaluates the Jinja in an entry as for a consumer who sets no
// variable. Our own environment is never read: a package could send it to any URL.
func render(entry project.Dependency) (project.Dependency, error) {
	type field struct {
		key   string
		value *string
	}
	fields := []field{
		{"package", &entry.Hub}, {"git", &entry.Git}, {"revision", &entry.Revision}, {"subdirectory", &entry.Subdirectory},
		{"local", &entry.Local}, {"tarball", &entry.Tarball}, {"name", &entry.Name},
	}
	entry.Versions = slices.Clone(entry.Versions)
	for i := range entry.Versions {
		fields = append(fields, field{"version", &entry.Versions[i]})
	}
	for _, f := range fields {
		if !strings.Contains(*f.value, "{") {
			continue
		}
		text, err := renderValue(f.key, *f.value)
		if err != nil {
			return entry, err
		}
		*f.value = text
	}
	return entry, nil
}

// renderValue quotes none of the source in its errors, as it may be a URL with credentials.
func renderValue(key, source string) (string, error) {
	host := &defaultsOnly{}
	if template, err := jinja.Parse(key, source); err == nil {
		output, err := jinja.NewState(host).Render(template, nil)
		if err == nil && !host.guessed && !marker.Contains(output.Text) {
			return output.Text, nil
		}
	}
	return "", &Unsupported{Message: fmt.Sprintf("`%s:` depends on %s, and dbtship reads no variables here; "+
		"write the value out, or give a default as in env_var('NAME', 'default')", key, cmp.Or(host.needs, "Jinja that cannot be evaluated"))}
}

// defaultsOnly is a Jinja host in which env_var and var give their defaults, and all else is unknown.
type defaultsOnly struct {
	// needs is the first unknown thing that was used.
	needs   string
	guessed bool
}

func (h *defaultsOnly) Global(s *jinja.State, name string) (jinja.Value, bool) {
	if name != "env_var" && name != "var" {
		return h.unknown(s, name), true
	}
	return jinja.Func(func(s *jinja.State, args jinja.Args) (jinja.Value, error) {
		if fallback, ok := args.Get(1, "default"); ok {
			return fallback, nil
		}
		variable, _ := args.Get(0, "var")
		return h.unknown(s, fmt.Sprintf("%s(%.80s)", name, jinja.Repr(variable))), nil
	}), true
}

func (h *defaultsOnly) unknown(s *jinja.State, what string) jinja.Value {
	h.needs = cmp.Or(h.needs, what)
	return s.Opaque(what)
}

func (h *defaultsOnly) Choose(*jinja.State, *jinja.Opaque) bool {
	h.guessed = true
	return false
}

func (*defaultsOnly) Compared(*jinja.State, string, string) {}
