package history

import (
	"encoding/base64"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/progress"
)

const secret = "s3cr3t-of-the-test"

func header(password string) string {
	return "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+password))
}

// privateCheckout returns a checkout that holds no credentials for its remote.
func privateCheckout(t *testing.T) (*gittest.Repo, *gittest.Server) {
	t.Helper()
	origin := withPullRequest(t)
	server := origin.Serve(secret)
	clone := actionsCheckout(t, origin.URL(), pullRequest)
	clone.Git("remote", "set-url", "origin", server.URL)
	t.Setenv("GITHUB_SERVER_URL", server.Origin)
	return clone, server
}

// traceGit records the arguments of git and of all that it starts, in dir.
func traceGit(t *testing.T, dir string) {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	script := "#!/bin/sh\nGIT_TRACE='" + filepath.Join(dir, "trace") + "' exec '" + git + "' \"$@\"\n"
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestWaysToLogIn(t *testing.T) {
	for name, test := range map[string]struct {
		token string
		setUp func(clone *gittest.Repo, server *gittest.Server, scratch string)
	}{
		"token, beside a helper that stores": {secret, func(clone *gittest.Repo, _ *gittest.Server, scratch string) {
			clone.Git("config", "credential.helper", "store --file="+filepath.Join(scratch, "stored"))
		}},
		"token, beside an expired header": {secret, func(clone *gittest.Repo, server *gittest.Server, _ string) {
			clone.Git("config", "http."+server.Origin+"/.extraheader", header("expired"))
		}},
		"header, beside a wrong token": {"wrong", func(clone *gittest.Repo, server *gittest.Server, _ string) {
			clone.Git("config", "http."+server.Origin+"/.extraheader", header(secret))
		}},
		"header in an included file": {"", func(clone *gittest.Repo, server *gittest.Server, _ string) {
			clone.Git("config", "--file=.git/credentials", "http."+server.Origin+"/.extraheader", header(secret))
			clone.Git("config", "includeIf.gitdir:"+clone.Path(".git")+".path", clone.Path(".git/credentials"))
		}},
		"the checkout's helper": {"", func(clone *gittest.Repo, _ *gittest.Server, _ string) {
			clone.Write(gittest.Files{".git/login": "username=u\npassword=" + secret + "\n"})
			clone.Git("config", "credential.helper", "!cat '"+clone.Path(".git/login")+"' #")
		}},
		"password in the URL": {"", func(clone *gittest.Repo, server *gittest.Server, _ string) {
			clone.Git("remote", "set-url", "origin", strings.Replace(server.URL, "://", "://u:"+secret+"@", 1))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			clone, server := privateCheckout(t)
			scratch := t.TempDir()
			test.setUp(clone, server, scratch)
			clone.Freeze()
			traceGit(t, scratch)
			var log strings.Builder
			wantPullRequest(t, Options{Dir: clone.Dir, CacheDir: scratch, Token: test.token, Log: progress.New(&log)})

			written := log.String()
			err := filepath.WalkDir(scratch, func(name string, _ fs.DirEntry, err error) error {
				text, _ := os.ReadFile(name)
				written += string(text)
				return err
			})
			if err != nil || !strings.Contains(written, "git-remote-http") {
				t.Fatalf("nothing was traced: %v", err)
			}
			if strings.Contains(written, secret) || strings.Contains(written, header(secret)) {
				t.Error("the secret is in an argument list, the log or the cache")
			}
		})
	}
}

func TestTokenGoesOnlyToTheGitHubServer(t *testing.T) {
	clone, server := privateCheckout(t)
	redirector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, server.Origin+r.URL.RequestURI(), http.StatusFound)
	}))
	defer redirector.Close()
	t.Setenv("GITHUB_SERVER_URL", redirector.URL)
	for _, remote := range []string{server.URL, redirector.URL + "/acme/shop.git"} {
		clone.Git("remote", "set-url", "origin", remote)
		wantError(t, baselineError(t, Options{Dir: clone.Dir, Token: secret}), failure.ExitUnfinished, "cannot fetch")
	}
	if seen := server.Passwords(); len(seen) == 0 || slices.Contains(seen, secret) {
		t.Errorf("the other server saw %q", seen)
	}
}

func TestWhereTheTokenApplies(t *testing.T) {
	for _, test := range []struct {
		server, remote string
		want           bool
	}{
		{"", "https://GitHub.com/acme/shop", true},
		{"", "git@github.com:acme/shop.git", true},
		{"", "http://github.com/acme/shop", false},
		{"", "https://github.com.example/acme/shop", false},
		{"", "https://github.com@git.example/acme/shop", false},
		{"https://git.example", "https://git.example/acme/shop", true},
		{"https://git.example", "https://github.com/acme/shop", false},
	} {
		t.Setenv("GITHUB_SERVER_URL", test.server)
		o := origin{opts: Options{Token: secret}}
		if got := o.tokenLogin(login{}, parseAddress(test.remote)) != nil; got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestServerCannotEchoTheTokenIntoAnError(t *testing.T) {
	clone, _ := privateCheckout(t)
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		_, password, _ := r.BasicAuth()
		http.Error(w, "refused "+password, http.StatusUnauthorized)
	}))
	defer echo.Close()
	t.Setenv("GITHUB_SERVER_URL", echo.URL)
	clone.Git("remote", "set-url", "origin", echo.URL+"/acme/shop.git")
	wantError(t, baselineError(t, Options{Dir: clone.Dir, Token: secret}), failure.ExitUnfinished, "refused ***")
}

func TestWorkspaceOfAnotherUser(t *testing.T) {
	clone, server := privateCheckout(t)
	clone.Git("config", "http."+server.Origin+"/.extraheader", header(secret))
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	t.Chdir(clone.Dir)
	if exec.Command("git", "status").Run() == nil {
		t.Fatal("git accepts the workspace")
	}
	wantPullRequest(t, Options{Dir: "."})
}
