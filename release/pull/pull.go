// Package pull tells a pull request's own changes from those that are merged and not yet released.
package pull

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/release/changes"
)

// Sides splits the way from the last release to the head at the commit where the pull request starts.
type Sides struct {
	// Earlier leads from the release to Start, and Own from there to Head.
	Earlier, Own changes.Result
	Start, Head  *surface.Surface
	// Differ is set when the pull request changes any of the package's files.
	Differ bool
}

type key struct{ rule, subject string }

func keys(result changes.Result) map[key]bool {
	found := map[key]bool{}
	for _, change := range result.Changes {
		found[key{change.Rule, change.Subject}] = true
	}
	for _, unknown := range result.Unknown {
		found[key{unknown.Rule, unknown.Subject}] = true
	}
	return found
}

// SetApart marks r's earlier changes, fills in r.Pull but for its bump, and
// returns the level of the pull request's own changes that were not accepted.
// A change counts as its own unless it was there before and is left untouched.
func SetApart(r *report.Report, sides Sides) report.Level {
	earlier, touched, listed := keys(sides.Earlier), keys(sides.Own), keys(changes.Result{Changes: r.Changes})
	isEarlier := func(k key) bool { return !sides.Differ || earlier[k] && !touched[k] }
	r.Pull = new(report.Pull)
	var own changes.Result
	for i := range r.Changes {
		change := &r.Changes[i]
		if change.Earlier = isEarlier(key{change.Rule, change.Subject}); !change.Earlier {
			own.Changes = append(own.Changes, *change)
		}
	}
	for i, unknown := range r.Unknown {
		r.Unknown[i].Earlier = isEarlier(key{unknown.Rule, unknown.Subject})
	}
	for _, change := range sides.Own.Changes {
		if !listed[key{change.Rule, change.Subject}] && change.Level != report.None {
			change.Level, change.Upgrade, change.FullRefresh = report.Fix, "", false
			r.Pull.Revisions = append(r.Pull.Revisions, change)
		}
	}
	r.Pull.Models = affected(slices.Concat(own.Changes, r.Pull.Revisions), sides.Start, sides.Head)
	if level := own.LevelToRelease(); level != report.None || !sides.Differ {
		return level
	}
	return report.Fix
}

// affected follows both versions' references, so that a removed model keeps its place.
func affected(own []report.Change, start, head *surface.Surface) []report.AffectedModel {
	levels := map[string]report.Level{}
	for _, change := range own {
		if change.Model != "" && change.Level.Rank() > max(levels[change.Model].Rank(), report.None.Rank()) {
			levels[change.Model] = change.Level
		}
	}
	reads, readers := map[string][]string{}, map[string][]string{}
	for _, version := range []*surface.Surface{start, head} {
		for name, model := range version.Models {
			for _, parent := range model.Refs {
				reads[name], readers[parent] = append(reads[name], parent), append(readers[parent], name)
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(levels), func(a, b string) int {
		return cmp.Or(levels[b].Rank()-levels[a].Rank(), cmp.Compare(a, b))
	})
	for i := 0; i < len(names); i++ {
		for _, reader := range distinct(readers[names[i]]) {
			if levels[reader] == "" {
				levels[reader], names = report.None, append(names, reader)
			}
		}
	}
	var models []report.AffectedModel
	for _, name := range names {
		parents := slices.DeleteFunc(distinct(reads[name]), func(parent string) bool { return levels[parent] == "" })
		models = append(models, report.AffectedModel{Name: name, Level: levels[name], Reads: parents})
	}
	return models
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
