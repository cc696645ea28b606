package publish

import (
	"cmp"
	"context"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/tree"
	"github.com/dbtship/dbtship/release/versionfiles"
)

// Later runs know a version commit by its trailer, so that is a lasting format.
const (
	subjectPrefix = "chore: release "
	trailerPrefix = "Dbtship-Release: "
)

// TagOfCommit returns the tag that a version commit's message names, and "" for any other message.
func TagOfCommit(message string) string {
	subject, body, _ := strings.Cut(message, "\n")
	if tag, ok := strings.CutPrefix(subject, subjectPrefix); ok && strings.TrimSpace(body) == trailerPrefix+tag {
		return tag
	}
	return ""
}

// A Landing is where the version's edits are.
type Landing struct {
	Commit string
	// Protected is set when the branch would not take Commit, which then needs a pull request.
	Protected bool
}

// Land puts the plan's edits on its branch, directly after the tested commit.
func (r Remote) Land(ctx context.Context, plan Plan) (Landing, error) {
	if len(plan.Edits) == 0 {
		return Landing{Commit: plan.Commit}, nil
	}
	if landed, err := r.landed(ctx, plan); landed != "" || err != nil {
		return Landing{Commit: landed}, err
	}
	commit, err := r.createCommit(ctx, plan)
	if err != nil {
		return Landing{}, github.Explain(err, "create the version commit", github.WriteContents)
	}
	// Unforced, this fails if the branch has moved since, which decides every race.
	_, _, refused := r.Client.Git.UpdateRef(ctx, r.Owner, r.Name, reference("heads/"+plan.Branch, commit), false)
	if refused == nil {
		return Landing{Commit: commit}, nil
	}
	if landed, err := r.landed(ctx, plan); landed != "" || err != nil {
		return Landing{Commit: landed}, err
	}
	if slices.ContainsFunc([]string{"protected", "rule violation", "pull request", "status check"}, func(text string) bool { return github.Says(refused, text) }) {
		return Landing{Commit: commit, Protected: true}, nil
	}
	return Landing{}, github.Explain(refused, "push the version commit to "+plan.Branch, github.WriteContents)
}

// landed returns the plan's version commit if the branch has it, and "" if the branch is still at the tested commit.
func (r Remote) landed(ctx context.Context, plan Plan) (string, error) {
	next, err := r.Tip(ctx, plan.Branch)
	if err != nil || next == plan.Commit {
		return "", err
	}
	moved := Refusef("release-branch-moved",
		"The branch `%s` has moved on from `%.7s`, the commit that was tested, so nothing was released. Release its newest commit: pull, or start a new run.", plan.Branch, plan.Commit)
	if next == "" {
		return "", moved
	}
	since, err := r.compare(ctx, plan.Commit, next)
	if err != nil || since == nil {
		return "", cmp.Or(err, moved)
	}
	firstParents := map[string]string{}
	for _, commit := range since.Commits {
		if len(commit.Parents) > 0 {
			firstParents[commit.GetSHA()] = commit.Parents[0].GetSHA()
		}
	}
	for range since.Commits {
		if firstParents[next] == plan.Commit {
			if ours, err := r.isVersionCommit(ctx, plan, next); ours || err != nil {
				return next, err
			}
		}
		next = firstParents[next]
	}
	return "", moved
}

// isVersionCommit reports whether a commit is the tested one with the plan's edits. The
// project file must match exactly; the prose may differ, as a changelog's date does by morning.
func (r Remote) isVersionCommit(ctx context.Context, plan Plan, commit string) (bool, error) {
	added, err := r.compare(ctx, plan.Commit, commit)
	if err != nil || added == nil || added.GetBehindBy() > 0 || len(added.Commits) != 1 || len(added.Files) != len(plan.Edits) ||
		TagOfCommit(added.Commits[0].GetCommit().GetMessage()) != plan.Tag {
		return false, err
	}
	for _, file := range added.Files {
		if file.GetStatus() != "modified" || !slices.ContainsFunc(plan.Edits, func(edit versionfiles.Edit) bool {
			return edit.Path == file.GetFilename() &&
				(path.Base(edit.Path) != tree.ProjectFile || plumbing.ComputeHash(plumbing.BlobObject, []byte(edit.After)).String() == file.GetSHA())
		}) {
			return false, nil
		}
	}
	return true, nil
}

// createCommit names no author, because GitHub signs only such commits.
func (r Remote) createCommit(ctx context.Context, plan Plan) (string, error) {
	git := r.Client.Git
	parent, _, err := git.GetCommit(ctx, r.Owner, r.Name, plan.Commit)
	if err != nil {
		return "", err
	}
	var entries []*gh.TreeEntry
	for _, edit := range plan.Edits {
		// JSON would mend bytes that are not UTF-8.
		content := base64.StdEncoding.EncodeToString([]byte(edit.After))
		blob, _, err := git.CreateBlob(ctx, r.Owner, r.Name, &gh.Blob{Content: &content, Encoding: new("base64")})
		if err != nil {
			return "", err
		}
		mode := "100644"
		if edit.Executable {
			mode = "100755"
		}
		entries = append(entries, &gh.TreeEntry{Path: &edit.Path, Mode: &mode, Type: new("blob"), SHA: blob.SHA})
	}
	files, _, err := git.CreateTree(ctx, r.Owner, r.Name, parent.GetTree().GetSHA(), entries)
	if err != nil {
		return "", err
	}
	commit, _, err := git.CreateCommit(ctx, r.Owner, r.Name, &gh.Commit{
		Message: new(subjectPrefix + plan.Tag + "\n\n" + trailerPrefix + plan.Tag + "\n"),
		Tree:    &gh.Tree{SHA: files.SHA}, Parents: []*gh.Commit{{SHA: &plan.Commit}},
	}, nil)
	return commit.GetSHA(), err
}

func reference(name, commit string) *gh.Reference {
	return &gh.Reference{Ref: new("refs/" + name), Object: &gh.GitObject{SHA: &commit}}
}
