package gittest

import (
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// A Server serves one repository on loopback through git http-backend. Like
// GitHub, it allows partial clones and fetching any reachable commit.
type Server struct {
	// Origin is the scheme and host; URL is the repository's, Origin/acme/shop.git.
	Origin, URL string

	server *httptest.Server
	mu     sync.Mutex
	seen   []string
}

// Serve starts a server until the test ends. Unless password is empty, it
// demands basic authentication with that password, under any user name.
func (r *Repo) Serve(password string) *Server {
	r.t.Helper()
	git, err := exec.LookPath("git")
	r.check(err)
	r.Git("config", "uploadpack.allowFilter", "true")
	r.Git("config", "uploadpack.allowReachableSHA1InWant", "true")
	const route = "/acme/shop.git"
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: route, Stderr: io.Discard,
		Env: append(isolation(), "GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT="+r.Git("rev-parse", "--absolute-git-dir")),
	}
	s := new(Server)
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, given, _ := request.BasicAuth()
		s.mu.Lock()
		s.seen = append(s.seen, given)
		s.mu.Unlock()
		switch {
		case !strings.HasPrefix(request.URL.Path, route):
			http.NotFound(w, request)
		case len(request.Header.Values("Authorization")) > 1:
			http.Error(w, "duplicate header", http.StatusBadRequest)
		case password != "" && given != password:
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			backend.ServeHTTP(w, request)
		}
	}))
	r.t.Cleanup(s.Close)
	s.Origin, s.URL = s.server.URL, s.server.URL+route
	return s
}

// Passwords returns the password of each request so far, "" where there was none.
func (s *Server) Passwords() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// Close makes the server unreachable.
func (s *Server) Close() { s.server.Close() }
