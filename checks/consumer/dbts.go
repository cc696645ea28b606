package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/dbtenv"
	"github.com/dbtship/dbtship/internal/dbtrun"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/versions"
)

// No dbt 1.x has a higher minor or patch number than these.
const highestMinor, highestPatch = 20, 99

// ChooseDbt returns the user's dbt or the pinned one. When the package excludes the pinned one,
// it returns the nearest that the package allows, if that can be installed.
func ChooseDbt(ctx context.Context, pkg *project.Project, opts dbtenv.Options) (dbtenv.Install, error) {
	allowed, err := versions.ParseRange(pkg.RequireDbt...)
	if opts.Named != "" || err != nil || allowed.Allows(dbtenv.DbtVersion) {
		return dbtenv.Ensure(ctx, opts)
	}
	for _, version := range nearestAllowed(allowed) {
		other := opts
		other.Version = version
		install, err := dbtenv.Ensure(ctx, other)
		if _, unavailable := errors.AsType[*dbtenv.Unavailable](err); !unavailable {
			return install, err
		}
		opts.Log.Stepf("%v", err)
	}
	return dbtenv.Ensure(ctx, opts)
}

// allowedReleases returns the versions of dbt 1.x, released or not, that a range allows and dbtship can drive, lowest first.
func allowedReleases(allowed versions.Range) []string {
	drivable, _ := versions.ParseRange(">=" + dbtenv.OldestVersion)
	var releases []string
	for minor := range highestMinor + 1 {
		for patch := range highestPatch + 1 {
			if version := fmt.Sprintf("1.%d.%d", minor, patch); allowed.Allows(version) && drivable.Allows(version) {
				releases = append(releases, version)
			}
		}
	}
	return releases
}

func seriesOf(version string) string { return version[:strings.LastIndex(version, ".")] }

// nearestAllowed returns what to install for a range that excludes the pinned dbt, best first.
func nearestAllowed(allowed versions.Range) []string {
	releases := allowedReleases(allowed)
	if len(releases) == 0 {
		return nil
	}
	older, _ := versions.ParseRange("<" + dbtenv.DbtVersion)
	nearest := releases[0]
	if below := filter(releases, older.Allows); len(below) > 0 {
		nearest = below[len(below)-1]
	}
	series := seriesOf(nearest)
	if slices.Contains(releases, fmt.Sprintf("%s.%d", series, highestPatch)) {
		return []string{series}
	}
	// A ceiling such as <1.8.50 names no release.
	return slices.Compact([]string{nearest, filter(releases, func(v string) bool { return seriesOf(v) == series })[0]})
}

// rangeEnds returns the versions that try a declared range: its floor, and dbt 2 if it reaches that.
func rangeEnds(pkg *project.Project) []string {
	allowed, err := versions.ParseRange(pkg.RequireDbt...)
	if err != nil || len(pkg.RequireDbt) == 0 {
		return nil
	}
	ends := allowedReleases(allowed)
	ends = ends[:min(len(ends), 1)]
	if allowed.Allows("2.0.0") {
		ends = append(ends, "2")
	}
	return ends
}

// otherDbts installs the versions that were asked for, and repeats the plain trials with each.
func (t *tester) otherDbts(ctx context.Context, bare, onFixtures *trial) []*scenario {
	wanted := t.DbtVersions
	if slices.Contains(t.Scenarios, config.DbtRange) {
		wanted = slices.Concat(wanted, rangeEnds(bare.plan.pkg))
	}
	seen := []string{t.Dbt.Version}
	var scenarios []*scenario
	for _, version := range distinct(wanted) {
		install, err := dbtenv.Ensure(ctx, dbtenv.Options{
			Version: version, Adapter: t.Warehouse.Adapter(), CacheDir: t.CacheDir, Offline: t.Deps.Offline, Log: t.Log,
		})
		if err != nil {
			scenarios = append(scenarios, &scenario{trial: trial{plan: plan{name: "dbt " + version}, excuse: err.Error()}})
			continue
		}
		if slices.Contains(seen, install.Version) {
			continue
		}
		seen = append(seen, install.Version)
		plains := []*trial{bare}
		if install.Native == "" {
			plains, t.releases = append(plains, onFixtures), append(t.releases, dbtrun.Warm(install))
		}
		for _, plain := range plains {
			s := plain.vary("dbt "+install.Version, t.Vars)
			s.plan.dbt, s.change, s.usual = install, "dbt "+install.Version, "dbt "+t.Dbt.Version
			scenarios = append(scenarios, s)
		}
	}
	return scenarios
}
