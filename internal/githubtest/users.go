package githubtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/github"
)

// ActionsBot is the author of all that a workflow's token writes.
const ActionsBot = "github-actions[bot]"

// contribute is what anybody with an account may do in a repository that they see.
const contribute github.Permission = "contribute"

// An identity is what a token stands for. The zero one is anonymous.
type identity struct {
	login  string
	scopes []string
	// home is the one repository of a workflow's token, and granted its permissions there.
	home    *Repo
	granted []github.Permission
}

// UserToken returns a classic personal token, with scopes such as repo, public_repo and workflow.
func (s *Server) UserToken(login string, scopes ...string) string {
	return s.issue("ghp", &identity{login: login, scopes: scopes})
}

// ActionsToken returns a workflow's token. Without permissions it only reads, as on a fork's pull request.
func (r *Repo) ActionsToken(granted ...github.Permission) string {
	return r.server.issue("ghs", &identity{login: ActionsBot, home: r, granted: granted})
}

func (s *Server) issue(prefix string, who *identity) string {
	defer s.lock()()
	token := fmt.Sprintf("%s_standin%08d", prefix, s.nextID())
	s.tokens[token] = who
	return token
}

// identify is nil for a token that was never issued.
func (s *Server) identify(token string) *identity {
	if token == "" {
		return &identity{}
	}
	return s.tokens[token]
}

// Grant gives a user a role: admin, maintain, write, triage or read.
func (r *Repo) Grant(login, role string) {
	defer r.server.lock()()
	r.roles[strings.ToLower(login)] = role
}

func (r *Repo) role(login string) string {
	switch {
	case strings.EqualFold(login, r.Owner):
		return "admin"
	case r.Private:
		return cmp.Or(r.roles[strings.ToLower(login)], "none")
	}
	return cmp.Or(r.roles[strings.ToLower(login)], "read")
}

// permission is the role as the older field has it.
func (r *Repo) permission(login string) string {
	role := r.role(login)
	return cmp.Or(map[string]string{"maintain": "write", "triage": "read"}[role], role)
}

func (who *identity) has(scope string) bool { return slices.Contains(who.scopes, scope) }

func (who *identity) sees(r *Repo) bool {
	return !r.Private || who.home == r || who.has("repo") && r.role(who.login) != "none"
}

func (who *identity) may(r *Repo, needs github.Permission) bool {
	switch {
	case needs == github.ReadContents || needs == github.ReadPulls:
		return true
	case who.home != nil && needs == contribute:
		return who.may(r, github.WritePulls)
	case who.home != nil:
		return who.home == r && slices.Contains(who.granted, needs)
	}
	return (who.has("repo") || who.has("public_repo")) &&
		(needs == contribute || slices.Contains([]string{"admin", "write"}, r.permission(who.login)))
}

func (who *identity) denial() reply {
	if who.home != nil {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return notFound()
}

func userJSON(login string) object {
	kind := "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	return object{"login": login, "id": crc32.ChecksumIEEE([]byte(login)), "type": kind}
}

func init() {
	route("GET /user", "", func(c *call) reply {
		switch {
		case c.who.login == "":
			return refuse(http.StatusUnauthorized, "Requires authentication")
		case c.who.home != nil:
			return c.who.denial()
		}
		user := userJSON(c.who.login)
		user["user_view_type"] = "private"
		r := found(user)
		r.header = map[string]string{"X-OAuth-Scopes": strings.Join(c.who.scopes, ", ")}
		return r
	})
	route("GET ~/collaborators/{username}/permission", github.ReadContents, func(c *call) reply {
		login := c.params["username"]
		return found(object{"permission": c.repo.permission(login), "role_name": c.repo.role(login), "user": userJSON(login)})
	})
}
