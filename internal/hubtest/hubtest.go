// Package hubtest is a loopback stand-in for the dbt Hub, which both dbtship
// and real dbt can install from.
package hubtest

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"gopkg.in/yaml.v3"
)

// A Hub serves the packages that a test adds, until the test ends.
type Hub struct {
	// URL ends in a slash, as dbt needs it in DBT_PACKAGE_HUB_URL.
	URL string

	t      testing.TB
	server *httptest.Server

	mu       sync.Mutex
	packages map[string]*listing
	archives map[string][]byte
	requests []string
}

type listing struct {
	Name              string             `json:"name"`
	Namespace         string             `json:"namespace"`
	RedirectName      string             `json:"redirectname,omitempty"`
	RedirectNamespace string             `json:"redirectnamespace,omitempty"`
	Versions          map[string]release `json:"versions"`
}

type release struct {
	Name       string            `json:"name"`
	Version    string            `json:"version"`
	Packages   []any             `json:"packages"`
	RequireDbt any               `json:"require_dbt_version,omitempty"`
	Downloads  map[string]string `json:"downloads"`
}

// New starts an empty Hub.
func New(t testing.TB) *Hub {
	h := &Hub{t: t, packages: map[string]*listing{}, archives: map[string][]byte{}}
	h.server = httptest.NewServer(http.HandlerFunc(h.serve))
	h.URL = h.server.URL + "/"
	t.Cleanup(h.Close)
	return h
}

// Close makes the Hub unreachable.
func (h *Hub) Close() { h.server.Close() }

// Add publishes a version of "owner/name" with the given files, keyed by path.
// A dbt_project.yml is supplied if they lack one. As on the real Hub, the
// listing copies the dependencies and require-dbt-version from the files.
func (h *Hub) Add(name, version string, files map[string]string) {
	h.t.Helper()
	owner, project, _ := strings.Cut(name, "/")
	all := map[string]string{"dbt_project.yml": "name: " + project + "\nconfig-version: 2\n"}
	maps.Copy(all, files)
	dependencies, ok := all["packages.yml"]
	if !ok {
		dependencies = all["dependencies.yml"]
	}
	packages, _ := h.decode(dependencies)["packages"].([]any)
	added := release{
		Name:       project,
		Version:    version,
		Packages:   append([]any{}, packages...),
		RequireDbt: h.decode(all["dbt_project.yml"])["require-dbt-version"],
		Downloads:  map[string]string{"tarball": h.AddArchive(name+"/"+version, Tarball(h.t, project+"-"+version, all))},
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.packages[name] == nil {
		h.packages[name] = &listing{Name: project, Namespace: owner, Versions: map[string]release{}}
	}
	h.packages[name].Versions[version] = added
}

func (h *Hub) decode(source string) map[string]any {
	h.t.Helper()
	var document map[string]any
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		h.t.Fatalf("read a Hub package's YAML: %v", err)
	}
	return document
}

// Redirect marks a package that was added as having moved to another "owner/name".
func (h *Hub) Redirect(from, to string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	moved := h.packages[from]
	moved.RedirectNamespace, moved.RedirectName, _ = strings.Cut(to, "/")
}

// AddArchive serves content under name, in place of what was there, and returns its URL.
func (h *Hub) AddArchive(name string, content []byte) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	path := "archive/" + name + ".tar.gz"
	h.archives["/"+path] = content
	return h.URL + path
}

// Requests returns the paths that have been asked for, in order.
func (h *Hub) Requests() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

func (h *Hub) serve(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	path := r.URL.Path
	h.requests = append(h.requests, path)
	name := strings.TrimSuffix(strings.TrimPrefix(path, "/api/v1/"), ".json")
	switch {
	case h.archives[path] != nil:
		_, _ = w.Write(h.archives[path])
	case name == "index":
		_ = json.NewEncoder(w).Encode(slices.AppendSeq([]string{}, maps.Keys(h.packages)))
	case h.packages[name] != nil:
		_ = json.NewEncoder(w).Encode(h.packages[name])
	default:
		http.NotFound(w, r)
	}
}
