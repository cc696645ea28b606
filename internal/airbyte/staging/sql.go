package staging

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dbtship/dbtship/internal/airbyte"
)

const jsonType = "json"

// reservedWords cannot stand bare as a column's name on at least one of the warehouses.
const reservedWords = ` account aes128 aes256 all allowoverwrite alter analyse analyze and anti any array as asc asof
 assert_rows_modified asymmetric at authorization az64 backup between binary blanksasnull both by bytedict bzip2 case cast check
 collate collation column columns concurrently connect connection constraint contains create credentials cross cube current
 current_catalog current_date current_role current_schema current_time current_timestamp current_user current_user_id database
 default deferrable define deflate defrag delete delta delta32k desc describe disable distinct do drop else emptyasnull enable
 encode encrypt encryption end enum escape except exclude exists explicit extract false fetch following for foreign freeze from
 full generated glob globaldict256 globaldict64k grant group grouping groups gscluster gzip hash having identity if ignore ilike in
 increment initially inner insert intersect interval into is isnull issue join lambda language lateral leading left like limit
 localtime localtimestamp lookup lun luns lzo lzop map merge minus mostly16 mostly32 mostly8 natural new no not notnull null nulls
 of off offline offset oid old on only open or order organization outer over overlaps parallel partition percent permissions pivot
 pivot_longer pivot_wider placing positional preceding primary proto qualify range raw readratio recover recursive references
 regexp rejectlog resort respect restore returning revoke right rlike rollup row rows sample schema select semi session_user set
 show similar snapshot some start struct summarize symmetric sysdate system system_user table tablesample tag tdes text255 text32k
 then timestamp to top trailing treat trigger true truncatecolumns try_cast unbounded union unique unnest unpack unpivot update
 user using values variadic verbose view wallet when whenever where window with within without `

func isBare(name string) bool {
	return airbyte.IsPlain(name) && !airbyte.ListsWord(reservedWords, name)
}

// hasUsualCase reports whether the warehouse finds a name that is written without quotes.
func (g *generator) hasUsualCase(name string) bool {
	switch g.Warehouse {
	case "snowflake":
		return name == strings.ToUpper(name)
	case "bigquery":
		return true
	}
	return name == strings.ToLower(name)
}

func (g *generator) needsQuotes(column string) bool {
	return !isBare(column) || !g.hasUsualCase(column)
}

// jinjaString is a Jinja literal in which nothing looks like a tag, even to a reader that does not know strings.
func jinjaString(text string) string {
	var literal strings.Builder
	for _, r := range text {
		switch {
		case r == '\\' || r == '\'':
			literal.WriteString(`\` + string(r))
		case r == '{' || r == '}' || r <= unicode.MaxLatin1 && !unicode.IsPrint(r):
			fmt.Fprintf(&literal, `\x%02x`, r)
		case !unicode.IsPrint(r):
			fmt.Fprintf(&literal, `\U%08x`, r)
		default:
			literal.WriteRune(r)
		}
	}
	return "'" + literal.String() + "'"
}

func quoted(name string) string {
	// Only newer versions of adapter.quote escape a quote, so such a name is quoted here.
	if strings.Contains(name, `"`) {
		return jinjaString(`"` + strings.ReplaceAll(name, `"`, `""`) + `"`)
	}
	return "adapter.quote(" + jinjaString(name) + ")"
}

func (g *generator) expression(o output) string {
	if o.from != "" {
		column := jinjaString(strings.ToLower(o.from))
		if g.needsQuotes(o.from) {
			column = quoted(o.from)
		}
		return fmt.Sprintf("{{ %s.airbyte_extract(%s, %s, '%s') }}", g.name, column, jinjaString(o.Field), o.Type)
	}
	column := strings.ToLower(o.Name)
	if g.needsQuotes(o.Name) {
		column = "{{ " + quoted(o.Name) + " }}"
	}
	if o.Type == jsonType {
		return column
	}
	return fmt.Sprintf("cast(%s as {{ %s.airbyte_type('%s') }})", column, g.name, o.Type)
}

func (g *generator) modelSQL(s *source, m *model) string {
	items := make([]string, len(m.outputs))
	for i, o := range m.outputs {
		name := o.name
		if !isBare(name) {
			name = "{{ " + quoted(name) + " }}"
		}
		if items[i] = g.expression(o); items[i] != name {
			items[i] += " as " + name
		}
	}
	return fmt.Sprintf("select\n    %s\nfrom {{ source('%s', '%s') }}\n", strings.Join(items, ",\n    "), s.name, m.table)
}
