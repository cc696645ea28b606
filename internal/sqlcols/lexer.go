package sqlcols

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dbtship/dbtship/internal/marker"
)

const (
	// maxDepth bounds the nesting of brackets, and with it all recursion.
	maxDepth  = 200
	maxLength = 32 << 20
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	symbolToken
	quotedToken
	markerToken // markers that are no part of a longer name
	stringToken
	valueToken // a number or a parameter
)

type token struct {
	// text has no quotes, and is in lower case unless the token is a string.
	text   string
	offset int32
	// partner is the index of the token that closes this bracket, else 0.
	partner int32
	kind    tokenKind
	// spaced is set when white space or a comment comes before the token.
	spaced bool
}

// key is the text of a word or a symbol, which alone can be syntax.
func (t *token) key() string {
	if t.kind > symbolToken {
		return ""
	}
	return t.text
}

func (t *token) isName() bool {
	return t.kind == wordToken || t.kind == quotedToken || t.kind == markerToken
}

type lexer struct {
	sql    string
	lower  string // sql with its ASCII letters in lower case, byte for byte
	lexis  lexis
	pos    int
	spaced bool
	tokens []token
	open   []int32
	// consulted holds the rules that mattered. A lexis that agrees on them reads the same.
	consulted lexis
	err       *Error
}

func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

func (l *lexer) run() {
	l.tokens = make([]token, 0, len(l.sql)/6+1)
	for l.pos < len(l.sql) && l.err == nil {
		l.step()
	}
	if len(l.open) > 0 && l.err == nil {
		bracket := l.tokens[l.open[len(l.open)-1]]
		l.err = &Error{int(bracket.offset), fmt.Sprintf("this %q is never closed", bracket.text)}
	}
}

func (l *lexer) fail(message string) { l.err = &Error{l.pos, message} }

func (l *lexer) emit(kind tokenKind, text string, end int) {
	l.tokens = append(l.tokens, token{text: text, offset: int32(l.pos), kind: kind, spaced: l.spaced})
	l.pos, l.spaced = end, false
}

func (l *lexer) skip(end int) { l.pos, l.spaced = end, true }

// allows reports whether a rule holds, at a place where it matters.
func (l *lexer) allows(rule lexis) bool {
	l.consulted |= rule
	return l.lexis.has(rule)
}

func (l *lexer) step() {
	rest := l.lower[l.pos:]
	switch c := rest[0]; {
	case c <= ' ':
		l.skip(l.pos + 1)
	case isLetter(c):
		l.word()
	case isDigit(c), c == '.' && len(rest) > 1 && isDigit(rest[1]) && !l.followsOperand():
		l.number()
	case c == '\'' || c == '"' || c == '`':
		l.quoted(0)
	case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//") && l.allows(slashComments), c == '#' && l.allows(hashComments):
		end := strings.IndexAny(rest, "\r\n")
		if end < 0 {
			end = len(rest)
		}
		l.skip(l.pos + end)
	case strings.HasPrefix(rest, "/*"):
		l.blockComment()
	case c == '$':
		l.dollar()
	case c == '@' && len(rest) > 1 && (isLetter(rest[1]) || rest[1] == '@'), c == '?' && !l.allows(dollarStrings):
		end := l.wordEnd(l.pos + len(rest) - len(strings.TrimLeft(rest[1:], "@")))
		l.emit(valueToken, l.lower[l.pos:end], end)
	case c == '[' && l.bracketName():
	default:
		l.symbol(rest)
	}
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || c == '_' || c >= utf8.RuneSelf }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

func (l *lexer) followsOperand() bool {
	if l.spaced || len(l.tokens) == 0 {
		return false
	}
	last := &l.tokens[len(l.tokens)-1]
	return last.isName() || last.key() == ")" || last.key() == "]"
}

func (l *lexer) wordEnd(i int) int {
	for i < len(l.lower) {
		switch c := l.lower[i]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.lower[i:])
			if unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' {
				return i
			}
			i += size
		case isLetter(c) || isDigit(c) || c == '$':
			i++
		default:
			return i
		}
	}
	return i
}

func (l *lexer) word() {
	end := l.wordEnd(l.pos)
	text := l.lower[l.pos:end]
	switch {
	case text == "":
		_, size := utf8.DecodeRuneInString(l.lower[l.pos:])
		l.skip(l.pos + size)
	case end < len(l.sql) && l.prefixesString(text, l.sql[end]):
		l.quoted(len(text))
	case marker.Contains(text):
		l.markedWord(text)
	default:
		l.emit(wordToken, strings.ToLower(text), end)
	}
}

// markedWord parts a marker from a keyword that touches it: Jinja may have
// trimmed the space between them, which the macro's own text puts back.
func (l *lexer) markedWord(text string) {
	before, _, _, _ := marker.Cut(text)
	rest := text
	for strings.HasPrefix(rest, marker.Open) {
		lead, _, after, found := marker.Cut(rest)
		if !found || lead != "" {
			break
		}
		rest = after
	}
	switch length := len(text) - len(rest); {
	case startsStatementPart(before):
		l.emit(wordToken, before, l.pos+len(before))
	case rest == "" || startsStatementPart(rest):
		l.emit(markerToken, text[:length], l.pos+length)
	default:
		l.emit(wordToken, strings.ToLower(text), l.pos+len(text))
	}
}

func (l *lexer) number() {
	end := l.pos
	for end < len(l.lower) && isDigit(l.lower[end]) {
		end++
	}
	if end < len(l.lower) && l.lower[end] == '.' && (l.spaced || !l.followsDash()) {
		end++
	}
	end = l.wordEnd(end)
	l.emit(valueToken, l.lower[l.pos:end], end)
}

// followsDash finds the 1 of BigQuery's project-1.dataset, whose dot is no decimal point.
func (l *lexer) followsDash() bool {
	if len(l.tokens) == 0 || l.tokens[len(l.tokens)-1].key() != "-" {
		return false
	}
	rest := strings.TrimLeft(l.lower[l.pos:], "0123456789")
	return len(rest) > 1 && (isLetter(rest[1]) || rest[1] == '`')
}

func (l *lexer) symbol(rest string) {
	text := rest[:1]
	switch pair := rest[:min(2, len(rest))]; pair {
	case "::", ":=", "=>", "->":
		text = pair
	case "|>":
		l.fail("pipe syntax (|>) is not supported")
		return
	}
	switch text {
	case `\`:
		l.fail("a backslash stands outside a string")
		return
	case "(", "[", "{":
		if len(l.open) == maxDepth {
			l.fail(fmt.Sprintf("brackets nest more than %d deep; move inner parts into CTEs", maxDepth))
			return
		}
		l.open = append(l.open, int32(len(l.tokens)))
	case ")", "]", "}":
		last := len(l.open) - 1
		if last < 0 || !paired(l.tokens[l.open[last]].text, text) {
			l.fail(fmt.Sprintf("this %q closes nothing", text))
			return
		}
		l.tokens[l.open[last]].partner = int32(len(l.tokens))
		l.open = l.open[:last]
	}
	l.emit(symbolToken, text, l.pos+len(text))
}

func paired(open, closing string) bool {
	return open == "(" && closing == ")" || open == "[" && closing == "]" || open == "{" && closing == "}"
}
