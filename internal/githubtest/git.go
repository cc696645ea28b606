package githubtest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/gittest"
)

const gitConfig = `[core]
bare = true
[gc]
auto = 0
[receive]
autogc = false
hideRefs = refs/pull
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
`

const protectionHook = `#!/bin/sh
case " $PROTECTED " in *" $1 "*) echo "error: GH006: Protected branch update failed for $1." >&2; exit 1;; esac
`

var isolatedGit = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}

// Git runs git in the bare repository and returns its output, trimmed.
func (r *Repo) Git(args ...string) string {
	r.server.t.Helper()
	defer r.server.lock()()
	out, err := r.git(args...)
	if err != nil {
		r.server.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func (r *Repo) git(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir", r.Dir}, args...)...)
	cmd.Env = append(os.Environ(), isolatedGit...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Commit adds a commit by the owner that writes files, and returns its hash. A new branch starts from the default one.
func (r *Repo) Commit(branch, message string, files gittest.Files) string {
	defer r.server.lock()()
	var tree plumbing.Hash
	var parents []plumbing.Hash
	for _, start := range []string{DefaultBranch, branch} {
		if parent := r.commit(branchRefs + start); parent != nil {
			tree, parents = parent.TreeHash, []plumbing.Hash{parent.Hash}
		}
	}
	changes := map[string]gitobject.TreeEntry{}
	for path, content := range files {
		changes[path] = gitobject.TreeEntry{Mode: filemode.Regular, Hash: r.saveBlob(content)}
	}
	hash := r.saveCommit(r.Owner, message, r.saveTree(tree, changes), parents...)
	r.setRef(branchRefs+branch, hash)
	r.root().syncPulls()
	return hash.String()
}

// Tag puts a lightweight tag on a revision.
func (r *Repo) Tag(name, revision string) {
	defer r.server.lock()()
	r.setRef(tagRefs+name, r.commit(revision).Hash)
}

// Resolve returns the commit of a full hash or a ref's name, or "" when there is none.
func (r *Repo) Resolve(revision string) string {
	defer r.server.lock()()
	if commit := r.commit(revision); commit != nil {
		return commit.Hash.String()
	}
	return ""
}

// File returns a file's content at a revision.
func (r *Repo) File(revision, path string) string {
	defer r.server.lock()()
	return must(must(r.commit(revision).File(path)).Contents())
}

// Import copies the branches and tags of a local repository.
func (r *Repo) Import(local *gittest.Repo) {
	r.server.t.Helper()
	r.Git("fetch", "--quiet", "--no-auto-maintenance", local.Dir, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
}

// Clone returns a checkout whose origin is the server. args go to git clone.
func (r *Repo) Clone(args ...string) *gittest.Repo {
	r.server.t.Helper()
	return gittest.Clone(r.server.t, r.URL+".git", args...)
}

func (s *Server) serveGit(w http.ResponseWriter, request *http.Request, body []byte) {
	parts := strings.SplitN(request.URL.Path, "/", 4)
	if len(parts) < 4 || parts[3] != "info/refs" && parts[3] != "git-upload-pack" && parts[3] != "git-receive-pack" {
		s.t.Errorf("githubtest: unexpected request %s %s", request.Method, request.URL)
		http.NotFound(w, request)
		return
	}
	r := s.repos[strings.ToLower(parts[1]+"/"+strings.TrimSuffix(parts[2], ".git"))]
	_, token, _ := request.BasicAuth()
	who, pushes := s.identify(token), strings.HasSuffix(request.URL.RequestURI(), "git-receive-pack")
	switch {
	case who == nil || token == "" && (pushes || r == nil || r.Private):
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		return
	case r == nil || !who.sees(r):
		http.Error(w, "Repository not found.", http.StatusNotFound)
		return
	case pushes && !who.may(r, github.WriteContents):
		http.Error(w, "Permission to "+r.String()+".git denied to "+who.login+".", http.StatusForbidden)
		return
	case pushes:
		check(os.MkdirAll(filepath.Join(r.Dir, "hooks"), 0o755))
		check(os.WriteFile(filepath.Join(r.Dir, "hooks", "update"), []byte(protectionHook), 0o755))
	}
	r.syncPulls()
	request = request.Clone(request.Context())
	request.URL.Path = "/" + filepath.Base(r.Dir) + "/" + parts[3]
	// CGI takes no chunked body.
	request.Body, request.ContentLength, request.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	backend := cgi.Handler{Path: must(exec.LookPath("git")), Args: []string{"http-backend"}, Env: append([]string{
		"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + who.login, "PROTECTED=" + strings.Join(r.protected, " "),
	}, isolatedGit...)}
	backend.ServeHTTP(w, request)
}
