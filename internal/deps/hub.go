package deps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/versions"
)

// hubProjectName returns the project name in "owner/name".
func hubProjectName(hubName string) string {
	_, name, _ := strings.Cut(hubName, "/")
	return name
}

func (s *resolution) pinHub(ctx context.Context, requests []request) (*pin, error) {
	name := requests[0].Hub
	ranges := make([]versions.Range, len(requests))
	for i, req := range requests {
		ranges[i] = req.allowed
	}
	allowed := versions.Intersect(ranges...)
	if allowed.Empty() {
		return nil, faultf("no version of %s can satisfy %s; change the bounds so that they overlap", name, describeRanges(requests))
	}
	listing, err := s.listing(ctx, name)
	if err != nil {
		return nil, err
	}
	release, err := s.chooseRelease(listing, allowed, requests)
	if err != nil {
		return nil, err
	}
	if listing.MovedTo != "" && !s.bestEffort {
		s.sayOnce("the Hub package %s has moved to %s", name, listing.MovedTo)
	}
	return &pin{
		Package: Package{Name: release.Name, Version: release.Version, MovedTo: listing.MovedTo},
		folder:  release.Name,
		release: release,
	}, nil
}

func (s *resolution) listing(ctx context.Context, name string) (Listing, error) {
	return remember(ctx, s, record[Listing]{
		remote: s.hubRemote("the Hub's listing of "+name, name),
		fetch: func(ctx context.Context) (Listing, error) {
			listing, err := s.Hub.Listing(ctx, name)
			if missing, ok := errors.AsType[*NotListed](err); ok {
				err = faultf("%v", missing)
			}
			return listing, err
		},
	})
}

func (s *resolution) hubRemote(what string, key ...string) remote {
	return remote{what: what, server: s.Hub.BaseURL(), key: append(key, string(KindHub), s.Hub.BaseURL())}
}

// A candidate is a release with its version parsed.
type candidate struct {
	*Release
	version versions.Version
}

// chooseRelease applies dbt's filters one by one, so that the error can name the one that left nothing.
func (s *resolution) chooseRelease(listing Listing, allowed versions.Range, requests []request) (*Release, error) {
	name := requests[0].Hub
	all := make([]candidate, 0, len(listing.Releases))
	for i, release := range listing.Releases {
		if version, err := versions.Parse(release.Version); err == nil {
			all = append(all, candidate{&listing.Releases[i], version})
		}
	}
	if len(all) == 0 {
		return nil, faultf("the Hub lists no version of %s; install it from git instead", name)
	}
	inRange := keep(all, func(c candidate) bool { return allowed.Contains(c.version) })
	if len(inRange) == 0 {
		return nil, faultf("no version of %s satisfies %s; allow one that the Hub has, from %s to %s",
			name, describeRanges(requests), lowest(all).Version, highest(all).Version)
	}
	// dbt takes install_prerelease from the first entry that it meets.
	prereleases := requests[0].InstallPrerelease || allowed.NamesPrerelease()
	installable := keep(inRange, func(c candidate) bool { return prereleases || !c.version.Prerelease() })
	if len(installable) == 0 {
		return nil, faultf("only prereleases of %s, such as %s, satisfy %s; allow a stable version or set install_prerelease: true",
			name, highest(inRange).Version, describeRanges(requests))
	}
	excluded, err := s.excludingDbt(name, listing)
	if err != nil {
		return nil, err
	}
	usable := keep(installable, func(c candidate) bool { return !excluded[c.Version] })
	if len(usable) == 0 {
		best := highest(installable)
		return nil, faultf("no version of %s that satisfies %s runs on dbt %s (%s requires dbt %s); allow one that does",
			name, describeRanges(requests), s.dbtText, best.Version, strings.Join(best.RequireDbt, ", "))
	}
	if s.lowest {
		// Nobody stays on a prerelease, though a floor may name one.
		if stable := keep(usable, func(c candidate) bool { return !c.version.Prerelease() }); len(stable) > 0 {
			usable = stable
		}
		return lowest(usable).Release, nil
	}
	return highest(usable).Release, nil
}

// excludingDbt returns the versions that do not run on our dbt. Like dbt, it
// reads every release, so one unreadable requirement spoils the whole package.
func (s *resolution) excludingDbt(name string, listing Listing) (map[string]bool, error) {
	if s.dbt == nil {
		return nil, nil
	}
	excluded := map[string]bool{}
	for _, release := range listing.Releases {
		required, err := versions.ParseBounds(release.RequireDbt...)
		if err != nil {
			return nil, faultf("dbt installs no version of %s from the Hub, because it cannot read the require-dbt-version %q of %s; "+
				"install it from git instead", name, strings.Join(release.RequireDbt, ", "), release.Version)
		}
		excluded[release.Version] = !required.Contains(*s.dbt)
	}
	return excluded, nil
}

func keep(all []candidate, wanted func(candidate) bool) []candidate {
	return slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !wanted(c) })
}

func byVersion(a, b candidate) int        { return a.version.Compare(b.version) }
func lowest(among []candidate) candidate  { return slices.MinFunc(among, byVersion) }
func highest(among []candidate) candidate { return slices.MaxFunc(among, byVersion) }

func describeRanges(requests []request) string {
	parts := make([]string, len(requests))
	for i, req := range requests {
		parts[i] = fmt.Sprintf("[%s] from %s", req.allowed, req.by)
	}
	return strings.Join(parts, " and ")
}

// fetchRelease gives a Hub package its files. The Hub never revisits a
// release, so neither do we.
func (s *resolution) fetchRelease(ctx context.Context, n *node) error {
	release := n.pin.release
	if release == nil {
		return nil
	}
	label := n.pin.Source + " " + release.Version
	from := s.hubRemote(label, label, release.Tarball)
	files, err := s.files(ctx, from, fillFromURL(release.Tarball))
	if err != nil {
		return err
	}
	// The Hub names every release after the newest, so an old one can differ.
	fetched, err := pinTree(n.latest(), files, release.Version)
	if err != nil {
		return err
	}
	n.pin.Name, n.pin.Tree = fetched.Name, files
	return nil
}
