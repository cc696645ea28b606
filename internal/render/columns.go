package render

import (
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/sqlcols"
)

const (
	whyColumnList    = "which columns a table has"
	whyColumnNames   = "the names of a table's columns"
	whyColumnDetails = "the types of a table's columns"
)

// getColumns answers from what was inferred upstream. A source's declared columns are only documentation.
func (e *evaluation) getColumns(s *jinja.State, args jinja.Args) (jinja.Value, error) {
	table := strings.TrimSpace(text(args, 0, "relation"))
	var known *sqlcols.Relation
	if e.columns != nil {
		known = e.columns(table)
	}
	if known == nil {
		known = &sqlcols.Relation{Gaps: []sqlcols.Gap{sqlcols.StarOf(table)}}
	} else {
		if e.upstreams == nil {
			e.upstreams = Answers{}
		}
		e.upstreams[table] = known
	}
	var columns, keys []jinja.Value
	for _, c := range known.Columns {
		columns = append(columns, e.column(table, c.Name, c.Type.String()))
	}
	if len(known.Gaps) == 0 {
		return &jinja.List{Items: columns}, nil
	}
	// One column with an unknown name stands for all those of a gap.
	for _, gap := range known.Gaps {
		name := s.Opaque(whyColumnNames, gap.Key, strings.Join(gap.Except, ","))
		e.stars = append(e.stars, star{name.ID, gap})
		columns, keys = append(columns, e.column(table, name, "")), append(keys, name)
	}
	return jinja.OpenList(columns, s.Opaque(whyColumnList, keys...)), nil
}

func (e *evaluation) column(table string, name jinja.Value, statedType string) jinja.Value {
	return object{jinja.Str(name), func(s *jinja.State, attribute string) (jinja.Value, bool) {
		switch {
		case attribute == "name", attribute == "column":
			return name, true
		case attribute == "quoted":
			return e.quote(jinja.Str(name)), true
		case statedType != "" && (attribute == "dtype" || attribute == "data_type"):
			return statedType, true
		}
		return s.Opaque(whyColumnDetails, table, name, attribute), true
	}}
}

// A star is the unknown name that stands for the columns of a gap.
type star struct {
	marker uint64
	gap    sqlcols.Gap
}

// Star returns the gap whose columns a marker lists, when the Jinja passed them all on without looking at any.
func (r *Result) Star(marker uint64) (sqlcols.Gap, bool) {
	i := slices.IndexFunc(r.stars, func(s star) bool { return s.marker == marker })
	if i < 0 || r.siftedColumns {
		return sqlcols.Gap{}, false
	}
	return r.stars[i].gap, true
}
