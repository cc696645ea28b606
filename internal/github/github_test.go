package github_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/github"
)

const token = "ghp_secret"

func serve(t *testing.T, handle http.HandlerFunc) (*github.Client, *[]time.Duration) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	var pauses []time.Duration
	client, err := github.New(github.Options{APIURL: server.URL + "/api/v3", Token: token + "\n", Sleep: func(_ context.Context, pause time.Duration) error {
		pauses = append(pauses, pause)
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	return client, &pauses
}

func TestWaitsRepeatsAndAdvice(t *testing.T) {
	const spent = "X-Ratelimit-Remaining=0;Date=Thu, 01 Jan 1970 00:00:00 GMT;X-Ratelimit-Reset="
	for _, test := range []struct {
		request                      string
		status, times, exit          int
		header, message, pauses, err string
	}{
		{"POST releases", 429, 1, 0, "Retry-After=7", "", "[7s]", ""},
		{"POST releases", 403, 1, 0, spent + "30", "", "[31s]", ""},
		{"GET tags", 403, 9, 3, "", "secondary rate limit", "[1m0s 2m0s]", "again in 5 min"},
		{"GET tags", 429, 1, 3, spent + "3000", "", "[]", "again in 51 min"},
		{"GET tags", 502, 9, 3, "", "", "[0s 1s 2s 4s]", "has recovered"},
		{"POST git/trees", 500, 1, 0, "", "", "[0s]", ""},
		{"POST issues/1/comments", 500, 1, 3, "", "", "[]", "answered 500"},
		{"POST releases", 403, 1, 2, "", "Resource not accessible", "[]", "add `contents: write`"},
		{"GET tags", 401, 1, 2, "", "Bad " + token, "[]", `"Bad ***"; the token is missing`},
		{"POST releases", 301, 1, 3, "Location=/moved?" + token, "", "[]", "was redirected"},
	} {
		client, pauses := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if test.times--; test.times >= 0 {
				for header := range strings.SplitSeq(test.header, ";") {
					if name, value, ok := strings.Cut(header, "="); ok {
						w.Header().Set(name, value)
					}
				}
				w.WriteHeader(test.status)
			}
			if r.ContentLength == 0 {
				t.Errorf("%s lost its body", test.request)
			}
			_, _ = fmt.Fprintf(w, `{"message": %q}`, test.message)
		})
		method, path, _ := strings.Cut(test.request, " ")
		request, _ := client.NewRequest(method, "repos/a/b/"+path, "body")
		_, raw := client.Do(t.Context(), request, nil)
		err := github.Explain(raw, "do it", github.WriteContents)
		if text := fmt.Sprint(err, raw); fmt.Sprint(*pauses) != test.pauses || failure.ExitCode(err) != test.exit ||
			!strings.Contains(text, test.err) || strings.Contains(text, token) {
			t.Errorf("%+v: paused %v: %s", test, *pauses, text)
		}
	}
}

func TestTheTokenStaysWithItsHost(t *testing.T) {
	seen := make(chan string, 3)
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header.Get("Authorization") }))
	defer other.Close()
	client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header.Get("Authorization")
		http.Redirect(w, r, map[string]string{"/api/v3/repos/a/b": "/moved", "/moved": other.URL}[r.URL.Path], http.StatusMovedPermanently)
	})
	if _, _, err := client.Repositories.Get(t.Context(), "a", "b"); err != nil {
		t.Fatal(err)
	}
	if got := [3]string{<-seen, <-seen, <-seen}; got != [3]string{"Bearer " + token, "Bearer " + token, ""} {
		t.Errorf("the hosts saw %q", got)
	}
}

func TestAnEndlessListEnds(t *testing.T) {
	_, err := github.All(func(gh.ListOptions) ([]int, *gh.Response, error) { return nil, &gh.Response{NextPage: 2}, nil })
	if err == nil {
		t.Error("no error")
	}
}

func TestAddresses(t *testing.T) {
	t.Setenv("GITHUB_API_URL", "")
	for server, want := range map[string]string{"": github.PublicAPIURL, "https://git.invalid/": "https://git.invalid/api/v3"} {
		if t.Setenv("GITHUB_SERVER_URL", server); github.APIURL() != want {
			t.Errorf("%q: %s", server, github.APIURL())
		}
	}
	for _, opts := range []github.Options{{APIURL: "https://x:" + token + "@git.invalid"}, {APIURL: "git.invalid"}, {Token: token + "\nx"}} {
		if _, err := github.New(opts); failure.ExitCode(err) != failure.ExitUsage || strings.Contains(err.Error(), token) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}
