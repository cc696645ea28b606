package jinja

import (
	"slices"
	"unicode/utf8"
)

// items returns what iterating over v surely yields, and why there may be more.
// The slice may be v's own.
func (s *State) items(v Value) (items []Value, open *Opaque) {
	switch x := v.(type) {
	case *List:
		if items, open = x.Items, x.open; x.kind == generator {
			x.Items = nil
		}
	case Tuple:
		items = x
	case *Dict:
		items, open = x.Keys(), x.open
	case string:
		if !s.known(v) {
			return nil, s.derive("iter", v)
		}
		s.reserveItems(1, utf8.RuneCountInString(x))
		for _, r := range x {
			items = append(items, string(r))
		}
	case Undefined:
	case *Opaque:
		open = x
	case Object:
		open = s.derive("iter", v)
	default:
		panic(s.faultf("cannot loop over %s", describe(v)))
	}
	s.spend(len(items))
	return items, open
}

// standIns is items, with one opaque item for all that may follow unless one is there already.
func (s *State) standIns(v Value) (items []Value, open *Opaque) {
	items, open = s.items(v)
	if open != nil && !slices.ContainsFunc(items, s.isStandIn) && (len(items) > 0 || s.Truth(open)) {
		items = append(slices.Clip(items), s.derive("each", open))
	}
	return items, open
}

// isStandIn reports whether an item of an open list is unknown, as is an object that prints as a marker.
func (s *State) isStandIn(item Value) bool {
	if _, isObject := item.(Object); isObject {
		item = s.str(item)
	}
	return !s.known(item)
}

// loopState is a running for loop, and the value of `loop`. Like Jinja's, it
// reads no further ahead than it must: the body can change what the filter decides.
type loopState struct {
	node     *For
	frame    *frame
	source   *List
	taken    int     // from source
	ahead    []Value // passed the filter and not yet visited
	open     *Opaque
	vague    bool // an item that stands for many was reached
	index    int
	depth    int
	previous Value
	changed  Value
}

func (s *State) runLoop(n *For, over Value, depth int) flow {
	f := s.frame
	l := &loopState{node: n, frame: f, index: -1, depth: depth}
	if list, isList := over.(*List); isList && list.open == nil && list.kind != generator {
		l.source = list
	} else {
		l.source = &List{}
		l.source.Items, l.open = s.standIns(over)
	}
	// `loop` may outlive the frame that its filter needs.
	defer func() { l.source = nil }()
	outer := s.loop
	if l.open != nil {
		s.loops++
		s.loop = unknownLoop{l.open, s.loops}
	}
	end, finished := l.rounds(s)
	s.loop = outer
	if end == flowReturn {
		return end
	}
	if finished || n.Else == nil {
		return flowNext
	}
	f.empty(n.elseSlots)
	return s.run(n.Else)
}

// rounds also reports whether any round reached the body's end, which is what spares the else part in Jinja.
func (l *loopState) rounds(s *State) (end flow, finished bool) {
	n, f := l.node, l.frame
	var current Value
	for end != flowBreak && end != flowReturn {
		item, more := l.next(s)
		if !more {
			break
		}
		l.index++
		l.previous, current = current, item
		l.vague = l.vague || l.open != nil && s.isStandIn(item)
		f.empty(n.bodySlots)
		f.slots[n.loop.slot], f.line = l, n.Line()
		s.assign(n.Target, item)
		end = s.run(n.Body)
		finished = finished || end == flowNext
	}
	return end, finished
}

func (l *loopState) next(s *State) (Value, bool) {
	if len(l.ahead) == 0 {
		return l.pull(s)
	}
	item := l.ahead[0]
	if len(l.ahead) == 1 {
		l.ahead = l.ahead[:0]
	} else {
		l.ahead = l.ahead[1:]
	}
	return item, true
}

func (l *loopState) pull(s *State) (Value, bool) {
	for l.source != nil && l.taken < len(l.source.Items) {
		item := l.source.Items[l.taken]
		l.taken++
		if s.spend(1); l.node.Cond == nil || l.passes(s, item) {
			return item, true
		}
	}
	return nil, false
}

func (l *loopState) passes(s *State, item Value) bool {
	// The question may come from a macro that was handed `loop`, so the filter gets a frame of its own.
	f := s.resume(l.frame)
	f.line = l.node.Cond.Line()
	s.assign(l.node.condTarget, item)
	passes := s.ask(l.node.Cond, s.eval(l.node.Cond))
	s.pop()
	return passes
}

// resume pushes a copy of f.
func (s *State) resume(f *frame) *frame {
	again := s.push(f.fn, f.template, f.scope, f.line)
	again.outer = f.outer
	copy(again.slots, f.slots)
	return again
}

// lookAhead reads until count items wait, and returns how many do.
func (l *loopState) lookAhead(s *State, count int) int {
	for len(l.ahead) < count {
		item, more := l.pull(s)
		if !more {
			break
		}
		l.ahead = append(l.ahead, item)
	}
	return len(l.ahead)
}

func (l *loopState) Attr(s *State, name string) (Value, bool) {
	switch name {
	case "first":
		return l.index == 0, true
	case "last":
		return l.lookAhead(s, 1) == 0, true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "changed":
		return builtin(l.hasChanged), true
	case "length", "revindex", "revindex0", "nextitem":
		if l.open != nil {
			return s.derive("loop."+name, l.open, l.index), true
		}
	case "index", "index0", "previtem", "cycle":
		if l.vague {
			return s.derive("loop."+name, l.open, l.index), true
		}
	}
	return l.position(s, name)
}

func (l *loopState) position(s *State, name string) (Value, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "length":
		return l.index + 1 + l.lookAhead(s, maxSteps), true
	case "revindex":
		return l.lookAhead(s, maxSteps) + 1, true
	case "revindex0":
		return l.lookAhead(s, maxSteps), true
	case "previtem":
		return l.previous, l.index > 0
	case "nextitem":
		if l.lookAhead(s, 1) > 0 {
			return l.ahead[0], true
		}
	case "cycle":
		return builtin(func(s *State, args Args) Value {
			s.required(args, 0, "items")
			return args.Pos[l.index%len(args.Pos)]
		}), true
	}
	return nil, false
}

func (l *loopState) hasChanged(s *State, args Args) Value {
	before := l.changed
	l.changed = Tuple(args.Pos)
	return s.compare("!=", before, l.changed)
}

func (l *loopState) Call(s *State, args Args) (Value, error) { return builtin(l.recurse).Call(s, args) }

func (l *loopState) recurse(s *State, args Args) Value {
	if !l.node.Recursive || l.source == nil {
		panic(s.faultf("loop() only works inside a for loop that is marked `recursive`"))
	}
	over := s.required(args, 0, "iterable")
	s.resume(l.frame)
	text, end := s.capture(func() flow { return s.runLoop(l.node, over, l.depth+1) })
	s.pop()
	if end == flowReturn {
		s.unwind()
	}
	return text
}
