package jinja

import (
	"slices"
	"strings"
)

// Limits that keep every walk over a tree within the stack. Python gives up earlier.
const (
	maxNesting = 150
	maxChain   = 1000
)

// Parse reads a model or a YAML value. The error is a *SyntaxError.
func Parse(name, source string) (*Template, error) {
	t := &Template{Name: name, Source: source}
	if err := t.parseBody(normalizeNewlines(source), 1); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Template) parseBody(src string, line int) (err *SyntaxError) {
	if t.Body, err = parseStatements(strings.TrimSuffix(src, "\n"), line); err != nil {
		return err
	}
	return resolveTemplate(t)
}

func parseStatements(src string, line int) (body []Stmt, err *SyntaxError) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *SyntaxError:
			err = r
		default:
			panic(r)
		}
	}()
	p := parser{lexer: lexer{src: src, line: line}}
	p.advance()
	return p.statements(token{}), nil
}

type parser struct {
	lexer
	tok, ahead token
	peeked     bool
	nesting    int
	chain      int    // at least the height of the expression read so far
	pending    []Stmt // the bodies being read, innermost last
	implicits  int    // mentions so far of varargs, kwargs or caller
}

func (p *parser) advance() token {
	t := p.tok
	if p.peeked {
		p.tok, p.peeked = p.ahead, false
	} else {
		p.tok = p.next()
	}
	return t
}

func (p *parser) peek() token {
	if !p.peeked {
		p.ahead, p.peeked = p.next(), true
	}
	return p.ahead
}

func (p *parser) accept(word string) bool {
	if !p.tok.is(word) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) unexpected(wanted string) *SyntaxError {
	err := syntaxErrorf(p.tok.line, "expected %s, found %s", wanted, p.tok)
	if p.tok.is("{") || p.tok.is("}") && wanted == "`:`" {
		err.Message += ": `{{ }}` and `{% %}` cannot stand inside another tag"
	} else if p.tag.kind != tokenEOF && p.tag.line < p.tok.line {
		err = syntaxErrorf(err.Line, "%s, inside the `%s` opened on line %d", err.Message, p.tag.text, p.tag.line)
	}
	return err
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		panic(p.unexpected("`" + word + "`"))
	}
}

func (p *parser) name() string {
	if p.tok.kind != tokenName {
		panic(p.unexpected("a name"))
	}
	return p.advance().text
}

func (p *parser) descend() {
	if p.nesting++; p.nesting > maxNesting {
		panic(syntaxErrorf(p.tok.line, "tags or brackets are nested more than %d deep: split this up", maxNesting))
	}
}

// statements reads up to the tag that ends or divides the block that opener
// began, and leaves that tag's keyword as the current token.
func (p *parser) statements(opener token, dividers ...string) []Stmt {
	p.descend()
	start := len(p.pending)
	for p.tok.kind != tokenEOF {
		t := p.advance()
		p.chain = 0
		if t.is("{%") && (p.atEndOf(opener) || slices.ContainsFunc(dividers, p.tok.is)) {
			break
		}
		switch {
		case t.kind == tokenText:
			p.add(&Text{stmtLine(t.line), t.text})
		case t.text == "{{":
			p.add(&Print{stmtLine(t.line), p.tuple(p.expression)})
			p.expect("}}")
		default:
			p.tagStatement(opener)
			p.expect("%}")
		}
	}
	if p.tok.kind == tokenEOF && opener.kind != tokenEOF {
		panic(unclosedBlock(opener.line, opener.text))
	}
	body := slices.Clone(p.pending[start:])
	p.pending = p.pending[:start]
	p.nesting--
	return body
}

func (p *parser) add(stmt Stmt) { p.pending = append(p.pending, stmt) }

func (p *parser) atEndOf(opener token) bool {
	keyword, isEnd := strings.CutPrefix(p.tok.text, "end")
	return isEnd && p.tok.kind == tokenName && opener.is(keyword)
}

// body reads the rest of an opening tag and what follows, through the keyword that ends it.
func (p *parser) body(opener token, dividers ...string) (body []Stmt, end token) {
	p.accept(":")
	p.expect("%}")
	body = p.statements(opener, dividers...)
	return body, p.advance()
}

func (p *parser) tagStatement(enclosing token) {
	keyword := p.tok
	line := stmtLine(keyword.line)
	switch p.name() {
	case "if":
		p.add(p.ifStatement(keyword))
	case "for":
		p.add(p.forStatement(keyword))
	case "set":
		p.add(p.setStatement(keyword))
	case "do":
		p.add(&Do{line, p.tuple(p.expression)})
	case "break", "continue":
		p.add(&Jump{line, keyword.text})
	case "macro", "test", "data_test", "materialization":
		p.add(p.macro(keyword))
	case "call":
		p.add(p.callBlock(keyword))
	case "filter":
		capture := &Capture{exprLine: exprLine(line)}
		p.add(&FilterBlock{line, p.capture(keyword, capture, p.filter(capture))})
	case "with", "block", "autoescape":
		p.add(p.withStatement(keyword))
	case "docs":
		block := &Block{stmtLine: line, Keyword: keyword.text, Name: p.name()}
		block.Body, _ = p.body(keyword)
		p.add(block)
	case "print":
		for first := true; !p.tok.is("%}"); first = false {
			if !first {
				p.expect(",")
			}
			p.add(&Print{line, p.expression()})
		}
	case "include", "import", "from", "extends":
		p.add(p.load(keyword))
	default:
		panic(unknownTag(keyword, enclosing))
	}
}

func unknownTag(keyword, enclosing token) *SyntaxError {
	line, word := keyword.line, keyword.text
	closes := strings.HasPrefix(word, "end") || word == "else" || word == "elif"
	switch {
	case closes && enclosing.kind != tokenEOF:
		return syntaxErrorf(line, "unexpected `{%% %s %%}`: the `{%% %s %%}` opened on line %d needs its `{%% end%[2]s %%}` first",
			word, enclosing.text, enclosing.line)
	case closes:
		return syntaxErrorf(line, "unexpected `{%% %s %%}`: no block is open here, so remove it or add the opening tag", word)
	case word == "elseif" || word == "elsif":
		return syntaxErrorf(line, "unknown tag `%s`: write `elif`", word)
	case word == "snapshot":
		return syntaxErrorf(line, "`{%% snapshot %%}` belongs at the top level of a file in the snapshots folder")
	}
	return syntaxErrorf(line, "unknown tag `%s`: to call a macro or a method, write `{{ ... }}` or `{%% do ... %%}`", word)
}

func (p *parser) ifStatement(keyword token) Stmt {
	n := &If{stmtLine: stmtLine(keyword.line)}
	for {
		cond := p.tuple(p.disjunction)
		body, end := p.body(keyword, "elif", "else")
		n.Branches = append(n.Branches, Branch{cond, body})
		if end.text == "else" {
			n.Else, _ = p.body(keyword)
		}
		if end.text != "elif" {
			return n
		}
	}
}

func (p *parser) forStatement(keyword token) Stmt {
	n := &For{stmtLine: stmtLine(keyword.line), Target: p.target(p.primary)}
	p.expect("in")
	n.Iter = p.tuple(p.disjunction)
	if p.accept("if") {
		n.Cond = p.expression()
	}
	n.Recursive = p.accept("recursive")
	var end token
	if n.Body, end = p.body(keyword, "else"); end.text == "else" {
		n.Else, _ = p.body(keyword)
	}
	return n
}

func (p *parser) setStatement(keyword token) Stmt {
	n := &Set{stmtLine: stmtLine(keyword.line)}
	n.Target = p.target(func() Expr {
		x := p.primary()
		if _, isName := x.(*Name); isName && p.accept(".") {
			return &Attr{exprLine(x.Line()), x, p.name()}
		}
		return x
	})
	if p.accept("=") {
		n.Value = p.tuple(p.expression)
		return n
	}
	if !p.tok.is("%}") && !p.tok.is("|") && !p.tok.is(":") {
		panic(p.unexpected("`=` or `%}`"))
	}
	capture := &Capture{exprLine: exprLine(keyword.line)}
	n.Value = p.capture(keyword, capture, capture)
	return n
}

// capture reads further filters around x, then the block's body into capture.
func (p *parser) capture(keyword token, capture *Capture, x Expr) Expr {
	for p.accept("|") {
		x = p.filter(x)
	}
	capture.Body, _ = p.body(keyword)
	return x
}

func (p *parser) target(item func() Expr) Expr {
	x := p.tuple(item)
	markAssigned(x)
	return x
}

func markAssigned(target Expr) {
	switch x := target.(type) {
	case *Name:
		x.assigned = true
		return
	case *TupleExpr:
		for _, item := range x.Items {
			markAssigned(item)
		}
		return
	case *Attr:
		if _, isName := x.X.(*Name); isName {
			return
		}
	}
	panic(syntaxErrorf(target.Line(), "cannot assign to `%s`: use a variable's name", Format(target)))
}

func (p *parser) withStatement(keyword token) Stmt {
	n := &With{stmtLine: stmtLine(keyword.line)}
	switch keyword.text {
	case "autoescape":
		p.expression()
	case "block":
		name := p.name()
		p.accept("scoped")
		p.accept("required")
		n.Body, _ = p.body(keyword)
		p.accept(name)
		return n
	}
	for keyword.text == "with" && !p.tok.is("%}") {
		if n.Targets != nil {
			p.expect(",")
		}
		n.Targets = append(n.Targets, p.target(p.primary))
		p.expect("=")
		n.Values = append(n.Values, p.expression())
	}
	n.Body, _ = p.body(keyword)
	return n
}

func (p *parser) load(keyword token) Stmt {
	words := []string{Format(p.expression())}
	for p.tok.kind == tokenName || p.tok.is(",") {
		words = append(words, p.advance().text)
	}
	return &Load{stmtLine(keyword.line), keyword.text, strings.Join(words, " ")}
}
