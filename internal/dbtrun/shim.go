package dbtrun

// Shims says how code that was written for another warehouse may be helped. The zero value allows nothing.
type Shims struct {
	// Warehouse is the session's adapter, "duckdb" or "postgres".
	Warehouse string
	// Declared are the adapters that the package's repository names. Without any, its SQL tells the dialect.
	Declared []string
	// Pose, if set, is what target.type says to the whole project.
	Pose string
}

// A ShimKind says what the Name of a Shim is.
type ShimKind string

// The first kinds are shims; the others are facts about them.
const (
	ShimMacro       ShimKind = "macro"       // the ID of another adapter's macro that was called
	ShimBranch      ShimKind = "branch"      // the adapter whose branches on target.type were taken
	ShimFunction    ShimKind = "function"    // a function that was written out
	ShimType        ShimKind = "type"        // a type that was replaced
	ShimTranslation ShimKind = "translation" // the dialect that SQL was translated from
	ShimSyntax      ShimKind = "syntax"      // a rewrite in shim_syntax.py
	ShimConfig      ShimKind = "config"      // a config that was replaced

	ShimForeign      ShimKind = "foreign"      // a missing function that another warehouse may have
	ShimUntranslated ShimKind = "untranslated" // a dialect that was not translated for want of sqlglot
)

// A Shim is one thing that a node got. Node is its ID, or empty for what parsing needed.
type Shim struct {
	Node string
	Kind ShimKind
	Name string
}

// AllowShims applies to the next Parse and to the commands after it. A node gets shims only once it has failed.
func (s *Session) AllowShims(shims Shims) error { return s.Call("shim.enable", shims, new(any)) }

// ShimsUsed returns what was used since AllowShims, in a fixed order.
func (s *Session) ShimsUsed() (used []Shim, err error) {
	err = s.Call("shim.report", nil, &used)
	return used, err
}

// QueryAs is Query for statements that hold a node's SQL: one that fails is
// mended as it would be in that node's build. ShimsUsed does not count this.
func (s *Session) QueryAs(n *Node, statements ...string) (answers []Answer, err error) {
	err = s.Call("shim.query", map[string]any{"node": n.ID, "statements": statements}, &answers)
	return answers, err
}
