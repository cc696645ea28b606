package deps

import (
	"context"
	"fmt"

	"github.com/dbtship/dbtship/internal/project"
)

// A Registry is the dbt Hub, or a mirror of it.
type Registry interface {
	// BaseURL tells one registry's cached files from another's.
	BaseURL() string
	// Listing describes the package "owner/name". The error is a *NotListed
	// when the registry has no such package.
	Listing(ctx context.Context, name string) (Listing, error)
}

// A Listing is what the Hub knows of a package.
type Listing struct {
	// MovedTo is the "owner/name" under which the package continues, if any.
	// dbt warns of it and still installs from the old listing.
	MovedTo  string `json:",omitempty"`
	Releases []Release
}

// A Release is one version in a Listing.
type Release struct {
	Version string
	// Name is the folder that dbt installs it in.
	Name         string
	RequireDbt   []string             `json:",omitempty"`
	Dependencies []project.Dependency `json:",omitempty"`
	Tarball      string
}

// NotListed is a registry's answer that it has no package of that name.
type NotListed struct {
	Name string
	// Similar is the listed name that was probably meant, if any.
	Similar string
}

func (e *NotListed) Error() string {
	if e.Similar != "" {
		return fmt.Sprintf("the Hub has no package %q; did you mean %q?", e.Name, e.Similar)
	}
	return fmt.Sprintf("the Hub has no package %q; copy its owner/name from its page on the Hub", e.Name)
}
