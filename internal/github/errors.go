package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/failure"
)

// A Permission is what a request needs, as a workflow's `permissions:` spells it.
type Permission string

// The permissions that dbtship uses.
const (
	ReadContents  Permission = "contents: read"
	WriteContents Permission = "contents: write"
	ReadPulls     Permission = "pull-requests: read"
	WritePulls    Permission = "pull-requests: write"
)

// Status is the HTTP status with which GitHub refused. It is 0 for any other error, a rate limit included.
func Status(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok && refusal.Response != nil {
		return refusal.Response.StatusCode
	}
	return 0
}

// IsNotFound reports a 404, which GitHub also gives for what the token may not see.
func IsNotFound(err error) bool { return Status(err) == http.StatusNotFound }

// IsForbidden reports a missing permission, never a rate limit.
func IsForbidden(err error) bool { return Status(err) == http.StatusForbidden }

// Says reports whether GitHub's refusal holds text, in any case, in its message or its details.
func Says(err error, text string) bool {
	return Status(err) != 0 && strings.Contains(strings.ToLower(Reason(err)), strings.ToLower(text))
}

// Reason is GitHub's own account of a refusal, or else the error without the request's address.
func Reason(err error) string {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err.Error()
	}
	refusal, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return err.Error()
	}
	parts := []string{cmp.Or(refusal.Message, http.StatusText(Status(err)))}
	for _, detail := range refusal.Errors {
		parts = append(parts, cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code)))
	}
	return strings.Join(parts, ": ")
}

// Explain words a failed request for the user, with the next step. doing completes
// "cannot ...". Status and Says still work on the result, which is nil when err is.
func Explain(err error, doing string, needs Permission) error {
	if err == nil {
		return nil
	}
	cause := fmt.Errorf("cannot %s: %w", doing, worded{err})
	switch status := Status(err); {
	case status == http.StatusUnauthorized:
		return failure.Usagef("%w; the token is missing, mistyped or expired, so give a new one", cause)
	case Says(err, "not permitted to create or approve pull requests"):
		return failure.Usagef("%w; allow that in the repository's Settings > Actions > General > Workflow permissions", cause)
	case Says(err, "SAML"):
		return failure.Usagef("%w; authorise the token for the organisation at %s/settings/tokens", cause, ServerURL())
	case Says(err, "archived"):
		return failure.Usagef("%w; unarchive the repository in its settings", cause)
	case status == http.StatusForbidden:
		return failure.Usagef("%w; add `%s` to the workflow's `permissions:`, or use a token that has it", cause, needs)
	case status == http.StatusNotFound:
		return failure.Usagef("%w; check the repository's name, and that the token has `%s` there", cause, needs)
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%w; run this again when GitHub has recovered", cause)
	case errors.As(err, new(*url.Error)) && !errors.As(err, new(*rateLimitError)) && !errors.Is(err, context.Canceled):
		return fmt.Errorf("%w; check the network and GITHUB_API_URL, and run this again", cause)
	}
	return cause
}

// worded replaces go-github's text, which prints Go values.
type worded struct{ err error }

func (w worded) Unwrap() error { return w.err }

func (w worded) Error() string {
	if status := Status(w.err); status != 0 {
		return fmt.Sprintf("GitHub answered %d, %.300q", status, Reason(w.err))
	}
	return Reason(w.err)
}
