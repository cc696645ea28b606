package jinja

import "strings"

// tag is a {% keyword name ... %} as dbt's block extractor sees it.
type tag struct {
	keyword, name    string
	start, end, line int
}

// tagScanner finds tags by dbt's rules, which are looser than Jinja's: it knows
// only strings, comments and raw blocks, and does not know {%+ for a tag.
type tagScanner struct {
	src           string
	pos           int
	line, counted int // line is that of the offset counted
}

func (s *tagScanner) lineOf(pos int) int {
	if pos >= s.counted {
		s.line += strings.Count(s.src[s.counted:pos], "\n")
	} else {
		s.line -= strings.Count(s.src[pos:s.counted], "\n")
	}
	s.counted = pos
	return s.line
}

// next returns the next tag, with no keyword at the end. After a fault it goes on behind the opener.
func (s *tagScanner) next() (tag, *SyntaxError) {
	for {
		start := nextOpener(s.src, s.pos)
		if start == len(s.src) {
			s.pos = start
			return tag{}, nil
		}
		s.pos = start + 2
		switch s.src[start+1] {
		case '#':
			length := strings.Index(s.src[s.pos:], "#}")
			if length < 0 {
				return tag{}, unclosedTag(s.lineOf(start), "{#", "#}")
			}
			s.pos += length + 2
		case '{':
			if err := s.skipThrough(start, s.pos); err != nil {
				return tag{}, err
			}
		default:
			if t, err := s.tagAt(start); err != nil || t.keyword != "" {
				return t, err
			}
		}
	}
}

func (s *tagScanner) tagAt(start int) (tag, *SyntaxError) {
	pos := start + 2
	if byteAt(s.src, pos) == '-' {
		pos++
	}
	t := tag{start: start, line: s.lineOf(start)}
	if t.keyword, pos = s.wordAt(pos); t.keyword == "" {
		return tag{}, nil
	}
	if t.keyword == "raw" {
		_, end, found := findBareTag(s.src, pos, "endraw")
		if !found {
			return tag{}, unclosedBlock(t.line, "raw")
		}
		s.pos = end
		return tag{}, nil
	}
	t.name, pos = s.wordAt(pos)
	if err := s.skipThrough(start, pos); err != nil {
		return tag{}, err
	}
	if s.src[s.pos-3] == '-' {
		s.pos = skipSpace(s.src, s.pos)
	}
	t.end = s.pos
	return t, nil
}

func (s *tagScanner) wordAt(pos int) (word string, end int) {
	pos = skipSpace(s.src, pos)
	for end = pos; end < len(s.src); end++ {
		c := s.src[end]
		if letter := 'a' <= c|0x20 && c|0x20 <= 'z'; !letter && c != '_' && (end == pos || !isDigit(c)) {
			break
		}
	}
	return s.src[pos:end], end
}

// skipThrough moves from pos to behind the closer, outside strings, of the opener at start.
func (s *tagScanner) skipThrough(start, pos int) *SyntaxError {
	opener := s.src[start : start+2]
	closer := closerOf(opener)
	for ; pos+1 < len(s.src); pos++ {
		switch c := s.src[pos]; {
		case c == closer[0] && s.src[pos+1] == '}':
			s.pos = pos + 2
			return nil
		case c == '\'' || c == '"':
			end, closed := stringEnd(s.src, pos)
			if !closed {
				return unclosedTag(s.lineOf(pos), string(c), string(c))
			}
			pos = end - 1
		}
	}
	return unclosedTag(s.lineOf(start), opener, closer)
}
