package sqlcols

import (
	"strings"

	"github.com/dbtship/dbtship/internal/sqltype"
)

// typeName reads a type of one or more words, with its arguments.
func (p *parser) typeName() sqltype.Type {
	start := p.pos
	first := p.next()
	for p.at(".") && p.peek(1).isName() {
		p.pos += 2
	}
	for more := true; more; {
		more = p.typeContinues(first.text)
	}
	tokens := p.tokens[start:p.pos]
	if len(tokens) == 1 {
		return sqltype.ParseFor(p.dialect.adapter, first.text)
	}
	var text strings.Builder
	for i := range tokens {
		if tokens[i].key() != "." && (i == 0 || tokens[i-1].key() != ".") {
			text.WriteByte(' ')
		}
		text.WriteString(tokens[i].text)
	}
	return sqltype.ParseFor(p.dialect.adapter, text.String())
}

func (p *parser) typeContinues(first string) bool {
	switch {
	case p.at("("), p.at("[", "]"), p.at("[") && p.peek(1).kind == valueToken && p.key(2) == "]":
		p.next()
		return true
	case p.at("<") && genericType(p.tokens[p.pos-1].key()):
		for depth := 0; !p.atEnd(); {
			switch p.next().key() {
			case "<":
				depth++
			case ">":
				depth--
			}
			if depth == 0 {
				break
			}
		}
		return true
	case first == "interval":
		return p.unit()
	}
	return first == "double" && p.accept("precision") || p.accept("varying") || p.accept("array") ||
		p.accept("with", "time", "zone") || p.accept("without", "time", "zone") || p.accept("with", "local", "time", "zone")
}

func genericType(word string) bool {
	return word == "array" || word == "struct" || word == "map" || word == "range"
}
