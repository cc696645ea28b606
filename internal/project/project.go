// Package project reads a dbt project's files the way dbt does. It evaluates
// no Jinja: values stay as they were written, each with its file and line.
package project

import (
	"github.com/dbtship/dbtship/internal/report"
)

// A Dependency is one entry of packages.yml or dependencies.yml, as written.
// Exactly one of Hub, Git, Local, Tarball and Private is set.
type Dependency struct {
	// Hub is "owner/name".
	Hub string
	// Versions are the Hub entry's bounds, all of which must hold.
	Versions          []string
	InstallPrerelease bool

	Git          string
	Private      string
	Revision     string
	Subdirectory string

	// Local is relative to the folder of the project that declares it.
	Local string

	Tarball string
	// Name is the project name that a tarball entry declares.
	Name string

	report.Place
}
