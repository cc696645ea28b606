package jinja

import "slices"

func (p *parser) macro(keyword token) *Macro {
	m := &Macro{stmtLine: stmtLine(keyword.line), Keyword: keyword.text, Name: p.name()}
	switch m.Keyword {
	case "materialization":
		p.materializationOptions(m)
	case "test", "data_test":
		m.Name = "test_" + m.Name
		fallthrough
	default:
		m.Params = p.signature()
	}
	m.target = Name{exprLine: exprLine(keyword.line), Name: m.Name, assigned: true}
	p.macroBody(keyword, m)
	return m
}

func (p *parser) callBlock(keyword token) Stmt {
	caller := &Macro{stmtLine: stmtLine(keyword.line), Keyword: "call", Name: "caller"}
	if p.tok.is("(") {
		caller.Params = p.signature()
	}
	call, isCall := p.expression().(*Call)
	if !isCall {
		panic(syntaxErrorf(keyword.line, "`{%% call %%}` needs a macro and its arguments, as in `{%% call statement('main') %%}`"))
	}
	p.macroBody(keyword, caller)
	return &CallBlock{stmtLine(keyword.line), call, caller}
}

func (p *parser) signature() []Param {
	var params []Param
	p.expect("(")
	for !p.accept(")") {
		if params != nil {
			p.expectSeparator(")")
		}
		line := p.tok.line
		param := Param{Name: p.name()}
		if p.accept(":") {
			p.skipTypeName()
		}
		if p.accept("=") {
			param.Default = p.expression()
		} else if params != nil && params[len(params)-1].Default != nil {
			panic(syntaxErrorf(line, "`%s` has no default and follows an argument that has one: give it a default or move it forward", param.Name))
		}
		params = append(params, param)
	}
	return params
}

// skipTypeName passes over an annotation such as Dict[str, int], which dbt reads and ignores.
func (p *parser) skipTypeName() {
	p.descend()
	p.name()
	if p.accept("[") {
		for first := true; !p.accept("]"); first = false {
			if !first {
				p.expectSeparator("]")
			}
			p.skipTypeName()
		}
	}
	p.nesting--
}

func (p *parser) materializationOptions(m *Macro) {
	adapter, line := "default", exprLine(m.Line())
	languages := Expr(&ListExpr{line, []Expr{&Const{line, "sql"}}})
	for p.accept(",") {
		switch option := p.tok; p.name() {
		case "default":
		case "adapter":
			p.expect("=")
			value, isConst := p.expression().(*Const)
			if !isConst {
				panic(syntaxErrorf(option.line, "a materialization's adapter must be a quoted name, as in adapter='postgres'"))
			}
			adapter = Str(value.Value)
		case "supported_languages":
			p.expect("=")
			languages = p.expression()
		default:
			panic(syntaxErrorf(option.line, "a materialization takes default, adapter or supported_languages, not `%s`", option.text))
		}
	}
	m.Name = "materialization_" + m.Name + "_" + adapter
	m.Params = []Param{{"supported_languages", languages}}
}

func isImplicit(name string) bool { return name == "varargs" || name == "kwargs" || name == "caller" }

func (p *parser) macroBody(keyword token, m *Macro) {
	mentions := p.implicits
	body, end := p.body(keyword)
	m.Body, m.EndLine = body, end.line
	if p.implicits > mentions {
		m.UsesVarargs, m.UsesKwargs, m.usesCaller = m.reads("varargs"), m.reads("kwargs"), m.reads("caller")
	}
}

// reads reports whether the body reads name before anything gives it a value.
func (m *Macro) reads(name string) bool {
	if slices.ContainsFunc(m.Params, func(p Param) bool { return p.Name == name }) {
		return false
	}
	var first *Name
	Inspect(m, func(node Node) bool {
		if n, isName := node.(*Name); isName && first == nil && n.Name == name {
			first = n
		}
		return first == nil
	})
	return first != nil && !first.assigned
}
