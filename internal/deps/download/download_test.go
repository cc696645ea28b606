package download_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/dbtship/dbtship/internal/deps/download"
)

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.invalid/a.git":            "https://example.invalid/a.git",
		"git@example.invalid:acme/a.git":           "git@example.invalid:acme/a.git",
		"https://token@example.invalid/a.git":      "https://***@example.invalid/a.git",
		"https://me:p@s/s@example.invalid/a.git":   "https://***@example.invalid/a.git",
		"https://me:p@example.invalid/a.tgz?sig=1": "https://***@example.invalid/a.tgz?***",
		"https://me:p?ss@example.invalid/a.git":    "https://***",
		"me:pass@example.invalid/a.git":            "***@example.invalid/a.git",
	} {
		if got := download.Redact(address); got != want {
			t.Errorf("Redact(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestGetRetriesABusyServerButNotAMissingFile(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch first := requests.Add(1) == 1; {
		case r.URL.Path == "/absent":
			http.NotFound(w, r)
		case first:
			w.Header().Set("Retry-After", "86400")
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(w, "content")
		}
	}))
	defer server.Close()
	body, err := download.Get(t.Context(), server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = body.Close() }()
	if content, err := io.ReadAll(body); err != nil || string(content) != "content" {
		t.Errorf("read %q, %v", content, err)
	}
	if _, err := download.Get(t.Context(), server.URL+"/absent"); !download.NotFound(err) || requests.Load() != 3 {
		t.Errorf("got %v after %d requests, want not found after 3", err, requests.Load())
	}
}
