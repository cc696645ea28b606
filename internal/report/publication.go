package report

// A Publication is what a release, a draft or a Hub submission did, or in a dry run would do.
// A refusal is an error finding in the report.
type Publication struct {
	DryRun bool `json:"dry_run"`
	// Summary is the outcome in one sentence; names in it stand between backticks.
	Summary string `json:"summary"`
	Steps   []Step `json:"steps,omitempty"`

	// Released is set when the version is tagged and published, by this run or an earlier one.
	Released   bool   `json:"released"`
	Tag        string `json:"tag,omitempty"`
	Commit     string `json:"commit,omitempty"`
	ReleaseURL string `json:"release_url,omitempty"`
	// PullRequestURL is the release pull request, which a protected branch needs.
	PullRequestURL    string `json:"pull_request_url,omitempty"`
	HubPullRequestURL string `json:"hub_pr_url,omitempty"`
}

// A Step is one thing that publishing does.
type Step struct {
	Status StepStatus `json:"status"`
	// Message is one plain sentence; names in it stand between backticks.
	Message string `json:"message"`
	// Diff is an edit to show as it is, with lines that start with "+", "-" or a space.
	Diff string `json:"diff,omitempty"`
	// URL is where to see the result, or where a person does the step.
	URL string `json:"url,omitempty"`
}

// StepStatus says what became of a step.
type StepStatus string

// Planned is for a dry run, and Manual for what is left to a person.
const (
	Done    StepStatus = "done"
	Planned StepStatus = "planned"
	Skipped StepStatus = "skipped"
	Manual  StepStatus = "manual"
)
