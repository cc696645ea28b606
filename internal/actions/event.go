package actions

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	gh "github.com/google/go-github/v60/github"
)

// An Event is what started the workflow. Its payload is as things stood when it fired.
type Event struct {
	// Name is "pull_request", "push" and so on.
	Name string `json:"-"`
	// Repository is "owner/name".
	Repository string `json:"-"`
	APIURL     string `json:"-"`
	// Ref and SHA are those that the workflow runs on.
	Ref string `json:"-"`
	SHA string `json:"-"`
	// RunID is higher for a later run.
	RunID int64 `json:"-"`

	// The payload has only those that belong to the event.
	Action      string           `json:"action"`
	PullRequest *gh.PullRequest  `json:"pull_request"`
	Issue       *gh.Issue        `json:"issue"`
	Comment     *gh.IssueComment `json:"comment"`
	WorkflowRun *gh.WorkflowRun  `json:"workflow_run"`
	// Deleted is set for a push that removes its ref.
	Deleted bool `json:"deleted"`
	// Inputs are what a person filled in to start the workflow.
	Inputs map[string]any `json:"inputs"`
}

// Event reads the event and its payload.
func (r *Runner) Event() (Event, error) {
	name, err := r.required("GITHUB_EVENT_NAME")
	if err != nil {
		return Event{}, err
	}
	path, err := r.required("GITHUB_EVENT_PATH")
	if err != nil {
		return Event{}, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Event{}, fmt.Errorf("read the event's payload: %w", err)
	}
	event := Event{
		Name: name, Repository: r.getenv("GITHUB_REPOSITORY"), APIURL: r.getenv("GITHUB_API_URL"),
		Ref: r.getenv("GITHUB_REF"), SHA: r.getenv("GITHUB_SHA"),
	}
	event.RunID, _ = strconv.ParseInt(r.getenv("GITHUB_RUN_ID"), 10, 64) // Without one, no run counts as later.
	if err := json.Unmarshal(data, &event); err != nil {
		return Event{}, fmt.Errorf("read the event's payload %s: %w", path, err)
	}
	return event, nil
}
