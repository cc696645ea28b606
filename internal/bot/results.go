package bot

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/actions"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/report/format"
)

// show writes the report where a workflow and its reader look for it.
func (b *bot) show(r *report.Report) error {
	return errors.Join(format.Write(b.runner, "text", r, format.Options{}), b.setOutputs(r), b.summarise(r), b.runner.Annotate(r))
}

func (b *bot) setOutputs(r *report.Report) error {
	published := cmp.Or(r.Publication, new(report.Publication))
	return errors.Join(
		b.runner.SetOutput("level", string(r.Level)),
		b.runner.SetOutput("bump", string(r.Bump)),
		b.runner.SetOutput("next-version", r.NextVersion),
		b.runner.SetTextOutput("notes", r.Notes),
		b.runner.SetOutput("released", strconv.FormatBool(published.Released)),
		b.runner.SetOutput("tag", published.Tag),
		b.runner.SetOutput("release-url", published.ReleaseURL),
		b.runner.SetOutput("release-pr-url", published.PullRequestURL),
		b.runner.SetOutput("hub-pr-url", published.HubPullRequestURL),
	)
}

// summarise uses the comment's layout for a pull request, since on a fork the summary stands in for the comment.
func (b *bot) summarise(r *report.Report) error {
	var summary strings.Builder
	if err := format.Write(&summary, "markdown", r, format.Options{}); err != nil {
		return err
	}
	if r.Pull != nil || summary.Len() > actions.MaxSummaryBytes {
		return b.runner.AddSummary(format.Comment(r, actions.MaxSummaryBytes, configRemark(r)))
	}
	return b.runner.AddSummary(summary.String())
}
