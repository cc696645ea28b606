package githubtest

import (
	"crypto/sha512"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/hubtest"
)

func TestOnlyThePinnedArchiveIsRead(t *testing.T) {
	archive := hubtest.Tarball(t, "package", map[string]string{"a.json": "{}"})
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/mirror/@scope/name/-/name-1.0.0.tgz" {
			_, _ = w.Write(archive)
		}
	}))
	defer registry.Close()
	sum := sha512.Sum512(archive)
	file := npmFile{"@scope/name", "1.0.0", "sha512-" + base64.StdEncoding.EncodeToString(sum[:]), "a.json"}
	if data, err := file.fetch(registry.URL + "/mirror/"); err != nil || string(data) != "{}" {
		t.Errorf("%q, %v", data, err)
	}
	file.integrity = openAPIFile.integrity
	if _, err := file.fetch(registry.URL + "/mirror"); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("with another checksum: %v", err)
	}
}
