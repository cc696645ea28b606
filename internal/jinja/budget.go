package jinja

import (
	"errors"
	"fmt"
)

// ErrBudget is the cause of an EvalError when a render takes too many steps,
// recurses too deeply or builds too large a value.
var ErrBudget = errors.New("the Jinja does too much work to evaluate")

const (
	maxSteps      = 10_000_000
	maxCallDepth  = 200
	maxValueDepth = 200
	maxTextBytes  = 16 << 20
	maxItems      = 1 << 20
	maxRange      = 100_000 // the limit of Jinja's sandbox
	bytesPerStep  = 16
)

// meter bounds work. A walk over a value stops early when it runs out, which
// also ends walks over values that hold themselves; State then fails the render.
type meter struct {
	steps, depth int
}

func newMeter() *meter { return &meter{steps: maxSteps} }

func (m *meter) spent() bool { return m.steps < 0 }

func (m *meter) charge(steps int) { m.steps -= steps }

func (m *meter) chargeText(bytes int) { m.steps -= bytes / bytesPerStep }

// enter reports whether a container of so many items may be walked; if so, leave must follow.
func (m *meter) enter(items int) bool {
	if m.charge(items + 1); m.depth >= maxValueDepth {
		m.steps = -1
	}
	if m.spent() {
		return false
	}
	m.depth++
	return true
}

func (m *meter) leave() { m.depth-- }

func (s *State) overBudget(format string, limit int) *EvalError {
	return s.fault(fmt.Errorf("%w: "+format, ErrBudget, limit))
}

func (s *State) spend(steps int) {
	if s.steps -= steps; s.steps < 0 {
		s.outOfSteps()
	}
}

func (s *State) outOfSteps() {
	panic(s.overBudget("more than %d steps, or a value that holds itself", maxSteps))
}

// reserveText must precede building a string of count times size bytes.
func (s *State) reserveText(count, size int) {
	if size > 0 && count > maxTextBytes/size {
		panic(s.overBudget("a string of more than %d bytes", maxTextBytes))
	}
	s.spend(count * size / bytesPerStep)
}

// reserveItems must precede building a list of count times size items.
func (s *State) reserveItems(count, size int) {
	if size > 0 && count > maxItems/size {
		panic(s.overBudget("a list of more than %d items", maxItems))
	}
	s.spend(count * size)
}
