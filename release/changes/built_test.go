package changes_test

import (
	"strings"
	"testing"

	"github.com/dbtship/dbtship/internal/config"
	"github.com/dbtship/dbtship/internal/infer/infertest"
	"github.com/dbtship/dbtship/internal/sqlcols"
	"github.com/dbtship/dbtship/internal/sqltype"
	"github.com/dbtship/dbtship/internal/surface"
	"github.com/dbtship/dbtship/release/changes"
)

// builtAs returns a package of one model, built with columns such as "id:integer".
func builtAs(t *testing.T, sql string, columns ...string) *surface.Surface {
	t.Helper()
	s := infertest.Surface(t, infertest.Files{"models/orders.sql": sql})
	for _, column := range columns {
		name, kind, _ := strings.Cut(column, ":")
		s.Models["orders"].Built = append(s.Models["orders"].Built, sqlcols.Column{Name: name, Type: sqltype.Parse(kind)})
	}
	return s
}

func TestBuildsSettleWhatTheSQLLeavesOpen(t *testing.T) {
	const before, after = "select * from raw_orders", "select\n  id,\n  round(total) as total from raw_orders"
	for _, c := range []struct {
		name       string
		base, head []string
		want       string
	}{
		{"no builds", nil, nil, "?column-removed orders\nmodel-changed orders"},
		{"only one was built", nil, []string{"id", "total"}, "?column-removed orders\nmodel-changed orders"},
		{"same columns", []string{"id:integer", "total"}, []string{"id:integer", "total:text"}, "model-changed orders"},
		{"lost and retyped", []string{"id", "total:double", "tax"}, []string{"id", "total:integer"},
			"column-removed orders.tax\ncolumn-type-changed orders.total | models/orders.sql:3;"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, changes.Compare(builtAs(t, before, c.base...), builtAs(t, after, c.head...), config.Config{}, ""), c.want)
		})
	}
}

func TestAFirstReleaseOnlyOffers(t *testing.T) {
	head := infertest.Surface(t, infertest.Files{
		"dbt_project.yml":    "name: shop\nrequire-dbt-version: '>=1.5.0'",
		"models/sources.yml": "sources: [{name: raw, tables: [{name: orders}]}]",
		"models/orders.sql":  "select id, {{ var('region') }} as region from {{ source('raw', 'orders') }}",
	})
	expect(t, changes.Compare(new(surface.Surface), head, config.Config{}, ""),
		"source-table-added raw.orders\nmodel-added orders\nvar-added region | new=no default;")
}
