package jinja

// flow says how a body ended.
type flow uint8

const (
	flowNext flow = iota
	flowBreak
	flowContinue
	flowReturn // with State.result
)

func (s *State) run(body []Stmt) flow {
	s.spend(1 + len(body))
	f := s.frame
	for _, stmt := range body {
		end := flowNext
		switch n := stmt.(type) {
		case *Text:
			s.print(n, n.Value)
		case *Print:
			f.line = n.Line()
			var v Value
			if v, end = s.evalStatement(n.X); end == flowNext {
				s.printValue(n, v)
			}
		case *Do:
			f.line = n.Line()
			_, end = s.evalStatement(n.X)
		case *If:
			end = s.run(s.chooseBranch(n))
		case *For:
			f.line = n.Line()
			end = s.runLoop(n, s.eval(n.Iter), 0)
		case *Set:
			f.line = n.Line()
			var v Value
			if v, end = s.evalBlock(n.Value); end == flowNext {
				s.assign(n.Target, v)
			}
		default:
			f.line = n.Line()
			end = s.runRare(n)
		}
		if end != flowNext {
			return end
		}
	}
	return flowNext
}

func (s *State) runRare(stmt Stmt) flow {
	switch n := stmt.(type) {
	case *Jump:
		if n.Keyword == "break" {
			return flowBreak
		}
		return flowContinue
	case *Macro:
		s.assign(&n.target, s.define(n))
	case *CallBlock:
		callee := s.eval(n.Call.Func)
		args := s.evalArgs(&n.Call.Arguments, false)
		args.Kw = append(args.Kw, KeyValue{"caller", s.define(n.Caller)})
		s.printValue(n, s.call(callee, args))
	case *FilterBlock:
		v, end := s.evalBlock(n.X)
		if end == flowNext {
			s.printValue(n, v)
		}
		return end
	case *With:
		values := s.evalAll(n.Values)
		s.frame.empty(n.slots)
		for i, target := range n.Targets {
			s.assign(target, values[i])
		}
		return s.run(n.Body)
	case *Load:
		panic(s.faultf("dbt cannot run `{%% %s %%}`: put the shared code in a macro", n.Keyword))
	}
	return flowNext
}

func (s *State) chooseBranch(n *If) []Stmt {
	for _, branch := range n.Branches {
		s.frame.line = branch.Cond.Line()
		if s.ask(branch.Cond, s.eval(branch.Cond)) {
			return branch.Body
		}
	}
	return n.Else
}

func (s *State) mark(stmt Stmt) {
	if s.sink != nil {
		s.sink.spans = append(s.sink.spans, span{len(s.out) - s.sink.start, stmt})
	}
}

func (s *State) print(stmt Stmt, text string) {
	s.mark(stmt)
	s.chargeText(len(text))
	s.out = append(s.out, text...)
	s.checkOutput()
}

func (s *State) printValue(stmt Stmt, v Value) {
	s.mark(stmt)
	s.out = s.appendStr(s.out, v)
	s.checkOutput()
}

func (s *State) checkOutput() {
	if len(s.out) > maxTextBytes {
		s.reserveText(1, len(s.out))
	}
}

// capture runs work and returns what it printed, which is then no part of the output.
func (s *State) capture(work func() flow) (Value, flow) {
	start, sink := len(s.out), s.sink
	s.sink = nil
	var text Value
	end := work()
	if end == flowNext {
		text = string(s.out[start:])
	}
	s.out, s.sink = s.out[:start], sink
	return text, end
}

// evalStatement evaluates the whole of a {{ }} or a {% do %}, where return() is nearly always found and needs no panic.
func (s *State) evalStatement(x Expr) (Value, flow) {
	if call, isCall := x.(*Call); isCall && len(call.Args) == 1 && call.Kwargs == nil {
		if name, isName := call.Func.(*Name); isName && name.Name == "return" && name.variable == nil {
			s.result = s.eval(call.Args[0])
			return nil, flowReturn
		}
	}
	return s.eval(x), flowNext
}

// evalBlock evaluates what may be a Capture inside filters, whose body may break or return.
func (s *State) evalBlock(x Expr) (Value, flow) {
	switch n := x.(type) {
	case *Capture:
		if len(n.Body) == 1 {
			if text, isText := n.Body[0].(*Text); isText {
				return text.Value, flowNext
			}
		}
		s.frame.empty(n.slots)
		return s.capture(func() flow { return s.run(n.Body) })
	case *Filter:
		v, end := s.evalBlock(n.X)
		if end == flowNext {
			v = s.evalFilter(n, v)
		}
		return v, end
	}
	return s.eval(x), flowNext
}

// storedNone is None in a slot, where nil means that nothing was assigned.
type storedNone struct{}

func (f *frame) store(slot int, v Value) {
	if v == nil {
		v = storedNone{}
	}
	f.slots[slot] = v
}

func (f *frame) empty(r slotRange) { clear(f.slots[r.from:r.to]) }

func (s *State) read(n *Name) Value {
	for v := n.variable; v != nil; v = v.outer {
		f := s.frame
		for f != nil && f.fn != v.owner {
			f = f.outer
		}
		if f == nil {
			continue
		}
		switch value := f.slots[v.slot].(type) {
		case storedNone:
			return nil
		case nil:
			if v.hides {
				return Undefined{n.Name}
			}
		default:
			return value
		}
	}
	if n.Name == "return" {
		return builtin(returnFromMacro)
	}
	if v, found := s.host.Global(s, n.Name); found {
		return v
	}
	if v, found := Builtin(n.Name); found {
		return v
	}
	return Undefined{n.Name}
}

func (s *State) assign(target Expr, v Value) {
	switch t := target.(type) {
	case *Name:
		s.frame.store(t.variable.slot, v)
	case *Attr:
		switch owner := s.eval(t.X).(type) {
		case *namespace:
			owner.set(s, t.Name, v)
		case *Opaque:
		default:
			panic(s.faultf("cannot assign to `%s`: only a namespace() has attributes that can be set", Format(t)))
		}
	case *TupleExpr:
		items, open := s.items(v)
		if open == nil && len(items) != len(t.Items) {
			panic(s.faultf("cannot unpack %d values into %d names", len(items), len(t.Items)))
		}
		for i, item := range t.Items {
			if open != nil {
				s.assign(item, s.derive("item", v, i))
			} else {
				s.assign(item, items[i])
			}
		}
	}
}
