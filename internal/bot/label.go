package bot

import (
	"context"
	"net/url"
	"path"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"github.com/dbtship/dbtship/internal/github"
	"github.com/dbtship/dbtship/internal/report"
)

const labelPrefix = "dbtship:"

// peoplesLabels leaves out ours, which would keep a bump from ever going down again.
func peoplesLabels(pull *gh.PullRequest) []string {
	var names []string
	for _, label := range pull.Labels {
		if !strings.HasPrefix(label.GetName(), labelPrefix) {
			names = append(names, label.GetName())
		}
	}
	return names
}

// labelOf names the package too, unless it is the whole repository. GitHub allows 50 characters.
func (b *bot) labelOf(bump report.Bump) string {
	if b.packagePath() == "." {
		return labelPrefix + string(bump)
	}
	folder := []rune(path.Base(b.packagePath()))
	return labelPrefix + string(folder[:min(len(folder), 36)]) + ":" + string(bump)
}

// label leaves the pull request with our label for bump and no other of ours.
func (b *bot) label(ctx context.Context, pull *gh.PullRequest, bump report.Bump) error {
	has := map[string]bool{}
	for _, label := range pull.Labels {
		has[label.GetName()] = true
	}
	for _, each := range []report.Bump{report.Major, report.Minor, report.Patch} {
		var err error
		switch name := b.labelOf(each); {
		case each == bump && !has[name]:
			_, _, err = b.api.Issues.AddLabelsToIssue(ctx, b.repo.Owner, b.repo.Name, pull.GetNumber(), []string{name})
		case each != bump && has[name]:
			_, err = b.api.Issues.RemoveLabelForIssue(ctx, b.repo.Owner, b.repo.Name, pull.GetNumber(), url.PathEscape(name))
		}
		if err != nil && !github.IsNotFound(err) {
			return github.Explain(err, "label the pull request", github.WritePulls)
		}
	}
	return nil
}
