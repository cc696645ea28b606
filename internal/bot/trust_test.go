package bot

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/dbtship/dbtship/internal/failure"
	"github.com/dbtship/dbtship/internal/githubtest"
	"github.com/dbtship/dbtship/internal/gittest"
	"github.com/dbtship/dbtship/internal/pipeline"
	"github.com/dbtship/dbtship/internal/report"
)

func (w *world) runEvent(p *githubtest.Pull, event string) githubtest.Event {
	return w.repo.Event("workflow_run", "completed", p.Author, map[string]any{"workflow_run": map[string]any{
		"event": event, "conclusion": "success", "head_sha": p.Head, "head_branch": p.Branch, "pull_requests": []any{},
		"head_repository": map[string]any{"full_name": p.From.String(), "owner": map[string]any{"login": p.From.Owner}},
	}})
}

func TestWithSecretsAForkIsOnlyReadUntilItsCommitIsNamed(t *testing.T) {
	w := newWorld(t)
	p := w.openFromFork(dropTax)
	events := map[string]githubtest.Event{"pull_request_target": p.Event("opened"), "workflow_run": w.runEvent(p, "pull_request")}
	for name, event := range events {
		p.Comments = nil
		for _, w.in.Command = range []string{"test", "release"} {
			if err := w.try(name, event).err; failure.ExitCode(err) != failure.ExitUsage {
				t.Errorf("%s on %s gave %v", w.in.Command, name, err)
			}
		}
		w.in.Command = ""
		w.run(name, event)
		w.has(w.reportOf(p), "## Not tested. Next version: 2.0.0", "/dbtship test "+p.Head)
	}
	for _, text := range []string{"test", "test " + p.Head[:39], "release"} {
		w.has(w.say(p, "mia", "/dbtship "+text), "needs the commit's full hash")
	}
	w.has(w.say(p, "sam", "/dbtship test "+p.Head), "needs write access")
	w.has(w.say(p, "mia", "/dbtship bump major"), "2.0.0")
	w.in.Command = "check"
	for name, event := range map[string]githubtest.Event{
		"issue_comment": p.Comment("sam", "Hello").Event("created"), "workflow_run": w.runEvent(p, "push"),
	} {
		if err := w.try(name, event).err; failure.ExitCode(err) != failure.ExitUsage {
			t.Errorf("an input's command on %s gave %v", name, err)
		}
	}
	w.in.Command = ""
	if w.hasPublished(); len(w.built) > 0 {
		t.Fatalf("the fork's code ran: %+v", w.built)
	}

	w.has(w.say(p, "mia", "/dbtship test "+p.Head), "## Passed")
	if len(w.built) != 1 || w.built[0].Head != p.Head || w.built[0].Pull.Trust != pipeline.NamedFork {
		t.Errorf("built %+v", w.built)
	}
	w.run("pull_request_target", p.Event("labeled"))
	w.has(w.reportOf(p), "## Passed")
}

func TestAForkDoesNotRunBesideSecretsUnconfined(t *testing.T) {
	w := newWorld(t)
	w.unconfined = true
	p := w.openFromFork(dropTax)
	w.has(w.say(p, "mia", "/dbtship test "+p.Head), "no Landlock")
	if len(w.built) > 0 {
		t.Errorf("the fork's code ran: %+v", w.built)
	}
}

func TestAForkCannotExcuseItsOwnChanges(t *testing.T) {
	for name, config := range map[string]string{
		"private": "private: [orders]",
		"rules":   "rules: {column-removed: fix}",
		"accept":  "accept: [{rule: column-removed, subject: orders.tax, base: 1.2.0, reason: Unused}]",
		"bump":    "bump: {from-v1: {breaking: minor}}",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			p := w.openFromFork(gittest.Files{orders: dropTax[orders], ".dbtship.yml": config})
			for _, event := range []string{"pull_request", "pull_request_target"} {
				w.has(w.run(event, p.Event("opened")).summary, "Next version: 2.0.0", "This fork changes `.dbtship.yml`")
			}
			lost := p.Event("opened")
			lost["pull_request"].(map[string]any)["base"].(map[string]any)["sha"] = strings.Repeat("1", 40)
			w.has(w.run("pull_request", lost).summary, "Next version: 2.0.0")
			w.repo.Commit("main", "Agree", gittest.Files{".dbtship.yml": config})
			event := p.Event("opened")
			event["pull_request"].(map[string]any)["base"].(map[string]any)["sha"] = w.repo.Resolve("main")
			w.lacks(w.run("pull_request_target", event).summary, "Next version: 2.0.0")
		})
	}
}

func TestAForkReachesNoFurtherThanItsTarget(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	host := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, request.URL.Path)
		http.NotFound(out, request)
	}))
	defer host.Close()
	outside := t.TempDir()
	for name, text := range map[string]string{
		"dbt_project.yml": "name: outside\nconfig-version: 2\nmacro-paths: [.]\n", "column.sql": "{% macro column() %}from_outside{% endmacro %}",
	} {
		if err := os.WriteFile(filepath.Join(outside, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w := newWorld(t)
	p := w.openFromFork(gittest.Files{
		"packages.yml":          "packages:\n- local: " + outside + "\n- local: inner\n- git: " + host.URL + "/direct.git\n",
		"inner/dbt_project.yml": "name: inner\nconfig-version: 2\n",
		"inner/packages.yml":    "packages:\n- {tarball: " + host.URL + "/indirect.tar.gz, name: indirect}\n",
		orders:                  "select 1 as id, 2 as tax, 3 as total, 4 as {{ outside.column() }}",
	})
	w.lacks(w.run("pull_request_target", p.Event("opened")).summary, "from_outside")
	if len(asked) > 0 {
		t.Errorf("the fork had %q fetched", asked)
	}
	w.has(w.check(p).summary, "from_outside")
	w.has(strings.Join(asked, " "), "/direct.git", "/indirect.tar.gz")
}

func TestThePackagesTextStaysTextAndTokensStayHidden(t *testing.T) {
	w := newWorld(t)
	w.in.HubToken = "the-hub-token"
	w.repo.Commit("topic", "feat: thank @team <img src=x> ##[error]forged", gittest.Files{orders: `select 1 as id, 2 as tax, 3 as total, 4 as "@team"`})
	p := w.repo.OpenPull("mia", "Work", w.repo, "topic", "main")
	w.whileBuilding = func(r *report.Report) {
		said := "::error::forged\n```\n" + w.in.Token + " " + w.in.HubToken
		r.Runs[0].Verdict, r.Runs[0].Failures, r.Notes = report.Broken, []report.Failure{{Message: said}}, r.Notes+w.in.HubToken
	}
	s := w.check(p)
	for _, token := range []string{w.in.Token, w.in.HubToken} {
		w.has(s.log, "::add-mask::"+token+"\n")
		w.lacks(strings.Replace(s.log, token, "", 1)+s.outputs+s.summary+w.reportOf(p), token)
	}
	w.has(w.reportOf(p), "thank @&#8203;team \\<img src=x\\>", "````text\n::error::forged\n```\n*** ***\n````")
	w.lacks(s.log, "\n::error::forged")
}
