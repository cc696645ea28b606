package jinja

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// stringEnd returns the position after the string whose opening quote is at start.
func stringEnd(src string, start int) (int, bool) {
	for i := start + 1; i < len(src); i++ {
		switch src[i] {
		case src[start]:
			return i + 1, true
		case '\\':
			i++
		}
	}
	return 0, false
}

func (l *lexer) quoted() token {
	end, closed := stringEnd(l.src, l.pos)
	if !closed {
		quote := l.src[l.pos : l.pos+1]
		panic(unclosedTag(l.line, quote, quote))
	}
	t := token{tokenString, l.line, l.unescape(l.src[l.pos+1 : end-1])}
	l.moveTo(end)
	return t
}

// unescape applies Python's escapes; one that Python does not know keeps its backslash.
func (l *lexer) unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		c := rest[0]
		s = rest[1:]
		switch i := strings.IndexByte(`\'"abfnrtv`, c); {
		case i >= 0:
			out.WriteByte("\\'\"\a\b\f\n\r\t\v"[i])
		case c == 'x' || c == 'u' || c == 'U':
			width := 2 << strings.IndexByte("xuU", c)
			code, err := strconv.ParseUint(s[:min(width, len(s))], 16, 32)
			if err != nil || len(s) < width || code > unicode.MaxRune {
				panic(syntaxErrorf(l.line, `\%c in a string needs %d hexadecimal digits: for a backslash, write \\%c`, c, width, c))
			}
			out.WriteRune(rune(code))
			s = s[width:]
		case '0' <= c && c <= '7':
			code := rune(0)
			for s = rest; len(rest)-len(s) < 3 && s != "" && '0' <= s[0] && s[0] <= '7'; s = s[1:] {
				code = code*8 + rune(s[0]-'0')
			}
			out.WriteRune(code)
		case c == 'N' && !strings.HasPrefix(s, "{"):
			panic(syntaxErrorf(l.line, `\N in a string needs a character's name: for a backslash, write \\N`))
		case c != '\n':
			out.WriteByte('\\')
			s = rest
		}
	}
}

const decimalDigits = "0123456789"

// digitsEnd skips digits of the given set, each perhaps after one underscore.
func digitsEnd(src string, pos int, set string) int {
	for {
		next := pos
		if byteAt(src, next) == '_' {
			next++
		}
		if strings.IndexByte(set, byteAt(src, next)) < 0 {
			return pos
		}
		pos = next + 1
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (l *lexer) number() token {
	src := l.src
	whole := digitsEnd(src, l.pos, decimalDigits)
	// After a dot, as in rows.0.1, digits are an index and never a fraction.
	if src[l.pos-1] != '.' {
		end := whole
		if byteAt(src, end) == '.' && isDigit(byteAt(src, end+1)) {
			end = digitsEnd(src, end+1, decimalDigits)
		}
		if c := byteAt(src, end); c == 'e' || c == 'E' {
			exponent := end + 1
			if c := byteAt(src, exponent); c == '+' || c == '-' {
				exponent++
			}
			if isDigit(byteAt(src, exponent)) {
				end = digitsEnd(src, exponent, decimalDigits)
			}
		}
		if end > whole {
			return l.take(tokenFloat, end)
		}
	}
	if src[l.pos] != '0' {
		return l.take(tokenInt, whole)
	}
	if i := strings.IndexByte("bBoOxX", byteAt(src, l.pos+1)); i >= 0 {
		set := [...]string{"01", "01234567", "0123456789abcdefABCDEF"}[i/2]
		if end := digitsEnd(src, l.pos+2, set); end > l.pos+2 {
			return l.take(tokenInt, end)
		}
	}
	return l.take(tokenInt, digitsEnd(src, l.pos, "0"))
}

// maxDigits is the longest whole number that Python reads.
const maxDigits = 4300

func numberLiteral(t token) Expr {
	line := exprLine(t.line)
	if t.kind == tokenFloat {
		// The only possible error is of range, and Python too reads that as infinity.
		f, _ := strconv.ParseFloat(strings.ReplaceAll(t.text, "_", ""), 64)
		return &Const{line, f}
	}
	if n, err := strconv.ParseInt(t.text, 0, 0); err == nil {
		return &Const{line, int(n)}
	}
	if len(t.text) > maxDigits {
		panic(syntaxErrorf(t.line, "this number has more than %d digits: put it in quotes", maxDigits))
	}
	n, _ := new(big.Int).SetString(t.text, 0)
	return &BigInt{line, n.String()}
}
