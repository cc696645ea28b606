package jinja

import (
	"errors"
	"fmt"
	"sort"
	"strings"
	"sync"
)

// Host supplies what dbt adds to Jinja, and decides what cannot be known.
type Host interface {
	// Global resolves every name that the template does not define, before the
	// built-in ones are tried. s.Scope() says whose code asks.
	Global(s *State, name string) (Value, bool)
	// Choose says which way a branch on an unknown goes; the host renders again
	// to see the other. One State asks once for each ID, and never for a negation.
	Choose(s *State, condition *Opaque) bool
	// Compared reports that two known strings were compared by ==, != or `in` a list.
	Compared(s *State, a, b string)
}

// State is one render, on one goroutine, with its budgets.
type State struct {
	meter
	host    Host
	frame   *frame
	spare   *frame  // finished frames, for reuse
	stack   []Value // arguments that their callee does not keep
	out     []byte  // the text of every body in progress, innermost last
	sink    *Output // the render whose own text is being written, or nil inside a capture
	result  Value   // what return() was given
	leaving bool    // return() is unwinding by panic
	unknowns
}

// frame is one run of a template or a macro.
type frame struct {
	fn       *function
	slots    []Value
	template *Template
	scope    any
	outer    *frame // where the macro was defined
	caller   *frame
	line     int
	depth    int
}

// NewState returns a State with full budgets.
func NewState(host Host) *State {
	return &State{meter: *newMeter(), host: host}
}

// EvalError is a fault while evaluating. File and Line are the innermost place.
type EvalError struct {
	File      string
	Line      int
	OuterLine int // what State.Line was
	Err       error
}

func (e *EvalError) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }

func (e *EvalError) Unwrap() error { return e.Err }

func (s *State) fault(err error) *EvalError {
	if inner, placed := err.(*EvalError); placed { //nolint:errorlint // a wrapped one has more to say, and gets this place too
		return inner
	}
	file, line := s.Place()
	return &EvalError{File: file, Line: line, OuterLine: s.Line(), Err: err}
}

func (s *State) faultf(format string, args ...any) *EvalError {
	return s.fault(fmt.Errorf(format, args...))
}

// Scope is the scope that the running template or macro was given.
func (s *State) Scope() any {
	if s.frame == nil {
		return nil
	}
	return s.frame.scope
}

// Place is the file and line that are running, perhaps deep inside a macro.
func (s *State) Place() (file string, line int) {
	if s.frame == nil {
		return "", 0
	}
	if s.frame.template != nil {
		file = s.frame.template.Name
	}
	return file, s.frame.line
}

// Line is the line that the outermost template has reached.
func (s *State) Line() int {
	root := s.frame
	if root == nil {
		return 0
	}
	for root.caller != nil {
		root = root.caller
	}
	f := s.frame
	for f.template != root.template {
		f = f.caller
	}
	return f.line
}

func (s *State) push(fn *function, t *Template, scope any, line int) *frame {
	depth := 0
	if s.frame != nil {
		depth = s.frame.depth + 1
	}
	if depth > maxCallDepth {
		panic(s.overBudget("macros call each other more than %d deep", maxCallDepth))
	}
	s.spend(1 + fn.slots/4)
	f := s.spare
	if f == nil {
		f = &frame{}
	}
	s.spare = f.caller
	slots := f.slots
	if cap(slots) < fn.slots {
		slots = make([]Value, max(fn.slots, 8))
	}
	*f = frame{fn: fn, slots: slots[:fn.slots], template: t, scope: scope, caller: s.frame, line: line, depth: depth}
	clear(f.slots)
	s.frame = f
	return f
}

func (s *State) pop() {
	f := s.frame
	s.frame = f.caller
	if !f.fn.captured {
		f.caller, s.spare = s.spare, f
	}
}

// checkpoint is what unwinding must put back.
type checkpoint struct {
	frame      *frame
	sink       *Output
	stack, out int
	loop       unknownLoop
}

func (s *State) checkpoint() checkpoint {
	return checkpoint{s.frame, s.sink, len(s.stack), len(s.out), s.loop}
}

func (s *State) restore(c checkpoint) {
	s.frame, s.sink, s.stack, s.out, s.loop = c.frame, c.sink, s.stack[:c.stack], s.out[:c.out], c.loop
}

var errStrayReturn = errors.New("return() only works inside a macro")

// guard runs work on behalf of the host, and turns unwinding into an error.
func (s *State) guard(work func() Value) (v Value, err error) {
	start := s.checkpoint()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *EvalError:
			err = r
		case returning:
			s.leaving, err = false, s.fault(errStrayReturn)
		default:
			panic(r)
		}
		s.restore(start)
	}()
	v = work()
	s.spend(0)
	return v, nil
}

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 16<<10)) }}

// Render renders t. A Func may call it again. The error is an *EvalError.
func (s *State) Render(t *Template, scope any) (*Output, error) {
	return s.RenderPart(t, t.Body, scope)
}

// RenderPart is Render for some of t's own statements.
func (s *State) RenderPart(t *Template, body []Stmt, scope any) (*Output, error) {
	output := &Output{}
	if s.out == nil {
		buffer := buffers.Get().(*[]byte)
		s.out = *buffer
		defer func() {
			*buffer, s.out = s.out[:0], nil
			buffers.Put(buffer)
		}()
	}
	_, err := s.guard(func() Value {
		start := len(s.out)
		output.start, output.spans = start, make([]span, 0, len(body))
		s.push(&t.fn, t, scope, 1)
		s.sink = output
		if s.run(body) == flowReturn {
			panic(s.fault(errStrayReturn))
		}
		s.spend(0)
		s.pop()
		output.Text = string(s.out[start:])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return output, nil
}

// Eval evaluates x alone, with every name a global. When the last step of x is
// as_bool, as_number, as_native or as_text, it converts as in a YAML value.
func (s *State) Eval(x Expr, scope any) (Value, error) {
	return s.guard(func() Value {
		s.push(&function{}, nil, scope, x.Line())
		return s.native(x, s.eval(x))
	})
}

// Output is a rendered template.
type Output struct {
	Text  string
	spans []span
	start int // of Text in State.out
}

// span is where the text of a *Text, a *Print or a block begins.
type span struct {
	offset int
	stmt   Stmt
}

// LineAt returns the template's line for an offset in Text. All of a printed value has the line of its {{ }}.
func (o *Output) LineAt(offset int) int {
	i := sort.Search(len(o.spans), func(i int) bool { return o.spans[i].offset > offset }) - 1
	if i < 0 {
		return 1
	}
	at := o.spans[i]
	if text, isText := at.stmt.(*Text); isText {
		return text.Line() + strings.Count(text.Value[:min(offset-at.offset, len(text.Value))], "\n")
	}
	return at.stmt.Line()
}
