// Package githubtest is a stateful loopback stand-in for GitHub. It holds real git
// repositories, serves them over HTTP, and checks every request and reply of its
// API against GitHub's OpenAPI description. A request that it does not know, or
// that the description does not allow, fails the test.
//
// The description and the event payloads are fetched from npm on first use, into
// dbtship's cache. Exported fields may be used while no request is under way.
package githubtest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/dbtship/dbtship/internal/github"
)

const apiPrefix = "/api/v3"

var epoch = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// A Server is one GitHub.
type Server struct {
	// URL is the web and git address.
	URL, APIURL string
	// ForkDelay is how many requests for a new fork's git data are refused. It starts at 1.
	ForkDelay int

	t    testing.TB
	spec *openapi3.T
	dir  string

	mu       sync.Mutex
	repos    map[string]*Repo
	tokens   map[string]*identity
	serial   int64
	requests []string
	faults   faults
}

// New starts a GitHub without repositories, which ends with the test.
func New(t testing.TB) *Server {
	t.Helper()
	spec, err := description()
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{ForkDelay: 1, t: t, spec: spec, dir: t.TempDir(), repos: map[string]*Repo{}, tokens: map[string]*identity{}}
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(web.Close)
	s.URL, s.APIURL = web.URL, web.URL+apiPrefix
	return s
}

// Setenv points the runner's variables at the server.
func (s *Server) Setenv() {
	s.t.Setenv("GITHUB_SERVER_URL", s.URL)
	s.t.Setenv("GITHUB_API_URL", s.APIURL)
}

// Client returns a client that never waits.
func (s *Server) Client(token string) *github.Client {
	return must(github.New(github.Options{APIURL: s.APIURL, Token: token, Sleep: func(context.Context, time.Duration) error { return nil }}))
}

// Requests returns the API requests and pushes so far, each as "METHOD /path".
func (s *Server) Requests() []string {
	defer s.lock()()
	return slices.Clone(s.requests)
}

// Writes returns those Requests that are no GET.
func (s *Server) Writes() []string {
	return slices.DeleteFunc(s.Requests(), func(request string) bool { return strings.HasPrefix(request, "GET ") })
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) nextID() int64 {
	s.serial++
	return s.serial
}

// now moves on a second each time, so that all that happens is ordered.
func (s *Server) now() time.Time { return epoch.Add(time.Duration(s.nextID()) * time.Second) }

func (s *Server) serve(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil || !s.answer(w, request, body) {
		panic(http.ErrAbortHandler)
	}
}

// answer is false when the connection is to be cut.
func (s *Server) answer(w http.ResponseWriter, request *http.Request, body []byte) bool {
	defer s.lock()()
	defer func() {
		if failure := recover(); failure != nil {
			s.t.Errorf("githubtest: %s %s: %v", request.Method, request.URL, failure)
		}
	}()
	if s.faults.dead {
		return false
	}
	path, isAPI := strings.CutPrefix(request.URL.Path, apiPrefix)
	var fault Fault
	if isAPI || strings.HasSuffix(path, "/git-receive-pack") {
		s.requests = append(s.requests, request.Method+" "+path)
		fault = s.faults.at(len(s.requests))
	}
	if fault == LostReply || fault == Killed {
		w = httptest.NewRecorder()
	}
	switch {
	case fault == ServerError:
		s.write(w, nil, refuse(http.StatusInternalServerError, "Server Error"))
	case fault == RateLimit:
		s.write(w, nil, rateLimited(len(s.requests)))
	case isAPI:
		e, r := s.dispatch(request, body)
		s.write(w, e, r)
	default:
		s.serveGit(w, request, body)
	}
	if fault == Killed {
		s.faults.die()
	}
	return fault != LostReply && fault != Killed
}

func (s *Server) write(w http.ResponseWriter, e *endpoint, r reply) {
	body, err := s.encode(e, r)
	if err != nil {
		panic(fmt.Errorf("the reply breaks GitHub's description: %.600w", err))
	}
	w.Header().Set("Content-Type", jsonType)
	for name, value := range r.header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(body) // The client may have gone.
}

// check and must are for faults of the stand-in itself, or of a test's set-up.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
