package sqlcols

// A Trace says which column each reference of a query reads, for callers who
// study the expressions around them. Columns are told apart by Column.Expr.
type Trace struct {
	Result
	Tokens []Token
	Uses   []Use
	// Computed holds the select items that are more than a reference, each after the items that it reads.
	Computed []Column
	Unknowns []Unknown
	// Joined holds the pairs of USING, and Stacked the pairs that a set operation puts in one column.
	Joined, Stacked [][2]uint64
}

// A Token has no quotes, and is in lower case unless it is a string.
type Token struct {
	Text   string
	Offset int
	// Close is the index of the token that closes this bracket, else 0.
	Close int
	// At most one of these is set. None is for a word or a symbol.
	Quoted, String, Number bool
}

// A Use is a reference that spans Tokens[Start:End].
type Use struct {
	Start, End int
	// Name and Expr are the column's. What follows the name in the reference is fields of it.
	Name string
	Expr uint64
}

// An Unknown is a name that no known column has.
type Unknown struct {
	Name string
	// Last is the index of the reference's last token.
	Last int
	// Tables are those whose undescribed columns may hold the name.
	Tables []string
	// Doubtful is set when it may be something other than a column of those tables.
	Doubtful bool
}

func (t *Trace) use(ref reference, column Column) {
	if t != nil && ref.end > ref.start {
		t.Uses = append(t.Uses, Use{int(ref.start), int(ref.end), column.Name, column.Expr})
	}
}

func (t *Trace) item(column Column) {
	if t != nil {
		t.Computed = append(t.Computed, column)
	}
}

func (t *Trace) unknown(c candidates, name string, ref reference) {
	if t != nil {
		t.Unknowns = append(t.Unknowns, Unknown{name, max(int(ref.end)-1, 0), c.tables, c.opaque || ref.doubtful || pseudoColumn(name)})
	}
}

func (t *Trace) using(left, right Column) {
	if t != nil {
		t.Joined = append(t.Joined, [2]uint64{left.Expr, right.Expr})
	}
}

func (t *Trace) union(left, right *relation, byName bool) {
	if t == nil || byName {
		return
	}
	for i := range min(left.positioned(), right.positioned()) {
		t.Stacked = append(t.Stacked, [2]uint64{left.fields[i].Expr, right.fields[i].Expr})
	}
}

// Follow is Parse and Resolve with a Trace.
func Follow(sql, dialect string, lookup func(table string) *Relation) (*Trace, error) {
	q, err := Parse(sql, dialect)
	if err != nil {
		return nil, err
	}
	trace := &Trace{}
	for _, reading := range q.dialect.readings {
		l := lexer{sql: sql, lower: lowerASCII(sql), lexis: reading}
		if l.run(); emptyDigest.tokens(l.tokens) != q.shape {
			continue
		}
		for _, t := range l.tokens {
			trace.Tokens = append(trace.Tokens, Token{
				Text: t.text, Offset: int(t.offset), Close: int(t.partner),
				Quoted: t.kind == quotedToken, String: t.kind == stringToken, Number: t.kind == valueToken,
			})
		}
		break
	}
	trace.Result = q.resolve(lookup, trace)
	return trace, nil
}
