package githubtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

const jsonType = "application/json"

func (s *Server) operation(e *endpoint) *openapi3.Operation {
	return s.spec.Paths.Value(e.path).GetOperation(e.method)
}

// validateRequest also refuses the parameters and members that GitHub would ignore, as those are mistakes.
func (s *Server) validateRequest(c *call, body []byte) error {
	operation := s.operation(c.endpoint)
	c.Body = io.NopCloser(bytes.NewReader(body))
	err := openapi3filter.ValidateRequest(c.Context(), &openapi3filter.RequestValidationInput{
		Request: c.Request, PathParams: c.params,
		Route:   &routers.Route{Spec: s.spec, PathItem: s.spec.Paths.Value(c.endpoint.path), Operation: operation},
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	})
	if err != nil {
		return err
	}
	for name := range c.URL.Query() {
		if operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("there is no parameter %q", name)
		}
	}
	if operation.RequestBody == nil {
		return nil
	}
	known := operation.RequestBody.Value.Content.Get(jsonType).Schema.Value.Properties
	for name := range c.input {
		if len(known) > 0 && known[name] == nil {
			return fmt.Errorf("there is no member %q", name)
		}
	}
	return nil
}

// encode shapes and validates a reply. The description leaves out the errors that any endpoint can give.
func (s *Server) encode(e *endpoint, r reply) ([]byte, error) {
	var described *openapi3.ResponseRef
	if e != nil {
		described = s.operation(e).Responses.Status(r.status)
	}
	var media *openapi3.MediaType
	if described != nil {
		media = described.Value.Content.Get(jsonType)
	}
	var schema *openapi3.Schema
	switch {
	case media != nil:
		schema = media.Schema.Value
	case r.status >= http.StatusBadRequest:
		schema = s.spec.Components.Schemas["validation-error"].Value
	case described == nil:
		return nil, fmt.Errorf("the status %d is not described", r.status)
	default:
		return nil, nil
	}
	value := plain(r.body)
	if r.status < http.StatusBadRequest {
		value = shape(schema, value)
	}
	if err := schema.VisitJSON(value, openapi3.VisitAsResponse()); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
