package jinja

import "slices"

// function is the layout of a template's or a macro's frame. A macro's
// parameters come first, then caller, kwargs and varargs where it uses them.
type function struct {
	slots    int
	captured bool         // a macro or a call block inside may outlive the call
	fault    *SyntaxError // found by Jinja's compiler, which dbt runs when a macro is first called
}

// slotRange is the slots of one scope, emptied each time that it is entered.
type slotRange struct{ from, to int }

// variable is a name within one scope. While its slot is empty, reads fall through to outer.
type variable struct {
	owner *function // nil when the scope only reads the name
	slot  int
	outer *variable
	hides bool // while empty it is undefined, even when a global has the name
	scope int
}

// resolver gives each variable a slot. As in Jinja, a scope's own statements are
// looked at before the scopes inside it, which therefore see later assignments too.
type resolver struct {
	visible map[string]*variable
	names   []*Name  // met in the scopes being read, to be bound
	inner   []func() // scopes met there, to be read next
	shadows []string // names that those scopes declare
	scopes  int
	fault   *SyntaxError
	visit   func(Node)
	position
}

// position is what the enclosing statements mean for the current one.
type position struct {
	fn          *function
	scope       int
	conditional bool
	canJump     bool
	inLoop      bool
}

func newResolver(fn *function) *resolver {
	r := &resolver{visible: map[string]*variable{}, position: position{fn: fn}}
	r.visit = r.node
	return r
}

func resolveTemplate(t *Template) *SyntaxError {
	r := newResolver(&t.fn)
	r.enter(func() { each(r.visit, t.Body...) })
	return r.fault
}

// topLevelMacro resolves a macro that sees nothing of its file.
func (r *resolver) topLevelMacro(m *Macro) {
	r.position, r.fault = position{fn: &function{}}, nil
	r.macro(m)
	m.fn.fault = r.fault
}

func (r *resolver) failf(line int, format string, args ...any) {
	if r.fault == nil || line < r.fault.Line {
		r.fault = syntaxErrorf(line, format, args...)
	}
}

// enter reads one scope, whose own statements contents visits.
func (r *resolver) enter(contents func()) slotRange {
	names, inner, shadows := len(r.names), len(r.inner), len(r.shadows)
	r.scopes++
	r.scope, r.conditional = r.scopes, false
	slots := slotRange{from: r.fn.slots}
	contents()
	slots.to = r.fn.slots
	for _, n := range r.names[names:] {
		if v := r.visible[n.Name]; v.owner != nil {
			n.variable = v
		}
	}
	r.names = r.names[:names]
	here := r.position
	for _, read := range r.inner[inner:] {
		read()
		r.position = here
	}
	r.inner = r.inner[:inner]
	for _, name := range slices.Backward(r.shadows[shadows:]) {
		r.visible[name] = r.visible[name].outer
	}
	r.shadows = r.shadows[:shadows]
	return slots
}

func (r *resolver) later(read func()) { r.inner = append(r.inner, read) }

func (r *resolver) declare(name string, hides bool) *variable {
	v := &variable{owner: r.fn, slot: r.fn.slots, outer: r.visible[name], hides: hides, scope: r.scope}
	r.fn.slots++
	r.visible[name], r.shadows = v, append(r.shadows, name)
	return v
}

// readOnly stands for every name that a scope reads and none assigns.
var readOnly = &variable{}

func (r *resolver) name(n *Name) {
	r.names = append(r.names, n)
	v := r.visible[n.Name]
	switch {
	case n.assigned && n.Name == "loop" && r.inLoop:
		r.failf(n.Line(), "`loop` cannot be assigned inside a for loop: choose another name")
		fallthrough
	case n.assigned && (v == nil || v.scope != r.scope):
		r.declare(n.Name, v == nil && !r.conditional)
	case v == nil:
		r.visible[n.Name], r.shadows = readOnly, append(r.shadows, n.Name)
	}
}

func (r *resolver) node(node Node) {
	switch n := node.(type) {
	case *Text, *Const, *Block:
	case *Name:
		r.name(n)
	case *Set:
		each(r.visit, n.Value, n.Target)
	case *If, *Conditional:
		was := r.conditional
		r.conditional = true
		eachChild(n, r.visit)
		r.conditional = was
	case *For:
		r.visit(n.Iter)
		r.loop(n)
	case *Jump:
		if !r.canJump {
			r.failf(n.Line(), "`{%% %s %%}` only works inside a for loop", n.Keyword)
		}
	case *With:
		each(r.visit, n.Values...)
		r.later(func() {
			n.slots = r.enter(func() { each(r.visit, n.Targets...); each(r.visit, n.Body...) })
		})
	case *Capture:
		r.later(func() { n.slots = r.enter(func() { each(r.visit, n.Body...) }) })
	case *Macro:
		r.name(&n.target)
		r.later(func() { r.macro(n) })
	case *CallBlock:
		r.visit(n.Call)
		r.later(func() { r.macro(n.Caller) })
	default:
		r.check(n)
		eachChild(n, r.visit)
	}
}

// check finds what Jinja refuses when it compiles. Under a condition, it lets unknown names wait until they run.
func (r *resolver) check(node Node) {
	switch n := node.(type) {
	case *Filter:
		if !r.conditional && filterNamed(n.Name).run == nil {
			r.failf(n.Line(), noSuchFilter, n.Name)
		}
	case *Test:
		if !r.conditional && !isTest(n.Name) {
			r.failf(n.Line(), noSuchTest, n.Name)
		}
	case *Call:
		if len(n.Kwargs) < 2 {
			return
		}
		seen := map[string]bool{}
		for _, kwarg := range n.Kwargs {
			if seen[kwarg.Name] {
				r.failf(kwarg.Value.Line(), "the argument `%s` is given twice: remove one", kwarg.Name)
			}
			seen[kwarg.Name] = true
		}
	}
}

func (r *resolver) loop(n *For) {
	if n.Cond != nil {
		n.condTarget = copyTarget(n.Target)
		r.later(func() { r.enter(func() { each(r.visit, n.condTarget, n.Cond) }) })
	}
	r.later(func() {
		r.canJump, r.inLoop = true, true
		n.bodySlots = r.enter(func() {
			n.loop = r.declare("loop", true)
			r.visit(n.Target)
			each(r.visit, n.Body...)
		})
	})
	if len(n.Else) > 0 {
		r.later(func() {
			r.canJump, r.inLoop = r.canJump && !n.Recursive, true
			n.elseSlots = r.enter(func() { each(r.visit, n.Else...) })
		})
	}
}

func copyTarget(target Expr) Expr {
	switch x := target.(type) {
	case *Name:
		name := *x
		return &name
	case *TupleExpr:
		tuple := &TupleExpr{exprLine: x.exprLine}
		for _, item := range x.Items {
			tuple.Items = append(tuple.Items, copyTarget(item))
		}
		return tuple
	}
	return target
}

func (r *resolver) macro(m *Macro) {
	r.fn.captured = true
	r.fn, r.canJump = &m.fn, false
	r.enter(func() {
		for _, param := range m.Params {
			if v := r.visible[param.Name]; v != nil && v.scope == r.scope {
				r.failf(m.Line(), "`%s` has two arguments named `%s`: rename one", m.Name, param.Name)
			}
			r.declare(param.Name, true)
		}
		for i, used := range [...]bool{m.usesCaller, m.UsesKwargs, m.UsesVarargs} {
			if used {
				r.declare([...]string{"caller", "kwargs", "varargs"}[i], true)
			}
		}
		eachChild(m, r.visit)
	})
}
