package jinja

func (s *State) eval(x Expr) Value {
	s.steps--
	switch n := x.(type) {
	case *Const:
		return n.Value
	case *Name:
		return s.read(n)
	case *Attr:
		return s.attr(s.eval(n.X), n.Name)
	case *Index:
		return s.index(s.eval(n.X), s.eval(n.Key))
	case *Call:
		return s.evalCall(n)
	case *Filter:
		return s.evalFilter(n, s.eval(n.X))
	case *Test:
		return s.evalTest(n)
	case *Unary:
		return s.unary(n.Op, s.eval(n.X))
	case *Binary:
		left := s.eval(n.X)
		if n.Op != "and" && n.Op != "or" {
			return s.arithmetic(n.Op, left, s.eval(n.Y))
		}
		if s.ask(n.X, left) == (n.Op == "or") {
			return left
		}
		return s.eval(n.Y)
	case *Compare:
		return s.evalCompare(n)
	case *Concat:
		return s.evalConcat(n)
	case *Conditional:
		if s.ask(n.Cond, s.eval(n.Cond)) {
			return s.eval(n.Then)
		}
		return s.evalOr(n.Else, Undefined{})
	case *ListExpr:
		return s.newList(plainList, s.evalAll(n.Items), nil)
	case *TupleExpr:
		return Tuple(s.evalAll(n.Items))
	case *DictExpr:
		return s.evalDict(n)
	case *Slice:
		return s.slice(s.eval(n.X), s.evalOr(n.Start, nil), s.evalOr(n.Stop, nil), s.evalOr(n.Step, nil))
	case *BigInt:
		return s.Opaque("a whole number that needs more than 64 bits", n.Digits)
	}
	panic(s.faultf("a block cannot be evaluated outside its template"))
}

func (s *State) evalOr(x Expr, otherwise Value) Value {
	if x == nil {
		return otherwise
	}
	return s.eval(x)
}

func (s *State) evalAll(exprs []Expr) []Value {
	values := make([]Value, len(exprs))
	for i, x := range exprs {
		values[i] = s.eval(x)
	}
	return values
}

func (s *State) newList(kind listKind, items []Value, open *Opaque) *List {
	return &List{Items: items, kind: kind, extent: extent{open, s.loops}}
}

func (s *State) newDict(size int) *Dict {
	return &Dict{entries: make([]entry, 0, size), extent: extent{born: s.loops}}
}

func (s *State) evalDict(n *DictExpr) Value {
	d := s.newDict(len(n.Keys))
	for i, key := range n.Keys {
		d.Set(s.hashable(s.eval(key)), s.eval(n.Values[i]))
	}
	return d
}

func (s *State) evalConcat(n *Concat) Value {
	start := len(s.out)
	for _, part := range n.Parts {
		v := s.eval(part)
		s.out = s.appendStr(s.out, v)
		s.checkOutput()
	}
	text := string(s.out[start:])
	s.out = s.out[:start]
	return text
}

func (s *State) evalCompare(n *Compare) (result Value) {
	left := s.eval(n.X)
	for i, link := range n.Links {
		if i > 0 && !s.Truth(result) {
			break
		}
		right := s.eval(link.Y)
		result, left = s.compare(link.Op, left, right), right
	}
	return result
}

func (s *State) evalFilter(n *Filter, v Value) Value {
	top := len(s.stack)
	v = s.filter(n.Name, v, s.evalArgs(&n.Arguments, true))
	s.stack = s.stack[:top]
	return v
}

func (s *State) evalTest(n *Test) Value {
	top := len(s.stack)
	v := s.test(n.Name, s.eval(n.X), s.evalArgs(&n.Arguments, true))
	s.stack = s.stack[:top]
	return v
}

func (s *State) evalCall(n *Call) (result Value) {
	f, top := s.frame, len(s.stack)
	var callee Value
	if attr, isAttr := n.Func.(*Attr); isAttr {
		receiver := s.eval(attr.X)
		if method := methodNamed(receiver, attr.Name); method.run != nil {
			result = s.apply(attr.Name, method, receiver, s.evalArgs(&n.Arguments, true))
			s.stack = s.stack[:top]
			return result
		}
		callee = s.attr(receiver, attr.Name)
	} else {
		callee = s.eval(n.Func)
	}
	_, isMacro := callee.(*closure)
	args := s.evalArgs(&n.Arguments, isMacro)
	f.line = n.Line()
	result = s.call(callee, args)
	s.stack = s.stack[:top]
	return result
}

// evalArgs evaluates arguments. When borrowed, the positional ones are on the stack, which the caller must cut back.
func (s *State) evalArgs(a *Arguments, borrowed bool) (args Args) {
	if borrowed {
		top := len(s.stack)
		for _, x := range a.Args {
			v := s.eval(x)
			s.stack = append(s.stack, v)
		}
		args.Pos = s.stack[top:len(s.stack):len(s.stack)]
	} else {
		args.Pos = s.evalAll(a.Args)
	}
	if a.Star != nil {
		items, _ := s.standIns(s.eval(a.Star))
		args.Pos = append(args.Pos, items...)
	}
	if a.Kwargs != nil {
		args.Kw = make([]KeyValue, len(a.Kwargs))
		for i, kwarg := range a.Kwargs {
			args.Kw[i] = KeyValue{kwarg.Name, s.eval(kwarg.Value)}
		}
	}
	if a.StarStar != nil {
		args.Kw = s.spread(args.Kw, s.eval(a.StarStar))
	}
	return args
}

// UnknownKeywords is the name of the argument that stands for **x when x's keys are not known.
const UnknownKeywords = "**"

func (s *State) spread(keywords []KeyValue, v Value) []KeyValue {
	d, isDict := v.(*Dict)
	if !isDict && !isOpaque(v) {
		panic(s.faultf("** needs a dictionary, not %s", describe(v)))
	}
	if !isDict || !s.knownKeys(d) {
		return append(keywords, KeyValue{UnknownKeywords, s.derive("**", v)})
	}
	for _, kw := range keywords {
		if _, twice := d.Get(kw.Name); twice {
			panic(s.faultf("the argument `%s` is given twice", kw.Name))
		}
	}
	for _, e := range d.entries {
		keywords = append(keywords, KeyValue{s.text(e.key), e.value})
	}
	return keywords
}
