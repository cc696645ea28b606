package hub_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dbtship/dbtship/hub"
	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/project"
)

// staticHub serves files the way some object stores do: 403 for a missing one, and blind to case.
func staticHub(t *testing.T, files map[string]string) *hub.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, ok := files[strings.ToLower(strings.TrimPrefix(r.URL.Path, "/api/v1/"))]
		if !ok {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, content)
	}))
	t.Cleanup(server.Close)
	return hub.NewClient(server.URL)
}

func TestListingReadsWhatTheHubCopiedUnchecked(t *testing.T) {
	got, err := staticHub(t, map[string]string{"acme/dates.json": `{
		"name": "dates", "namespace": "acme", "redirectnamespace": "newco", "versions": {
			"1.0.0": {"name": "dates", "require_dbt_version": ">=1.0.0", "downloads": {"tarball": "one"}, "packages": [
				{"package": "acme/utils", "version": [">=1.0.0", 2.0], "install_prerelease": true},
				{"git": "url", "revision": 1.10, "subdirectory": null, "warn-unpinned": false}]},
			"1.1.0": {"name": "dates", "require_dbt_version": null, "downloads": {"tarball": "two"}, "packages": null},
			"1.2.0": {"name": "dates", "require_dbt_version": "", "downloads": {"tarball": "three"}, "packages": []}}}`,
	}).Listing(t.Context(), "acme/dates")
	want := deps.Listing{MovedTo: "newco/dates", Releases: []deps.Release{
		{Version: "1.0.0", Name: "dates", RequireDbt: []string{">=1.0.0"}, Tarball: "one", Dependencies: []project.Dependency{
			{Hub: "acme/utils", Versions: []string{">=1.0.0", "2.0"}, InstallPrerelease: true},
			{Git: "url", Revision: "1.10"},
		}},
		{Version: "1.1.0", Name: "dates", Tarball: "two"},
		{Version: "1.2.0", Name: "dates", Tarball: "three"},
	}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v; listing (-want +got):\n%s", err, diff)
	}
}

func TestOnlyTheIndexCanSayThatAPackageIsNotListed(t *testing.T) {
	client := staticHub(t, map[string]string{
		"index.json":       `["acme/dates", "acme/lost", "acme/page", "acme/hollow"]`,
		"acme/dates.json":  `{"name": "dates", "namespace": "acme", "versions": {}}`,
		"acme/page.json":   `<html>`,
		"acme/hollow.json": `{}`,
	})
	for name, similar := range map[string]string{"Acme/dates": "acme/dates", "acme/date": "acme/dates", "nobody/nothing?": "", "x": ""} {
		_, err := client.Listing(t.Context(), name)
		if missing, ok := errors.AsType[*deps.NotListed](err); !ok || missing.Similar != similar {
			t.Errorf("%s: %v, want not listed and similar to %q", name, err, similar)
		}
	}
	for name, client := range map[string]*hub.Client{
		"acme/lost": client, "acme/page": client, "acme/hollow": client, "acme/dates": staticHub(t, nil),
	} {
		_, err := client.Listing(t.Context(), name)
		if err == nil || errors.As(err, new(*deps.NotListed)) || !strings.Contains(err.Error(), client.BaseURL()) {
			t.Errorf("%s: %v, want an error that names the Hub", name, err)
		}
	}
}

func TestBaseURLFollowsDbtsVariable(t *testing.T) {
	for value, want := range map[string]string{"": "https://hub.getdbt.com/", "http://hub.invalid/mirror": "http://hub.invalid/mirror/"} {
		t.Setenv(hub.URLEnvVar, value)
		if got := hub.NewClient(hub.BaseURL()).BaseURL(); got != want {
			t.Errorf("with %q: %q, want %q", value, got, want)
		}
	}
}
