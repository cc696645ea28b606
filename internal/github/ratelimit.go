package github

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	// maxRateLimitWait bounds the waiting for one request: a job's minutes cost money, and a rerun is safe.
	maxRateLimitWait = 5 * time.Minute

	remainingHeader = "X-Ratelimit-Remaining"
	resetHeader     = "X-Ratelimit-Reset"
)

// isRateLimit tells both kinds of limit from a missing permission, which is a 403 too.
func isRateLimit(response *http.Response, body []byte) bool {
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden &&
		(response.Header.Get("Retry-After") != "" || response.Header.Get(remainingHeader) == "0" ||
			bytes.Contains(bytes.ToLower(body), []byte("rate limit")))
}

// rateLimitPause is what GitHub asks for, after the given number of earlier pauses.
func rateLimitPause(header http.Header, earlier int) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	reset, err := strconv.ParseInt(header.Get(resetHeader), 10, 40)
	if err != nil || header.Get(remainingHeader) != "0" {
		return time.Minute << earlier
	}
	// The reset is by GitHub's clock, which may differ from ours.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(time.Unix(reset+1, 0).Sub(now), time.Second)
}

type rateLimitError struct {
	pause     time.Duration
	anonymous bool
}

func (e *rateLimitError) Error() string {
	text := fmt.Sprintf("GitHub's rate limit is reached; run this again in %d min", e.pause/time.Minute+1)
	if e.anonymous {
		text += ", or set GITHUB_TOKEN, which has a higher limit"
	}
	return text
}
