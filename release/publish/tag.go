package publish

import (
	"context"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
)

// Tags returns the commit of every tag, by name.
func (r Remote) Tags(ctx context.Context) (map[string]string, error) {
	list, err := github.All(func(page gh.ListOptions) ([]*gh.RepositoryTag, *gh.Response, error) {
		return r.Client.Repositories.ListTags(ctx, r.Owner, r.Name, &page)
	})
	tags := map[string]string{}
	for _, tag := range list {
		tags[tag.GetName()] = tag.GetCommit().GetSHA()
	}
	return tags, github.Explain(err, "list the tags", github.ReadContents)
}

// Taken is the refusal of a version that a tag carries already.
func Taken(tag string) error {
	return Refusef("release-taken", "The tag `%s` exists already on other code, and the Hub never forgets a version. Run `git pull --tags` if that is news; otherwise choose a free version with `--bump VERSION`.", tag)
}

// CheckTagged refuses the plan unless commit, which has its tag, is where an earlier run of it would have put that.
func (r Remote) CheckTagged(ctx context.Context, plan Plan, commit string) error {
	if commit == plan.Commit {
		return nil
	}
	if ours, err := r.isVersionCommit(ctx, plan, commit); ours || err != nil {
		return err
	}
	return Taken(plan.Tag)
}

// Tag is the step that cannot be undone. It never moves a tag.
func (r Remote) Tag(ctx context.Context, name, commit string) error {
	_, _, refused := r.Client.Git.CreateRef(ctx, r.Owner, r.Name, reference("tags/"+name, commit))
	if refused == nil {
		return nil
	}
	tags, _ := r.Tags(ctx) // If this fails too, the first failure says more.
	switch {
	case tags[name] == commit:
		return nil
	case tags[name] != "":
		return Taken(name)
	case github.Says(refused, "rule"), github.Says(refused, "protected"):
		return Refusef("release-tag-protected", "A rule of the repository forbids the tag `%s`. Use a token that the rule exempts, and run this again.", name)
	}
	return github.Explain(refused, "create the tag "+name, github.WriteContents)
}
