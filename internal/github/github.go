// Package github is the way to GitHub's REST API. Its client is go-github's,
// over a transport that waits out rate limits, repeats what is safe to repeat
// and keeps the token to its own host.
//
// A write that makes something new, such as a comment, a ref, a pull request or
// a release, is never repeated: after an error it may or may not have happened,
// so its caller looks before it writes.
package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/progress"
)

// The addresses of github.com.
const (
	PublicAPIURL    = "https://api.github.com"
	PublicServerURL = "https://github.com"
)

// GitHub refuses longer texts. The limits count characters.
const (
	MaxCommentLength = 65536 // Also a pull request's description.
	MaxReleaseLength = 125000
)

// APIURL returns the API's address, as the Actions runner gives it.
func APIURL() string {
	if address := os.Getenv("GITHUB_API_URL"); address != "" {
		return address
	}
	server := ServerURL()
	scheme, host, _ := strings.Cut(server, "://")
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return scheme + "://api." + host
	}
	return server + "/api/v3"
}

// ServerURL returns the web address, without a final slash.
func ServerURL() string {
	return strings.TrimRight(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), PublicServerURL), "/")
}

// Options configure a Client.
type Options struct {
	// APIURL is used as it is. Empty means APIURL().
	APIURL string
	// Token may be empty, for reading public repositories.
	Token string
	Log   *progress.Log
	// Sleep replaces waiting, for tests.
	Sleep func(context.Context, time.Duration) error
}

// A Client offers go-github's services. It is safe for concurrent use.
type Client struct {
	*gh.Client
	sleep func(context.Context, time.Duration) error
}

// New returns a client. It makes no request.
func New(opts Options) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(opts.APIURL, APIURL()), "/") + "/")
	// The address is not quoted, because it may hold a password.
	if err != nil || base.Host == "" || base.User != nil || base.RawQuery != "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, failure.Usagef("GITHUB_API_URL is not a plain web address; set it to one such as %s or https://HOST/api/v3", PublicAPIURL)
	}
	token := strings.TrimSpace(opts.Token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, failure.Usagef("the GitHub token holds a space, a line break or another character that no token has; copy it again")
	}
	if opts.Sleep == nil {
		opts.Sleep = sleep
	}
	client := gh.NewClient(&http.Client{
		Transport:     &transport{api: base, token: token, log: opts.Log, sleep: opts.Sleep},
		CheckRedirect: checkRedirect,
	})
	client.BaseURL, client.UploadURL, client.UserAgent = base, base, "dbtship"
	return &Client{Client: client, sleep: opts.Sleep}, nil
}

// Await calls ready, ever less often, until it is true or fails, or the pauses add up to limit.
func (c *Client) Await(ctx context.Context, limit time.Duration, ready func() (bool, error)) (bool, error) {
	for attempt, waited := 0, time.Duration(0); ; attempt++ {
		if done, err := ready(); done || err != nil || waited >= limit {
			return done, err
		}
		pause := min(backoff(attempt), limit-waited)
		if err := c.sleep(ctx, pause); err != nil {
			return false, err
		}
		waited += pause
	}
}

// backoff is no pause at first, since most faults strike once, and then doubles up to half a minute.
func backoff(attempt int) time.Duration {
	if attempt == 0 {
		return 0
	}
	return time.Second << min(attempt-1, 5)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
