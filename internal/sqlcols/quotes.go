package sqlcols

import "strings"

func (l *lexer) blockComment() {
	depth := 1
	for i := l.pos + 2; i+1 < len(l.sql); i++ {
		switch pair := l.sql[i : i+2]; {
		case pair == "*/" && depth == 1:
			l.skip(i + 2)
			return
		case pair == "*/":
			depth--
			i++
		case pair == "/*" && l.allows(nestedComments):
			depth++
			i++
		}
	}
	l.fail("this comment is never closed")
}

func (l *lexer) prefixesString(word string, quote byte) bool {
	switch word {
	case "e", "n", "x", "b", "r", "rb", "br":
		return quote == '\'' || quote == '"' && l.allows(doubleQuotedStrings)
	}
	return false
}

// quoted reads a string or a quoted name, after a prefix such as the r of r'..'.
func (l *lexer) quoted(prefixLength int) {
	start := l.pos + prefixLength
	prefix, quote := l.lower[l.pos:start], l.sql[start:start+1]
	isString := quote == "'" || quote == `"` && l.allows(doubleQuotedStrings)
	if rest := l.sql[start:]; isString && len(rest) > 2 && rest[1] == rest[0] && rest[2] == rest[0] && l.allows(tripleQuotes) {
		quote = rest[:3]
	}
	// A raw string of BigQuery keeps its backslashes, yet \' does not end it. Spark's ends there.
	raw := strings.Contains(prefix, "r") && !l.allows(tripleQuotes)
	start += len(quote)
	for i := start; i < len(l.sql); i++ {
		switch {
		case l.sql[i] == '\\' && isString:
			if prefix == "e" || l.allows(backslashEscapes) && !raw {
				i++
			}
		case l.sql[i] != quote[0] || !strings.HasPrefix(l.sql[i:], quote):
		case len(quote) == 1 && strings.HasPrefix(l.sql[i+1:], quote):
			i++
		case isString:
			l.emit(stringToken, l.sql[start:i], i+len(quote))
			return
		case i == start:
			l.fail("this quoted name is empty")
			return
		default:
			l.emit(quotedToken, strings.ToLower(strings.ReplaceAll(l.lower[start:i], quote+quote, quote)), i+1)
			return
		}
	}
	l.fail("this quote is never closed")
}

// dollar reads $tag$..$tag$, or a parameter such as $1.
func (l *lexer) dollar() {
	end := l.pos + 1
	for end < len(l.lower) && (isLetter(l.lower[end]) || isDigit(l.lower[end])) {
		end++
	}
	if end == len(l.sql) || l.sql[end] != '$' || !l.allows(dollarStrings) {
		l.emit(valueToken, l.lower[l.pos:end], end)
		return
	}
	tag := l.sql[l.pos : end+1]
	body, _, closed := strings.Cut(l.sql[end+1:], tag)
	if !closed {
		l.fail("this dollar-quoted string is never closed")
		return
	}
	l.emit(stringToken, body, l.pos+len(body)+2*len(tag))
}

// bracketName reads T-SQL's [name], and reports false for a list or a subscript.
func (l *lexer) bracketName() bool {
	rest := l.lower[l.pos+1:]
	end := strings.IndexAny(rest, "[]\n,'")
	if end <= 0 || rest[end] != ']' || strings.Trim(rest[:end], "0123456789 ") == "" || !l.allows(bracketNames) {
		return false
	}
	l.emit(quotedToken, strings.ToLower(rest[:end]), l.pos+end+2)
	return true
}
