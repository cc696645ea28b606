package sqlcols

import (
	"slices"

	"github.com/dbtship/dbtship/internal/marker"
)

func (p *parser) atStarModifier(ahead int) bool {
	switch p.key(ahead) {
	case "exclude", "replace", "rename", "ilike", "like", "glob", "similar", "not", "apply":
		return true
	case "except":
		return p.key(ahead+1) == "(" && !p.atQuery(ahead+2)
	}
	return false
}

// star reads the modifiers of a star whose qualifier, if any, is already in it.
func (p *parser) star(it item, start int) item {
	it.kind, it.star = starItem, &star{}
	if len(it.refs) != 1 && p.pos > start+1 || len(it.refs) == 1 && int(it.refs[0].end-it.refs[0].start) != p.pos-start-2 {
		it.kind = patternItem
	}
	for p.atStarModifier(0) {
		switch key := p.next().key(); {
		case key == "exclude" || key == "except":
			p.oneOrList(func() { p.excluded(&it) })
		case key == "rename":
			p.oneOrList(func() { p.renamed(&it) })
		case key == "replace":
			p.oneOrList(func() { p.replaced(&it) })
		case key == "ilike" && p.peek(0).kind == stringToken && !marker.Contains(p.peek(0).text):
			it.star.pattern = p.name()
		default:
			it.kind = patternItem
			for !p.atItemEnd(0) {
				p.next()
			}
		}
	}
	if it.kind == patternItem {
		it.shape = emptyDigest.tokens(p.tokens[start:p.pos])
	}
	return it
}

func (p *parser) oneOrList(entry func()) {
	if p.at("(") {
		p.inside(func() { p.list(entry) })
	} else {
		entry()
	}
}

// markedEntry passes a list entry that holds a marker outside its brackets.
func (p *parser) markedEntry() bool {
	length, marked := 0, false
	for ; !p.atItemEnd(length); length = p.after(length) {
		t := p.peek(length)
		marked = marked || t.isName() && marker.Contains(t.text)
		if length > 0 && p.atStarModifier(length) {
			break
		}
	}
	if marked {
		p.pos += length
	}
	return marked
}

func (p *parser) excluded(it *item) {
	if p.markedEntry() {
		it.kind = patternItem
		return
	}
	it.star.changes = append(it.star.changes, starChange{column: p.columnReference()})
}

func (p *parser) renamed(it *item) {
	if p.markedEntry() {
		it.kind = patternItem
		return
	}
	change := starChange{column: p.columnReference()}
	p.accept("as")
	change.newName = p.name()
	it.star.changes = append(it.star.changes, change)
}

// replaced keeps every name whatever markers hide, since REPLACE changes only values.
func (p *parser) replaced(it *item) {
	start := p.pos
	replacement, _ := p.expressionItem(false)
	p.accept("as")
	switch {
	case p.peek(0).isName() && !marker.Contains(p.peek(0).text):
		it.star.changes = append(it.star.changes, starChange{column: p.columnReference(), replacement: &replacement})
	case p.markedEntry(), slices.ContainsFunc(p.tokens[start:p.pos], func(t token) bool { return t.kind == markerToken }):
		it.star.untyped = true
	default:
		p.fail("a name")
	}
	if p.atMarker() {
		it.star.untyped = p.markedEntry()
	}
}

func (p *parser) columnReference() reference {
	if !p.peek(0).isName() {
		return reference{offset: p.offset(), path: []string{p.name()}}
	}
	return p.path()
}
