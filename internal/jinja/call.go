package jinja

import "slices"

// closure is a macro with the place where it was defined.
type closure struct {
	template *Template
	macro    *Macro
	scope    any
	outer    *frame
}

// Bind makes a macro of t callable. While it runs, State.Scope is scope.
// The result is immutable, and goroutines may share it.
func Bind(t *Template, m *Macro, scope any) Callable {
	return &closure{template: t, macro: m, scope: scope}
}

func (s *State) define(m *Macro) *closure {
	return &closure{s.frame.template, m, s.frame.scope, s.frame}
}

func (c *closure) String() string { return "<Macro '" + c.macro.Name + "'>" }

func (c *closure) Call(s *State, args Args) (Value, error) {
	return s.guard(func() Value { return s.invoke(c, args) })
}

// builtin is a function of this package. It may keep its Args.
type builtin func(*State, Args) Value

func (b builtin) Call(s *State, args Args) (Value, error) {
	return s.guard(func() Value { return b(s, args) })
}

func (s *State) call(callee Value, args Args) Value {
	switch f := callee.(type) {
	case *closure:
		return s.invoke(f, args)
	case builtin:
		return f(s, args)
	case *loopState:
		return f.recurse(s, args)
	case Callable:
		v, err := f.Call(s, args)
		if err != nil {
			panic(s.fault(err))
		}
		return v
	case *Opaque:
		return s.deriveCall("call", f, args)
	}
	s.mustBeDefined(callee)
	panic(s.faultf("cannot call %s", describe(callee)))
}

// returning is the panic of a return() in the middle of an expression or inside a call block.
type returning struct{}

func (s *State) unwind() {
	s.leaving = true
	panic(returning{})
}

func returnFromMacro(s *State, args Args) Value {
	if len(args.Pos)+len(args.Kw) != 1 {
		panic(s.faultf("return() takes exactly one value"))
	}
	s.result = s.required(args, 0, "data")
	s.unwind()
	return nil
}

func (s *State) invoke(c *closure, args Args) (result Value) {
	m := c.macro
	if fault := m.fn.fault; fault != nil {
		panic(&EvalError{File: c.template.Name, Line: fault.Line, OuterLine: s.Line(), Err: &compileError{fault}})
	}
	// As in dbt, a return() inside a call block ends the macro that called caller().
	catches := m.Keyword != "call"
	start := s.checkpoint()
	defer func() {
		if s.leaving && catches {
			_ = recover()
			s.restore(start)
			s.leaving, result = false, s.result
		}
	}()
	f := s.push(&m.fn, c.template, c.scope, m.Line())
	f.outer = c.outer
	s.bindArgs(m, args)
	result, end := s.capture(func() flow { return s.run(m.Body) })
	s.pop()
	if end == flowReturn {
		if !catches {
			s.unwind()
		}
		return s.result
	}
	return result
}

// compileError is a SyntaxError inside an EvalError, which tells the line already.
type compileError struct{ *SyntaxError }

func (e *compileError) Error() string { return e.Message }
func (e *compileError) Unwrap() error { return e.SyntaxError }

// wrongCall blames the caller's line for arguments that the running macro cannot take.
func (s *State) wrongCall(format string, args ...any) *EvalError {
	if s.frame.caller != nil {
		s.frame = s.frame.caller
	}
	return s.faultf(format, args...)
}

func (s *State) bindArgs(m *Macro, args Args) {
	f, count := s.frame, len(m.Params)
	given := min(count, len(args.Pos))
	for i, v := range args.Pos[:given] {
		f.store(i, v)
	}
	if len(args.Pos) > count && !m.UsesVarargs {
		panic(s.wrongCall("macro '%s' takes not more than %d argument(s)", m.Name, count))
	}
	slot := count
	if m.usesCaller {
		slot++
	}
	var extra *Dict
	if m.UsesKwargs {
		extra = s.newDict(0)
		f.slots[slot] = extra
		slot++
	}
	if m.UsesVarargs {
		f.slots[slot] = Tuple(slices.Clone(args.Pos[given:]))
	}
	unknown := s.bindKeywords(m, args.Kw, given, extra)
	for i := given; i < count; i++ {
		if param := m.Params[i]; f.slots[i] == nil && unknown != nil {
			f.store(i, s.derive("item", unknown, param.Name))
		} else if f.slots[i] == nil && param.Default != nil {
			f.store(i, s.eval(param.Default))
		}
	}
}

// bindKeywords returns the value of UnknownKeywords, or nil.
func (s *State) bindKeywords(m *Macro, keywords []KeyValue, given int, extra *Dict) (unknown *Opaque) {
	s.spend(len(keywords) * len(m.Params) / 8)
	for _, kw := range keywords {
		i := slices.IndexFunc(m.Params, func(p Param) bool { return p.Name == kw.Name })
		switch o, opaque := kw.Value.(*Opaque); {
		case i >= given:
			s.frame.store(i, kw.Value)
		case kw.Name == "caller" && m.usesCaller:
			s.frame.store(len(m.Params), kw.Value)
		case kw.Name == UnknownKeywords && opaque:
			if unknown = o; extra != nil {
				extra.open = o
			}
		case extra != nil:
			extra.Set(kw.Name, kw.Value)
		case i >= 0:
			panic(s.wrongCall("macro '%s' is given the argument '%s' twice", m.Name, kw.Name))
		default:
			panic(s.wrongCall("macro '%s' takes no keyword argument '%s'", m.Name, kw.Name))
		}
	}
	return unknown
}
