package versionfiles

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/dbtship/dbtship/internal/project"
)

const versionPattern = `\d+\.\d+\.\d+(?:-[0-9A-Za-z]+(?:\.[0-9A-Za-z]+)*)?`

var (
	entryLine = pattern(`^[\s>]*(?:- +)?(package|git): *["']?([^\s"']+)`)
	pinLine   = pattern(`^[\s>]*(version|revision):`)
	otherKey  = pattern(`^[\s>]*(?:#|[\w-]+:)`)
	boundLine = pattern(`^[\s>]*(?:- +)?["']?[<>=]*\d+\.\d+`)
	boundText = pattern(`([<>]?=?) ?v?(` + versionPattern + `)`)
)

// pattern compiles on first use, which spares the other commands' start.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// A bound is one version in an install snippet.
type bound struct {
	operator   string
	version    *semver.Version
	start, end int
}

// A pin is the version or range with which a snippet installs the package.
type pin struct {
	kind   string
	bounds []bound
}

// editReadme updates the snippets that show the newest version. One that shows an older version explains an upgrade.
func editReadme(text string, r Release) (string, string) {
	pins := findPins(text, r)
	if len(pins) == 0 {
		return text, "shows no version of this package to install"
	}
	newest := map[string]*semver.Version{}
	for _, p := range pins {
		if newest[p.kind] == nil || p.floor().GreaterThan(newest[p.kind]) {
			newest[p.kind] = p.floor()
		}
	}
	var out strings.Builder
	copied := 0
	for _, p := range pins {
		if !p.floor().Equal(newest[p.kind]) || p.floor().GreaterThan(r.Version) {
			continue
		}
		for _, b := range p.bounds {
			out.WriteString(text[copied:b.start] + p.moved(b, r.Version).String())
			copied = b.end
		}
	}
	return out.String() + text[copied:], "needs no new install range"
}

func (p pin) floor() *semver.Version {
	lowest := p.bounds[0].version
	for _, b := range p.bounds {
		if b.version.LessThan(lowest) {
			lowest = b.version
		}
	}
	return lowest
}

// moved keeps a range's width, and leaves alone one that starts in v's minor version and allows it.
func (p pin) moved(b bound, v *semver.Version) *semver.Version {
	switch b.operator {
	case ">", ">=":
		if b.version.Major() == v.Major() && b.version.Minor() == v.Minor() || b.operator == ">" {
			return b.version
		}
		return v
	case "<":
		switch {
		case v.LessThan(b.version):
			return b.version
		case b.version.Minor() == 0 && b.version.Patch() == 0:
			return new(v.IncMajor())
		}
		return new(v.IncMinor())
	case "<=":
		if v.LessThan(b.version) {
			return b.version
		}
	}
	return v
}

func findPins(text string, r Release) (pins []pin) {
	var current pin
	inPin, offset := false, 0
	finish := func() {
		if len(current.bounds) > 0 {
			pins = append(pins, current)
		}
		current, inPin = pin{}, false
	}
	for line := range strings.Lines(text) {
		switch entry := entryLine().FindStringSubmatch(line); {
		case entry != nil:
			if finish(); r.isAt(entry[2]) {
				current.kind = entry[1]
			}
		case current.kind == "":
		case pinLine().MatchString(line) || inPin && boundLine().MatchString(line):
			inPin = true
			value, _, _ := strings.Cut(line, "#")
			for _, at := range boundText().FindAllStringSubmatchIndex(value, -1) {
				if v, err := semver.StrictNewVersion(value[at[4]:at[5]]); err == nil {
					current.bounds = append(current.bounds, bound{value[at[2]:at[3]], v, offset + at[4], offset + at[5]})
				}
			}
		case !otherKey().MatchString(line):
			finish()
		}
		offset += len(line)
	}
	finish()
	return pins
}

// isAt reports whether a Hub name or a git address means the released package.
func (r Release) isAt(address string) bool {
	name := strings.TrimSuffix(path.Base(address), ".git")
	return strings.EqualFold(name, r.Repository) || project.SameName(project.Dependency{Hub: name}.LikelyName(), r.Package)
}
