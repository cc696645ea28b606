package jinja

// Inspect calls visit for node and, when that returns true, for all that is inside it.
func Inspect(node Node, visit func(Node) bool) {
	var walk func(Node)
	walk = func(n Node) {
		if n != nil && visit(n) {
			eachChild(n, walk)
		}
	}
	walk(node)
}

// Inspect walks the template's statements as the function Inspect does.
func (t *Template) Inspect(visit func(Node) bool) {
	for _, stmt := range t.Body {
		Inspect(stmt, visit)
	}
}

func each[N Node](visit func(Node), nodes ...N) {
	for _, n := range nodes {
		if node := Node(n); node != nil {
			visit(node)
		}
	}
}

func (a *Arguments) each(visit func(Node)) {
	each(visit, a.Args...)
	for _, kwarg := range a.Kwargs {
		visit(kwarg.Value)
	}
	each(visit, a.Star, a.StarStar)
}

func eachChild(node Node, visit func(Node)) {
	switch n := node.(type) {
	case *Template:
		each(visit, n.Body...)
	case *Print:
		visit(n.X)
	case *Do:
		visit(n.X)
	case *If:
		for _, branch := range n.Branches {
			visit(branch.Cond)
			each(visit, branch.Body...)
		}
		each(visit, n.Else...)
	case *For:
		each(visit, n.Target, n.Iter, n.Cond)
		each(visit, n.Body...)
		each(visit, n.Else...)
	case *Set:
		each(visit, n.Target, n.Value)
	case *FilterBlock:
		visit(n.X)
	case *With:
		for i, target := range n.Targets {
			each(visit, target, n.Values[i])
		}
		each(visit, n.Body...)
	case *CallBlock:
		// The caller is skipped, so that every Macro that a visitor meets is a definition.
		visit(n.Call)
		eachChild(n.Caller, visit)
	case *Macro:
		for _, param := range n.Params {
			each(visit, param.Default)
		}
		each(visit, n.Body...)
	case *Block:
		each(visit, n.Body...)
	case *ListExpr:
		each(visit, n.Items...)
	case *TupleExpr:
		each(visit, n.Items...)
	case *DictExpr:
		for i, key := range n.Keys {
			each(visit, key, n.Values[i])
		}
	case *Attr:
		visit(n.X)
	case *Index:
		each(visit, n.X, n.Key)
	case *Slice:
		each(visit, n.X, n.Start, n.Stop, n.Step)
	case *Call:
		visit(n.Func)
		n.each(visit)
	case *Filter:
		visit(n.X)
		n.each(visit)
	case *Test:
		visit(n.X)
		n.each(visit)
	case *Unary:
		visit(n.X)
	case *Binary:
		each(visit, n.X, n.Y)
	case *Concat:
		each(visit, n.Parts...)
	case *Compare:
		visit(n.X)
		for _, link := range n.Links {
			visit(link.Y)
		}
	case *Conditional:
		each(visit, n.Then, n.Cond, n.Else)
	case *Capture:
		each(visit, n.Body...)
	}
}
