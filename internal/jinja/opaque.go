package jinja

import (
	"github.com/dbtship/dbtship/internal/marker"
)

// Opaque is a value that the package's files do not determine.
type Opaque struct {
	ID  uint64 // equal for the same computation on the same values, in any process
	Why string // the root cause, inherited by all that derives from it

	negates           *Opaque
	present, isLength bool
}

// unknowns is what a State remembers of Opaques.
type unknowns struct {
	opaques map[uint64]*Opaque
	choices map[uint64]bool
	asking  Expr
	loop    unknownLoop // the innermost one that is running
	loops   int         // how many have begun
}

// unknownLoop is a loop whose number of rounds is not known.
type unknownLoop struct {
	over   *Opaque
	number int
}

// Opaque returns the unknown that why causes for these values.
func (s *State) Opaque(why string, from ...Value) *Opaque {
	return s.intern(s.fingerprint(why, from), why)
}

// Present is Opaque for a value that is known to be true, and so neither none nor empty.
func (s *State) Present(why string) *Opaque {
	o := s.intern(s.fingerprint("present", []Value{why}), why)
	o.present = true
	return o
}

// Lookup returns the Opaque that this State made with id, or nil.
func (s *State) Lookup(id uint64) *Opaque { return s.opaques[id] }

func (s *State) intern(id uint64, why string) *Opaque {
	o := s.opaques[id]
	if o == nil {
		if s.opaques == nil {
			s.opaques = map[uint64]*Opaque{}
		}
		s.charge(16)
		o = &Opaque{ID: id, Why: why}
		s.opaques[id] = o
	}
	return o
}

// derive returns the unknown result of an operation. With no unknown operand,
// the cause is that the operation is beyond this evaluator.
func (s *State) derive(operation string, from ...Value) *Opaque {
	id := s.fingerprint(operation, from)
	if o := s.opaques[id]; o != nil {
		return o
	}
	for _, v := range from {
		if cause := s.firstUnknown(v); cause != nil {
			if known := s.Lookup(cause.ID); cause.Why == "" && known != nil {
				cause = known
			}
			return s.intern(id, cause.Why)
		}
	}
	return s.intern(id, "`"+operation+"` cannot be evaluated without dbt")
}

func (s *State) deriveCall(operation string, receiver Value, args Args) *Opaque {
	from := append(append(make([]Value, 0, 1+len(args.Pos)+len(args.Kw)), receiver), args.Pos...)
	for _, kw := range args.Kw {
		from = append(from, Tuple{kw.Name, kw.Value})
	}
	return s.derive(operation, from...)
}

// not is `not v`. An unknown result remembers v, so that one choice serves both.
func (s *State) not(v Value) Value {
	doubt := s.doubt(v)
	if doubt == nil {
		return !Truthy(v)
	}
	negation := s.derive("not", doubt)
	negation.negates = doubt
	return negation
}

// doubt returns the unknown on which v's truth depends, or nil.
func (s *State) doubt(v Value) *Opaque {
	switch x := v.(type) {
	case *Opaque:
		if !x.present {
			return x
		}
	case string:
		rest := x
		for len(rest) > 0 && rest[0] == marker.Open[0] {
			before, _, after, found := marker.Cut(rest)
			if !found || before != "" {
				return nil
			}
			if rest = after; rest == "" {
				return s.derive("bool", v)
			}
		}
	case *List:
		if len(x.Items) == 0 && x.kind != generator {
			return x.open
		}
	case *Dict:
		if x.Len() == 0 {
			return x.open
		}
	}
	return nil
}

// Truth is Python's bool(v), with the host's choice where that is unknown.
func (s *State) Truth(v Value) bool {
	if b, isBool := v.(bool); isBool {
		return b
	}
	doubt := s.doubt(v)
	if doubt == nil {
		return Truthy(v)
	}
	negated := false
	for ; doubt.negates != nil; doubt = doubt.negates {
		negated = !negated
		s.charge(1)
	}
	choice, made := s.choices[doubt.ID]
	if !made {
		if choice = s.host.Choose(s, doubt); s.choices == nil {
			s.choices = map[uint64]bool{}
		}
		s.choices[doubt.ID] = choice
	}
	return choice != negated
}

// ask is Truth for the value of a condition in the code.
func (s *State) ask(condition Expr, v Value) bool {
	s.asking = condition
	truth := s.Truth(v)
	s.asking = nil
	return truth
}

// Asking is the condition whose branch Host.Choose decides, or nil when a loop or a filter asks.
func (s *State) Asking() Expr { return s.asking }

// mutate notes a change to a container. Inside a loop of unknown length, one
// that was made before the loop may be changed any number of times.
func (s *State) mutate(e *extent) {
	if e.born < s.loop.number {
		s.extend(e, s.loop.over)
	}
}

// extend notes that a container may hold more because of cause, unless that is nil.
func (s *State) extend(e *extent, cause *Opaque) {
	if e.open == nil {
		e.open = cause
	} else if cause != nil && cause.ID != e.open.ID {
		e.open = s.derive("more", e.open, cause)
	}
}

// Known reports whether v holds nothing opaque, at any depth.
func Known(v Value) bool { return newMeter().known(v) }

func (m *meter) known(v Value) bool { return m.firstUnknown(v) == nil }

func (m *meter) knownArgs(args Args) bool {
	for _, kw := range args.Kw {
		if !m.known(kw.Value) {
			return false
		}
	}
	return m.firstUnknownOf(args.Pos) == nil
}

// firstUnknown returns nil when v is known. For a marker, the result has only an ID.
func (m *meter) firstUnknown(v Value) *Opaque {
	switch v := v.(type) {
	case *Opaque:
		return v
	case string:
		m.chargeText(len(v))
		if _, id, _, found := marker.Cut(v); found {
			return &Opaque{ID: id}
		}
	case Tuple:
		return m.firstUnknownOf(v)
	case *List:
		if v.open != nil {
			return v.open
		}
		return m.firstUnknownOf(v.Items)
	case *Dict:
		if v.open != nil || !m.enter(v.Len()) {
			return v.open
		}
		defer m.leave()
		for _, e := range v.entries {
			if o := m.firstUnknownOf([]Value{e.key, e.value}); o != nil {
				return o
			}
		}
	}
	return nil
}

func (m *meter) firstUnknownOf(items []Value) *Opaque {
	if !m.enter(len(items)) {
		return nil
	}
	defer m.leave()
	for _, item := range items {
		if o := m.firstUnknown(item); o != nil || m.spent() {
			return o
		}
	}
	return nil
}
