package render

import (
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
)

// query returns a result that is the same in two versions when the SQL is, layout apart.
func (e *evaluation) query(s *jinja.State, sql string) jinja.Value {
	e.Queries = append(e.Queries, sql)
	return s.Opaque("the result of a query", strings.Join(strings.Fields(sql), " "))
}

func (e *evaluation) statement(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	body, _ := args.Get(-1, "caller")
	caller, ok := body.(jinja.Callable)
	if !ok {
		return "", nil
	}
	sql, err := caller.Call(s, jinja.Args{})
	if e.statements == nil {
		e.statements = map[string]string{}
	}
	e.statements[text(args, 0, "name")] = jinja.Str(sql)
	e.Queries = append(e.Queries, jinja.Str(sql))
	return "", err
}
