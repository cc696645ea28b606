// Package versionfiles writes a release's version into dbt_project.yml, the
// README and the changelog. It edits text in place, so that no other byte
// changes, and a second edit for the same version changes nothing.
package versionfiles

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/tree"
)

const byteOrderMark = "\ufeff"

// A Release is what the files are to say.
type Release struct {
	Version *semver.Version
	Tag     string
	// Package is the project's name, and Repository the repository's without its owner.
	Package, Repository string
	// Entry is Markdown for the changelog, with third-level headings.
	Entry string
	Date  time.Time
}

// An Edit is one file's new text, or the reason why it stays as it is.
type Edit struct {
	// Path is relative to the repository's root.
	Path          string
	Before, After string
	Executable    bool
	// Skipped completes a sentence that starts with the file's name. It is empty when the file changes.
	Skipped string
}

// An editor returns a file's new text, and what to say if that is the old one.
type editor func(text string, r Release) (edited, unchanged string)

// Edits returns one Edit each for the project file, the README and the changelog, in that order.
func Edits(files tree.Snapshot, r Release) ([]Edit, error) {
	entries, err := fs.ReadDir(files.FS, files.Dir)
	if err != nil {
		return nil, err
	}
	var edits []Edit
	for _, kind := range []struct {
		names []string
		edit  editor
	}{
		{[]string{tree.ProjectFile}, editProject},
		{[]string{"README.md", "README.markdown", "README"}, stableOnly(editReadme)},
		{[]string{"CHANGELOG.md", "CHANGES.md", "HISTORY.md", "CHANGELOG"}, stableOnly(editChangelog)},
	} {
		edit := Edit{Path: path.Join(files.Dir, kind.names[0]), Skipped: "does not exist"}
		for _, name := range kind.names {
			if at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) && !e.IsDir() }); at >= 0 {
				if edit, err = editFile(files.FS, path.Join(files.Dir, entries[at].Name()), kind.edit, r); err != nil {
					return nil, fmt.Errorf("write the version into %s: %w", name, err)
				}
				break
			}
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// Changed returns the edits that change their file.
func Changed(edits []Edit) []Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Skipped != "" })
}

func editFile(files fs.FS, name string, edit editor, r Release) (Edit, error) {
	info, err := fs.Lstat(files, name)
	if err != nil {
		return Edit{}, err
	}
	if !info.Mode().IsRegular() {
		return Edit{Path: name, Skipped: "is a link, so it is left alone"}, nil
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return Edit{}, err
	}
	before := string(data)
	text := strings.TrimPrefix(before, byteOrderMark)
	edited, unchanged := edit(text, r)
	if edited == text {
		return Edit{Path: name, Skipped: unchanged}, nil
	}
	return Edit{Path: name, Before: before, After: strings.TrimSuffix(before, text) + edited, Executable: info.Mode()&0o100 != 0}, nil
}

// stableOnly keeps prereleases out of what every consumer reads. The stable release's entry covers them.
func stableOnly(edit editor) editor {
	return func(text string, r Release) (string, string) {
		if r.Version.Prerelease() != "" {
			return text, "waits for the stable release"
		}
		return edit(text, r)
	}
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }
