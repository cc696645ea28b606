// Package report holds the one value that every command fills and every
// output format renders. Its JSON keys are a contract.
package report

import "slices"

// A Place is a line of a file. File is relative to the repository's root.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Report is the result of a command. A command fills the parts that it computes.
type Report struct {
	// Package is the dbt project's name.
	Package string `json:"package"`
	// Dir is the package's folder in the repository.
	Dir string `json:"dir,omitempty"`
	// Base and Head name what was compared: a tag, a ref, a folder or "working tree".
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`

	Level Level `json:"level,omitempty"`
	Bump  Bump  `json:"bump,omitempty"`
	// BumpReason says in a sentence what decided the bump.
	BumpReason  string `json:"bump_reason,omitempty"`
	BaseVersion string `json:"base_version,omitempty"`
	NextVersion string `json:"next_version,omitempty"`
	// FirstRelease is set when there is no baseline; Changes then lists what the package offers.
	FirstRelease bool `json:"first_release,omitempty"`

	// A nil list was not computed and is left out; an empty one is printed.
	Changes  []Change  `json:"changes,omitzero"`
	Unknown  []Unknown `json:"unknown,omitzero"`
	Findings []Finding `json:"findings,omitzero"`
	Runs     []Run     `json:"runs,omitzero"`
	// DataChanges is computed when both versions were built on the same fixtures.
	DataChanges []DataChange `json:"data_changes,omitzero"`
	Releases    []Release    `json:"releases,omitzero"`
	Notes       string       `json:"notes,omitempty"`

	// Pull is set when the head belongs to a pull request.
	Pull *Pull `json:"pull_request,omitempty"`
	// Publication is set by the commands that publish.
	Publication *Publication `json:"publication,omitempty"`
}

// A Change is one difference between two surfaces.
type Change struct {
	Rule  string `json:"rule"`
	Level Level  `json:"level"`
	// Subject is what changed: "orders", "orders.total", "shop.raw_orders", a macro, a var or a dependency.
	Subject string `json:"subject"`
	// Message is one plain sentence; names in it stand between backticks.
	Message string `json:"message"`
	// Place is in the head, or in the baseline when InBase is set.
	Place
	InBase bool   `json:"in_base,omitempty"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Upgrade is what a consumer must do.
	Upgrade string `json:"upgrade"`
	// Model is the model, seed or snapshot that the change is about, if any.
	Model string `json:"model,omitempty"`
	// ModelKind says which of the three Model is.
	ModelKind string `json:"model_kind,omitempty"`
	// Cause is the Subject of the change with the same Rule that this one follows from.
	Cause string `json:"cause,omitempty"`
	// FullRefresh is set when Model must be rebuilt with --full-refresh.
	FullRefresh bool `json:"full_refresh,omitempty"`
	// Accepted is the maintainer's reason for not letting this change raise the bump.
	Accepted string `json:"accepted,omitempty"`
	// Earlier is set when the change is not the pull request's own: its target branch already has it.
	Earlier bool `json:"earlier,omitempty"`
}

// An Unknown is something that changed, could be breaking, and was not decided.
type Unknown struct {
	// Rule is the rule that may apply; accepting it for Subject settles the matter.
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
	Place
	// Earlier is as for a Change.
	Earlier bool `json:"earlier,omitempty"`
}

// A Release is one past version in an audit, compared with the stable version before it.
type Release struct {
	Tag     string `json:"tag"`
	BaseTag string `json:"base_tag"`
	Level   Level  `json:"level"`
	// Shipped is the bump that the version number shows, and Needed the one that the changes ask for.
	Shipped Bump      `json:"shipped"`
	Needed  Bump      `json:"needed"`
	Changes []Change  `json:"changes"`
	Unknown []Unknown `json:"unknown"`
}

// Undersized reports whether the release's version promised too much compatibility.
func (r Release) Undersized() bool { return r.Shipped.Rank() < r.Needed.Rank() }

// A Finding is a problem in the package as it stands.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Message gives the cause and the next step.
	Message string `json:"message"`
	Place
}

// Severity says whether a finding fails the command.
type Severity string

// Only SeverityError fails the command.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNote    Severity = "note"
)

// HasProblem reports whether the command should exit with code 1.
func (r *Report) HasProblem() bool {
	hasVerdict := func(verdict Verdict) bool {
		return slices.ContainsFunc(r.Runs, func(run Run) bool { return run.Verdict == verdict })
	}
	hasError := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == SeverityError })
	nothingPassed := r.Runs != nil && !hasVerdict(Passed)
	return hasError || hasVerdict(Broken) || nothingPassed
}
