// Package hub talks to the dbt Hub.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/deps/download"
	"github.com/dbtship/dbtship/internal/suggest"
)

// URLEnvVar replaces the Hub's address, for dbt and for us.
const URLEnvVar = "DBT_PACKAGE_HUB_URL"

// maxResponseBytes is some fifty times the largest listing.
const maxResponseBytes = 32 << 20

// BaseURL returns the address of the Hub that dbt would use.
func BaseURL() string { return cmp.Or(os.Getenv(URLEnvVar), "https://hub.getdbt.com/") }

// A Client reads the Hub's API. It is a deps.Registry and safe for concurrent use.
type Client struct{ baseURL string }

// NewClient returns a client for the Hub at baseURL, with or without its final slash.
func NewClient(baseURL string) *Client {
	return &Client{baseURL: strings.TrimRight(baseURL, "/") + "/"}
}

// BaseURL returns the Hub's address, which ends in a slash.
func (c *Client) BaseURL() string { return c.baseURL }

// Index returns the "owner/name" of every package.
func (c *Client) Index(ctx context.Context) ([]string, error) {
	var names []string
	if err := c.get(ctx, "index", &names); err != nil {
		return nil, unreadable(err)
	}
	return names, nil
}

// Listing describes the package "owner/name". The error is a *deps.NotListed
// only when the Hub's index lacks that exact spelling, so that a wrong address
// or a Hub in trouble is never taken for a fault of the package.
func (c *Client) Listing(ctx context.Context, name string) (deps.Listing, error) {
	owner, project, _ := strings.Cut(name, "/")
	var answer packageJSON
	err := c.get(ctx, url.PathEscape(owner)+"/"+url.PathEscape(project), &answer)
	status, refused := errors.AsType[*download.StatusError](err)
	// A static host can answer 403 for a missing file, or ignore case where dbt does not.
	if refused && status.Code < http.StatusInternalServerError || err == nil && answer.Namespace+"/"+answer.Name != name {
		if err := c.checkIndex(ctx, name); err != nil {
			return deps.Listing{}, err
		}
	}
	if err == nil && answer.Versions == nil {
		err = fmt.Errorf("%s sent a listing of %s without versions", download.Redact(c.baseURL), name)
	}
	if err != nil {
		return deps.Listing{}, unreadable(err)
	}
	return answer.listing(), nil
}

func (c *Client) checkIndex(ctx context.Context, name string) error {
	names, err := c.Index(ctx)
	if err != nil || slices.Contains(names, name) {
		return err
	}
	missing := &deps.NotListed{Name: name}
	missing.Similar, _ = suggest.Nearest(name, names)
	return missing
}

func (c *Client) get(ctx context.Context, resource string, into any) error {
	address := c.baseURL + "api/v1/" + resource + ".json"
	body, err := download.Get(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if err := json.NewDecoder(io.LimitReader(body, maxResponseBytes)).Decode(into); err != nil {
		return fmt.Errorf("decode %s: %w", download.Redact(address), err)
	}
	return nil
}

func unreadable(err error) error {
	return fmt.Errorf("the dbt Hub cannot be read: %w; check the network, or set %s to a Hub that can be reached", err, URLEnvVar)
}
