package sqlcols_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
)

// tables all hold numbers, so that any column fits in any expression.
var tables = map[string][]string{
	"orders": {"id integer", "amount decimal(10,2)", "buyer bigint", "day smallint"},
	"buyers": {"buyer integer", "score double", "value integer"},
	"items":  {"id bigint", "price decimal(8,3)", "month integer", "name smallint", "score integer"},
}

func describedTable(name string) *sqlcols.Relation {
	var rel sqlcols.Relation
	for _, definition := range tables[name] {
		column, typ, _ := strings.Cut(definition, " ")
		rel.Columns = append(rel.Columns, sqlcols.Column{Name: column, Type: sqltype.Parse(typ)})
	}
	return &rel
}

// A generator writes random DuckDB queries with one space between all tokens. It
// learns each part's columns from the code under test; where that is wrong,
// DuckDB refuses the query or answers otherwise.
type generator struct {
	*rand.Rand
	ctes    []string
	sources []string
	names   int
}

func randomQuery(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), sources: []string{"orders", "buyers", "items"}}
	for range g.IntN(4) {
		name, body := g.fresh("cte"), g.query(1)
		g.ctes = append(g.ctes, name+g.pick("", "", "", " ( "+g.fresh("listed")+" )")+g.pick(" as ( ", " as materialized ( ")+body+" )")
		g.sources = append(g.sources, name, name)
	}
	return g.whole(g.query(2))
}

func (g *generator) whole(query string) string {
	if len(g.ctes) == 0 {
		return query
	}
	return "with " + strings.Join(g.ctes, " , ") + " " + query
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) columns(query string) []string {
	parsed, err := sqlcols.Parse(g.whole(query), "duckdb")
	if err != nil {
		return []string{"unreadable"}
	}
	var names []string
	for _, c := range parsed.Resolve(describedTable).Columns {
		names = append(names, c.Name)
	}
	if names == nil {
		return []string{"none"}
	}
	return names
}

func (g *generator) query(depth int) string {
	first := g.selection(depth)
	switch g.IntN(8) {
	case 0:
		return first + " union all by name " + g.selection(depth)
	case 1:
		var cells []string
		for range g.columns(first) {
			cells = append(cells, "cast ( 1 as "+g.numberType()+" )")
		}
		return "( " + first + g.pick(" ) union all", " ) except", " ) intersect") + " select " + strings.Join(cells, " , ")
	}
	return first
}

func (g *generator) numberType() string {
	return g.pick("int", "bigint", "double precision", "numeric ( 12 , 4 )", "numeric", "int4", "float")
}

func (g *generator) source(depth int) string {
	table := g.pick(g.sources...)
	columns := g.columns("from " + table)
	switch choice := g.IntN(12); {
	case choice < 3 && depth > 0:
		return "( " + g.query(depth-1) + " )"
	case choice == 3:
		return "( values ( 1 :: int , 2 ) , ( 3 :: " + g.numberType() + " , 4 ) )"
	case choice == 4 && len(columns) > 2:
		return fmt.Sprintf("%s pivot ( max ( %s ) %sfor %s in ( 1 as one , 2 as two ) )", table, columns[0], g.pick("", "as top "), columns[1])
	case choice == 5:
		return fmt.Sprintf("( select * exclude ( label ) from %s unpivot ( %s for label in ( %s ) ) )", table, g.fresh("cell"), g.pick(columns...))
	}
	return table
}

// from returns a FROM clause, its aliases, and the references that it allows.
func (g *generator) from(depth int) (from string, aliases, refs []string) {
	var seen []string
	for i := range 1 + g.IntN(2)*g.IntN(3) {
		alias := g.fresh("t")
		source := g.source(depth) + g.pick(" as ", " ") + alias + g.pick("", "", "", "", " ( "+g.fresh("first")+" )")
		columns := g.columns("from " + source)
		shared := slices.IndexFunc(columns, func(name string) bool { return slices.Contains(seen, name) })
		kind := g.pick("join", "left join", "right join", "full outer join")
		switch choice := g.IntN(6); {
		case i == 0:
			from = source
		case (choice == 2 || choice == 4) && strings.Contains(source, " pivot "):
			// The pivot would swallow the join, and its aliases.
			continue
		case choice < 2 && shared >= 0:
			from += " " + kind + " " + source + " using ( " + columns[shared] + " )"
		case choice == 2 && shared >= 0:
			from += " natural " + kind + " " + source
		case choice == 3:
			from += g.pick(" semi join ", " anti join ") + source + " on " + g.pick(refs...) + " = " + alias + " . " + columns[0]
			continue
		case choice == 4:
			from += " cross join " + source
		default:
			from += " " + kind + " " + source + " on " + g.pick(refs...) + " = " + alias + " . " + columns[0]
		}
		aliases, seen = append(aliases, alias), append(seen, columns...)
		for _, name := range columns {
			refs = append(refs, alias+" . "+name)
		}
	}
	for i, name := range seen {
		if slices.Index(seen, name) == i && !slices.Contains(seen[i+1:], name) {
			refs = append(refs, name)
		}
	}
	return from, aliases, refs
}

func (g *generator) expression(refs []string) string {
	return strings.NewReplacer("@", g.pick(refs...), "#", g.pick(refs...), "?", g.numberType()).Replace(g.pick(
		"@", "( @ )", "@ + #", "cast ( @ as ? )", "try_cast ( @ + 1 as ? )", "@ :: ?", "@ + # :: ?", "coalesce ( @ , # )",
		"case when @ is not distinct from # then 1 else 0 end", "sum ( @ ) over ( partition by # rows unbounded preceding )",
		"extract ( year from date '2020-01-01' + interval ( @ :: int ) month )", "list_transform ( [ @ ] , lambda e : e + # ) [ 1 ]",
		"struct_pack ( k := @ ) . k", "{ k : @ } . k", "( select max ( price ) from items )", "length ( $$'--$$ || '/*' )",
	))
}

func (g *generator) selection(depth int) string {
	from, aliases, refs := g.from(depth)
	var items []string
	for range 1 + g.IntN(3) {
		alias := g.pick(aliases...)
		columns := g.columns("select " + alias + " . * from " + from)
		name := g.fresh("x")
		switch g.IntN(8) {
		case 0:
			items = append(items, g.pick("*", alias+" . *"))
		case 1:
			column := g.pick(columns...)
			items = append(items, g.pick("*", alias+" . *")+g.pick(
				" exclude ( "+column+" ) , 1 as "+name, " rename ( "+column+" as "+name+" )", " replace ( "+g.expression(refs)+" as "+column+" )"))
		case 2, 3:
			items = append(items, g.pick(refs...))
		case 4:
			items = append(items, name+" : "+g.expression(refs))
		case 5:
			items = append(items, g.pick(refs...)+" as "+name, name+" as "+g.fresh("again"))
		default:
			items = append(items, g.expression(refs)+g.pick(" as ", " ")+g.pick(name, `"`+name+`"`))
		}
	}
	list := "select " + g.pick("", "", "distinct ") + strings.Join(items, " , ") + g.pick("", "", " ,")
	return g.pick(list+" from "+from, list+" from "+from, "from "+from+" "+list) +
		g.pick("", "", " where "+g.pick(refs...)+" > 0", " qualify row_number ( ) over ( order by "+g.pick(refs...)+" ) = 1")
}
