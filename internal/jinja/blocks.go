package jinja

import (
	"path"
	"slices"
	"strings"
)

// maxBlockFaults bounds the rescanning that recovery from faults can cost.
const maxBlockFaults = 50

// ParseBlocks reads a macro, snapshot, generic test or docs file as dbt does:
// only its top-level blocks count, and the text and tags between them are ignored.
// The body of the result holds the sound blocks, as *Macro and *Block, and each
// faulty block has one error.
//
// keywords are the kinds of block to look for. Without any they are docs for
// a name that ends in .md, and every kind otherwise.
func ParseBlocks(name, source string, keywords ...string) (*Template, []*SyntaxError) {
	if keywords == nil {
		keywords = []string{"docs", "macro", "materialization", "test", "data_test", "snapshot"}
		if path.Ext(name) == ".md" {
			keywords = keywords[:1]
		}
	}
	e := extractor{
		tagScanner: tagScanner{src: normalizeNewlines(source), line: 1},
		file:       &Template{Name: name, Source: source},
		keywords:   keywords,
		resolver:   newResolver(nil),
	}
	for len(e.faults) < maxBlockFaults {
		t, err := e.next()
		switch {
		case err != nil:
		case t.keyword == "":
			return e.file, e.faults
		case slices.Contains(keywords, t.keyword):
			err = e.block(t)
		default:
			err = e.trackControl(t)
		}
		if err != nil {
			e.faults = append(e.faults, err)
		}
	}
	return e.file, e.faults
}

type extractor struct {
	tagScanner
	file     *Template
	keywords []string
	resolver *resolver // shared, to spare allocations
	control  []tag     // the if and for tags that are open
	faults   []*SyntaxError
}

func (t tag) token() token { return token{tokenName, t.line, t.keyword} }

func (e *extractor) trackControl(t tag) *SyntaxError {
	switch t.keyword {
	case "if", "for":
		e.control = append(e.control, t)
	case "endif", "endfor":
		if len(e.control) == 0 {
			return unknownTag(t.token(), token{})
		}
		open := e.control[len(e.control)-1]
		e.control = e.control[:len(e.control)-1]
		if open.keyword != t.keyword[len("end"):] {
			return unknownTag(t.token(), open.token())
		}
	}
	return nil
}

// block reads the block that open begins. After a fault, scanning resumes behind that block.
func (e *extractor) block(open tag) *SyntaxError {
	outside := e.control
	e.control = nil
	end, err := e.findEnd(open)
	if end.keyword != "" {
		var stmt Stmt
		var parseErr *SyntaxError
		if stmt, parseErr = e.parse(open, end); parseErr != nil {
			err = parseErr
			// A missing quote can hide the true end, and the blocks behind it, from the scanner.
			if _, first, found := findBareTag(e.src, open.end, end.keyword); found && first < end.start {
				e.pos = first
			}
		} else if err == nil && len(outside) > 0 {
			err = syntaxErrorf(open.line, "`{%% %s %%}` cannot stand inside the `{%% %s %%}` opened on line %d: move it to the top level",
				open.keyword, outside[0].keyword, outside[0].line)
		} else if err == nil {
			e.file.Body = append(e.file.Body, stmt)
		}
	}
	if err != nil {
		e.control = outside
	} else if open.keyword == "data_test" {
		// dbt extracts such a block, and then its Jinja parser does not know the tag.
		err = syntaxErrorf(open.line, "dbt cannot parse `{%% data_test %%}`: write `{%% test %%}` and `{%% endtest %%}`")
	}
	return err
}

// findEnd returns the tag that ends open's block, if there is one, and the first fault on the way.
func (e *extractor) findEnd(open tag) (end tag, fault *SyntaxError) {
	closer := "end" + open.keyword
	for {
		t, err := e.next()
		switch {
		case err != nil || t.keyword == "":
			if start, after, found := findBareTag(e.src, open.end, closer); found && err != nil {
				e.pos = after
				return tag{keyword: closer, start: start, end: after}, err
			} else if err == nil {
				err = unclosedBlock(open.line, open.keyword)
			}
			return tag{}, err
		case t.keyword == closer:
			return t, fault
		case slices.Contains(e.keywords, t.keyword):
			e.pos = t.start
			return tag{}, syntaxErrorf(t.line, "`{%% %s %%}` cannot stand inside the `{%% %s %%}` opened on line %d: add its `{%% %s %%}` first",
				t.keyword, open.keyword, open.line, closer)
		case fault == nil:
			fault = e.trackControl(t)
		}
	}
}

func (e *extractor) parse(open, end tag) (Stmt, *SyntaxError) {
	if open.keyword == "snapshot" || open.keyword == "docs" {
		return e.parseContents(open, end)
	}
	body, err := parseStatements(e.src[open.start:end.end], open.line)
	if err != nil {
		return nil, err
	}
	e.resolver.topLevelMacro(body[0].(*Macro))
	return body[0], nil
}

// parseContents parses what lies between the tags: dbt never shows those to Jinja.
func (e *extractor) parseContents(open, end tag) (Stmt, *SyntaxError) {
	if open.name == "" {
		return nil, syntaxErrorf(open.line, "`{%% %s %%}` needs a name that starts with a letter or an underscore", open.keyword)
	}
	contents := e.src[open.end:end.start]
	if e.src[end.start+2] == '-' {
		contents = strings.TrimRightFunc(contents, isSpace)
	}
	t := &Template{Name: e.file.Name, Source: contents}
	if err := t.parseBody(contents, open.line+strings.Count(e.src[open.start:open.end], "\n")); err != nil {
		return nil, err
	}
	return &Block{stmtLine(open.line), open.keyword, open.name, t.Body, t}, nil
}
