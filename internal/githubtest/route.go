package githubtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/dbtship/dbtship/internal/github"
)

const repoPath = "/repos/{owner}/{repo}"

type endpoint struct {
	method string
	// path is spelt as in GitHub's description.
	path string
	// open is set when the last parameter may hold slashes.
	open   bool
	needs  github.Permission
	handle func(*call) reply
}

var endpoints []*endpoint

// route serves "METHOD /path". In the path, "~" stands for the repository, and a
// final "..." lets the last parameter hold slashes. Call it from an init function.
func route(pattern string, needs github.Permission, handle func(*call) reply) {
	method, path, _ := strings.Cut(strings.Replace(pattern, "~", repoPath, 1), " ")
	path, open := strings.CutSuffix(path, "...")
	endpoints = append(endpoints, &endpoint{method, path, open, needs, handle})
}

// match returns the path's parameters, or nil.
func (e *endpoint) match(method, escapedPath string) map[string]string {
	want := strings.Split(e.path, "/")
	got := strings.SplitN(escapedPath, "/", len(want))
	if method != e.method || len(got) != len(want) || !e.open && strings.Contains(got[len(got)-1], "/") {
		return nil
	}
	params := map[string]string{}
	for i, part := range want {
		if strings.HasPrefix(part, "{") {
			params[strings.Trim(part, "{}")] = must(url.PathUnescape(got[i]))
		} else if part != got[i] {
			return nil
		}
	}
	return params
}

// A call is a valid request whose sender has the endpoint's permission.
type call struct {
	*http.Request
	server   *Server
	endpoint *endpoint
	params   map[string]string
	input    object
	who      *identity
	repo     *Repo
}

type reply struct {
	status int
	body   any
	header map[string]string
}

func (s *Server) dispatch(request *http.Request, body []byte) (*endpoint, reply) {
	c := &call{Request: request, server: s}
	for _, e := range endpoints {
		params := e.match(request.Method, strings.TrimPrefix(request.URL.EscapedPath(), apiPrefix))
		if params != nil && (c.endpoint == nil || len(params) < len(c.params)) {
			c.endpoint, c.params = e, params
		}
	}
	if c.endpoint == nil {
		s.t.Errorf("githubtest: unexpected request %s %s", request.Method, request.URL)
		return nil, notFound()
	}
	if strings.HasSuffix(c.endpoint.path, "/labels") && bytes.HasPrefix(body, []byte("[")) {
		// go-github sends the bare list, which the description allows in its prose but not in its schema.
		body = fmt.Appendf(nil, `{"labels": %s}`, body)
	}
	_ = json.Unmarshal(body, &c.input) // Validation reports a body that is no JSON.
	if err := s.validateRequest(c, body); err != nil {
		s.t.Errorf("githubtest: %s %s breaks GitHub's description: %.600v", request.Method, request.URL, err)
		return nil, refuse(http.StatusUnprocessableEntity, "Invalid request")
	}
	return c.endpoint, c.authorized()
}

func (c *call) authorized() reply {
	c.who = c.server.identify(strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer "))
	if c.who == nil || c.who.login == "" && c.Method != http.MethodGet {
		return refuse(http.StatusUnauthorized, "Bad credentials")
	}
	if strings.HasPrefix(c.endpoint.path, repoPath) {
		c.repo = c.server.repos[strings.ToLower(c.params["owner"]+"/"+c.params["repo"])]
		switch {
		case c.repo == nil || !c.who.sees(c.repo):
			return notFound()
		case !c.who.may(c.repo, c.endpoint.needs):
			return c.who.denial()
		case c.repo.notReady > 0 && strings.Contains(c.endpoint.path, "/git/"):
			c.repo.notReady--
			return refuse(http.StatusConflict, "Git Repository is empty.")
		}
		c.repo.syncPulls()
	}
	return c.endpoint.handle(c)
}

// member returns a member of the request's body, and whether it is there.
func member[T any](c *call, name string) (T, bool) {
	value, ok := c.input[name].(T)
	return value, ok
}

// update sets a field if the request's body has the member.
func update[T any](c *call, name string, field *T) {
	if value, ok := member[T](c, name); ok {
		*field = value
	}
}

func (c *call) text(name string) string {
	text, _ := member[string](c, name)
	return text
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

func (c *call) number(param string) int64 { return must(strconv.ParseInt(c.params[param], 10, 64)) }

func found(body any) reply   { return reply{status: http.StatusOK, body: body} }
func created(body any) reply { return reply{status: http.StatusCreated, body: body} }
func noContent() reply       { return reply{status: http.StatusNoContent} }
func notFound() reply        { return refuse(http.StatusNotFound, "Not Found") }

func refuse(status int, message string) reply {
	return reply{status: status, body: object{"message": message, "documentation_url": "https://docs.github.com/rest"}}
}

func unprocessable(message string) reply { return refuse(http.StatusUnprocessableEntity, message) }

// invalid is a 422 whose cause is in its details.
func invalid(resource, field, code, message string) reply {
	r := unprocessable("Validation Failed")
	r.body.(object)["errors"] = []object{{"resource": resource, "field": field, "code": code, "message": message}}
	return r
}

func tooLong(resource string, limit int) reply {
	return invalid(resource, "body", "custom", fmt.Sprintf("body is too long (maximum is %d characters)", limit))
}

// paged answers with the requested page of items.
func paged[T any](c *call, items []T, render func(T) object) reply {
	size, _ := strconv.Atoi(c.query("per_page"))
	page, _ := strconv.Atoi(c.query("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	rendered := []object{}
	for _, item := range items[min((page-1)*size, len(items)):min(page*size, len(items))] {
		rendered = append(rendered, render(item))
	}
	r := found(rendered)
	if page*size < len(items) {
		link := func(page int, relation string) string {
			query := c.URL.Query()
			query.Set("page", strconv.Itoa(page))
			return fmt.Sprintf("<%s%s?%s>; rel=%q", c.server.URL, c.URL.Path, query.Encode(), relation)
		}
		r.header = map[string]string{"Link": link(page+1, "next") + ", " + link((len(items)+size-1)/size, "last")}
	}
	return r
}
