package jinja

// Node is any part of a template's syntax tree. Trees are immutable once parsed.
type Node interface {
	// Line is the node's line in its file, counted from 1.
	Line() int
}

// Stmt is text, a {{ }} or a {% %} tag with its body.
type Stmt interface {
	Node
	isStmt()
}

// Expr is an expression.
type Expr interface {
	Node
	isExpr()
}

type stmtLine int

func (l stmtLine) Line() int { return int(l) }
func (stmtLine) isStmt()     {}

type exprLine int

func (l exprLine) Line() int { return int(l) }
func (exprLine) isExpr()     {}

// Template is a parsed file or YAML value.
type Template struct {
	Name, Source string
	Body         []Stmt
	fn           function
}

// Line makes a Template a Node.
func (*Template) Line() int { return 1 }

// Statements.
type (
	// Text is output as it stands, after whitespace control.
	Text struct {
		stmtLine
		Value string
	}
	// Print is {{ X }}.
	Print struct {
		stmtLine
		X Expr
	}
	// Do is {% do X %}.
	Do struct {
		stmtLine
		X Expr
	}
	// If holds the if and every elif as Branches.
	If struct {
		stmtLine
		Branches []Branch
		Else     []Stmt
	}
	// For is {% for Target in Iter if Cond recursive %}; Cond may be nil.
	For struct {
		stmtLine
		Target, Iter, Cond Expr
		Recursive          bool
		Body, Else         []Stmt

		condTarget           Expr // Target again, for the scope in which Cond runs
		loop                 *variable
		bodySlots, elseSlots slotRange
	}
	// Jump is {% break %} or {% continue %}.
	Jump struct {
		stmtLine
		Keyword string
	}
	// Set assigns to a Name, an Attr of a namespace, or a TupleExpr of those.
	// In the block form, Value is a Capture, perhaps inside Filters.
	Set struct {
		stmtLine
		Target, Value Expr
	}
	// FilterBlock is {% filter %}: X is a Capture inside Filters.
	FilterBlock struct {
		stmtLine
		X Expr
	}
	// With is a scope of its own: {% with %}, and also {% block %} and {% autoescape %}.
	With struct {
		stmtLine
		Targets, Values []Expr
		Body            []Stmt
		slots           slotRange
	}
	// CallBlock is {% call %}. Caller is the body, as the macro that Call receives.
	CallBlock struct {
		stmtLine
		Call   *Call
		Caller *Macro
	}
	// Macro is a macro, a generic test, a materialization or the body of a CallBlock.
	Macro struct {
		stmtLine
		Keyword string // macro, test, data_test, materialization or call
		Name    string // as dbt names it: test_x, materialization_x_default
		Params  []Param
		Body    []Stmt
		EndLine int
		// Whether the body reads varargs or kwargs, and so accepts extra arguments.
		UsesVarargs, UsesKwargs bool

		usesCaller bool
		target     Name
		fn         function
	}
	// Block is a snapshot or a docs block. Template is its body, ready to Render.
	Block struct {
		stmtLine
		Keyword, Name string
		Body          []Stmt
		Template      *Template
	}
	// Load is include, import, from or extends, which dbt parses and cannot run.
	Load struct {
		stmtLine
		Keyword, Rest string
	}
)

// Branch is one condition of an If and what it guards.
type Branch struct {
	Cond Expr
	Body []Stmt
}

// Param is a macro's parameter. Default is nil when it has none.
type Param struct {
	Name    string
	Default Expr
}

// Expressions.
type (
	// Const is a string, a number, a boolean or none.
	Const struct {
		exprLine
		Value Value
	}
	// BigInt is a whole number that does not fit in an int.
	BigInt struct {
		exprLine
		Digits string
	}
	// Name reads a variable or, as a target, assigns it.
	Name struct {
		exprLine
		Name     string
		assigned bool
		variable *variable
	}
	// ListExpr is [a, b].
	ListExpr struct {
		exprLine
		Items []Expr
	}
	// TupleExpr is (a, b).
	TupleExpr struct {
		exprLine
		Items []Expr
	}
	// DictExpr is {k: v}; Keys and Values have one length.
	DictExpr struct {
		exprLine
		Keys, Values []Expr
	}
	// Attr is X.Name.
	Attr struct {
		exprLine
		X    Expr
		Name string
	}
	// Index is X[Key].
	Index struct {
		exprLine
		X, Key Expr
	}
	// Slice is X[Start:Stop:Step]; each bound may be nil.
	Slice struct {
		exprLine
		X, Start, Stop, Step Expr
	}
	// Call is Func(arguments).
	Call struct {
		exprLine
		Func Expr
		Arguments
	}
	// Filter is X | Name(arguments).
	Filter struct {
		exprLine
		X    Expr
		Name string
		Arguments
	}
	// Test is X is Name(arguments). "is not" is a Unary around it.
	Test struct {
		exprLine
		X    Expr
		Name string
		Arguments
	}
	// Unary is not, - or +.
	Unary struct {
		exprLine
		Op string
		X  Expr
	}
	// Binary is and, or, or arithmetic.
	Binary struct {
		exprLine
		Op   string
		X, Y Expr
	}
	// Concat is a ~ b ~ c.
	Concat struct {
		exprLine
		Parts []Expr
	}
	// Compare is X followed by one or more comparisons.
	Compare struct {
		exprLine
		X     Expr
		Links []Link
	}
	// Conditional is Then if Cond else Else; Else may be nil.
	Conditional struct {
		exprLine
		Then, Cond, Else Expr
	}
	// Capture is the text that the body of a set block or a filter block renders.
	Capture struct {
		exprLine
		Body  []Stmt
		slots slotRange
	}
)

// Arguments are what stands between a call's parentheses.
type Arguments struct {
	Args           []Expr
	Kwargs         []Kwarg
	Star, StarStar Expr // *args and **kwargs, or nil
}

// Kwarg is name=value in a call.
type Kwarg struct {
	Name  string
	Value Expr
}

// Link is one step of a Compare. Op is ==, !=, <, <=, >, >=, in or "not in".
type Link struct {
	Op string
	Y  Expr
}
