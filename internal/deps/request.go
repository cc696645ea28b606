package deps

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/dbtship/dbtship/internal/deps/download"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/versions"
)

// A request is one project's entry. Its Place is always in a root.
type request struct {
	project.Dependency
	by declarer

	// allowed and local are set by prepare, for a Hub entry and a local one.
	allowed versions.Range
	local   tree.Snapshot
}

// A declarer is the project in which an entry stands.
type declarer struct {
	name string
	// version is set for a Hub package.
	version string
	// root is the name of the root from which it was reached.
	root     string
	indirect bool
	// tree is empty for a Hub package.
	tree tree.Snapshot
	// archive is the key of the download that holds tree, and empty for the roots' own files.
	archive string
}

func (d declarer) onHub() bool { return d.version != "" }

func (d declarer) String() string { return strings.TrimSpace(d.name + " " + d.version) }

// source names what the entry asks for, without credentials.
func (r request) source() string {
	if r.Git != "" && r.Subdirectory != "" {
		return fmt.Sprintf("%s (%s)", download.Redact(r.Git), r.Subdirectory)
	}
	return download.Redact(cmp.Or(r.Hub, r.Git, r.Local, r.Tarball, r.Private))
}

// prepare evaluates and checks the entry. Entries of one kind and key ask for one package.
func (r *request) prepare() (kind Kind, key string, err error) {
	if r.Private != "" {
		return "", "", &Unsupported{Message: fmt.Sprintf(
			"the private package %s needs a git provider's sign-in, which dbtship does not have; "+
				"declare it as `git:` with its URL", r.source())}
	}
	// dbt takes the entries in the Hub's listing as they stand.
	if !r.by.onHub() {
		if r.Dependency, err = render(r.Dependency); err != nil {
			return "", "", err
		}
	}
	switch {
	case r.Hub != "":
		return KindHub, r.Hub, r.parseRange()
	case r.Git != "":
		return KindGit, strings.TrimSuffix(r.Git, ".git") + "/" + r.Subdirectory, nil
	case r.Tarball != "":
		return KindTarball, r.Tarball, nil
	case r.Local != "":
		key, err = r.findLocal()
		return KindLocal, key, err
	default:
		return "", "", faultf("the entry names no package; give it `package:`, `git:`, `local:` or `tarball:` with a value")
	}
}

func (r *request) parseRange() (err error) {
	if r.allowed, err = versions.ParseBounds(r.Versions...); err != nil {
		return faultf("%s: %v", r.source(), err)
	}
	return nil
}

// findLocal opens the entry's folder and returns its identity, which is the same
// by whatever relative path it is reached.
func (r *request) findLocal() (key string, err error) {
	if r.by.onHub() {
		return "", faultf("the local folder %s is not part of a Hub package; choose a version without that entry", r.source())
	}
	if r.local, err = r.by.tree.Sub(r.Local); err != nil {
		return "", faultf("the local package %s cannot be opened: %v; the path is relative to the folder of %s",
			r.source(), err, r.by.name)
	}
	return path.Join(r.by.archive, filepath.ToSlash(r.local.Disk), r.local.Dir), nil
}
