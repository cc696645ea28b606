package actions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
)

// An Event is what started the workflow.
type Event struct {
	// Name is "pull_request", "push" and so on.
	Name string
	// Repository is "owner/name".
	Repository string
	ServerURL  string
	// PullRequest is nil when the event carries none.
	PullRequest *PullRequest
}

// A PullRequest is as it stood when the event fired.
type PullRequest struct {
	Number int
	// HeadSHA is the author's last commit, not the merge commit that is checked out.
	HeadSHA string
	// BaseRef is the branch that it would be merged into.
	BaseRef string
	Labels  []string
}

type payload struct {
	PullRequest *struct {
		Number     int
		Head, Base struct{ SHA, Ref string }
		Labels     []struct{ Name string }
	} `json:"pull_request"`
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
	var body payload
	if err := json.Unmarshal(data, &body); err != nil {
		return Event{}, fmt.Errorf("read the event's payload %s: %w", path, err)
	}

	event := Event{
		Name:       name,
		Repository: r.getenv("GITHUB_REPOSITORY"),
		ServerURL:  cmp.Or(r.getenv("GITHUB_SERVER_URL"), "https://github.com"),
	}
	if pull := body.PullRequest; pull != nil {
		event.PullRequest = &PullRequest{Number: pull.Number, HeadSHA: pull.Head.SHA, BaseRef: pull.Base.Ref}
		for _, label := range pull.Labels {
			event.PullRequest.Labels = append(event.PullRequest.Labels, label.Name)
		}
	}
	return event, nil
}
