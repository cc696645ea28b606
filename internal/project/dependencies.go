package project

import (
	"cmp"
	"path"
	"strings"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/internal/yamldoc"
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

// Origin says where the dependency comes from, without credentials or differences of spelling.
func (d Dependency) Origin() string {
	place := cmp.Or(d.Hub, d.Git, d.Private, d.Local, d.Name)
	if at := strings.LastIndex(place, "@"); at >= 0 {
		place = strings.Replace(place[at+1:], ":", "/", 1)
	} else if _, address, found := strings.Cut(place, "://"); found {
		place = address
	}
	return path.Join(strings.TrimSuffix(strings.TrimSuffix(place, "/"), ".git"), d.Subdirectory)
}

// LikelyName is the dependency's project name as far as its address tells. For a Hub entry it is exact, in lower case.
func (d Dependency) LikelyName() string {
	return strings.ToLower(strings.ReplaceAll(path.Base(d.Origin()), "-", "_"))
}

// SameName reports whether a dependency's LikelyName means this project. Repositories often put "dbt" before the project's name.
func SameName(likelyName, projectName string) bool {
	projectName = strings.ToLower(projectName)
	return likelyName == projectName || likelyName == "dbt_"+projectName
}

// GoesBy is SameName for the project's own name.
func (p *Project) GoesBy(likelyName string) bool { return SameName(likelyName, p.Name) }

// ReadDependencies returns a project's dependencies without reading the rest of it.
func ReadDependencies(snapshot tree.Snapshot) ([]Dependency, []report.Finding) {
	r := newReader(snapshot, new(Cache))
	r.readDependencies()
	return r.project.Dependencies, r.project.Faults
}

func (r *reader) readDependencies() {
	list := r.optionalYAML("packages.yml").Key("packages")
	if other := r.optionalYAML("dependencies.yml").Key("packages"); list.Node == nil {
		list = other
	} else if other.Node != nil {
		r.faultf(InvalidDependency, other.Place(),
			"`packages` is set in both packages.yml and dependencies.yml. Keep one of the two.")
	}
	if !list.Empty() && !list.Is(yamldoc.List) {
		r.faultf(InvalidDependency, list.Place(), "`packages` must be a list. Start each entry with `- `.")
	}
	for _, entry := range list.Each() {
		dependency := Dependency{
			Hub:               entry.Get("package").Text(),
			Versions:          entry.Get("version").Texts(),
			InstallPrerelease: entry.Get("install_prerelease").True(),
			Git:               entry.Get("git").Text(),
			Private:           entry.Get("private").Text(),
			Revision:          entry.Get("revision").Text(),
			Subdirectory:      entry.Get("subdirectory").Text(),
			Local:             entry.Get("local").Text(),
			Tarball:           entry.Get("tarball").Text(),
			Name:              entry.Name(),
			Place:             entry.Place(),
		}
		if problem := dependency.problem(entry); problem != "" {
			r.faultf(InvalidDependency, entry.Place(), "%s", problem)
			continue
		}
		r.project.Dependencies = append(r.project.Dependencies, dependency)
	}
}

func (d Dependency) problem(entry Entry) string {
	origins := 0
	for _, origin := range []string{d.Hub, d.Git, d.Private, d.Local, d.Tarball} {
		if origin != "" {
			origins++
		}
	}
	switch {
	case origins != 1:
		return "A dependency needs exactly one of `package`, `git`, `local`, `tarball` and `private`."
	case d.Hub != "" && len(d.Versions) == 0:
		return "`" + d.Hub + "` has no `version`. Add a range such as `[\">=1.0.0\", \"<2.0.0\"]`."
	case d.Tarball != "" && d.Name == "":
		return "A `tarball` dependency needs a `name`."
	case entry.Get("install-prerelease") != nil:
		return "dbt rejects `install-prerelease`. Write `install_prerelease`."
	}
	return ""
}
