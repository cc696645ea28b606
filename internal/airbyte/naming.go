package airbyte

import (
	"crypto/sha1"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A warehouse has its own rules for names.
type warehouse string

const (
	postgres  warehouse = "postgres"
	duckDB    warehouse = "duckdb"
	snowflake warehouse = "snowflake"
	bigQuery  warehouse = "bigquery"
	redshift  warehouse = "redshift"
)

const postgresNameLimit = 63

// Warehouses lists the dbt adapters whose names are known. DuckDB's are those of
// Postgres, for which it stands in, except that they cannot differ in case alone.
func Warehouses() []string {
	return []string{string(postgres), string(duckDB), string(snowflake), string(bigQuery), string(redshift)}
}

func warehouseNamed(adapter string) warehouse {
	switch w := warehouse(adapter); w {
	case postgres, snowflake, bigQuery, redshift:
		return w
	}
	return duckDB
}

func (w warehouse) likePostgres() bool { return w == postgres || w == duckDB }

func isWordRune(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func onlyWordRunes(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) })
}

func startsWithDigit(name string) bool { return name != "" && '0' <= name[0] && name[0] <= '9' }

// IsPlain reports whether a name has the shape of a SQL identifier that needs no quotes.
func IsPlain(name string) bool { return name != "" && onlyWordRunes(name) && !startsWithDigit(name) }

// standardName drops accents, and puts "_" for each run of spaces and for every other sign.
func standardName(name string, form norm.Form) string {
	if name == "" {
		return "_"
	} else if onlyWordRunes(name) {
		return name
	}
	var standard strings.Builder
	afterSpace := false
	for _, r := range form.String(name) {
		switch {
		case unicode.Is(unicode.Mn, r):
			continue
		case isWordRune(r):
			standard.WriteRune(r)
		case !afterSpace || !unicode.IsSpace(r):
			standard.WriteByte('_')
		}
		afterSpace = unicode.IsSpace(r)
	}
	return standard.String()
}

func withoutLeadingDigit(name string) string {
	if startsWithDigit(name) {
		return "_" + name
	}
	return name
}

// head returns at most the first n bytes of an ASCII name.
func head(name string, n int) string { return name[:min(n, len(name))] }

// shortHash is what tells apart tables whose names collide.
func shortHash(text string) string {
	sum := sha1.Sum([]byte(text))
	return hex.EncodeToString(sum[:2])[:3]
}

// A namer gives the columns of one table distinct names: a later one gets _1, _2 and so on.
type namer struct {
	spell func(field string) string
	// caseMatters is set when names may differ in case alone.
	caseMatters bool
	// taken holds, for each name given, how many later fields have collided with it.
	taken map[string]int
}

func (n namer) key(name string) string {
	if n.caseMatters {
		return name
	}
	return strings.ToLower(name)
}

func (n namer) name(field string) string {
	name := n.spell(field)
	for first := n.key(name); ; {
		if _, collides := n.taken[n.key(name)]; !collides {
			n.taken[n.key(name)] = 0
			return name
		}
		n.taken[first]++
		name = n.spell(field + "_" + strconv.Itoa(n.taken[first]))
	}
}
