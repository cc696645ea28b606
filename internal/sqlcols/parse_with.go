package sqlcols

// atCTE reports whether `name [(columns)] as (` comes next.
func (p *parser) atCTE() bool {
	if !p.peek(0).isName() || reserved(p.key(0)) {
		return false
	}
	ahead := 1
	if p.key(ahead) == "(" {
		ahead = p.after(ahead)
	}
	return p.key(ahead) == "as" || p.key(ahead) == "using" && p.key(ahead+1) == "key"
}

// cteList also takes markers, each of which may hold WITH, commas and whole CTEs.
func (p *parser) cteList(w *with) {
	opened := false
	for {
		switch {
		case p.accept("with"):
			opened = true
			w.recursive = !p.atCTE() && p.accept("recursive") || w.recursive
		case opened && p.accept(","):
		case opened && p.atCTE():
			p.cte(w)
		case p.atMarker() && p.markerPrecedesQuery():
			opened = true
			w.hidden = w.hidden.number(uint64(emptyDigest.text(p.next().text)))
		case opened && p.peek(0).isName() && p.key(1) == "(" && !reserved(p.key(0)) && !p.atQuery(0) && !p.atMarker():
			// Databricks lets AS be left out.
			w.add(p.name(), cte{body: p.nestedQuery()})
		default:
			return
		}
	}
}

func (p *parser) markerPrecedesQuery() bool { return !p.atListEnd(1) || p.key(1) == "select" }

func (p *parser) cte(w *with) {
	name := p.name()
	var c cte
	if p.at("(") {
		c.columns = p.columnList()
	}
	if p.accept("using", "key") {
		p.next()
	}
	p.expect("as")
	p.accept("not")
	p.accept("materialized")
	if p.atMarker() && p.key(1) != "(" {
		c.body = p.splice()
	} else {
		p.skipMarkers()
		c.body = p.nestedQuery()
	}
	if p.at("search") || p.at("cycle") {
		p.fail("a CTE without SEARCH or CYCLE")
	}
	w.add(name, c)
}

func (w *with) add(name string, c cte) {
	w.index[name] = len(w.ctes)
	w.ctes = append(w.ctes, c)
}

func (p *parser) skipMarkers() {
	for p.atMarker() {
		p.pos++
	}
}

func (p *parser) splice() *splice {
	t := p.next()
	return &splice{t.text, int(t.offset)}
}

func (p *parser) columnList() (columns []columnName) {
	p.inside(func() {
		p.list(func() {
			c := columnName{offset: p.offset(), name: p.name()}
			if p.peek(0).kind == wordToken {
				c.typ = p.typeName()
			}
			columns = append(columns, c)
		})
	})
	return columns
}
