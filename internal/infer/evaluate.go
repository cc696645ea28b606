package infer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dbtship/dbtship/internal/jinja"
	"github.com/dbtship/dbtship/internal/project"
	"github.com/dbtship/dbtship/internal/render"
	"github.com/dbtship/dbtship/internal/report"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/internal/world"
)

// An outcome is a unit in one world.
type outcome struct {
	*surface.Variant
	parent *outcome
	// renders holds one result for each of the unit's nodes; node and render are the enabled one.
	nodes   []*project.Node
	renders []*render.Result
	node    *project.Node
	render  *render.Result

	// output is nil when there is no SQL.
	output *jinja.Output
	sql    string
	query  *sqlcols.Query
	// tables are those that the SQL selects from, and reads the columns that it needs of them.
	tables render.Answers
	needs
	// upstreamWorlds are the worlds that change the output of the models that it reads.
	upstreamWorlds []world.World
}

// needs are the columns that a query asks for, as in sqlcols.Result.
type needs struct{ reads, missing, sharedReads []sqlcols.Read }

func (b *builder) evaluate(u *unit, w world.World, parent *outcome) *outcome {
	o := &outcome{parent: parent, nodes: u.nodes}
	var upstreams []*unit
	columns := func(table string) *sqlcols.Relation {
		upstream := b.units[table]
		if upstream == nil || b.model(upstream) == nil {
			return nil
		}
		if len(upstream.shaping) > 0 && !slices.Contains(upstreams, upstream) {
			upstreams = append(upstreams, upstream)
		}
		return &upstream.model.At(w).Relation
	}
	for i, node := range u.nodes {
		request := render.Request{Owner: u.owner, Node: node, World: w, Columns: columns}
		if parent != nil {
			request.Earlier, request.Added = parent.renders[i], w.Without(parent.When)
		}
		result := b.renderer.Node(request)
		o.renders = append(o.renders, result)
		if o.render == nil || result.Enabled && !o.render.Enabled {
			o.node, o.render = node, result
		}
	}
	o.Variant = &surface.Variant{When: w, Enabled: o.render.Enabled, Config: o.render.Config, File: o.node.File}

	switch {
	case o.node.Kind == project.Seed:
		readSeed(u.owner, o)
	case o.render.Err != nil:
		o.fail(renderProblem(o.render.Err))
	case o.render.Output == nil && strings.HasSuffix(o.node.File, ".py"):
		o.fail("it is a Python model")
	case o.render.Output == nil:
		o.fail("it has a syntax error")
	default:
		b.readSQL(u, o, columns)
	}
	if parent == nil {
		o.keep()
	}
	// The same SQL passes on the same upstreams, whose worlds the parent has offered.
	if len(upstreams) > 0 && (parent == nil || parent.query != o.query) {
		for _, upstream := range o.passedOn(upstreams, columns) {
			o.upstreamWorlds = append(o.upstreamWorlds, upstream.shaping...)
		}
	}
	return o
}

// passedOn returns the upstream models whose list of columns shapes this one's. It gives
// each a marked gap and sees which come out: one read by name alone can be ignored.
func (o *outcome) passedOn(upstreams []*unit, columns render.Columns) []*unit {
	// With one world to try, trying it costs no more than finding out.
	if o.query == nil || o.render.UsedUpstreams() || len(upstreams) == 1 && len(upstreams[0].shaping) == 1 {
		return upstreams
	}
	probe := o.query.Resolve(func(table string) *sqlcols.Relation {
		relation := columns(table)
		if relation == nil {
			return nil
		}
		return &sqlcols.Relation{Columns: relation.Columns, Gaps: []sqlcols.Gap{{Key: table}}}
	})
	return slices.DeleteFunc(upstreams, func(upstream *unit) bool {
		return !slices.ContainsFunc(probe.Gaps, func(gap sqlcols.Gap) bool { return gap.Key == upstream.model.Table })
	})
}

// placeAt returns the place of an offset in the outcome's SQL.
func (o *outcome) placeAt(offset int) report.Place {
	return report.Place{File: o.File, Line: o.output.LineAt(offset)}
}

// keep readies the variant to outlive the render.
func (o *outcome) keep() *surface.Variant {
	if o.output != nil && o.Lines == nil {
		o.Lines = make(map[int]int, len(o.Columns))
		for _, column := range o.Columns {
			o.Lines[column.Offset] = o.output.LineAt(column.Offset)
		}
		for _, gap := range o.Gaps {
			o.Lines[gap.Offset] = o.output.LineAt(gap.Offset)
		}
	}
	return o.Variant
}

func (b *builder) readSQL(u *unit, o *outcome, columns render.Columns) {
	o.output, o.sql = o.render.Output, o.render.Output.Text
	dialect, _ := o.When.Get(world.Adapter, "")
	query, err := u.query(o.sql, dialect)
	if err != nil {
		problem := err.Error()
		if sqlErr, ok := errors.AsType[*sqlcols.Error](err); ok {
			problem = fmt.Sprintf("%s, line %d", problem, o.placeAt(sqlErr.Offset).Line)
		}
		o.fail("its SQL could not be read (" + problem + ")")
		return
	}
	o.query = query
	if parent := o.parent; parent != nil && parent.query == query && parent.output == o.output && !parent.tables.Differ(columns) {
		o.Relation, o.Lines, o.needs, o.tables = parent.Relation, parent.Lines, parent.needs, parent.tables
		return
	}
	o.tables = render.Answers{}
	result := query.Resolve(func(table string) *sqlcols.Relation {
		o.tables[table] = columns(table)
		return o.tables[table]
	})
	o.Relation, o.needs = result.Relation, needs{result.Reads, result.Missing, result.Shared}
	if o.node.Kind == project.Snapshot {
		o.Gaps = append(o.Gaps, sqlcols.Gap{Key: "snapshot", Reason: "dbt adds columns of its own to a snapshot"})
	}
	for i, gap := range o.Gaps {
		o.Gaps[i] = b.refineGap(gap, o, columns)
	}
}

func renderProblem(err error) string {
	if evalErr, ok := errors.AsType[*jinja.EvalError](err); ok {
		problem, _, _ := strings.Cut(strings.TrimSpace(evalErr.Err.Error()), "\n")
		return fmt.Sprintf("its Jinja fails at %s:%d (%s)", evalErr.File, evalErr.Line, problem)
	}
	return "its Jinja fails (" + err.Error() + ")"
}

func (o *outcome) fail(reason string) {
	o.Unreadable, o.Gaps = true, []sqlcols.Gap{unreadable(o, reason)}
}

func readSeed(owner *project.Project, o *outcome) {
	delimiter, _ := utf8.DecodeRuneInString(cmp.Or(o.render.Delimiter(), ","))
	names, err := owner.SeedColumns(o.node, delimiter)
	if err != nil {
		o.fail("its header could not be read")
		return
	}
	types := o.render.ColumnTypes()
	for _, name := range names {
		if name = strings.ToLower(strings.TrimSpace(name)); name != "" {
			o.Columns = append(o.Columns, sqlcols.Column{Name: name, Type: sqltype.Parse(types[name])})
		}
	}
}

// stores reports whether the site is in a {% set %} of the model.
func (o *outcome) stores(site render.Site) bool {
	found := false
	visit := func(node jinja.Node) bool {
		if set, ok := node.(*jinja.Set); ok && set.Line() == site.Line {
			found = true
		}
		_, isExpression := node.(jinja.Expr)
		return !found && !isExpression
	}
	if o.node.Template != nil && o.node.File == site.File {
		o.node.Template.Inspect(visit)
	}
	return found
}

// standIn takes another outcome's SQL and columns, and keeps its own world and config.
func (o *outcome) standIn(other *outcome) {
	o.Relation, o.Unreadable, o.File, o.output, o.sql = other.Relation, other.Unreadable, other.File, other.output, other.sql
	o.tables, o.needs, o.Lines = other.tables, other.needs, nil
}
