package hub

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/dbtship/dbtship/internal/deps"
	"github.com/dbtship/dbtship/internal/project"
)

type packageJSON struct {
	Name              string                 `json:"name"`
	Namespace         string                 `json:"namespace"`
	RedirectName      string                 `json:"redirectname"`
	RedirectNamespace string                 `json:"redirectnamespace"`
	Versions          map[string]versionJSON `json:"versions"`
}

type versionJSON struct {
	Name       string      `json:"name"`
	RequireDbt texts       `json:"require_dbt_version"`
	Packages   []entryJSON `json:"packages"`
	Downloads  struct {
		Tarball string `json:"tarball"`
	} `json:"downloads"`
}

// entryJSON is a packages.yml entry, which the Hub copies without validating it.
type entryJSON struct {
	Package           text  `json:"package"`
	Version           texts `json:"version"`
	InstallPrerelease text  `json:"install_prerelease"`
	Git               text  `json:"git"`
	Private           text  `json:"private"`
	Revision          text  `json:"revision"`
	Subdirectory      text  `json:"subdirectory"`
	Local             text  `json:"local"`
	Tarball           text  `json:"tarball"`
	Name              text  `json:"name"`
}

// text is any JSON value as it was written, so that one release's `revision: 1.0`
// does not make the whole listing unreadable.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) != nil {
		*t = text(data)
	}
	return nil
}

// texts is a list, or one value that stands for a list of one.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	var items []text
	if json.Unmarshal(data, &items) != nil {
		items = make([]text, 1)
		if err := json.Unmarshal(data, &items[0]); err != nil || items[0] == "" {
			return err
		}
	}
	for _, item := range items {
		*t = append(*t, string(item))
	}
	return nil
}

func (p packageJSON) listing() deps.Listing {
	var listing deps.Listing
	if p.RedirectName != "" || p.RedirectNamespace != "" {
		listing.MovedTo = cmp.Or(p.RedirectNamespace, p.Namespace) + "/" + cmp.Or(p.RedirectName, p.Name)
	}
	for _, number := range slices.Sorted(maps.Keys(p.Versions)) {
		version := p.Versions[number]
		release := deps.Release{Version: number, Name: version.Name, RequireDbt: version.RequireDbt, Tarball: version.Downloads.Tarball}
		for _, entry := range version.Packages {
			release.Dependencies = append(release.Dependencies, entry.dependency())
		}
		listing.Releases = append(listing.Releases, release)
	}
	return listing
}

func (e entryJSON) dependency() project.Dependency {
	return project.Dependency{
		Hub: string(e.Package), Versions: e.Version, InstallPrerelease: e.InstallPrerelease == "true",
		Git: string(e.Git), Private: string(e.Private), Revision: string(e.Revision), Subdirectory: string(e.Subdirectory),
		Local: string(e.Local), Tarball: string(e.Tarball), Name: string(e.Name),
	}
}
