// Package download reads URLs over HTTP. Its errors never hold credentials.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// A StatusError is a server's final answer other than 200.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code))
}

// NotFound reports whether err is a server's word that the file does not exist.
func NotFound(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && (status.Code == http.StatusNotFound || status.Code == http.StatusGone)
}

var client = sync.OnceValue(func() *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Timeout: 5 * time.Minute,
			Transport: &http.Transport{
				Proxy:                 http.ProxyFromEnvironment,
				DialContext:           (&net.Dialer{Timeout: 8 * time.Second}).DialContext,
				TLSHandshakeTimeout:   8 * time.Second,
				ResponseHeaderTimeout: 20 * time.Second,
				IdleConnTimeout:       30 * time.Second,
				ForceAttemptHTTP2:     true,
			},
		},
		RetryMax:     3,
		RetryWaitMin: 50 * time.Millisecond,
		RetryWaitMax: 300 * time.Millisecond,
		// The default backoff would obey a Retry-After of any length.
		Backoff:      retryablehttp.LinearJitterBackoff,
		CheckRetry:   worthRetrying,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
})

// worthRetrying spares the user a second wait for a server that is not there.
func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op != "read" && failed.Op != "write" {
		return false, nil
	}
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// Get returns the body at address, which the caller closes. It retries a busy
// server or a dropped connection for a second or two.
func Get(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		// The parser's message would quote the password.
		return nil, fmt.Errorf("%s is not a valid URL", Redact(address))
	}
	request.Header.Set("User-Agent", "dbtship")
	response, err := client().Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		// Its text keeps the user name, where tokens go.
		err = failed.Err
	}
	if err == nil && response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		err = &StatusError{Code: response.StatusCode}
	}
	if err != nil {
		return nil, fmt.Errorf("get %s: %w", Redact(address), err)
	}
	return response.Body, nil
}

// Redact hides the parts of a URL that can hold a secret: the user, the
// password and the query. It does not parse, so that it works on malformed URLs.
func Redact(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		// The user of git's user@host:path form is no secret, unless a password follows it.
		if at := strings.LastIndex(address, "@"); at >= 0 && strings.Contains(address[:at], ":") {
			return "***" + address[at:]
		}
		return address
	}
	at, query := strings.LastIndex(rest, "@"), strings.Index(rest, "?")
	if 0 <= query && query < at {
		// Either the password holds a "?" or the query an "@".
		return scheme + "://***"
	}
	if query >= 0 {
		rest = rest[:query] + "?***"
	}
	if at >= 0 {
		rest = "***" + rest[at:]
	}
	return scheme + "://" + rest
}
