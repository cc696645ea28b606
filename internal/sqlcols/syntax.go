package sqlcols

import "github.com/dbtship/dbtship/internal/sqltype"

// A node is anything that gives rows.
type node interface {
	resolve(r *resolver, env environment) *relation
}

type with struct {
	recursive bool
	ctes      []cte
	index     map[string]int
	// hidden is the text of markers that may define further CTEs.
	hidden digest
	body   node
}

type cte struct {
	columns []columnName
	body    node
}

// A columnName is an entry of a list such as t(a, b).
type columnName struct {
	name   string
	typ    sqltype.Type
	offset int
}

type setOperation struct {
	first    node
	branches []branch
}

type branch struct {
	query  node
	byName bool
	// dropsLeft and dropsRight say whose unmatched columns BY NAME leaves out.
	dropsLeft, dropsRight bool
}

type selection struct {
	items []item
	from  []join
	// These are the uses of DISTINCT ON, of ORDER BY and of all other clauses.
	distinct, ordering, clauses uses
	// aliases gives the first item that defines each new name.
	aliases map[string]int
	// firstUnknown is the first item that may define names which we cannot see.
	firstUnknown int
}

type itemKind uint8

const (
	namedItem   itemKind = iota
	unnamedItem          // one column
	markedItem           // a marker, or a name that holds one
	starItem
	patternItem // columns picked in a way that we do not follow
)

type item struct {
	kind itemKind
	// plain is set when the expression is its one reference and no more.
	plain  bool
	name   string
	typ    sqltype.Type
	offset int
	// shape is a hash of the expression without its references.
	shape digest
	uses
	star *star
}

// uses is what some expressions depend on.
type uses struct {
	refs       []reference
	subqueries []node
}

type reference struct {
	path   []string
	offset int
	// start and end are indexes of tokens.
	start, end int32
	// doubtful is set when this may be no column at all.
	doubtful bool
}

type star struct {
	changes []starChange
	pattern string // of ILIKE
	untyped bool
}

// A starChange is an entry of EXCLUDE, of RENAME or of REPLACE.
type starChange struct {
	column      reference
	newName     string
	replacement *item
}

type joinKind uint8

const (
	leftJoin joinKind = iota // and every join whose merged columns are the left side's
	commaJoin
	rightJoin
	fullJoin
	semiJoin
	rightSemiJoin
)

type join struct {
	source
	kind    joinKind
	natural bool
	using   []reference
	on      uses
	// depth counts the pivots of whole joins that this one holds.
	depth int
}

// A source is one entry of FROM: a node, or joins in parentheses.
type source struct {
	node    node
	group   []join
	lateral bool
	steps   []step
}

// A step is something written after a source: an alias or a pivot.
type step struct {
	alias   string
	columns []columnName
	// exact is set when columns are all the columns.
	exact bool
	pivot *pivot
}

type table struct {
	path   []string
	offset int
}

// A function is a table function.
type function struct {
	uses
	shape  digest
	offset int
	// columns holds an empty string for a column whose name is not known.
	columns []string
	// open is set when there may be other columns.
	open bool
}

type pivot struct {
	uses
	shape  digest
	offset int
	// kept is the list of GROUP BY. Without it, all columns that are not used stay.
	kept  []reference
	added []columnName
	// open is set when there are added columns whose names are not known.
	open bool
	// opaque is set when not even the kept columns are known.
	opaque bool
}

// A splice is a marker that stands for a query or for part of FROM.
type splice struct {
	text   string
	offset int
}

// An unreadable is a nested query that failed to parse.
type unreadable struct {
	err    *Error
	shape  digest
	tables []*table
}
