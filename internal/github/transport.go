package github

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dbtship/dbtship/internal/progress"
)

const (
	maxRepeats     = 4
	maxRedirects   = 5
	attemptTimeout = time.Minute
	maxReplyBytes  = 64 << 20
)

var errHugeReply = fmt.Errorf("the reply is larger than %d MB", maxReplyBytes>>20)

type transport struct {
	api   *url.URL
	token string
	log   *progress.Log
	sleep func(context.Context, time.Duration) error
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer func() { _ = request.Body.Close() }() // Each attempt sends a copy.
	}
	var waited time.Duration
	for failures, limits := 0, 0; ; {
		response, body, err := t.attempt(request)
		var pause time.Duration
		switch {
		case err == nil && isRateLimit(response, body):
			// GitHub did nothing with the request, so a write can be repeated too.
			pause = rateLimitPause(response.Header, limits)
			if limits++; limits > maxRepeats || pause > maxRateLimitWait-waited {
				return nil, &rateLimitError{pause: pause, anonymous: t.token == ""}
			}
			waited += pause
			t.log.Stepf("GitHub's rate limit is reached; waiting %s", pause)
		case isTransient(response, err) && t.isRepeatable(request) && failures < maxRepeats && request.Context().Err() == nil:
			pause = backoff(failures)
			failures++
		case err != nil:
			return nil, t.redactError(err)
		default:
			// With this header, go-github would refuse the next request by itself where we would wait.
			response.Header.Del(resetHeader)
			response.Body = io.NopCloser(bytes.NewReader(body))
			return response, nil
		}
		if err := t.sleep(request.Context(), pause); err != nil {
			return nil, err
		}
	}
}

// attempt reads the whole reply, so that one that is cut short counts as a failure.
func (t *transport) attempt(request *http.Request) (response *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeout(request.Context(), attemptTimeout)
	defer cancel()
	request = request.Clone(ctx)
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	if t.token != "" && sameOrigin(request.URL, t.api) {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	if response, err = http.DefaultTransport.RoundTrip(request); err != nil {
		return nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1)); err != nil {
		return nil, nil, err
	}
	if len(body) > maxReplyBytes {
		return nil, nil, errHugeReply
	}
	// Errors quote the reply, its request and a redirect's target, and a proxy may have echoed the token there.
	response.Request.Header = http.Header{}
	if location := response.Header.Get("Location"); location != "" {
		response.Header.Set("Location", t.redact(location))
	}
	if response.StatusCode >= http.StatusBadRequest {
		body = []byte(t.redact(string(body)))
	}
	return response, body, nil
}

func (t *transport) redact(text string) string {
	if t.token == "" {
		return text
	}
	return strings.ReplaceAll(text, t.token, "***")
}

func (t *transport) redactError(err error) error {
	if text := t.redact(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

func isTransient(response *http.Response, err error) bool {
	if err != nil {
		return !errors.Is(err, errHugeReply) && !errors.As(err, new(*tls.CertificateVerificationError))
	}
	return response.StatusCode >= http.StatusInternalServerError
}

// isRepeatable says whether making the request twice ends as making it once does.
func (t *transport) isRepeatable(request *http.Request) bool {
	switch request.Method {
	case http.MethodGet, http.MethodHead, http.MethodPatch, http.MethodDelete:
		return true
	case http.MethodPost:
		parts := strings.SplitN(strings.TrimPrefix(request.URL.Path, t.api.Path), "/", 4)
		if len(parts) < 4 || parts[0] != "repos" {
			return false
		}
		// A git object that no ref points at is invisible, and the others return what exists already.
		resource := parts[3]
		return slices.Contains([]string{"git/blobs", "git/trees", "git/commits", "git/tags", "forks", "releases/generate-notes"}, resource) ||
			strings.HasPrefix(resource, "issues/") && (strings.HasSuffix(resource, "/reactions") || strings.HasSuffix(resource, "/labels"))
	}
	return false
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case len(earlier) > maxRedirects:
		return errors.New("too many redirects")
	case first.Method != http.MethodGet && (next.Method != first.Method || !sameOrigin(next.URL, first.URL)):
		// Followed as a GET, the write would seem to have succeeded.
		return errors.New("the write was redirected; check GITHUB_API_URL, and whether the repository has moved")
	}
	return nil
}
