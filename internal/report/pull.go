package report

// A Pull is a pull request's own part in a report. The changes that are not its own are marked Earlier.
type Pull struct {
	// Bump is what its own changes, commits and labels need.
	Bump Bump `json:"bump"`
	// Revisions are its changes to what no release has had yet, which cannot break a consumer.
	Revisions []Change `json:"revisions,omitempty"`
	// Models are those that it changes, the gravest first, and then those downstream, the nearest first.
	Models []AffectedModel `json:"models,omitempty"`
	// ConfigIgnored is set when a fork's changes to the configuration did not count.
	ConfigIgnored bool `json:"config_ignored,omitempty"`
}

// An AffectedModel is a model, seed or snapshot that changed, or reads one that did.
type AffectedModel struct {
	Name string `json:"name"`
	// Level is None for one that is only downstream.
	Level Level `json:"level"`
	// Reads names the affected models that it selects from.
	Reads []string `json:"reads,omitempty"`
}

// A Part is some of a report's changes.
type Part struct {
	Changes []Change
	Unknown []Unknown
}

// Apart returns the pull request's own changes, and the earlier ones. Without a pull request all are its own.
func (r *Report) Apart() (own, earlier Part) {
	parts := map[bool]*Part{false: &own, true: &earlier}
	for _, change := range r.Changes {
		parts[change.Earlier].Changes = append(parts[change.Earlier].Changes, change)
	}
	for _, unknown := range r.Unknown {
		parts[unknown.Earlier].Unknown = append(parts[unknown.Earlier].Unknown, unknown)
	}
	return own, earlier
}
