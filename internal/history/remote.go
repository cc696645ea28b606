package history

import (
	"net/url"
	"path"
	"strings"

	"github.com/dbtship/dbtship/internal/tree/gitstore"
)

// A Remote is where the repository is hosted.
type Remote struct {
	// URL is the web address, without credentials or ".git". It is https,
	// unless the remote itself is plain http.
	URL, Owner, Name string
}

// Remote is zero when there is none, or it is a folder.
func (r *Repo) Remote() Remote {
	if r.git == nil {
		return Remote{}
	}
	return parseRemote(r.origin.url)
}

// chooseRemote prefers origin, then the current branch's remote, then the first.
func chooseRemote(git *gitstore.Repository, refs gitstore.Refs) (name, address string) {
	remotes := git.Config.Section("remote")
	branch := strings.TrimPrefix(refs.Links["HEAD"], branchRefs)
	names := []string{"origin", git.Config.Section("branch").Subsection(branch).Option("remote")}
	for _, remote := range remotes.Subsections {
		names = append(names, remote.Name)
	}
	for _, name := range names {
		// Git fetches from the first of several URLs.
		if urls := remotes.Subsection(name).OptionAll("url"); len(urls) > 0 {
			return name, urls[0]
		}
	}
	return "origin", ""
}

// parseAddress also reads "git@host:path". It is nil for a folder.
func parseAddress(address string) *url.URL {
	if !strings.Contains(address, "://") {
		host, rest, ok := strings.Cut(address, ":")
		if !ok || len(host) < 2 || strings.ContainsAny(host, `/\`) {
			return nil
		}
		address = "ssh://" + host + "/" + strings.TrimPrefix(rest, "/")
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme == "file" || parsed.Host == "" {
		return nil
	}
	return parsed
}

func isWeb(address *url.URL) bool {
	return address != nil && (address.Scheme == "https" || address.Scheme == "http")
}

func parseRemote(address string) Remote {
	parsed := parseAddress(address)
	if parsed == nil {
		return Remote{}
	}
	repository := strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git")
	web := url.URL{Scheme: "https", Host: parsed.Hostname(), Path: "/" + repository}
	if isWeb(parsed) {
		web.Scheme, web.Host = parsed.Scheme, parsed.Host
	}
	owner, name := path.Split(repository)
	return Remote{URL: web.String(), Owner: strings.TrimSuffix(owner, "/"), Name: name}
}
