package jinja

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SyntaxError is Jinja that dbt refuses.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

func syntaxErrorf(line int, format string, args ...any) *SyntaxError {
	return &SyntaxError{Line: line, Message: fmt.Sprintf(format, args...)}
}

type tokenKind uint8

const (
	tokenEOF tokenKind = iota
	tokenText
	tokenString
	tokenInt
	tokenFloat
	tokenName
	tokenSymbol // an operator, a bracket or a tag's delimiter
)

type token struct {
	kind tokenKind
	line int
	text string // decoded, for a string
}

func (t token) is(word string) bool { return t.kind >= tokenName && t.text == word }

func (t token) String() string {
	switch t.kind {
	case tokenEOF:
		return "the end of the file"
	case tokenString:
		return "a quoted string"
	}
	return "`" + t.text + "`"
}

// lexer hands out tokens on demand, so that the first fault in the file is the one reported.
type lexer struct {
	src       string
	pos, line int
	tag       token   // the {{ or {% that is open; zero in text
	brackets  []token // open inside that tag
}

func normalizeNewlines(source string) string {
	if strings.IndexByte(source, '\r') < 0 {
		return source
	}
	return strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
}

// isSpace is Python's idea of white space.
func isSpace(r rune) bool {
	if r < utf8.RuneSelf {
		return r == ' ' || '\t' <= r && r <= '\r' || 0x1c <= r && r <= 0x1f
	}
	return unicode.IsSpace(r)
}

func skipSpace(src string, pos int) int {
	for pos < len(src) {
		r, size := utf8.DecodeRuneInString(src[pos:])
		if !isSpace(r) {
			break
		}
		pos += size
	}
	return pos
}

func (l *lexer) moveTo(pos int) {
	l.line += strings.Count(l.src[l.pos:pos], "\n")
	l.pos = pos
}

func (l *lexer) next() token {
	if l.tag.kind != tokenEOF {
		return l.nextInTag()
	}
	for l.pos < len(l.src) {
		start := nextOpener(l.src, l.pos)
		if start > l.pos {
			if text := l.textUpTo(start); text.text != "" {
				return text
			}
			continue
		}
		opener, inside := l.src[start:start+2], afterOpener(l.src, start)
		if opener == "{#" {
			l.skipComment(inside)
		} else if end, raw := bareTagEnd(l.src, start, "raw"); raw {
			if text := l.raw(end); text.text != "" {
				return text
			}
		} else {
			l.pos, l.tag = inside, token{tokenSymbol, l.line, opener}
			return l.tag
		}
	}
	return token{line: l.line}
}

// nextOpener returns where the next {{, {% or {# starts, or len(src).
func nextOpener(src string, pos int) int {
	for {
		i := strings.IndexByte(src[pos:], '{')
		if i < 0 || pos+i+1 == len(src) {
			return len(src)
		}
		pos += i + 1
		if c := src[pos]; c == '{' || c == '%' || c == '#' {
			return pos - 1
		}
	}
}

func byteAt(src string, pos int) byte {
	if pos < len(src) {
		return src[pos]
	}
	return 0
}

func afterOpener(src string, start int) int {
	if c := byteAt(src, start+2); c == '-' || c == '+' {
		return start + 3
	}
	return start + 2
}

// closerEnd matches closer at pos, with its whitespace control, and returns where text resumes.
func closerEnd(src string, pos int, closer string) (int, bool) {
	sign := byteAt(src, pos)
	if sign == '-' || sign == '+' && closer == "%}" {
		pos++
	}
	if !strings.HasPrefix(src[pos:], closer) {
		return 0, false
	}
	if sign == '-' {
		return skipSpace(src, pos+2), true
	}
	return pos + 2, true
}

// bareTagEnd matches {% keyword %} at start.
func bareTagEnd(src string, start int, keyword string) (int, bool) {
	pos := skipSpace(src, afterOpener(src, start))
	if src[start+1] != '%' || !strings.HasPrefix(src[pos:], keyword) {
		return 0, false
	}
	return closerEnd(src, skipSpace(src, pos+len(keyword)), "%}")
}

// findBareTag finds the first {% keyword %} from pos on.
func findBareTag(src string, pos int, keyword string) (start, end int, found bool) {
	for start = nextOpener(src, pos); start < len(src); start = nextOpener(src, start+1) {
		if end, found = bareTagEnd(src, start, keyword); found {
			break
		}
	}
	return start, end, found
}

func (l *lexer) textUpTo(opener int) token {
	text := token{tokenText, l.line, l.src[l.pos:opener]}
	if byteAt(l.src, opener+2) == '-' {
		text.text = strings.TrimRightFunc(text.text, isSpace)
	}
	l.moveTo(opener)
	return text
}

func (l *lexer) skipComment(inside int) {
	length := strings.Index(l.src[inside:], "#}")
	if length < 0 {
		panic(unclosedTag(l.line, "{#", "#}"))
	}
	end := inside + length + 2
	if length > 0 && l.src[end-3] == '-' {
		end = skipSpace(l.src, end)
	}
	l.moveTo(end)
}

func (l *lexer) raw(inside int) token {
	start, end, found := findBareTag(l.src, inside, "endraw")
	if !found {
		panic(unclosedBlock(l.line, "raw"))
	}
	l.moveTo(inside)
	text := l.textUpTo(start)
	l.moveTo(end)
	return text
}

func unclosedTag(line int, opener, closer string) *SyntaxError {
	return syntaxErrorf(line, "the `%s` on line %d is never closed: add `%s`", opener, line, closer)
}

func unclosedBlock(line int, keyword string) *SyntaxError {
	return unclosedTag(line, "{% "+keyword+" %}", "{% end"+keyword+" %}")
}

func closerOf(opener string) string {
	switch opener {
	case "(":
		return ")"
	case "[":
		return "]"
	case "{":
		return "}"
	case "{{":
		return "}}"
	}
	return "%}"
}

func (l *lexer) nextInTag() token {
	for l.pos < len(l.src) && (l.src[l.pos] == ' ' || l.src[l.pos] == '\n') {
		if l.src[l.pos] == '\n' {
			l.line++
		}
		l.pos++
	}
	if l.pos == len(l.src) {
		open := l.tag
		if n := len(l.brackets); n > 0 {
			open = l.brackets[n-1]
		}
		panic(unclosedTag(open.line, open.text, closerOf(open.text)))
	}
	r, _ := utf8.DecodeRuneInString(l.src[l.pos:])
	switch {
	case r == '_' || unicode.IsLetter(r):
		return l.take(tokenName, nameEnd(l.src, l.pos))
	case r == '\'' || r == '"':
		return l.quoted()
	case '0' <= r && r <= '9':
		return l.number()
	case isSpace(r):
		l.moveTo(skipSpace(l.src, l.pos))
		return l.nextInTag()
	}
	return l.symbol(r)
}

func nameEnd(src string, pos int) int {
	for pos < len(src) {
		r, size := utf8.DecodeRuneInString(src[pos:])
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)) {
			break
		}
		pos += size
	}
	return pos
}

func (l *lexer) take(kind tokenKind, end int) token {
	t := token{kind, l.line, l.src[l.pos:end]}
	l.pos = end
	return t
}

func (l *lexer) symbol(r rune) token {
	if len(l.brackets) == 0 {
		closer := token{tokenSymbol, l.line, closerOf(l.tag.text)}
		if end, closed := closerEnd(l.src, l.pos, closer.text); closed {
			l.tag = token{}
			l.moveTo(end)
			return closer
		}
	}
	end := l.pos + 1
	switch r {
	case '(', '[', '{':
		l.brackets = append(l.brackets, token{tokenSymbol, l.line, l.src[l.pos:end]})
	case ')', ']', '}':
		l.closeBracket(l.src[l.pos:end])
	case '*', '/':
		if byteAt(l.src, end) == byte(r) {
			end++
		}
	case '=', '<', '>', '!':
		if byteAt(l.src, end) == '=' {
			end++
		} else if r == '!' {
			panic(syntaxErrorf(l.line, "unexpected `!`: Jinja writes `not` or `!=`"))
		}
	case '+', '-', '%', '~', '.', ':', '|', ',', ';':
	default:
		panic(syntaxErrorf(l.line, "unexpected character %q inside the `%s` opened on line %d", r, l.tag.text, l.tag.line))
	}
	return l.take(tokenSymbol, end)
}

func (l *lexer) closeBracket(closer string) {
	open := l.tag
	if n := len(l.brackets); n > 0 {
		open, l.brackets = l.brackets[n-1], l.brackets[:n-1]
	}
	if want := closerOf(open.text); want != closer {
		panic(syntaxErrorf(l.line, "unexpected `%s`: the `%s` opened on line %d needs its `%s` first", closer, open.text, open.line, want))
	}
}
