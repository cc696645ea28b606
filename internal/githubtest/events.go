package githubtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// An Event is a workflow's payload: one of GitHub's examples, with the server's state laid over it.
type Event map[string]any

// File writes the payload, for GITHUB_EVENT_PATH.
func (e Event) File(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "event.json")
	check(os.WriteFile(path, must(json.Marshal(e)), 0o644))
	return path
}

// examples holds the first payload for each "event/action".
var examples = sync.OnceValues(func() (map[string]json.RawMessage, error) {
	data, err := webhooksFile.read()
	if err != nil {
		return nil, err
	}
	var events []struct {
		Name     string
		Examples []json.RawMessage
	}
	if err := json.Unmarshal(data, &events); err != nil {
		return nil, err
	}
	first := map[string]json.RawMessage{}
	for _, event := range events {
		for _, example := range event.Examples {
			var payload struct{ Action string }
			check(json.Unmarshal(example, &payload))
			if key := event.Name + "/" + payload.Action; first[key] == nil {
				first[key] = example
			}
		}
	}
	return first, nil
})

// Event returns GitHub's example of an event in this repository, with members laid over it. action may be empty.
func (r *Repo) Event(name, action, sender string, members map[string]any) Event {
	r.server.t.Helper()
	all, err := examples()
	if err != nil {
		r.server.t.Fatal(err)
	}
	var payload object
	if err := json.Unmarshal(all[name+"/"+action], &payload); err != nil {
		r.server.t.Fatalf("githubtest: there is no example of %s with the action %q", name, action)
	}
	overlay(payload, plain(object{"repository": r.json(), "sender": userJSON(sender)}).(object))
	over, _ := plain(members).(object)
	overlay(payload, over)
	return payload
}

func overlay(base, over object) {
	for name, value := range over {
		below, isObject := base[name].(object)
		if above, ok := value.(object); ok && isObject && len(above) > 0 {
			overlay(below, above)
		} else {
			base[name] = value
		}
	}
}

// Event is the payload of pull_request and pull_request_target, for an action such as opened or closed.
func (p *Pull) Event(action string) Event {
	defer p.repo.server.lock()()
	p.sync()
	return p.repo.Event("pull_request", action, p.Author, object{"number": p.Number, "pull_request": p.json()})
}

// Event is the payload of issue_comment, for the action created, edited or deleted. As on GitHub, it names no commit.
func (m *Comment) Event(action string) Event {
	p := m.pull
	defer p.repo.server.lock()()
	full := p.json()
	issue := object{"pull_request": object{
		"url": fmt.Sprintf("%s/repos/%s/pulls/%d", p.repo.server.APIURL, p.repo, p.Number), "html_url": p.URL, "merged_at": full["merged_at"],
	}}
	for _, name := range []string{"number", "title", "body", "state", "user", "labels", "html_url", "created_at", "updated_at"} {
		issue[name] = full[name]
	}
	return p.repo.Event("issue_comment", action, m.Author, object{"issue": issue, "comment": m.json()})
}

// PushEvent is the payload of the push of a branch's last commit.
func (r *Repo) PushEvent(branch string) Event {
	defer r.server.lock()()
	head := r.commit(branchRefs + branch)
	last := object{"id": head.Hash.String(), "message": head.Message}
	members := object{"ref": branchRefs + branch, "after": last["id"], "head_commit": last, "commits": []object{last}, "created": false, "deleted": false}
	if len(head.ParentHashes) > 0 {
		members["before"] = head.ParentHashes[0].String()
	}
	return r.Event("push", "", r.Owner, members)
}

// DispatchEvent is the payload of workflow_dispatch on the default branch.
func (r *Repo) DispatchEvent(inputs map[string]string) Event {
	event := r.Event("workflow_dispatch", "", r.Owner, object{"ref": branchRefs + DefaultBranch})
	event["inputs"] = inputs
	return event
}
