// Package changes compares two surfaces of a package under the version policy.
//
// A change is breaking when a project that worked with the old release can stop
// installing, parsing or building, or loses something it could use. It is a
// feature when the surface only grows, and a fix otherwise. What changed, could
// be breaking and cannot be decided from what is known is reported as unknown.
package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/marker"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/surface"
)

// A Rule finds one kind of change. Its ID appears in users' configuration.
type Rule struct {
	ID    string
	Level report.Level
	// Summary says what the rule reports, and Why what that means for a consumer.
	Summary, Why string

	check func(*comparison, *findings)
	// evenPrivate is set for a rule about what stops a consumer's build, whoever may use the subject.
	evenPrivate bool
}

// A Group is the rules for one part of the surface.
type Group struct {
	Title string
	Rules []Rule
}

// Groups lists every rule in the order in which they run and are reported.
func Groups() []Group {
	return []Group{
		{"Package", packageRules},
		{"Dependencies", dependencyRules},
		{"Sources", sourceRules},
		{"Models, seeds and snapshots", modelRules},
		{"Output columns", columnRules},
		{"Stored state", stateRules},
		{"Macros, generic tests and materializations", macroRules},
		{"Vars", varRules},
		{"Data tests", dataTestRules},
		{"Metrics, semantic models and functions", definitionRules},
		{"Orchestration", orchestrationRules},
		{"Upgrade rehearsal", rehearsalRules},
		{"Logic", logicRules},
	}
}

// Rules lists every rule.
func Rules() []Rule {
	var rules []Rule
	for _, group := range Groups() {
		rules = append(rules, group.Rules...)
	}
	return rules
}

// IDs lists the ID of every rule.
func IDs() []string {
	var ids []string
	for _, rule := range Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// A Result is what differs between two surfaces. Its lists are never nil.
type Result struct {
	Changes []report.Change
	Unknown []report.Unknown
}

// Level is the highest level among the changes.
func (r Result) Level() report.Level { return highest(r.Changes) }

// LevelToRelease is Level without the changes that the maintainer accepted.
func (r Result) LevelToRelease() report.Level {
	return highest(without(r.Changes, func(change report.Change) bool { return change.Accepted != "" }))
}

func highest(changes []report.Change) report.Level {
	level := report.None
	for _, change := range changes {
		if change.Level.Rank() > level.Rank() {
			level = change.Level
		}
	}
	return level
}

// Compare runs every rule. baseVersion selects the configuration's acceptances.
func Compare(base, head *surface.Surface, settings config.Config, baseVersion string) Result {
	c := newComparison(base, head, settings)
	f := &findings{
		comparison: c, baseVersion: baseVersion, said: map[[2]string]bool{}, touched: map[string]bool{},
		Result: Result{Changes: []report.Change{}, Unknown: []report.Unknown{}},
	}
	for _, rule := range Rules() {
		f.rule, f.evenPrivate = rule.ID, rule.evenPrivate
		f.level = cmp.Or(report.Level(settings.Rules[rule.ID]), rule.Level)
		rule.check(c, f)
	}
	slices.SortStableFunc(f.Changes, func(a, b report.Change) int { return b.Level.Rank() - a.Level.Rank() })
	return f.Result
}

// findings collects what the running rule reports, and applies the configuration to it.
type findings struct {
	Result
	*comparison
	baseVersion string
	rule        string
	level       report.Level
	evenPrivate bool
	// said keeps a rule to one finding for each subject, however many worlds show it.
	said map[[2]string]bool
	// touched holds the models and macros that a change is about.
	touched map[string]bool
}

func (f *findings) change(change report.Change) {
	if !f.first(change.Subject, change.Model) {
		return
	}
	change.Rule, change.Level = f.rule, f.level
	change.Upgrade = marker.Replace(change.Upgrade, "...")
	for _, subject := range []string{change.Cause, change.Subject} {
		if reason, ok := f.settings.Accepted(f.rule, subject, f.baseVersion); ok {
			change.Accepted = reason
		}
	}
	if change.Model != "" {
		f.touched[change.Model] = true
	}
	if model := cmp.Or(f.head.Models[change.Model], f.base.Models[change.Model]); model != nil {
		change.ModelKind = string(model.Kind)
	}
	f.Changes = append(f.Changes, change)
}

// undecided reports that the running rule may apply to subject.
func (f *findings) undecided(subject string, place report.Place, format string, args ...any) {
	reason := marker.Replace(fmt.Sprintf(format, args...), "...")
	if _, accepted := f.settings.Accepted(f.rule, subject, f.baseVersion); accepted {
		f.change(report.Change{Subject: subject, Message: reason, Place: place})
	} else if f.level == report.Breaking && !f.said[[2]string{f.rule, subject}] && f.first("?"+subject, subject) {
		f.Unknown = append(f.Unknown, report.Unknown{Rule: f.rule, Subject: subject, Reason: reason, Place: place})
	}
}

func (f *findings) first(subject, owner string) bool {
	key := [2]string{f.rule, subject}
	if f.said[key] || !f.evenPrivate && (f.settings.IsPrivate(subject) || owner != "" && f.settings.IsPrivate(owner)) {
		return false
	}
	f.said[key] = true
	return true
}

// value reports a setting that differs between the versions, or that it may, when either side is unknown.
func (f *findings) value(before, after surface.Value, what string, change report.Change) {
	if before.Text == after.Text {
		return
	}
	if after.File != "" {
		change.Place = after.Place
	}
	// Where the unknown parts are the same, the known ones differ for certain.
	oldIDs := marker.IDs(before.Text)
	if len(oldIDs) > 0 && slices.Equal(oldIDs, marker.IDs(after.Text)) {
		before.Text, after.Text = marker.Replace(before.Text, "..."), marker.Replace(after.Text, "...")
	} else if why := cmp.Or(after.Unknown, before.Unknown); why != "" {
		f.undecided(change.Subject, change.Place, "%s may have changed: it depends on %s.", what, why)
		return
	}
	ofTarget := strings.NewReplacer(surface.TargetDatabase, "target.database", surface.TargetSchema, "target.schema")
	before.Text, after.Text = ofTarget.Replace(before.Text), ofTarget.Replace(after.Text)
	change.Before, change.After = before.Text, after.Text
	change.Message = fmt.Sprintf("%s changed from %s to %s.", what, quotedOrUnset(before.Text), quotedOrUnset(after.Text))
	f.change(change)
}

func quotedOrUnset(text string) string {
	if text == "" {
		return "unset"
	}
	return "`" + text + "`"
}
